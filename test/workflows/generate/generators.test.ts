import { existsSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, readText, writeFiles, type Files } from '../../support/projects.ts';

// What is written, where, and what is refused. The stack tests run the output in the real frameworks.

const root = makeProject();
let server: Server;
let count = 0;

beforeAll(async () => {
  server = await connect({ root });
});
afterAll(() => server.close());

/** A package of its own, and the tools aimed at it. `dependencies` are `name` or `name@version`. */
function app(dependencies: string, files: Files = {}) {
  const name = `app${++count}`;
  const entries = dependencies.split(' ').map((entry) => /^(.[^@]*)@?(.*)/.exec(entry).slice(1));
  const manifest = { dependencies: Object.fromEntries(entries.map(([key, version]) => [key, version || '*'])) };
  writeFiles(path.join(root, name), { 'package.json': manifest, ...files });
  const call = (tool: string, args: object) => server.call(tool, { ...args, package: name });
  return {
    call,
    files: async (tool: string, args: object) =>
      (await call(tool, args)).data.files.map((file) => file.slice(name.length + 1)),
    refusal: (tool: string, args: object) => server.refusal(tool, { ...args, package: name }),
    text: (file: string) => readText(root, `${name}/${file}`),
    has: (file: string) => existsSync(path.join(root, name, file)),
  };
}

const page = (name: string) => `export default function ${name}() {\n  return <p />;\n}\n`;

describe('components', () => {
  test('the nearest neighbours outvote the others', async () => {
    const { files, text } = app('react', {
      'src/components/Card.tsx': page('Card'),
      'src/components/ui/text-field.tsx':
        'import * as React from "react"\n\nconst TextField: React.FC = () => {\n    return <input />\n}\n\nexport { TextField }\n',
    });
    expect(await files('generate_component', { name: 'user card' })).toEqual(['src/components/UserCard.tsx']);
    const props = [{ name: 'size', type: "'s' | 'm'" }];
    await files('generate_component', { name: 'IconButton', directory: 'components/ui', props });
    expect(text('src/components/ui/icon-button.tsx')).toBe(`interface IconButtonProps {
    size: "s" | "m"
}

const IconButton: React.FC<IconButtonProps> = ({ size }) => {
    return (
        <div>
            <h2>Icon button</h2>
            <p>{size}</p>
        </div>
    )
}

export { IconButton }
`);
  });

  test('PropTypes, a stylesheet, the classic runtime and tests follow a Create React App project', async () => {
    const { files, text } = app('react@16 react-scripts @testing-library/react', {
      'src/components/Nav/index.js': `import React from 'react';\nimport PropTypes from 'prop-types';\nimport './Nav.scss';\n\n${page('Nav')}`,
      'src/components/Nav/Nav.spec.js': "it('works', () => {});\n",
    });
    expect(await files('generate_component', { name: 'Tag', props: [{ name: 'label', type: 'string' }] })).toEqual(
      ['index.js', 'Tag.spec.js', 'Tag.scss'].map((file) => `src/components/Tag/${file}`),
    );
    expect(text('src/components/Tag/index.js')).toMatch(/^import React [^]*label: PropTypes.string.isRequired/);
    expect(text('src/components/Tag/Tag.spec.js')).not.toMatch(/jest/);
  });

  test('a test that could not run is not written, and repeating the call adds it once it can', async () => {
    const project = app('react');
    const request = { name: 'Tag', test: true };
    expect((await project.call('generate_component', request)).text).toContain('["vitest","jsdom","@testing-library');
    const dependencies = { react: '*', vitest: '*', jsdom: '*', '@testing-library/react': '*' };
    writeFiles(root, { [`app${count}/package.json`]: { dependencies } });
    expect(await project.files('generate_component', request)).toEqual(['src/components/Tag.test.jsx']);
    expect(await project.refusal('generate_component', request)).toContain('Tag.jsx already exists');
  });

  test('nothing is overwritten, in any spelling, and a dry run writes nothing', async () => {
    const { call, refusal, has } = app('react', {
      'src/components/UserCard.jsx': page('UserCard'),
      'src/components/Tag.vue': '',
    });
    expect(await refusal('generate_react_component', { name: 'user-card' })).toContain('UserCard.jsx already exists');
    expect(await refusal('generate_react_component', { name: 'tag' })).toContain('Tag.vue already exists');
    expect((await call('generate_react_hook', { name: 'use-cart', dryRun: true })).text).toContain('useCart.js');
    expect(has('src/hooks')).toBe(false);
  });

  test("Vue's Options API and Svelte 4 get their own syntax", async () => {
    const props = [{ name: 'label', type: 'string' }];
    const vue = app('vue', {
      'src/components/NavBar.vue':
        '<template>\n  <p />\n</template>\n<script>\nexport default {};\n</script>\n<style lang="scss" module>\n</style>\n',
    });
    await vue.call('generate_component', { name: 'TagList', props });
    expect(vue.text('src/components/TagList.vue')).toMatch(
      /^<template>\n {2}<div :class="\$style.root">[^]*label: \{ type: String, required: true \}[^]*<style lang="scss" module>/,
    );
    const svelte = app('svelte@^4', { 'src/app.html': '' });
    await svelte.call('generate_component', { name: 'Tag', props });
    expect(svelte.text('src/lib/components/Tag.svelte')).toContain('export let label;');
  });
});

test.each([
  ['generate_component', { name: 'A(){};evil()' }, 'cannot be a class name'],
  ['generate_component', { name: '../Up' }, 'cannot be a class name'],
  ['generate_component', { name: 'A', directory: '../out' }, 'outside the workspace'],
  ['generate_component', { name: 'A', props: [{ name: 'a}=evil(', type: 'string' }] }, 'cannot be a variable'],
  ['generate_component', { name: 'A', props: [{ name: 'a', type: 'string; evil()' }] }, 'not a TypeScript type'],
  ['generate_component', { name: 'A', props: [{ name: 'a', type: 'string //' }] }, 'not a TypeScript type'],
  ['generate_component', { name: 'User', props: [{ name: 'all', type: 'User[]' }] }, 'also the type of a prop'],
  ['generate_react_hook', { name: 'useState' }, "React's own"],
  ['add_react_route', { path: "/a'+evil()+'" }, 'cannot be part of a route'],
  ['generate_next_page', { route: '/../up' }, 'cannot be part of a route'],
  ['generate_next_page', { route: '/:id/:id' }, 'repeated'],
  ['generate_next_page', { route: '/*all/more' }, 'has to be the last'],
  ['generate_api_route', { path: '/api/a', methods: ['GET(){}'] }, 'not supported'],
])('%s refuses %j', async (tool, args, cause) => {
  expect(await app('next react', { 'app/page.tsx': page('Home') }).refusal(tool, args)).toContain(cause);
});

describe('React Router', () => {
  test('an edit keeps the BOM, the line endings and the comments, and imports lazily as the file does', async () => {
    const before = `\uFEFFimport { lazy } from 'react';
import { Route, Routes } from 'react-router-dom';

const Home = lazy(() => import('./views/Home'));

export const App = () => (
  <Routes>
    <Route element={<Guard />}>
      <Route path="admin" element={<Home />} />
    </Route>
    <Route index element={<Home />} />
    <Route path="about" element={<Home />} />
  </Routes>
); // the end`.replaceAll('\n', '\r\n');
    const { files, text } = app('react react-router-dom', {
      'src/App.jsx': before,
      'src/views/Home.jsx': page('Home'),
    });
    expect(await files('add_react_route', { path: '/prices' })).toEqual(['src/views/Prices.jsx', 'src/App.jsx']);
    await files('add_react_route', { path: '/admin/users' });
    const after = (line: string, added: string) => [line, `${line}\r\n${added}`] as const;
    expect(text('src/App.jsx')).toBe(
      before
        .replace(
          ...after(
            "Home'));",
            "const Prices = lazy(() => import('./views/Prices'));\r\nconst AdminUsers = lazy(() => import('./views/AdminUsers'));",
          ),
        )
        .replace(...after('"about" element={<Home />} />', '    <Route path="prices" element={<Prices />} />'))
        .replace(
          ...after('"admin" element={<Home />} />', '      <Route path="admin/users" element={<AdminUsers />} />'),
        ),
    );
  });

  test('a route goes under its parent, and one that exists is refused with its place', async () => {
    const { call, refusal, text } = app('react react-router', {
      'src/Shop.tsx': page('Shop'),
      'src/routes.ts': `import { createBrowserRouter } from 'react-router';
import Shop from './Shop';

export const router = createBrowserRouter([
  {
    path: '/shop',
    Component: Shop,
    children: [
      { path: ':sku', Component: Shop } // last
    ],
  },
], { basename: '/site' });
`,
    });
    expect((await call('add_react_route', { path: '/shop/cart/items', component: 'Shop' })).data.path).toBe(
      '/site/shop/cart/items',
    );
    expect(text('src/routes.ts')).toContain("Shop }, // last\n      { path: 'cart/items', Component: Shop }\n    ],");
    expect(await refusal('add_react_route', { path: '/shop/[id]' })).toMatch(/already exists at \S+routes.ts:9/);
  });

  test('routes that are made at run time are left alone, and the reply has the snippet', async () => {
    const code = `import { useRoutes } from 'react-router';\nexport const App = ({ pages }) => useRoutes(pages);\n`;
    const { refusal, text, has } = app('react react-router', { 'src/App.jsx': code });
    expect(await refusal('add_react_route', { path: '/about' })).toContain(
      '<Route path="/about" element={<AboutPage />} />',
    );
    expect([text('src/App.jsx'), has('src/pages')]).toEqual([code, false]);
    expect(await app('react').refusal('add_react_route', { path: '/about' })).toContain('has no router');
  });

  test('a flat route steps out of a parent that has no outlet', async () => {
    const { files } = app('react react-router @react-router/dev', {
      'app/routes.ts': "import { flatRoutes } from '@react-router/fs-routes';\nexport default flatRoutes();\n",
      'app/routes/users.tsx': page('Users'),
    });
    expect(await files('add_react_route', { path: '/users/:id' })).toEqual(['app/routes/users_.$id.tsx']);
  });
});

test("a TanStack route joins the pathless layout of its section, or the home page's", async () => {
  const route =
    "import { createFileRoute } from '@tanstack/react-router';\nexport const Route = createFileRoute()({ component: Shell });\n";
  const names = [
    '__root',
    '(guest)/login',
    '_member/route',
    '_member/index',
    '_member/_wide/settings/route',
    '_member/_wide/settings/index',
  ];
  const { call, files, text } = app(
    'react @tanstack/react-router',
    Object.fromEntries(names.map((name) => [`src/routes/${name}.tsx`, route])),
  );
  expect(await files('add_react_route', { path: '/reports' })).toEqual(['src/routes/_member/reports.tsx']);
  expect((await call('add_react_route', { path: '/settings/billing' })).text).toContain('was not regenerated');
  expect(text('src/routes/_member/_wide/settings/billing.tsx')).toContain("('/_member/_wide/settings/billing')");
});

describe('Next', () => {
  const groups = {
    'src/app/(site)/layout.jsx': page('Site'),
    'src/app/(site)/page.jsx': page('Home'),
    'src/app/(admin)/layout.jsx': page('Admin'),
    'src/app/(admin)/admin/[id]/page.jsx': page('Item'),
  };

  test('a page joins the route group of its section, or that of the home page', async () => {
    const { files, refusal } = app('next', groups);
    expect(await files('generate_next_page', { route: '/admin/new' })).toEqual(['src/app/(admin)/admin/new/page.jsx']);
    expect(await files('generate_next_page', { route: 'about' })).toEqual(['src/app/(site)/about/page.jsx']);
    expect(await refusal('generate_next_page', { route: '/' })).toContain('(site)/page.jsx:1');
    expect(await refusal('generate_next_page', { route: '/admin/:key/edit' })).toContain('Use [id]');
    expect(await refusal('generate_api_route', { path: '/about' })).toContain('already exists');
  });

  test('a layout with none above it is a root layout', async () => {
    const { call, text, refusal } = app('next', groups);
    await call('generate_next_layout', { route: '/(print)' });
    await call('generate_next_layout', { route: '/admin' });
    expect(text('src/app/(print)/layout.jsx')).toContain('<html');
    expect(text('src/app/(admin)/admin/layout.jsx')).not.toContain('<html');
    expect(await refusal('generate_next_layout', { route: '/admin' })).toContain('already exists');
  });

  test.each([
    ['^14.2', '{ params: { id: string } }) {\n  const { id } = params;'],
    ['^15', '{ params: Promise<{ id: string }> }) {\n  const { id } = await params;'],
  ])('params are right for Next %s', async (version, code) => {
    const { call, text } = app(`next@${version}`, { 'app/page.tsx': page('Home') });
    await call('generate_next_page', { route: '/users/:id' });
    expect(text('app/users/[id]/page.tsx')).toContain(code);
  });

  test('pageExtensions is heeded', async () => {
    const { files } = app('next', {
      'next.config.js': "module.exports = { pageExtensions: ['page.tsx', 'page.ts'] };\n",
      'pages/index.page.tsx': page('Home'),
    });
    expect(await files('generate_next_page', { route: '/about' })).toEqual(['pages/about.page.tsx']);
  });
});

describe('Express', () => {
  test('a CommonJS router is required and mounted like the others, and a missing body parser is named', async () => {
    const { call, text, refusal } = app('express@4', {
      'routes/userRoutes.js':
        "const router = require('express').Router();\nrouter.get('/', list);\nmodule.exports = router;\n",
      'app.js':
        "const express = require('express');\nconst users = require('./routes/userRoutes');\n\nconst app = express();\napp.use('/api/users', users); // people\n",
    });
    const reply = await call('generate_api_route', { path: '/api/order-items', methods: ['post'] });
    expect(reply.text).toContain('app.use(express.json())');
    expect(text('app.js')).toContain("const orderItemsRouter = require('./routes/orderItemsRoutes');\nconst users");
    expect(text('app.js')).toContain("// people\napp.use('/api/order-items', orderItemsRouter);\n");
    expect(await refusal('generate_api_route', { path: '/api/users' })).toMatch(
      /GET \/api\/users already exists at \S+:2/,
    );
  });

  test('a router is mounted after a loop that mounts the others', async () => {
    const { files, text } = app('express', {
      'modules/user/index.js': "import { Router } from 'express';\nexport default Router().get('/', list);\n",
      'app.js':
        "import express from 'express';\nimport users from './modules/user/index.js';\n\nconst app = express();\nfor (const [at, router] of [['/users', users]]) {\n  app.use(at, router);\n}\napp.listen(80);\n",
    });
    expect(await files('generate_api_route', { path: '/orders' })).toEqual(['modules/orders/index.js', 'app.js']);
    expect(text('app.js')).toContain("}\napp.use('/orders', ordersRouter);\napp.listen");
  });

  test('a server that cannot be edited gives the snippet, and the syntax error that hid it', async () => {
    const { refusal } = app('express', { 'app.js': "import express from 'express';\nconst app = express(;\n" });
    expect(await refusal('generate_api_route', { path: '/ping' })).toMatch(
      /app\.get\('\/ping'[^]*app.js:2 has a syntax error/,
    );
  });
});

test('the prompts name only tools that exist', async () => {
  const texts = [];
  for (const [name, args] of [
    ['new-feature', { description: 'a wish list' }],
    ['new-react-component', { name: 'WishList', route: '/wishes' }],
  ] as const) {
    const { messages } = await server.client.getPrompt({ name, arguments: args });
    for (const value of Object.values(args)) expect(messages[0].content.text).toContain(value);
    texts.push(messages[0].content.text);
  }
  for (const tool of new Set(texts.join('\n').match(/\b[a-z]+(?:_[a-z]+)+\b/g))) {
    expect(await server.refusal(tool, { unheardOf: 1 }), tool).toContain('unheardOf');
  }
});

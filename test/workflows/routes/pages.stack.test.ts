import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { nextApp, node24Environment, nuxtApp } from '../../support/frameworks.ts';
import { readText, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { routerPackages, svelteKitApp } from './apps.ts';
import { endpointsOf, filesOf, mappedRoutes, pathsOf, sorted, unbracketed } from './compare.ts';

const COMPONENT = 'export default function Page() { return null; }\n';
const quoted = (text: string) => Array.from(text.matchAll(/["'](\/[^"']*)["']/g), (match) => match[1]);
const trimmed = (route: string) => route.replace(/(?<=.)\/$/, '');

test("Next: agrees with the routes that Next's typegen lists", async () => {
  const root = copyOf(await nextApp(), {
    ...filesOf(
      `app/(shop)/cart/page.tsx app/(shop)/layout.tsx app/posts/[id]/page.tsx app/docs/[...slug]/page.tsx
      app/wiki/[[...path]]/page.tsx app/_private/page.tsx app/%5Fopen/page.tsx app/posts/card.tsx app/photo/[id]/page.tsx
      app/feed/page.tsx app/feed/layout.tsx app/feed/@modal/default.tsx app/feed/@modal/(..)photo/[id]/page.tsx
      app/feed/@side/page.tsx app/feed/@side/default.tsx
      pages/_app.tsx pages/about.tsx pages/blog/index.tsx pages/blog/[slug].tsx pages/api/users/[id].ts`,
      COMPONENT,
    ),
    'app/api/orders/route.ts': 'export async function GET() {}\nexport async function POST() {}\n',
  });
  await run(root, ['npx', 'next', 'typegen']);
  const unions = readText(root, '.next/types/routes.d.ts').match(
    /^type (?:AppRoutes|AppRouteHandlerRoutes|PageRoutes) =.*/gm,
  );
  // Typegen leaves out the API routes of the Pages Router, and lists them in its validator.
  const apiFiles = Array.from(
    readText(root, '.next/types/validator.ts').matchAll(/Validate .*pages(\/api\/.*)\.ts/g),
    (match) => match[1],
  );
  const own = [...quoted(unions.join()), ...apiFiles].filter((route) => route !== '/_app');
  expect(pathsOf(await mappedRoutes(root))).toEqual(sorted(own.map((route) => unbracketed(route).replace('%5F', '_'))));
});

test('Nuxt: agrees with the pages and handlers that Nuxt resolves', async () => {
  const root = copyOf(await nuxtApp(), {
    ...filesOf(
      `app/pages/about.vue app/pages/(shop)/cart.vue app/pages/posts/[id].vue app/pages/users.vue app/pages/users/index.vue
      app/pages/users/[name]-[tab].vue app/pages/help/[[topic]].vue app/pages/docs/[...slug].vue app/pages/-draft.vue
      app/pages/map.client.vue layers/admin/app/pages/admin.vue`,
      '<template><p>page</p></template>',
    ),
    'layers/admin/nuxt.config.ts': 'export default defineNuxtConfig({})',
    'app/pages/old.vue': `<script setup lang="ts">definePageMeta({ path: '/renamed' })</script><template><p /></template>`,
    ...filesOf(
      `server/api/hello.ts server/api/posts/index.get.ts server/api/posts/index.post.ts server/api/posts/[id].delete.ts
      server/api/files/[...path].ts server/routes/feed.xml.get.ts server/middleware/log.ts`,
      'export default defineEventHandler(() => null)',
    ),
    'modules/list.ts': `import { writeFileSync } from 'node:fs';
      export default (_, nuxt) => {
        nuxt.hook('pages:resolved', (pages) => writeFileSync('pages.json', JSON.stringify(pages)));
        nuxt.hook('nitro:init', (nitro) => writeFileSync('handlers.json', JSON.stringify(nitro.scannedHandlers)));
      };`,
  });
  await run(root, ['npx', 'nuxt', 'prepare'], await node24Environment());
  const flatten = (pages, parent = '') =>
    pages.flatMap((page) => {
      const full = path.posix.join(parent, page.path);
      return [full, ...flatten(page.children ?? [], full)];
    });
  const pages = flatten(JSON.parse(readText(root, 'pages.json'))).map(
    (route) => `GET ${route.replace(/:(\w+)\(\.\*\)\*/, '*$1?').replaceAll('()', '')}`,
  );
  const handlers = JSON.parse(readText(root, 'handlers.json'))
    .filter(({ middleware }) => !middleware)
    .map(({ route, method = 'all' }) => `${method.toUpperCase()} ${route.replace('**:', '*')}`);
  expect(endpointsOf(await mappedRoutes(root))).toEqual(sorted([...pages, ...handlers]));
});

test("SvelteKit: agrees with the routes that SvelteKit's sync lists", async () => {
  const root = copyOf(await svelteKitApp(), {
    ...filesOf(
      `src/routes/(app)/cart/+page.svelte src/routes/(app)/+layout.svelte src/routes/posts/[id]/+page.svelte
      src/routes/help/[[topic]]/+page.svelte src/routes/docs/[...slug]/+page.svelte src/routes/lone/Card.svelte`,
      '<p>page</p>',
    ),
    'src/routes/api/orders/+server.ts': 'export const GET = () => new Response();',
  });
  const environment = await node24Environment();
  await run(root, ['npx', 'vite', 'build'], environment);
  const manifest = readText(root, '.svelte-kit/output/server/manifest-full.js');
  const ids = quoted(manifest.match(/\bid: .*/g).join());
  const own = ids.map((id) => unbracketed(id.replace(/\/\(\w+\)/g, '')).replace(/\*\w+$/, '$&?'));
  expect(pathsOf(await mappedRoutes(root))).toEqual(sorted(own));
});

test('React Router: agrees with `react-router routes --json`', async () => {
  const root = copyOf(await routerPackages(), {
    'vite.config.ts': `import { reactRouter } from '@react-router/dev/vite';\nexport default { plugins: [reactRouter()] };`,
    'app/routes.ts': `import { index, layout, prefix, route, type RouteConfig } from '@react-router/dev/routes';
      import { flatRoutes } from '@react-router/fs-routes';
      import { shop } from './shop';
      export default [
        index('./home.tsx'),
        layout('./auth.tsx', [route('login', './login.tsx')]),
        ...prefix('shop', shop),
        ...(await flatRoutes()),
      ] satisfies RouteConfig;`,
    'app/shop.ts': `import { index, route } from '@react-router/dev/routes';
      export const shop = [index('./list.tsx'), route(':id', './item.tsx', [route('reviews/:page?', './reviews.tsx')])];`,
    ...filesOf(
      `app/root.tsx app/home.tsx app/auth.tsx app/login.tsx app/list.tsx app/item.tsx app/reviews.tsx app/routes/concerts.tsx
      app/routes/concerts._index.tsx app/routes/concerts.$city.tsx app/routes/concerts_.mine.tsx app/routes/_account.tsx
      app/routes/_account.profile/route.tsx app/routes/_account.profile/avatar.tsx app/routes/($lang).help.tsx
      app/routes/files.$.tsx app/routes/sitemap[.]xml.tsx`,
      COMPONENT,
    ),
  });
  const tree = JSON.parse(await run(root, ['npx', 'react-router', 'routes', '--json'], await node24Environment()));
  const flatten = (routes, parent = '/') =>
    routes.flatMap((route) => {
      const full = path.posix.join(parent, route.path ?? '');
      const isMatched = (route.path || route.index) && !route.children?.some(({ index }) => index);
      return [
        ...(isMatched ? [`${full} ${path.posix.join('app', route.file)}`] : []),
        ...flatten(route.children ?? [], full),
      ];
    });
  const mapped = (await mappedRoutes(root)).map((route) => `${route.path} ${route.file}`);
  expect(mapped.toSorted()).toEqual(sorted(flatten(tree)));
});

test("TanStack: agrees with the tree that TanStack's generator writes", async () => {
  const names = `__root index about posts posts.index posts.$id posts_.$id.edit _auth _auth/account (shop)/cart files/$
    settings/route settings/profile help.lazy docs/{-$lang} feed[.]xml`;
  const root = copyOf(await routerPackages(), filesOf(names.replace(/\S+/g, 'src/routes/$&.tsx'), ''));
  writeFiles(root, {
    'package.json': { type: 'module', dependencies: { '@tanstack/react-router': '*' } },
    'src/routes/-parts/card.tsx': COMPONENT,
    'generate.js': `import { Generator, getConfig } from '@tanstack/router-generator';
      await new Generator({ config: getConfig({ target: 'react' }), root: process.cwd() }).run();`,
  });
  await run(root, ['node', 'generate.js']);
  const [, block] = /interface FileRoutesByTo \{([^]*?)\n\}/.exec(readText(root, 'src/routeTree.gen.ts'));
  const own = quoted(block).map((route) =>
    trimmed(route)
      .replace(/\{-\$(\w+)\}/, ':$1?')
      .replace(/\$$/, '*')
      .replaceAll('$', ':'),
  );
  rmSync(path.join(root, 'src/routeTree.gen.ts'));
  expect((await mappedRoutes(root)).map((route) => route.path)).toEqual(sorted(own));
});

test('Vue Router: agrees with getRoutes()', async () => {
  const root = copyOf(await routerPackages(), {
    'package.json': { type: 'module', dependencies: { 'vue-router': '*' } },
    'src/admin.js': `export default ['users', 'roles'].map((name) => ({ path: name, component: {} }));`,
    'src/router.js': `import { createMemoryHistory, createRouter } from 'vue-router';
      import admin from './admin.js';
      const router = createRouter({
        history: createMemoryHistory(),
        routes: [
          { path: '/', alias: '/home', component: {} },
          { path: '/posts/:id', component: {}, children: [{ path: 'edit', component: {} }, { path: '/drafts', component: {} }] },
          { path: '/admin', component: {}, children: [{ path: '', component: {} }, ...admin] },
          { path: '/old', redirect: '/' },
        ],
      });
      console.log(JSON.stringify(router.getRoutes().map(({ path }) => path)));`,
  });
  const own = JSON.parse(await run(root, ['node', 'src/router.js']));
  expect(pathsOf(await mappedRoutes(root))).toEqual(sorted(own));
});

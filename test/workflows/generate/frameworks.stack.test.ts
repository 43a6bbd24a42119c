import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { nextApp, node24Environment, nuxtApp } from '../../support/frameworks.ts';
import { readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';
import { expectChecksPass, expectEndpoint, expectPage, PROPS, withDevServer } from './checks.ts';

const ORDERS = { path: '/api/orders/:id', methods: ['GET', 'POST'] };

test("Next's App Router, without src: pages, a layout, a handler and a component", async () => {
  const server = await serveProject({}, { root: copyOf(await nextApp()) });
  const { call, root } = server;
  await call('generate_next_layout', { route: '/users' });
  await call('generate_next_page', { route: '/users/[id]' });
  await call('generate_next_page', { route: '/docs/[[...slug]]', clientComponent: true });
  await call('generate_react_component', { name: 'TeaCard', props: PROPS });
  await call('add_react_route', { path: '/tea', component: 'TeaCard' });
  await call('generate_api_route', { ...ORDERS, methods: ['GET'] });
  await call('generate_api_route', { ...ORDERS, methods: ['POST'] });
  expect(readText(root, 'components/TeaCard.tsx')).toMatch(/^"use client";[^]*className="flex flex-col/);

  await expectChecksPass(server, ['typecheck', 'lint', 'build']);
  await withDevServer(server, {}, async (url) => {
    await expectPage(server, `${url}/users/7`, 'id: 7');
    await expectPage(server, `${url}/docs/a/b`, 'slug: a/b');
    await expectPage(server, `${url}/tea`, 'Tea card');
    await expectEndpoint(`${url}/api/orders`);
    expect((await fetch(`${url}/api/orders/7`, { method: 'POST', body: '{' })).status).toBe(400);
  });
});

test("Next's Pages Router, in src", async () => {
  const root = copyOf(await nextApp(), {
    'next.config.ts': 'const config = {};\n\nexport default config;\n',
    'public/favicon.ico': '',
    'src/pages/index.tsx': 'export default function Home() {\n  return <h1>Home</h1>;\n}\n',
  });
  for (const folder of ['app', '.next']) rmSync(path.join(root, folder), { recursive: true, force: true });
  const server = await serveProject({}, { root });
  const page = await server.call('add_react_route', { path: '/users/:id/*rest' });
  const api = await server.call('generate_api_route', { ...ORDERS, path: '/orders/:id' });
  expect(page.data.files).toEqual(['src/pages/users/[id]/[...rest].tsx']);
  expect(api.data).toMatchObject({ path: '/api/orders/:id', files: ['src/pages/api/orders/[id].ts'] });

  await withDevServer(server, {}, async (url) => {
    await expectPage(server, `${url}/users/7/a/b`, 'id: 7', 'rest: a/b');
    await expectEndpoint(`${url}/api/orders`);
    expect((await fetch(`${url}/api/orders/7`, { method: 'PUT' })).status).toBe(405);
  });
  await expectChecksPass(server, ['typecheck', 'lint']);
});

test('Nuxt: a component that is imported automatically, and a handler for each method', async () => {
  const root = copyOf(await nuxtApp(), {
    'public/favicon.ico': '',
    'app/pages/index.vue': '<template>\n  <TeaCard title="Sencha" active :tags="[]" />\n</template>\n',
  });
  const server = await serveProject({}, { root, env: await node24Environment() });
  const { data } = await server.call('generate_component', { name: 'TeaCard', props: PROPS });
  expect(data.files).toEqual(['app/components/TeaCard.vue']);
  await server.call('generate_api_route', ORDERS);
  await withDevServer(server, {}, async (url) => {
    await expectPage(server, url, 'Sencha');
    await expectEndpoint(`${url}/api/orders`);
  });
});

const SINGLE_FILE = {
  'vue-ts': {
    file: 'src/components/TeaCard.vue',
    'src/App.vue': `<script setup lang="ts">
import TeaCard from './components/TeaCard.vue'
</script>

<template><TeaCard title="Sencha" active :tags="[]" /></template>
`,
  },
  'svelte-ts': {
    file: 'src/lib/TeaCard.svelte',
    'src/App.svelte': `<script lang="ts">
  import TeaCard from './lib/TeaCard.svelte'
</script>

<TeaCard title="Sencha" active tags={[]} />
`,
  },
};

test.each(Object.keys(SINGLE_FILE))('a single-file component in %s', async (template) => {
  const { file, ...app } = SINGLE_FILE[template];
  const server = await serveProject({}, { root: copyOf(await viteApp(template)) });
  expect((await server.call('generate_component', { name: 'tea-card', props: PROPS })).data.files).toEqual([file]);
  writeFiles(server.root, app);
  await expectChecksPass(server, ['typecheck']);
  await withDevServer(server, {}, (url) => expectPage(server, url, 'Tea card', 'Sencha'));
});

import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../support/client.ts';
import { edit, freePort, serveProject } from '../../support/projects.ts';
import { copyOf, vite5App, viteApp } from '../../support/real-apps.ts';
import { DESK, expectDeskExplained, LATE, LOGIC } from './apps.ts';

// The API is a module that Vite compiles for the server, as under SvelteKit or React Router.
const CONFIG = `import react from '@vitejs/plugin-react';
import express from 'express';

const api = {
  name: 'api',
  configureServer(server) {
    const bill = async (request, response) => (await server.ssrLoadModule('/src/api.ts')).bill(request, response);
    server.middlewares.use(express().post('/api/bill', express.json(), bill));
  },
};
export default { plugins: [react(), api] };
`;

const API = `import { totalOf } from './loans';

export function bill(request: any, response: any) {
  return response.json({ total: totalOf(request.body.fees) });
}
`;

const CART = `<script setup lang="ts">
import { computed, reactive, ref } from 'vue';

const lines = reactive([{ price: '2' as any }]);
const isLocked = ref(true);
const total = computed(() => lines.reduce((sum, line) => sum + line.price, 0));

function checkOut() {
  if (isLocked.value) return;
  lines.length = 0;
}
</script>

<template>
  <p>{{ total }}</p>
  <button @click="checkOut">Check out</button>
  <button @click="lines.push({ price: 3 })">Add</button>
</template>
`;

async function started(root: string) {
  const server = await serveProject({}, { root });
  await server.call('start_dev_server', { port: await freePort() });
  const traced = async (tool: string, args: object) => {
    const { text } = await server.call(tool, { ...args, trace: true });
    if (process.env.SHOW) console.log(text);
    return text;
  };
  const load = await traced('browser_navigate', { url: '/' });
  return { load, click: (name: string) => traced('browser_click', { selector: `button "${name}"` }) };
}

test('React, and a module that Vite compiles for the server', async () => {
  const root = copyOf(await viteApp('react-ts', ['express']), {
    ...LOGIC,
    'src/App.tsx': "export { default } from './Desk';\n",
    'src/Desk.tsx': DESK,
    'src/late.ts': LATE,
    'src/api.ts': API,
    'vite.config.ts': CONFIG,
  });
  cpSync(path.join(REPOSITORY, 'node_modules/zod'), path.join(root, 'node_modules/zod'), { recursive: true });
  const { load, click } = await started(root);
  expect(load).toMatch(/rendered Desk/);
  await expectDeskExplained(root, click, 'src/api.ts');

  edit(root, 'src/Desk.tsx', '  function onRenew', '\n\n  function onRenew');
  await expect.poll(() => click('Renew')).toContain('left at src/Desk.tsx:16 > if (!canRenew(loan)) return;');
});

test('a bare return has its line where Babel follows esbuild, and hot reload is not traced', async () => {
  const app = `export default function App() {
  function onSave({ detail }) {
    if (detail < 9) return;
    alert('Saved');
  }
  return <button onClick={onSave}>Save</button>;
}
`;
  const { load, click } = await started(copyOf(await vite5App(), { 'src/App.jsx': app }));
  expect(load).not.toContain('$Refresh');
  expect(await click('Save')).toContain('left at src/App.jsx:3 > if (detail < 9) return;');
});

test('Vue', async () => {
  const { click } = await started(copyOf(await viteApp('vue-ts'), { 'src/App.vue': CART }));
  expect(await click('Check out')).toContain(
    'left at src/App.vue:9 > if (isLocked.value) return;   with isLocked.value = true',
  );
  const text = await click('Add');
  expect(text).toContain('src/App.vue:6 total() returned "023"');
  expect(text).toContain('reduce callback(sum = 0, line = {price: "2"}) returned "02"');
  expect(text).toContain('rendered App.vue');
});

test("Vue's options: `this` is read without a warning, and what only it knows is left out", async () => {
  const app = `<script>
export default {
  props: {
    unit: {
      default() {
        return 'cups';
      },
    },
  },
  data: () => ({ counts: [0] }),
  beforeCreate() {
    this.$.appContext.config.globalProperties.$limit = 3;
  },
  methods: {
    add() {
      if (this.$limit > this.counts.length) return;
      this.counts.push(1);
    },
  },
};
</script>

<template><button @click="add">Add</button></template>
`;
  const { load, click } = await started(copyOf(await viteApp('vue-ts'), { 'src/App.vue': app }));
  expect(load).toContain('returned "cups"');
  expect(load).not.toContain('under');
  const text = await click('Add');
  expect(text).toMatch(/left at src\/App.vue:16 > if \(this.\$limit > this.counts.length\) return;$/);
  expect(text).not.toContain('warning');
});

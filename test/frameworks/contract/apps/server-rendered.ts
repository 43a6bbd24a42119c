import { nextApp, node24Environment, nuxtApp } from '../../../support/frameworks.ts';
import { svelteKitApp } from '../../../workflows/routes/apps.ts';
import type { ContractApp } from '../contract.ts';
import { astroApp, reactRouterApp, tanStackStartApp } from '../installs.ts';
import { REACT_HOME, SOUND, SVELTE_HOME, throwing, tsconfig, TYPE_ERROR, VUE_HOME } from './shared.ts';

/** Its types move the lines of the compiled code. */
const ENDPOINT = `interface Order {\n  id: number;\n}\n\nconst orders: Order[] = [\n  { id: 1 },\n  { id: 2 },\n  { id: 3 },\n];\n\nexport function GET(): Response {\n  const sound = 1;\n  if (sound) ${throwing('endpoint')}\n  return Response.json(orders);\n}\n`;

const svelteKit: ContractApp = {
  frameworks: ['sveltekit', 'svelte'],
  installed: svelteKitApp,
  env: node24Environment,
  files: {
    'src/routes/+page.svelte': SVELTE_HOME,
    'src/routes/report/+page.svelte': '<p>Loaded</p>\n',
    'src/routes/report/+page.server.ts': `interface Data {\n  n: number;\n}\n\nexport function load(): Data {\n  ${throwing('loader')}\n}\n`,
    'src/routes/api/broken/+server.ts': ENDPOINT,
  },
  routes: {
    'GET /': 'src/routes/+page.svelte',
    'GET /report': 'src/routes/report/+page.svelte',
    'GET /api/broken': 'src/routes/api/broken/+server.ts',
  },
  handler: 'src/routes/+page.svelte',
  endpoint: 'src/routes/api/broken/+server.ts',
  loader: 'src/routes/report/+page.server.ts',
  built: ['src/routes/+page.svelte', 'src/routes/api/broken/+server.ts'],
  types: ['svelte-check', 'src/routes/+page.svelte', ...TYPE_ERROR],
  element: 'src/routes/+page.svelte',
};

const astro: ContractApp = {
  frameworks: ['astro'],
  installed: astroApp,
  env: node24Environment,
  files: {
    'astro.config.mjs': "export default { redirects: { '/old': '/' } };\n",
    'tsconfig.json': { extends: 'astro/tsconfigs/strict', include: ['.astro/types.d.ts', '**/*'] },
    'src/pages/index.astro': `---
import Title from '../components/Title.astro';
---

<html lang="en">
  <head><title>Shop</title></head>
  <body>
    <Title />
    <button>Throw</button>
    <script>
      document.querySelector('button')?.addEventListener('click', () => {
        ${throwing('handler')}
      });
    </script>
  </body>
</html>
`,
    'src/components/Title.astro': '---\n// A title.\nconst sound = 1;\n---\n\n<h1>Shop {sound}</h1>\n',
    'src/pages/report.astro': `---\nconst sound: number = 1;\n\nif (sound) ${throwing('loader')}\n---\n\n<p>Loaded</p>\n`,
    'src/pages/docs/[...slug].astro': '---\nexport const getStaticPaths = () => [];\n---\n',
    'src/pages/about.md': '# About\n',
    'src/pages/_draft.astro': '<p>Draft</p>\n',
    'src/pages/api/broken.ts': ENDPOINT,
  },
  routes: {
    'GET /': 'src/pages/index.astro',
    'GET /about': 'src/pages/about.md',
    'GET /old': 'astro.config.mjs',
    'GET /report': 'src/pages/report.astro',
    'GET /docs/*slug?': 'src/pages/docs/[...slug].astro',
    'GET /api/broken': 'src/pages/api/broken.ts',
  },
  handler: 'src/pages/index.astro',
  endpoint: 'src/pages/api/broken.ts',
  loader: 'src/pages/report.astro',
  built: ['src/components/Title.astro', 'src/pages/api/broken.ts'],
  types: ['astro check', 'src/components/Title.astro', ...TYPE_ERROR],
  element: 'src/components/Title.astro',
};

const documentWith = (head: string) => `(
    <html lang="en">
      <head>${head}</head>
      <body>
        <Outlet />
        <Scripts />
      </body>
    </html>
  )`;

const reactRouter: ContractApp = {
  frameworks: ['react-router-framework', 'react'],
  installed: reactRouterApp,
  env: node24Environment,
  files: {
    'vite.config.ts':
      "import { reactRouter } from '@react-router/dev/vite';\n\nexport default { plugins: [reactRouter()] };\n",
    'tsconfig.json': tsconfig({ jsx: 'react-jsx', rootDirs: ['.', '.react-router/types'] }, [
      '**/*',
      '.react-router/types/**/*',
    ]),
    'app/root.tsx': `import { Outlet, Scripts } from 'react-router';

export default function Root() {
  return ${documentWith('<link rel="icon" href="data:," />')};
}
`,
    'app/routes.ts': `import { index, route } from '@react-router/dev/routes';

export default [index('home.tsx'), route('report', 'report.tsx'), route('api/broken', 'broken.ts')];
`,
    'app/home.tsx': `const sound = 1;\n\nexport default function Home() {\n${REACT_HOME}\n}\n`,
    'app/report.tsx': `import type { Route } from './+types/report';

export function loader(_: Route.LoaderArgs) {
  ${throwing('loader')}
}

export default function Loaded() {
  return <p>Loaded</p>;
}
`,
    'app/broken.ts': ENDPOINT.replace('GET', 'loader'),
  },
  routes: { 'GET /': 'app/home.tsx', 'GET /report': 'app/report.tsx', 'GET /api/broken': 'app/broken.ts' },
  handler: 'app/home.tsx',
  endpoint: 'app/broken.ts',
  loader: 'app/report.tsx',
  built: ['app/home.tsx'],
  types: ['tsc', 'app/home.tsx', ...TYPE_ERROR],
  element: 'app/home.tsx',
};

const fileRoute = (path: string, options: string) =>
  `import { createFileRoute } from '@tanstack/react-router';\n\nexport const Route = createFileRoute('${path}')({\n${options}\n});\n`;

const tanStackStart: ContractApp = {
  frameworks: ['tanstack-start', 'tanstack-router'],
  installed: tanStackStartApp,
  env: node24Environment,
  files: {
    'vite.config.js': `import { tanstackStart } from '@tanstack/react-start/plugin/vite';
import react from '@vitejs/plugin-react';

export default { plugins: [tanstackStart(), react()] };
`,
    'tsconfig.json': tsconfig({ jsx: 'react-jsx' }, ['src']),
    'src/router.tsx': `import { createRouter } from '@tanstack/react-router';
import { routeTree } from './routeTree.gen';

export const getRouter = () => createRouter({ routeTree });
`,
    'src/routes/__root.tsx': `import { createRootRoute, HeadContent, Outlet, Scripts } from '@tanstack/react-router';

export const Route = createRootRoute({
  notFoundComponent: () => <p>Not found</p>,
  component: () => ${documentWith('<HeadContent /><link rel="icon" href="data:," />')},
});
`,
    'src/sound.ts': SOUND,
    'src/routes/index.tsx': `import { save } from '../save';
import { sound } from '../sound';
${fileRoute('/', '  component: () => <><Home /><button onClick={() => save()}>Save</button></>,')}
function Home() {\n${REACT_HOME}\n}\n`,
    'src/save.ts': `import { createServerFn } from '@tanstack/react-start';

export const save = createServerFn({ method: 'POST' }).handler((): string => {
  ${throwing('action')}
});
`,
    'src/routes/report.tsx': fileRoute(
      '/report',
      `  loader: () => {\n    ${throwing('loader')}\n  },\n  component: () => <p>Loaded</p>,`,
    ),
    'src/routes/api.broken.ts': fileRoute(
      '/api/broken',
      `  server: {\n    handlers: {\n      GET: () => {\n        ${throwing('endpoint')}\n      },\n    },\n  },`,
    ),
  },
  routes: {
    'GET /': 'src/routes/index.tsx',
    'GET /report': 'src/routes/report.tsx',
    'GET /api/broken': 'src/routes/api.broken.ts',
  },
  handler: 'src/routes/index.tsx',
  endpoint: 'src/routes/api.broken.ts',
  loader: 'src/routes/report.tsx',
  action: 'src/save.ts',
  built: ['src/sound.ts'],
  types: ['tsc', 'src/sound.ts', ...TYPE_ERROR],
  element: 'src/routes/index.tsx',
};

const next: ContractApp = {
  frameworks: ['next'],
  installed: nextApp,
  files: {
    'app/page.tsx': `'use client';\n\nconst sound = 1;\n\nexport default function Home() {\n${REACT_HOME}\n}\n`,
    'app/report/page.tsx': `export default async function Loaded(): Promise<null> {\n  ${throwing('loader')}\n}\n`,
    'app/api/broken/route.ts': ENDPOINT,
  },
  routes: {
    'GET /': 'app/page.tsx',
    'GET /report': 'app/report/page.tsx',
    'GET /api/broken': 'app/api/broken/route.ts',
  },
  handler: 'app/page.tsx',
  endpoint: 'app/api/broken/route.ts',
  loader: 'app/report/page.tsx',
  built: ['app/page.tsx'],
  types: ['tsc', 'app/page.tsx', ...TYPE_ERROR],
  element: 'app/page.tsx',
};

const nuxt: ContractApp = {
  frameworks: ['nuxt'],
  installed: nuxtApp,
  env: node24Environment,
  files: {
    'app/pages/index.vue': VUE_HOME,
    'app/pages/report.vue': `<script setup lang="ts">\nconst sound: number = 1;\nif (sound) ${throwing('loader')}\n</script>\n\n<template><p>Loaded</p></template>\n`,
    'server/api/broken.get.ts':
      ENDPOINT.replace('export function', 'function') + '\nexport default defineEventHandler(GET);\n',
  },
  routes: {
    'GET /': 'app/pages/index.vue',
    'GET /report': 'app/pages/report.vue',
    'GET /api/broken': 'server/api/broken.get.ts',
  },
  handler: 'app/pages/index.vue',
  endpoint: 'server/api/broken.get.ts',
  loader: 'app/pages/report.vue',
  built: ['app/pages/index.vue'],
  element: 'app/pages/index.vue',
};

export const serverRendered = [next, nuxt, svelteKit, astro, reactRouter, tanStackStart];

import { expect, test } from 'vitest';
import { laravelApp } from '../../support/php-apps.ts';
import { freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf, prepared } from '../../support/real-apps.ts';

const FILES = {
  'vite.config.js': `import laravel from 'laravel-vite-plugin';
export default {
  plugins: [laravel({ input: ['resources/js/app.jsx'] })],
  esbuild: { jsx: 'automatic' },
  server: { port: Number(process.env.TEST_VITE_PORT) },
};`,
  'resources/views/app.blade.php':
    "<!DOCTYPE html>\n<title>Tea</title>\n@vite('resources/js/app.jsx')\n<body>@inertia</body>\n",
  'resources/js/app.jsx': `import { createInertiaApp } from '@inertiajs/react';
import { createRoot } from 'react-dom/client';

const pages = import.meta.glob('./Pages/*.jsx', { eager: true });
createInertiaApp({ resolve: (name) => pages[\`./Pages/\${name}.jsx\`], setup: ({ el, App, props }) => createRoot(el).render(<App {...props} />) });`,
  'resources/js/Pages/Home.jsx': `export default function Home({ tea }) {
  const brew = () => tea.kettle.boil();
  return <button onClick={brew}>Brew {tea.name}</button>;
}`,
  'routes/web.php':
    "<?php\n\nRoute::get('/', fn () => inertia('Home', ['tea' => ['name' => 'sencha']]));\nRoute::get('/lost', fn () => inertia('Hoem'));\n",
};

test("Laravel with Inertia and React starts PHP and Vite, and the page is PHP's", async () => {
  const app = await prepared('laravel-inertia', [
    ['cp', '-a', `${await laravelApp(['inertiajs/inertia-laravel:^2'])}/.`, '.'],
    ['npm', 'install', '@inertiajs/react@2', 'react@19', 'react-dom@19'],
  ]);
  const root = copyOf(app, FILES);
  const { call } = await serveProject({}, { root, env: { TEST_VITE_PORT: String(await freePort()) } });
  expect((await call('detect_framework')).data.packages[0].stacks).toEqual(
    expect.arrayContaining(['laravel', 'inertia', 'react', 'vite']),
  );

  const port = await freePort();
  const backend = await call('start_dev_server', { target: 'backend', port });
  expect(backend.data.services.map(({ name }) => name)).toEqual(['laravel']);
  const { data } = await call('start_dev_server');
  expect(data).toMatchObject({ url: `http://localhost:${port}`, services: [{ name: 'laravel' }, { name: 'vite' }] });

  await call('browser_navigate', { url: '/' });
  await call('browser_act', { steps: [{ action: 'wait', selector: 'button "Brew sencha"', timeoutMs: 120_000 }] });
  const { text } = await call('browser_click', { selector: 'button "Brew sencha"' });
  expect(text).toContain(placeOf(root, 'resources/js/Pages/Home.jsx', 'boil'));
  expect(text).not.toContain('has no file');

  expect((await call('http_request', { url: '/lost' })).text).toContain(
    `resources/js/Pages/Hoem.jsx is missing, ${placeOf(root, 'routes/web.php', 'Hoem')}`,
  );
});

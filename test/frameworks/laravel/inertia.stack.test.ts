import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { userEnvironment } from '../../support/client.ts';
import { freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { INERTIA_SHELL } from '../contract/apps/shared.ts';
import { inertiaApp } from '../contract/installs.ts';

const FILES = {
  ...INERTIA_SHELL,
  'resources/js/Pages/Home.jsx': `export default function Home({ tea }) {
  const brew = () => tea.kettle.boil();
  return <button onClick={brew}>Brew {tea.name}</button>;
}`,
  'routes/web.php':
    "<?php\n\nRoute::get('/', fn () => inertia('Home', ['tea' => ['name' => 'sencha']]));\nRoute::get('/lost', fn () => inertia('Hoem'));\n",
};

test("Laravel with Inertia and React starts PHP and Vite, and the page is PHP's", async () => {
  const root = copyOf(await inertiaApp(), FILES);
  const { call, attempt } = await serveProject({}, { root, env: { TEST_VITE_PORT: String(await freePort()) } });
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

  await call('stop_dev_server', { processId: data.services[0].processId });
  expect((await attempt('browser_navigate', { url: '/' })).text).toMatch(/^laravel is down, and vite only serves/);
});

test('when Laravel cannot start, a path is not opened on its Vite, and the reply says why', async () => {
  const root = copyOf(await inertiaApp(), { ...FILES, 'bin/php': '#!/bin/sh\necho "libphp is broken" >&2\nexit 1\n' });
  chmodSync(`${root}/bin/php`, 0o755);
  const env = { TEST_VITE_PORT: String(await freePort()), PATH: `${root}/bin:${userEnvironment().PATH}` };
  const { attempt } = await serveProject({}, { root, env });
  expect((await attempt('start_dev_server', { port: await freePort() })).text).toContain('vite is up');
  expect((await attempt('browser_navigate', { url: '/' })).text).toMatch(/^laravel is down[^]*libphp is broken/);
});

import { cpSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { REPOSITORY } from '../support/client.ts';
import { makeProject, placeOf, serveProject } from '../support/projects.ts';
import { run } from '../support/real-apps.ts';
import { viteExpressApp } from '../support/vite-express.ts';
import { slowVariant } from '../support/variants.ts';

// Packing and a git install both rebuild dist/, so they work on a copy that the other tests do not run from.
const source = makeProject();
beforeAll(async () => {
  const files = await run(REPOSITORY, ['git', 'ls-files', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\n')) cpSync(path.join(REPOSITORY, file), path.join(source, file));
  await run(source, ['git', 'init', '--quiet']);
  await run(source, ['git', 'add', '.']);
  await run(source, [
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '-m',
    'All',
  ]);
});

async function tarball() {
  const folder = makeProject();
  await run(folder, ['npm', 'pack', `git+${pathToFileURL(source).href}`]);
  return path.join(folder, (await run(folder, ['ls'])).trim());
}

test.each([
  ['the packed tarball, without install scripts', async () => [await tarball(), '--ignore-scripts']],
  ...slowVariant(['a git URL', async () => [`git+${pathToFileURL(source).href}`]]),
])('installed from %s, it finds a bug outside the checkout', async (_, what) => {
  const home = makeProject({ 'package.json': { private: true } });
  await run(home, ['npm', 'install', ...(await what())]);
  const { root } = await viteExpressApp();
  const server = await serveProject({}, { root, cli: path.join(home, 'node_modules/.bin/web-dev-mcp') });

  const { url } = (await server.call('start_dev_server')).data;
  expect((await fetch(url)).status).toBe(200);
  await server.call('browser_navigate', { url: '/' });
  const { text } = await server.call('browser_click', { selector: 'button "Throw"' });
  expect(text).toContain(placeOf(root, 'src/lib/total.ts', 'cart.items.length'));
  expect((await server.call('search_code', { query: 'cart.items' })).text).toContain('src/lib/total.ts');
});

import { chmodSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { userEnvironment } from '../../support/client.ts';
import { makeProject, readText, serveProject } from '../../support/projects.ts';

// The stack tests run the real generators. These are the ways in which a call must leave nothing behind.

test('a static site goes into an empty workspace, and works', async () => {
  const { call } = await serveProject({ '.git/HEAD': 'ref: refs/heads/main\n' });
  const { data } = await call('scaffold_project', { template: 'static-html', name: '.' });
  expect(data.files).toEqual(['index.html', 'script.js', 'styles.css']);
  await call('start_dev_server');
  await call('browser_navigate', { url: '/' });
  expect((await call('browser_click', { selector: '#counter' })).text).toContain('Clicks: 1');
  expect((await call('get_errors')).data.errors).toEqual([]);
});

test('a bad name, a folder in use and a dry run change nothing', async () => {
  const { call, refusal, root } = await serveProject({ 'shop/notes.txt': 'mine' });
  const refused = (name: string, more = {}) => refusal('scaffold_project', { template: 'vite-react', name, ...more });
  expect(await refused('shop')).toContain('shop is not empty (notes.txt)');
  expect(await refused('.')).toContain('The workspace is not empty');
  expect(await refused('shop/notes.txt')).toContain('is a file');
  expect(await refused('My Shop')).toContain('as in my-shop');
  expect(await refused('--force')).toContain('cannot name a project');
  expect(await refused("a'+b")).toContain('cannot name a project');
  expect(await refused('../out')).toContain('outside the workspace');
  expect(await refused('app', { inertia: true })).toContain('laravel-react');
  const { data } = await call('scaffold_project', { template: 'express-api', name: 'api', dryRun: true });
  expect(data.files).toContain('api/src/app.ts');
  expect(readdirSync(root)).toEqual(['shop']);
  expect(readText(root, 'shop/notes.txt')).toBe('mine');
});

test('a generator or an install that fails, even with exit code 0, leaves nothing', async () => {
  const programs = makeProject({
    npx: '#!/bin/sh\nmkdir "$3"; touch "$3/half"; echo "Operation cancelled"\n',
    npm: '#!/bin/sh\nmkdir node_modules; echo "npm error network down" >&2; exit 1\n',
  });
  for (const name of ['npx', 'npm']) chmodSync(path.join(programs, name), 0o755);
  const env = { PATH: programs + path.delimiter + userEnvironment().PATH };
  const { refusal, root } = await serveProject({ '.git/HEAD': '' }, { env });

  const silent = await refusal('scaffold_project', { template: 'vite-vue', name: 'apps/web' });
  expect(silent).toMatch(/made no package.json:\nOperation cancelled\nNothing was left/);
  expect(await refusal('scaffold_project', { template: 'express-api', name: '.' })).toContain('network down');
  expect(readdirSync(root)).toEqual(['.git']);
});

test("a release that only renames or rewords a skeleton's files breaks no template", async () => {
  const programs = makeProject({
    composer: '#!/bin/sh\ncp -R "$(dirname "$0")/laravel" "$3"\n',
    npx: '#!/bin/sh\ncp -R "$(dirname "$0")/vite" "$3"\n',
    'vite/package.json': { name: 'frontend' },
    'vite/vite.config.mts': 'export default defineConfig({\n\tplugins: [\n\t\treact(),\n\t],\n});\n',
    'laravel/artisan': '',
    'laravel/composer.json': { require: { 'laravel/framework': '^13.0' } },
    'laravel/package.json': { private: true },
    'laravel/.env.example': 'APP_NAME=Laravel\n',
    'laravel/routes/web.php': '<?php\n\nRoute::view("/", "start");\n',
    'laravel/tests/TestCase.php': '<?php\n\nabstract class TestCase extends BaseTestCase {}\n',
    'laravel/bootstrap/app.php':
      '<?php\n\nreturn Application::configure()->withRouting(web: "web.php")->withMiddleware(static function (Middleware $stack) {})->create();\n',
    'laravel/vite.config.ts':
      'import laravel from "laravel-vite-plugin"\nexport default { plugins: [laravel(["resources/js/app.ts"])] }\n',
  });
  for (const name of ['composer', 'npx']) chmodSync(path.join(programs, name), 0o755);
  const { call, root } = await serveProject({}, { env: { PATH: programs + path.delimiter + userEnvironment().PATH } });

  await call('scaffold_project', { template: 'laravel-react', name: 'split', install: false });
  expect(readText(root, 'split/frontend/vite.config.mts')).toMatch(/\(\{\s+server: \{\s+proxy: .*\s+\},\s+plugins: \[/);
  expect(readText(root, 'split/backend/.env')).toMatch(/^APP_KEY=base64:/m);
  expect(readdirSync(`${root}/split/backend`)).not.toContain('vite.config.ts');

  await call('scaffold_project', { template: 'laravel-react', name: 'one', inertia: true, install: false });
  expect(readText(root, 'one/vite.config.ts')).toContain('plugins: [react(), laravel(["resources/js/app.jsx"])]');
  expect(readText(root, 'one/routes/web.php')).toContain("inertia('Home'");
  expect(readText(root, 'one/bootstrap/app.php')).toMatch(/\$stack\) \{\s+\$stack->web\(append: /);
  expect(readText(root, 'one/tests/TestCase.php')).toMatch(/BaseTestCase \{\s+protected function setUp[^]*\}\s*\}\n$/);
});

import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { nextApp } from '../../support/frameworks.ts';
import { codeigniterApp, COMPOSER_ENV, laravelApp } from '../../support/php-apps.ts';
import { readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';

test('Next is searched in its bundled docs, and React in its types', async () => {
  const { call, root } = await serveProject({}, { root: await nextApp() });
  const { data } = await call('search_package_docs', { name: 'next', query: 'set a cookie' });
  const [file, line] = data.results[0].source.split(':');
  expect(file).toMatch(/^node_modules\/next\/dist\/docs\/01-app\/.*cookies\.md$/);
  expect(data.results[0].text).toContain('.set(');
  expect(readText(root, file).split('\n')[line - 1]).toContain(data.results[0].text.slice(0, 20));
  expect((await call('search_package_docs', { name: 'react', query: 'useEffect' })).text).toContain(
    'function useEffect(',
  );
});

test("Laravel lists the project's own commands, and says why when it cannot boot", async () => {
  const root = copyOf(await laravelApp(), {
    'routes/console.php': "<?php\nIlluminate\\Support\\Facades\\Artisan::command('tea:brew', fn () => 0);\n",
  });
  const { call } = await serveProject({}, { root });
  expect((await call('get_package_info')).data.commands.names).toEqual(expect.arrayContaining(['tea:brew', 'migrate']));
  const { text } = await call('search_package_docs', { name: 'nesbot/carbon', query: 'isWeekend' });
  expect(text).toContain('function isWeekend(');

  writeFiles(root, { 'routes/console.php': "<?php\nthrow new Exception('Out of tea');\n" });
  expect((await call('get_package_info')).text).toMatch(/laravel\/framework \d[^]*could not be listed: .*Out of tea/);
});

test('CodeIgniter lists its spark commands', async () => {
  const { call } = await serveProject({}, { root: copyOf(await codeigniterApp()) });
  const { names } = (await call('get_package_info')).data.commands;
  expect(names).toEqual(expect.arrayContaining(['make:model', 'routes', 'serve']));
  expect(names.filter((name) => !/^[a-z][\w:-]+$/.test(name))).toEqual([]);
});

test('a package that is not installed comes through Composer, and the project stays as it was', async () => {
  const files = { 'composer.json': { require: { 'psr/log': '^1.1' } } };
  const { call, refusal, root } = await serveProject(files, { env: COMPOSER_ENV });
  const { text } = await call('search_package_docs', { name: 'psr/log', query: 'usage' });
  expect(text).toMatch(/^psr\/log 1\.1\.\d+, not installed[^]*LoggerInterface/);
  expect(readdirSync(root)).toEqual(['composer.json']);

  writeFiles(root, { 'composer.json': { repositories: [{ 'packagist.org': false }] } });
  expect(await refusal('search_package_docs', { name: 'acme/absent' })).toContain('Could not find');
});

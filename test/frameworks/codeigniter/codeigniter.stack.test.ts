import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { codeigniterApp, COMPOSER_ENV, EVERY_FIELD, expectWorkingResource, send } from '../../support/php-apps.ts';
import { edit, freePort, placeOf, readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';

const FILES = {
  'app/Controllers/Report.php': `<?php

namespace App\\Controllers;

class Report extends BaseController
{
    public function show(string $year)
    {
        return db_connect()->table('no_such_table')->get();
    }

    public function withArguments()
    {
        ini_set('zend.exception_ignore_args', '0');
        return db_connect()->query('SELECT ' . str_repeat('1 + ', 600) . "1\\nFROM no_such_view");
    }
}
`,
  'app/Views/customer.php': '<h1>Customer</h1>\n<p><?= $customer ?></p>\n',
  'app/Config/Routes.php': `<?php

$routes->get('/', static fn () => base_url('home'));
$routes->get('report/(:num)', 'Report::show/$1');
$routes->get('view', static fn () => view('customer'));
$routes->get('arguments', 'Report::withArguments');
`,
};

const installedApp = () => codeigniterApp(['friendsofphp/php-cs-fixer:^3', 'squizlabs/php_codesniffer:^4']);

let root: string;
let server: Server;
let url: string;

function withFiles(files: Record<string, string>) {
  writeFiles(root, files);
  onTestFinished(() => Object.keys(files).forEach((name) => rmSync(path.join(root, name))));
}

beforeAll(async () => {
  root = copyOf(await installedApp(), FILES);
  server = await connect({ root, env: COMPOSER_ENV });
  url = (await server.call('start_dev_server', { port: await freePort() })).data.url;
});

afterAll(() => server.close());

test('detects CodeIgniter, and lists spark but not artisan', async () => {
  expect((await server.call('detect_framework')).data.packages[0].stacks).toEqual(['codeigniter']);
  const names = (await server.client.listTools()).tools.map(({ name }) => name);
  expect(names).toContain('spark');
  expect(names).not.toContain('artisan');
});

test("links point at the server's port, whatever .env says", async () => {
  expect(await (await fetch(url)).text()).toContain(`${url}/home`);
});

test('maps routes to the lines that answer them', async () => {
  const { data } = await server.call('route_map');
  expect(Object.fromEntries(data.routes.map((route) => [route.path, `${route.file}:${route.line}`]))).toEqual({
    '/': 'app/Config/Routes.php:3',
    '/report/:year': placeOf(root, 'app/Controllers/Report.php', 'function show'),
    '/view': 'app/Config/Routes.php:5',
    '/arguments': placeOf(root, 'app/Controllers/Report.php', 'function withArguments'),
  });
});

test('a versioned resource works over HTTP, is generated only once, and survives the checks', async () => {
  const request = { name: 'BlogPost', version: 'v1', fields: EVERY_FIELD };
  await server.call('generate_codeigniter_resource', request);
  await server.call('spark', { command: 'migrate' });
  await server.call('spark', { command: 'db:seed', args: ['BlogPostSeeder'] });
  await expectWorkingResource(`${url}/api/v1/blog-posts`, 400);
  expect((await server.call('generate_codeigniter_resource', request)).text).toMatch(/^Nothing changed/);

  const { data } = await server.call('generate_codeigniter_resource', { ...request, version: undefined });
  expect(data.files).toEqual(['app/Controllers/BlogPostController.php', 'app/Config/Routes.php']);
  expect((await server.call('build_project')).data.ok).toBe(true);
  expect((await server.call('run_codeigniter_tests')).data).toMatchObject({ ok: true, tests: { passed: 5 } });
  expect((await send(`${url}/blog-posts`)).json).toHaveLength(3);
});

test('an API route answers', async () => {
  const request = { path: '/api/teas/{id}', methods: ['GET', 'PUT'] };
  await server.call('generate_api_route', request);
  expect((await send(`${url}/api/teas/7`, 'PUT', { hot: true })).json).toEqual({
    ok: true,
    id: '7',
    received: { hot: true },
  });
  expect((await server.call('generate_api_route', request)).data.files).toEqual([]);
  expect(await server.refusal('generate_api_route', { path: '/view' })).toContain('already has GET view');
});

test.each([
  ['/report/2026', 'no such table', 'app/Controllers/Report.php', 'no_such_table'],
  ['/arguments', 'no such table', 'app/Controllers/Report.php', 'no_such_view'],
  ['/view', 'Undefined variable $customer', 'app/Views/customer.php', '$customer'],
])('one navigation to %s gives the exception at its line', async (page, message, file, code) => {
  const { text } = await server.attempt('browser_navigate', { url: page });
  expect(text).toContain(message);
  expect(text).toContain(placeOf(root, file, code));
});

test('spark keeps to its allow-list, and asks before what destroys', async () => {
  for (const command of ['optimize', 'serve', 'db:create']) {
    expect(await server.refusal('spark', { command, confirm: true })).toContain('is not allowed');
  }
  for (const command of ['migrate:refresh', 'migrate:ref', 'migrate:rollback -b 0', 'make:model Tea --force']) {
    expect(await server.refusal('spark', { command })).toContain('confirm: true');
  }
  onTestFinished(edit(root, '.env', 'CI_ENVIRONMENT', '# CI_ENVIRONMENT'));
  expect(await server.refusal('spark', { command: 'migrate:rollback' })).toContain('in production');
  const { data } = await server.call('spark_discover', { filter: 'migrate:ref' });
  expect(data.commands).toMatchObject([{ name: 'migrate:refresh', allowed: true, needsConfirm: true }]);
});

test('spark takes --name=value, and is judged by its output', async () => {
  expect((await server.call('spark', { command: 'make:model Cup --table=mugs' })).data.files).toEqual([
    'app/Models/Cup.php',
  ]);
  expect(readText(root, 'app/Models/Cup.php')).toContain("'mugs'");
  expect(await server.refusal('spark', { command: 'make:model Cup' })).toContain('File exists');
  expect(await server.refusal('spark', { command: 'make:model' })).toContain('needs a class name');
  withFiles({
    'app/Database/Migrations/2999-01-01-000000_Bad.php': `<?php
namespace App\\Database\\Migrations;
class Bad extends \\CodeIgniter\\Database\\Migration {
    public function up() { $this->db->query('not sql'); }
    public function down() {}
}`,
  });
  expect(await server.refusal('spark', { command: 'migrate' })).toMatch(/^migrate FAILED[^]*000000_Bad.php:4/);
});

test('a failing test and a syntax error in a test are diagnostics', async () => {
  const source =
    '<?php\nclass TeaTest extends PHPUnit\\Framework\\TestCase {\n  function testSum() { $this->assertSame(3, 1 + 1); }\n}\n';
  withFiles({ 'tests/unit/TeaTest.php': source });
  const diagnostics = async () => (await server.call('run_tests')).data.diagnostics;
  expect(await diagnostics()).toMatchObject([{ file: 'tests/unit/TeaTest.php', line: 3, expected: '3', actual: '2' }]);
  edit(root, 'tests/unit/TeaTest.php', '1);', '1)');
  expect(await diagnostics()).toMatchObject([
    { file: 'tests/unit/TeaTest.php', line: 3, message: expect.stringContaining('syntax error') },
  ]);
});

test.each([
  ['php-cs-fixer', '.php-cs-fixer.dist.php', "<?php return (new PhpCsFixer\\Config)->setRules(['@PSR12' => true]);"],
  ['phpcs', 'phpcs.xml', '<ruleset name="app"><rule ref="PSR12"/></ruleset>'],
])('%s finds a style fault, and fixes it only when asked', async (source, config, rules) => {
  withFiles({ [config]: rules, 'app/untidy.php': '<?php\n\n$tidy = 1;\n$untidy = TRUE;\n' });
  const files = ['app/untidy.php', 'app/Controllers/Report.php'];
  expect((await server.call('run_format', { files })).data.diagnostics).toMatchObject([
    { source, file: 'app/untidy.php', line: 4 },
  ]);
  expect(readText(root, 'app/untidy.php')).toContain('TRUE');
  expect((await server.call('run_format', { files, fix: true })).data.ok).toBe(true);
  expect(readText(root, 'app/untidy.php')).toContain('true');
});

test('Shield is installed and set up, and Composer packages come and go', async () => {
  const { call, refusal } = await serveProject({}, { root: copyOf(await installedApp()), env: COMPOSER_ENV });
  expect(await refusal('generate_codeigniter_shield_auth')).toContain('confirm: true');
  const { data } = await call('generate_codeigniter_shield_auth', { confirm: true });
  expect(data).toMatchObject({
    installed: true,
    migrated: true,
    files: expect.arrayContaining(['app/Config/Auth.php']),
  });
  expect((await call('generate_codeigniter_shield_auth', { confirm: true })).data.files).toEqual([]);
  const { url: site } = (await call('start_dev_server', { port: await freePort() })).data;
  expect(await (await fetch(`${site}/login`)).text()).toContain(`action="${site}/`);

  const packages = ['psr/clock'];
  expect((await call('composer_require', { packages })).text).toMatch(/^Installed psr\/clock 1\./);
  expect(await refusal('composer_remove', { packages })).toContain('confirm: true');
  await call('composer_remove', { packages, confirm: true });
  expect(await refusal('composer_remove', { packages, confirm: true })).toContain('is not a dependency');
});

test('a rollback, and a migration or seeder that deletes rows, need confirm', async () => {
  const migration = (name: string, up: string) =>
    `<?php\nnamespace App\\Database\\Migrations;\nclass ${name} extends \\CodeIgniter\\Database\\Migration {
      public function up() { ${up} }
      public function down() { $this->forge->dropTable('urns', true); }\n}`;
  const create = `$this->forge->dropTable('urns', true); $this->forge->addField('id')->createTable('urns');
    $this->db->table('urns')->insert(['id' => 1]);`;
  withFiles({ 'app/Database/Migrations/2998-01-01-000000_Urns.php': migration('Urns', create) });
  await server.call('spark', { command: 'migrate' });
  expect(await server.refusal('spark', { command: 'migrate:rollback' })).toMatch(/roll back \d+ of .*Urns.*confirm/);
  await server.call('spark', { command: 'migrate' });

  withFiles({
    'app/Database/Migrations/2998-01-02-000000_NoUrns.php': migration('NoUrns', "$this->forge->dropTable('urns');"),
    'app/Database/Seeds/Wipe.php': "<?php class Wipe { function run() { $this->db->table('urns')->truncate(); } }",
  });
  expect(await server.refusal('spark', { command: 'migrate' })).toMatch(/dropTable\('urns'\) at .*NoUrns.php:4/);
  expect(await server.refusal('spark', { command: 'db:seed Wipe' })).toContain('Wipe.php:1');
  await server.call('spark', { command: 'migrate', confirm: true });
});

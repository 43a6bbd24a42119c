import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMPOSER_ENV, laravelApp } from '../../support/php-apps.ts';
import { readText, serveProject, writeFiles, type Files } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';

const DATABASE = 'database/database.sqlite';
const COPY = /given a temporary copy: .*development database \(database\/database\.sqlite\)/;
const REFUSED = /not run: .* would use the development database/;

const testCase = (body: string) => `<?php
namespace Tests\\Feature;
class DataTest extends \\Tests\\TestCase {
    ${body}
}`;
const WIPES = testCase(`protected function setUp(): void { parent::setUp(); $this->artisan('migrate:fresh'); }
    public function test_empty(): void { $this->assertDatabaseCount('users', 0); }`);
const WRITES = testCase(`public function test_adds(): void {
        \\App\\Models\\User::factory()->create();
        $this->assertDatabaseCount('users', 1);
    }`);

const phpunitXml = (php = '') => `<phpunit bootstrap="vendor/autoload.php">
  <testsuites><testsuite name="all"><file>tests/Feature/DataTest.php</file></testsuite></testsuites>
  <php><env name="APP_ENV" value="testing"/>${php}</php>
</phpunit>`;
const IN_MEMORY = phpunitXml('<env name="DB_CONNECTION" value="sqlite"/><env name="DB_DATABASE" value=":memory:"/>');

/** An app whose tests wipe the database that they get, and whose phpunit.xml names none. */
async function serveApp(files: Files = {}, env: Record<string, string> = {}, flags: string[] = []) {
  const root = copyOf(await laravelApp(), {
    'phpunit.xml': phpunitXml(),
    'tests/Feature/DataTest.php': WIPES,
    ...files,
  });
  await run(root, ['php', '-r', `(new PDO('sqlite:${DATABASE}'))->exec('create table kept (id int)');`]);
  const digest = (file = DATABASE) =>
    createHash('sha1')
      .update(readFileSync(path.join(root, file)))
      .digest('hex');
  const before = digest();
  const server = await serveProject({}, { root, env: { ...COMPOSER_ENV, ...env }, flags });
  return {
    ...server,
    digest,
    append: (file: string, text: string) => writeFiles(root, { [file]: `${readText(root, file)}\n${text}\n` }),
    replace: (file: string, from: string, to: string) =>
      writeFiles(root, { [file]: readText(root, file).replace(from, () => to) }),
    /** The reply's text, once the development database is seen to be as it was. */
    async reply(tool: string, args: object = {}) {
      const { text } = await server.attempt(tool, args);
      expect(digest(), text).toBe(before);
      return text;
    },
  };
}

describe('tests that would use the development database get a copy', () => {
  test('through run_tests, with a .env.testing copied from .env, and the copy is removed', async () => {
    const { root, reply } = await serveApp();
    writeFiles(root, { '.env.testing': readText(root, '.env') });
    const text = await reply('run_tests');
    expect(text).toMatch(/^PASS/);
    expect(text).toMatch(COPY);
    expect(readdirSync(path.join(root, 'storage/framework/testing'))).toEqual(['.gitignore']);
  });

  test.for([
    ['Composer', 'run_script', { script: 'test', target: 'backend' }],
    ['npm calling Composer', 'run_script', { script: 'verify' }],
    ['Make with variables and a shell script', 'run_script', { script: 'all' }],
    ['a program of its own', 'run_script', { script: 'test:own' }],
    ['artisan', 'artisan', { command: 'test' }],
  ] as const)('through %s', async ([, tool, args]) => {
    const files = {
      'package.json': { scripts: { verify: 'npm run back', back: 'composer test | cat', 'test:own': 'php own.php' } },
      Makefile: 'SHELL_PROGRAM := sh\nall: back\nback:\n\t@$(SHELL_PROGRAM) bin/ci.sh\n',
      'bin/ci.sh': 'set -e\nphp -d memory_limit=1G vendor/bin/phpunit "$@"\n',
      'own.php': "<?php passthru('php vendor/bin/phpunit');",
    };
    const text = await (await serveApp(files, {}, ['--allow-artisan', 'test'])).reply(tool, args);
    expect(text).toMatch(/OK \(1 test|1 passed/);
    expect(text).toMatch(COPY);
  });

  test('in the background', async () => {
    const { reply } = await serveApp();
    expect(await reply('run_script', { script: 'test', target: 'backend', background: true })).toMatch(COPY);
    await expect.poll(() => reply('get_process_logs')).toMatch(/exited 0/);
  });

  test('where DB_URL beats the database that phpunit.xml names, by another path to the file', async () => {
    const { root, append, reply } = await serveApp({ 'phpunit.xml': IN_MEMORY });
    symlinkSync('database', path.join(root, 'linked'));
    writeFiles(root, { '.env.testing': readText(root, '.env') });
    append('.env.testing', `DB_URL=sqlite:///${root}/linked/database.sqlite`);
    expect(await reply('run_tests')).toMatch(COPY);
  });

  test.for([
    'phpunit --configuration other.xml',
    'php artisan migrate:fresh --env=testing && phpunit',
    'php artisan test --env=local',
  ])('where the script says %s', async (script) => {
    const { root, append, reply } = await serveApp({
      'phpunit.xml': IN_MEMORY,
      'other.xml': phpunitXml(),
      'package.json': { scripts: { test: script.replace('phpunit', 'vendor/bin/phpunit') } },
    });
    append('.env', `DB_DATABASE=${root}/${DATABASE}`);
    expect(await reply('run_script', { script: 'test' })).toMatch(new RegExp(`exited 0[^]*${COPY.source}`));
  });

  test('for a second connection', async () => {
    const { root, append, replace, digest, call } = await serveApp({
      'phpunit.xml': IN_MEMORY,
      'app/Models/Invoice.php': `<?php namespace App\\Models;
        class Invoice extends \\Illuminate\\Database\\Eloquent\\Model { protected $connection = 'legacy'; }`,
      'tests/Feature/DataTest.php': testCase(`public function test_drops(): void {
        $this->assertTrue((new \\App\\Models\\Invoice)->getConnection()->statement('drop table kept'));
      }`),
    });
    await run(root, ['cp', DATABASE, 'database/legacy.sqlite']);
    append('.env', `LEGACY_DATABASE=${root}/database/legacy.sqlite`);
    const connection = "'legacy' => ['driver' => 'sqlite', 'database' => env('LEGACY_DATABASE')],";
    replace('config/database.php', "'connections' => [", `'connections' => [${connection}`);
    const before = digest('database/legacy.sqlite');
    expect((await call('run_tests')).text).toMatch(/^PASS[^]*legacy\.sqlite, connection "legacy"/);
    expect(digest('database/legacy.sqlite')).toBe(before);
  });
});

describe('a development database on a server', () => {
  // No server is needed, since nothing may connect to it.
  const MYSQL = 'DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nDB_PORT=1\nDB_DATABASE=shop';
  const files = {
    'phpunit.xml': phpunitXml('<env name="DB_HOST" value="localhost"/>'),
    'tests/Feature/DataTest.php': WRITES,
  };
  const onMysql = async (more: Files = {}) => {
    const app = await serveApp({ ...files, ...more });
    app.replace('.env', 'DB_CONNECTION=sqlite', MYSQL);
    return app;
  };

  test('gives way to a migrated SQLite one, under either name of this machine', async () => {
    const { reply } = await onMysql();
    expect(await reply('run_tests')).toMatch(/^PASS[^]*temporary SQLite database.*"shop" on localhost/);
  });

  test('is refused where the migrations do not run on SQLite', async () => {
    const { reply } = await onMysql({
      'database/migrations/2030_01_01_000000_engine.php': `<?php
        return new class extends Illuminate\\Database\\Migrations\\Migration {
          public function up(): void { DB::statement('alter table users engine = InnoDB'); }
        };`,
    });
    expect(await reply('run_tests')).toMatch(/not run: .*"shop" on localhost.*migrations fail on it/);
  });
});

describe('tests that cannot be moved are refused', () => {
  test('with a database written into config/database.php', async () => {
    const { replace, reply } = await serveApp({ 'phpunit.xml': IN_MEMORY });
    replace(
      'config/database.php',
      "env('DB_DATABASE', database_path('database.sqlite'))",
      "database_path('database.sqlite')",
    );
    expect(await reply('run_tests')).toMatch(/not run: .*database\/database\.sqlite.*must take it from env\(\)/);
  });

  test('with a <server> entry, which beats our variable', async () => {
    const { reply } = await serveApp({ 'phpunit.xml': phpunitXml(`<server name="DB_DATABASE" value="${DATABASE}"/>`) });
    expect(await reply('run_project_checks')).toMatch(REFUSED);
  });

  test.for([
    `DB_DATABASE=${DATABASE} vendor/bin/phpunit`,
    'php artisan migrate --force && vendor/bin/phpunit',
    'php artisan dusk',
    'vendor/bin/sail test',
  ])('in the script %s', async (script) => {
    const { reply } = await serveApp({ 'package.json': { scripts: { ci: script } } });
    expect(await reply('run_script', { script: 'ci' })).toMatch(REFUSED);
  });
});

describe('tests with a database of their own', () => {
  test('keep it, without a note, under a cached config and a variable of the shell', async () => {
    const { root, reply } = await serveApp({ 'phpunit.xml': IN_MEMORY }, { DB_DATABASE: DATABASE });
    await run(root, ['php', 'artisan', 'config:cache']);
    const text = await reply('run_script', { script: 'test', target: 'backend' });
    expect(text).toContain('1 passed');
    expect(text).not.toContain('development database');
  });

  test('still report a config file that does not parse, at its line', async () => {
    const { reply } = await serveApp({ 'phpunit.xml': IN_MEMORY, 'config/broken.php': '<?php\nreturn [;\n' });
    expect(await reply('run_tests')).toMatch(/^FAIL[^]*config\/broken\.php:2/);
  });
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { DJANGO_ENV, djangoApp, railsApp, symfonyApp } from '../../support/backend-apps.ts';
import { startMariaDb, type DatabaseServer } from '../../support/databases.ts';
import { codeigniterApp, laravelApp } from '../../support/php-apps.ts';
import { edit, readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';

let mysql: DatabaseServer;
beforeAll(async () => {
  mysql = await startMariaDb();
  await mysql.sql('CREATE TABLE on_the_server (id int)');
});
afterAll(() => mysql?.stop());

/** The app's own tool has migrated its SQLite file, and one migration has been added since. `legacy` is on MariaDB. */
async function expectBoth(root: string, file: string, pending: string, env = {}) {
  const server = await serveProject({}, { root, env });
  const own = await server.call('db_schema');
  expect(own.data).toMatchObject({ database: `SQLite ${file}`, migrations: [{ pending: [pending] }] });
  const other = await server.call('db_schema', { connection: 'legacy' });
  expect(other.text).toMatch(/^MySQL "app" on localhost: 1 table[^]*on_the_server/);
  expect(JSON.stringify([own, other])).not.toContain(mysql.password);
  return server;
}

test('Laravel', async () => {
  const root = copyOf(await laravelApp(), { 'database/migrations/2030_01_01_000000_add_notes.php': '<?php' });
  edit(root, 'config/database.php', "'connections' => [", `'connections' => ['legacy' => ['url' => '${mysql.url}'],`);
  const server = await expectBoth(root, 'database/database.sqlite', '2030_01_01_000000_add_notes');
  writeFiles(root, { 'config/database.php': '<?php return [' });
  expect(await server.refusal('db_schema')).toContain('does not load its settings');
});

test('CodeIgniter', async () => {
  const migration = (name: string) => String.raw`<?php namespace App\Database\Migrations;
    class ${name} extends \CodeIgniter\Database\Migration { function up() {} function down() {} }`;
  const root = copyOf(await codeigniterApp(), {
    'app/Database/Migrations/2024-01-01-000000_First.php': migration('First'),
  });
  await run(root, ['php', 'spark', 'migrate']);
  writeFiles(root, { 'app/Database/Migrations/2030-01-01-000000_Second.php': migration('Second') });
  const group = `public array $legacy = ['DBDriver' => 'MySQLi', 'hostname' => '127.0.0.1', 'port' => ${mysql.port},
    'database' => 'app', 'username' => '${mysql.user}', 'password' => '${mysql.password}'];`;
  edit(root, 'app/Config/Database.php', 'public array $tests', `${group} public array $tests`);
  await expectBoth(root, 'writable/app.sqlite', '2030-01-01-000000_Second');
});

test('Symfony', async () => {
  const root = copyOf(await symfonyApp(), {
    'migrations/Version1.php': '',
    'migrations/Version2.php': '',
    'var/dev.db': '',
  });
  const own = "url: 'sqlite:///%kernel.project_dir%/var/%kernel.environment%.db'";
  edit(root, 'config/packages/app.yaml', own, `connections: { default: { ${own} }, legacy: { url: '${mysql.url}' } }`);
  // Doctrine's migrations bundle is not among the app's packages.
  const ledger = String.raw`CREATE TABLE doctrine_migration_versions AS SELECT 'DoctrineMigrations\Version1' AS version`;
  await run(root, ['php', '-r', `(new PDO('sqlite:var/dev.db'))->exec($argv[1]);`, ledger]);
  await expectBoth(root, 'var/dev.db', 'Version2');
});

test('Django', async () => {
  const root = copyOf(await djangoApp());
  await run(root, ['python', 'manage.py', 'migrate'], DJANGO_ENV);
  // Its MySQL backend, which the app lacks a driver for, is only loaded on use.
  const legacy = {
    ENGINE: 'django.db.backends.mysql',
    NAME: 'app',
    HOST: mysql.host,
    PORT: mysql.port,
    USER: mysql.user,
    PASSWORD: mysql.password,
  };
  writeFiles(root, {
    'shop/settings.py': `${readText(root, 'shop/settings.py')}\nINSTALLED_APPS += ["pages"]\nDATABASES["legacy"] = ${JSON.stringify(legacy)}\n`,
    'pages/migrations/0001_first.py': 'from django.db import migrations\nclass Migration(migrations.Migration): pass\n',
  });
  await expectBoth(root, 'db.sqlite3', 'pages.0001_first', DJANGO_ENV);
});

test('Rails', async () => {
  const migration = (name: string) => `class ${name} < ActiveRecord::Migration[6.1]\nend\n`;
  const root = copyOf(await railsApp(), { 'db/migrate/20240101000000_first.rb': migration('First') });
  await run(root, ['ruby', 'bin/rails', 'db:migrate']);
  const legacy = {
    adapter: 'mysql2',
    database: 'app',
    host: mysql.host,
    port: mysql.port,
    username: mysql.user,
    password: mysql.password,
  };
  writeFiles(root, {
    'db/migrate/20300101000000_second.rb': migration('Second'),
    'config/database.yml': {
      development: { primary: { adapter: 'sqlite3', database: 'db/development.sqlite3' }, legacy },
    },
  });
  await expectBoth(root, 'db/development.sqlite3', '20300101000000_second');
});

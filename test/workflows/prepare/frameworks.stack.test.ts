import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { libraries } from '../../frameworks/node/probe/support.ts';
import { DJANGO_ENV, djangoApp, railsApp, symfonyApp, symfonyBundles } from '../../support/backend-apps.ts';
import { startMariaDb, startPostgres, type DatabaseServer } from '../../support/databases.ts';
import { withoutEngine } from '../../support/docker.ts';
import { commitAll } from '../../support/git.ts';
import { codeigniterApp, COMPOSER_ENV, laravelApp } from '../../support/php-apps.ts';
import { edit, freePort, readText, serveProject, writeFiles, type Files } from '../../support/projects.ts';
import { copyOf, prepared } from '../../support/real-apps.ts';

const JOURNAL = { entries: [{ idx: 0, version: '7', when: 1, tag: '0000_teas', breakpoints: true }] };

/** A copy of an app without what a clone lacks. */
async function cloneOf(app: string, files: Files, without: string[] = [], env = {}) {
  const root = copyOf(app, files);
  for (const name of without) rmSync(path.join(root, name), { recursive: true });
  const server = await serveProject({}, { root, env: { ...COMPOSER_ENV, ...withoutEngine(), ...env } });
  const count = async (table: string) =>
    (await server.call('db_query', { sql: `SELECT count(*) FROM ${table}` })).data.rows[0][0];

  /** Prepares and seeds it twice. The table has one row, and the second call has taken no step. */
  async function expectSeededOnce(table: string) {
    const first = await server.call('prepare_project', { seed: true });
    const second = await server.call('prepare_project', { seed: true });
    expect(second.data).toMatchObject({ steps: [], notes: [expect.stringMatching(/^Not seeded: .* holds data/)] });
    expect(await count(table)).toBe(1);
    return first;
  }
  return { ...server, count, expectSeededOnce };
}

test('Laravel, and a migration of a database that holds data', async () => {
  const without = ['.env', 'database/database.sqlite', 'package.json'];
  const { call, refusal, root, expectSeededOnce } = await cloneOf(await laravelApp(), {}, without);
  const { url } = (await call('start_dev_server', { port: await freePort() })).data;
  expect((await call('get_errors')).text).toMatch(/No application encryption key[^]*call_tool prepare_project/);

  const first = await expectSeededOnce('users');
  expect(JSON.stringify(first)).not.toContain(/^APP_KEY=base64:(.{44})$/m.exec(readText(root, '.env'))[1]);
  expect((await fetch(url)).status).toBe(200);

  writeFiles(root, {
    'database/migrations/2030_01_01_000000_notes.php': String.raw`<?php
      return new class extends Illuminate\Database\Migrations\Migration {
        function up() { Schema::create('notes', fn ($table) => $table->id()); }
      };`,
  });
  expect(await refusal('prepare_project')).toMatch(/run 1 migration on SQLite .*holds data \(users\).*confirm: true/);
  expect((await call('db_schema')).text).not.toContain('notes(');
  await call('prepare_project', { confirm: true });
  expect((await call('db_schema')).text).toContain('notes(');
});

test('CodeIgniter, and a migration that fails', async () => {
  const migration = 'app/Database/Migrations/2024-01-01-000000_Teas.php';
  const files = {
    env: '# CI_ENVIRONMENT = production\ndatabase.default.DBDriver = SQLite3\ndatabase.default.database = app.sqlite\n',
    [migration]: String.raw`<?php namespace App\Database\Migrations;
      class Teas extends \CodeIgniter\Database\Migration {
        function up() { $this->db->query('CREATE TABEL teas (id int)'); }
        function down() {}
      }`,
    'app/Database/Seeds/Teas.php': String.raw`<?php namespace App\Database\Seeds;
      class Teas extends \CodeIgniter\Database\Seeder { function run() { $this->db->query('INSERT INTO teas VALUES (1)'); } }`,
  };
  const { refusal, root, expectSeededOnce } = await cloneOf(await codeigniterApp(), files, ['.env']);
  expect(await refusal('prepare_project')).toMatch(/^FAIL[^]*TABEL/);
  expect(readText(root, '.env')).toMatch(/^CI_ENVIRONMENT=development\nencryption\.key=hex2bin:\w{64}$/m);
  edit(root, migration, 'TABEL', 'TABLE');
  await expectSeededOnce('teas');
});

test('Symfony, whose .env is committed', async () => {
  const { call, count, root } = await cloneOf(await symfonyApp(), {
    '.env': 'APP_ENV=dev\nAPP_SECRET=\n',
    '.gitignore': '/vendor\n/var\n.env.local\n',
    'src/Entity/Tea.php': String.raw`<?php namespace App\Entity;
      use Doctrine\ORM\Mapping as ORM;
      #[ORM\Entity] class Tea { #[ORM\Id, ORM\Column] public int $id; }`,
  });
  commitAll(root);
  await call('prepare_project');
  expect(readText(root, '.env') + readText(root, '.env.local')).toMatch(
    /^APP_ENV=dev\nAPP_SECRET=\nAPP_SECRET=\w{64}\n$/,
  );
  expect(await count('tea')).toBe(0);
  expect((await call('prepare_project')).data.steps).toEqual([]);
});

test("Doctrine's migrations run once, and a later one on data needs confirm", async () => {
  const migration = (version: number, sql: string) => ({
    [`migrations/Version${version}.php`]: String.raw`<?php namespace DoctrineMigrations;
      class Version${version} extends \Doctrine\Migrations\AbstractMigration {
        function up(\Doctrine\DBAL\Schema\Schema $schema): void { $this->addSql('${sql}'); }
      }`,
  });
  const { call, refusal, count, root } = await cloneOf(
    await symfonyApp(),
    migration(1, 'CREATE TABLE teas AS SELECT 1 AS id'),
  );
  await call('add_dependency', { packages: ['doctrine/doctrine-migrations-bundle:^3.4'] });
  writeFiles(root, {
    'config/bundles.php': symfonyBundles(String.raw`Doctrine\Bundle\MigrationsBundle\DoctrineMigrationsBundle`),
    'config/packages/migrations.yaml': {
      doctrine_migrations: { migrations_paths: { DoctrineMigrations: '%kernel.project_dir%/migrations' } },
    },
  });
  expect((await call('prepare_project')).text).toContain('doctrine:migrations:migrate');
  expect((await call('prepare_project')).data.steps).toEqual([]);
  writeFiles(root, migration(2, 'INSERT INTO teas VALUES (2)'));
  expect(await refusal('prepare_project')).toMatch(/run 1 migration on SQLite .*holds data \(teas\)/);
  await call('prepare_project', { confirm: true });
  expect(await count('teas')).toBe(2);
});

test("a missing PHP extension is told, and not buried under Composer's list of ini files", async () => {
  const manifest = { require: { 'ext-teapot': '*' }, repositories: { 'packagist.org': false } };
  const { refusal } = await serveProject({ 'composer.json': manifest }, { env: COMPOSER_ENV });
  for (const tool of ['prepare_project', 'run_install']) {
    const text = await refusal(tool);
    expect(text).toContain('requires PHP extension ext-teapot');
    expect(text).not.toMatch(/\.ini$/m);
  }
});

test("Django, whose own rows are nobody's data", async () => {
  const files = {
    'pages/management/commands/seed.py': `from django.contrib.auth.models import User
from django.core.management import BaseCommand
class Command(BaseCommand):
    def handle(self, **options):
        User.objects.create_user("ada")\n`,
  };
  const { call, root, expectSeededOnce } = await cloneOf(await djangoApp(), files, ['requirements.txt'], DJANGO_ENV);
  edit(root, 'shop/settings.py', 'INSTALLED_APPS = [', 'INSTALLED_APPS = ["pages",');
  expect((await call('prepare_project')).text).toContain('manage.py migrate --noinput on SQLite db.sqlite3');
  await expectSeededOnce('auth_user');
});

test('Rails, whose schema is loaded and not rewritten', async () => {
  const schema = 'ActiveRecord::Schema.define(version: 2024_01_01_000000) { create_table "teas" }\n';
  const migration = (name: string, body: string) =>
    `class ${name} < ActiveRecord::Migration[6.1]\n  def change\n    ${body}\n  end\nend\n`;
  const { root, count, expectSeededOnce } = await cloneOf(await railsApp(), {
    'db/schema.rb': schema,
    'db/migrate/20240101000000_first.rb': migration('First', 'raise "no longer runs"'),
    'db/migrate/20300101000000_second.rb': migration('Second', 'create_table :cups'),
    'db/seeds.rb': 'ActiveRecord::Base.connection.execute("INSERT INTO teas (id) VALUES (1)")\n',
  });
  await expectSeededOnce('teas');
  expect([await count('cups'), readText(root, 'db/schema.rb')]).toEqual([0, schema]);
  expect(existsSync(path.join(root, 'db/test.sqlite3'))).toBe(false);
});

test("Prisma's client is generated, and again only when its schema changes", async () => {
  // Generating needs no engine, which Prisma would download.
  const env = { CHECKPOINT_DISABLE: '1', PRISMA_SCHEMA_ENGINE_BINARY: '/bin/true' };
  const { call, root } = await cloneOf(await libraries(), {}, ['node_modules/.prisma'], env);
  const steps = async () => (await call('prepare_project')).data.steps;
  expect(await steps()).toEqual(['ran npm i', 'ran prisma generate']);
  expect(await steps()).toEqual([]);
  edit(root, 'prisma/schema.prisma', 'generator client', 'model Saucer {\n  id Int @id\n}\ngenerator client');
  expect(await steps()).toEqual(['ran prisma generate']);
  expect(readText(root, 'node_modules/.prisma/client/index.d.ts')).toContain('Saucer');
});

describe('Node', () => {
  let app: string;
  let postgres: DatabaseServer;
  let mysql: DatabaseServer;
  beforeAll(async () => {
    const packages = ['drizzle-kit@0.31', 'drizzle-orm@0.45', 'pg@8', 'knex@3', 'mysql2@3'];
    app = await prepared('migration-tools', [{ 'package.json': { private: true } }, ['npm', 'install', ...packages]]);
    postgres = await startPostgres();
    mysql = await startMariaDb();
  });
  afterAll(() => Promise.all([postgres?.stop(), mysql?.stop()]));

  test('Drizzle migrates the database that the app uses, which is made if its server lacks it', async () => {
    const { call, refusal, count, root } = await cloneOf(app, {
      '.env.example': 'POSTGRES_URL=postgresql://***\n',
      'drizzle.config.js':
        "module.exports = { dialect: 'postgresql', dbCredentials: { url: process.env.POSTGRES_URL } };",
      'drizzle/meta/_journal.json': JOURNAL,
      'drizzle/0000_teas.sql': 'CREATE TABLE teas (id int);',
    });
    expect(await refusal('prepare_project')).toContain('POSTGRES_URL in .env names no database');
    // drizzle-kit itself reads only .env.
    writeFiles(root, { '.env': `POSTGRES_URL=${postgres.url}`, '.env.local': `POSTGRES_URL=${postgres.url}-new` });
    expect((await call('prepare_project')).data.steps).toEqual([
      'created the database: PostgreSQL "app-new" on localhost',
      'ran drizzle-kit migrate on PostgreSQL "app-new" on localhost',
    ]);
    expect([await count('teas'), await postgres.sql("SELECT to_regclass('teas')")]).toEqual([0, '']);
    expect((await call('prepare_project')).data.steps).toEqual([]);
  });

  test('a Drizzle config that is written for Bun is run in Bun', async () => {
    const dependencies = { 'drizzle-kit': '0.31', 'drizzle-orm': '0.45', pg: '8' };
    const files = {
      'package.json': { packageManager: 'bun@1.3', dependencies },
      '.env.example': `SHOP_DB=${postgres.url}-bun\n`,
      'drizzle.config.ts': "export default { dialect: 'postgresql', dbCredentials: { url: Bun.env.SHOP_DB } };",
      'drizzle/meta/_journal.json': JOURNAL,
      'drizzle/0000_teas.sql': 'CREATE TABLE teas (id int);',
    };
    const { call } = await serveProject(files, { env: { ...withoutEngine(), DO_NOT_TRACK: '1' } });
    expect((await call('prepare_project')).text).toMatch(
      /ran bun install[^]*ran drizzle-kit migrate on PostgreSQL "app-bun"/,
    );
    expect(await postgres.sql('SELECT count(*) FROM teas', 'app-bun')).toBe('0');
  });

  test('Knex on MySQL', async () => {
    const { expectSeededOnce } = await cloneOf(app, {
      'knexfile.js': `exports.development = { client: 'mysql2', connection: '${mysql.url}_new' };`,
      'migrations/1_teas.js': "exports.up = (db) => db.raw('CREATE TABLE teas (id int)'); exports.down = () => {};",
      'seeds/teas.js': "exports.seed = (db) => db('teas').insert({ id: 1 });",
    });
    await expectSeededOnce('teas');
  });
});

test.each([
  ['pnpm', { packageManager: 'pnpm@9.15.9' }, {}, /^9\.15\.9$/],
  ['yarn', {}, { 'yarn.lock': '# yarn lockfile v1\n' }, /^1\./],
  ['yarn', { packageManager: 'yarn@4.9.2' }, { 'yarn.lock': '' }, /^4\.9\.2$/],
])('%s is got for a project with %j, and its scripts find it from then on', async (name, field, files, version) => {
  const scripts = { which: `${name} --version` };
  const manifest = { name: 'shop', ...field, scripts, dependencies: { tea: 'file:./lib/tea' } };
  const env = { YARN_ENABLE_TELEMETRY: '0' };
  const tea = { 'lib/tea/package.json': { name: 'tea', version: '1.0.0' } };
  const { call, root } = await serveProject({ 'package.json': manifest, ...tea, ...files }, { env });
  expect((await call('prepare_project')).text).toContain(`got ${name} `);
  const later = await serveProject({}, { root, env });
  expect((await later.call('prepare_project')).data.steps).toEqual([]);
  const { output } = (await later.call('run_script', { script: 'which' })).data;
  expect(output.split('\n')).toContainEqual(expect.stringMatching(version));
});

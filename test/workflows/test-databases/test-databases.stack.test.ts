import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { DJANGO_ENV, djangoApp, railsApp, symfonyApp } from '../../support/backend-apps.ts';
import { codeigniterApp, COMPOSER_ENV } from '../../support/php-apps.ts';
import { readText, serveProject, writeFiles, type Files } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';

const REFUSED = /not run: .* would use the development database/;
const MOVED = /^PASS[^]*were given .*set up to use the development database/;
const AS_BEFORE = /^PASS(?![^]*development database)/;

/** Serves the app with a table in its development database. Gives a call that fails if it changes that database. */
async function guarded(root: string, database: string, env: Record<string, string> = {}) {
  writeFiles(root, { [database]: '' });
  await run(root, ['php', '-r', `(new PDO('sqlite:${database}'))->exec('create table kept (id int)');`]);
  const content = () => readFileSync(path.join(root, database), 'base64');
  const before = content();
  const { attempt } = await serveProject({}, { root, env: { ...COMPOSER_ENV, ...env } });
  return async (tool = 'run_tests', args: object = {}) => {
    const { text } = await attempt(tool, args);
    expect(content() === before, `The development database has changed:\n${text}`).toBe(true);
    return text;
  };
}

describe('CodeIgniter', () => {
  async function serve(connect: string, env = '') {
    const root = copyOf(await codeigniterApp(), {
      'tests/unit/WipeTest.php': `<?php
        class WipeTest extends CodeIgniter\\Test\\CIUnitTestCase {
          public function testWipes(): void { $this->assertNotFalse(${connect}->query('drop table if exists kept')); }
        }`,
    });
    writeFiles(root, { '.env': readText(root, '.env') + env });
    return (await guarded(root, 'writable/app.sqlite'))('run_tests', { filter: 'testWipes' });
  }

  test('refuses a tests group that is the development database', async () => {
    const text = await serve('db_connect()', 'database.tests.database = ./writable/app.sqlite\n');
    expect(text).toMatch(/not run: .*writable\/app\.sqlite.*database\.tests\.database/);
  });

  test('refuses code that names the default group', async () => {
    expect(await serve("db_connect('default')")).toMatch(/not run: .*connection "default".*DBGroup/);
  });

  test('runs tests on their own group', async () => {
    expect(await serve('db_connect()')).toMatch(AS_BEFORE);
  });
});

describe('Symfony', () => {
  async function serve(url: string, files: Files = {}, suffix = "dbname_suffix: '_test'") {
    const root = copyOf(await symfonyApp(), {
      '.env': `APP_ENV=dev\nDATABASE_URL="${url}"\n`,
      'config/packages/database.yaml': `doctrine: { dbal: { url: '%env(resolve:DATABASE_URL)%' } }
when@test: { doctrine: { dbal: { ${suffix} } } }`,
      'tests/bootstrap.php': String.raw`<?php require 'vendor/autoload.php'; (new Symfony\Component\Dotenv\Dotenv)->bootEnv('.env');`,
      'tests/WipeTest.php': String.raw`<?php
        class WipeTest extends Symfony\Bundle\FrameworkBundle\Test\KernelTestCase {
          public function testWipes(): void {
            $connection = self::getContainer()->get('doctrine')->getConnection();
            if (isset($connection->getParams()['path'])) $connection->executeStatement('drop table if exists kept');
            $this->assertNotSame('shop', $connection->getParams()['dbname'] ?? '');
          }
        }`,
      ...files,
    });
    const config = readText(root, 'phpunit.dist.xml').replace('vendor/autoload.php', 'tests/bootstrap.php');
    writeFiles(root, { 'phpunit.dist.xml': config });
    return (await guarded(root, 'var/data.db'))();
  }
  const SQLITE = 'sqlite:///%kernel.project_dir%/var/data.db';
  const MYSQL = 'mysql://app@127.0.0.1:1/shop?serverVersion=8.0.32';

  test('gives a copy where dbname_suffix does nothing', async () => {
    expect(await serve(SQLITE)).toMatch(MOVED);
  });

  test('runs tests on the database of .env.test, or on one with a suffix', async () => {
    expect(await serve(SQLITE, { '.env.test': `DATABASE_URL=${SQLITE}.test\n` })).toMatch(AS_BEFORE);
    expect(await serve(MYSQL)).toMatch(AS_BEFORE);
  });

  test("refuses a server's database without a suffix", async () => {
    expect(await serve(MYSQL, {}, '')).toMatch(/not run: .*"shop" on localhost.*dbname_suffix/);
  });
});

describe('Django', () => {
  const wipes = (base: string) => `import unittest, django.test
from django.db import connection

class Wipe(${base}):
    def test_wipes(self):
        connection.cursor().execute("drop table if exists kept")
`;
  const SAME_NAME = "DATABASES['default']['TEST'] = {'NAME': 'db.sqlite3'}\n";
  async function serve(settings: string, files: Files) {
    const root = copyOf(await djangoApp(), files);
    writeFiles(root, { 'shop/settings.py': readText(root, 'shop/settings.py') + settings });
    return guarded(root, 'db.sqlite3', DJANGO_ENV);
  }

  test('moves tests whose TEST NAME is the real one, and refuses a script that pins their settings', async () => {
    const Makefile = 'pinned:\n\tpython manage.py test --noinput --settings=shop.settings\n';
    const reply = await serve(SAME_NAME, { 'pages/tests.py': wipes('django.test.TestCase'), Makefile });
    expect(await reply()).toMatch(MOVED);
    expect(await reply('run_script', { script: 'pinned' })).toMatch(REFUSED);
  });

  test('moves plain unittest cases, for which Django makes no test database', async () => {
    expect(await (await serve('', { 'pages/tests.py': wipes('unittest.TestCase') }))()).toMatch(MOVED);
  });

  test('runs its own test cases as they are', async () => {
    const plain =
      'import unittest\nclass Sum(unittest.TestCase):\n    def test_adds(self): self.assertEqual(1 + 1, 2)\n';
    const files = { 'pages/tests.py': wipes('django.test.TestCase'), 'pages/test_sum.py': plain };
    expect(await (await serve('', files))()).toMatch(AS_BEFORE);
  });
});

describe('Rails', () => {
  const DATABASE = 'db/development.sqlite3';
  async function serve(env: Record<string, string>, testDatabase = 'db/test.sqlite3') {
    const root = copyOf(await railsApp(), {
      'db/schema.rb': 'ActiveRecord::Schema.define(version: 0) { create_table("kept", force: :cascade) }\n',
      'test/models/wipe_test.rb': `require "test_helper"
        class WipeTest < ActiveSupport::TestCase
          self.use_transactional_tests = false
          test("wipes") { assert ActiveRecord::Base.connection.execute("drop table if exists kept") }
        end`,
    });
    const helper = readText(root, 'test/test_helper.rb').replace(/parallelize.*/, '');
    const config = readText(root, 'config/database.yml').replace('db/test.sqlite3', testDatabase);
    writeFiles(root, { 'config/database.yml': config, 'test/test_helper.rb': helper });
    return (await guarded(root, DATABASE, env))();
  }

  test('moves tests whose entry is the development database', async () => {
    expect(await serve({}, `./${DATABASE}`)).toMatch(MOVED);
  });

  test('moves tests that DATABASE_URL leads there, and refuses them on a server', async () => {
    expect(await serve({ DATABASE_URL: `sqlite3:${DATABASE}` })).toMatch(MOVED);
    expect(await serve({ DATABASE_URL: 'postgres://127.0.0.1:1/shop' })).toMatch(REFUSED);
  });

  test('runs tests on their own database', async () => {
    expect(await serve({})).toMatch(AS_BEFORE);
  });
});

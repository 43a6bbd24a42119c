import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Database from 'libsql';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, serveProject } from '../../support/projects.ts';
import { databaseContract, fixture } from './contract.ts';

const root = makeProject({ 'package.json': {}, '.env': 'DATABASE_URL=file:./app.db\n' });
let server: Server;

function seed(file: string, sql: string) {
  const database = new Database(file);
  database.exec(sql);
  database.close();
}

beforeAll(async () => {
  seed(path.join(root, 'app.db'), fixture('integer PRIMARY KEY AUTOINCREMENT'));
  server = await connect({ root });
});
afterAll(() => server?.close());

const state = () =>
  readdirSync(root)
    .map(
      (name) =>
        name +
        createHash('sha1')
          .update(readFileSync(path.join(root, name)))
          .digest('hex'),
    )
    .join('\n');

databaseContract(() => ({ server, root, state }), {
  waysRound: () => [
    `VACUUM INTO '${root}/copy.db'`,
    `ATTACH '${root}/other.db' AS other`,
    'PRAGMA user_version = 5',
    'PRAGMA main.journal_mode(wal)',
    'EXPLAIN PRAGMA query_only = 0',
    'WITH t AS (SELECT 1) DELETE FROM notes RETURNING id',
    `SELECT "load_extension"('${root}/none')`,
    'SELECT data FROM sqlite_dbpage',
  ],
  leaks: [
    "SELECT settings ->> '$.apiKey' AS x FROM users",
    'SELECT e.value FROM users, json_each(json_array(password)) e',
  ],
  endless: 'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n',
  cascade: '2 more',
});

test('big integers, reals and blobs come out true, and pragmas that tell work', async () => {
  const { data } = await server.call('db_query', {
    sql: "SELECT 9007199254740993, 0.1, x'00ff', typeof(?), ?",
    params: [1, true],
  });
  expect(data.rows).toEqual([['9007199254740993', 0.1, "x'00ff'", 'integer', 1]]);
  expect((await server.call('db_query', { sql: 'PRAGMA table_info(notes)' })).text).toContain('user_id');
});

test('the refusal of a DROP names the tables that it empties too', async () => {
  expect(await server.refusal('db_execute', { sql: 'DROP TABLE users' })).toContain(
    'notes has 3 rows, users has 2 rows',
  );
});

test('a trigger is one statement, and what follows it is not dropped silently', async () => {
  const sql = 'CREATE TRIGGER kept AFTER UPDATE ON notes BEGIN SELECT 1; SELECT 2; END';
  expect(await server.refusal('db_execute', { sql: `${sql}; DROP TABLE notes`, confirm: true })).toContain(
    'more than one',
  );
  expect((await server.call('db_execute', { sql, confirm: true })).text).toMatch(/^Done/);
});

test("a running app's write-ahead log and locks are shared", async () => {
  const own = await serveProject({ '.env': 'DATABASE_URL=sqlite:///app.db' });
  const app = new Database(path.join(own.root, 'app.db'));
  onTestFinished(() => void app.close());
  app.exec('PRAGMA journal_mode = wal; PRAGMA wal_autocheckpoint = 0; CREATE TABLE t (n); INSERT INTO t VALUES (1)');
  app.exec('BEGIN; INSERT INTO t VALUES (2)');
  expect((await own.call('db_query', { sql: 'SELECT n FROM t' })).data.rows).toEqual([[1]]);
  const write = own.call('db_execute', { sql: 'INSERT INTO t SELECT max(n) + 1 FROM t', confirm: true });
  await own.call('db_schema');
  app.exec('COMMIT');
  await write;
  app.exec('INSERT INTO t VALUES (4)');
  expect(app.prepare('SELECT n FROM t').raw().all().flat()).toEqual([1, 2, 3, 4]);
});

test('reading leaves no log files behind, and makes no database', async () => {
  const own = await serveProject({ '.env': 'DATABASE_URL=file:app.db' });
  expect(await own.refusal('db_schema')).toContain('SQLite app.db does not exist');
  const file = path.join(own.root, 'app.db');
  seed(file, 'CREATE TABLE t (n)');
  await own.call('db_execute', { sql: 'PRAGMA journal_mode = wal', confirm: true });
  await own.call('db_query', { sql: 'SELECT * FROM t' });
  expect(readFileSync(file)[18]).toBe(2);
  expect(readdirSync(own.root)).toEqual(['.env', 'app.db']);
});

test.each([
  {
    orm: 'Prisma',
    file: 'prisma/dev.db',
    files: {
      'prisma/schema.prisma': 'datasource db {\n  provider = "sqlite"\n  url = "file:./dev.db"\n}',
      'prisma/migrations/1_first/migration.sql': '',
      'prisma/migrations/2_second/migration.sql': '',
      'prisma/migrations/migration_lock.toml': '',
    },
    ledger: `CREATE TABLE _prisma_migrations (migration_name, finished_at, rolled_back_at);
      INSERT INTO _prisma_migrations VALUES ('1_first', 1, NULL), ('2_second', NULL, NULL)`,
  },
  {
    orm: 'Drizzle',
    file: 'local.db',
    files: {
      'drizzle.config.ts':
        "export default { out: './db/out', dbCredentials: { url: process.env.DB_FILE ?? 'file:local.db' } };",
      'db/out/meta/_journal.json': {
        entries: [
          { tag: '1_first', when: 10 },
          { tag: '2_second', when: 20 },
        ],
      },
    },
    ledger: "CREATE TABLE __drizzle_migrations (hash, created_at); INSERT INTO __drizzle_migrations VALUES ('h', 10)",
  },
  {
    orm: 'Knex',
    file: 'dev.sqlite3',
    files: {
      'knexfile.js':
        "module.exports = { development: { client: 'sqlite3', connection: { filename: './dev.sqlite3' } } };",
      'migrations/1_first.js': '',
      'migrations/2_second.js': '',
    },
    ledger: "CREATE TABLE knex_migrations (name); INSERT INTO knex_migrations VALUES ('1_first.js')",
  },
])("$orm's config names the database, and its pending migrations are told", async ({ file, files, ledger }) => {
  const own = await serveProject({ 'package.json': {}, ...files });
  seed(path.join(own.root, file), ledger);
  expect((await own.call('db_schema')).text).toMatch(
    new RegExp(`^SQLite ${file}: 1 table\n1 pending migration in .*: 2_second\n`),
  );
});

test('of several databases, one is named', async () => {
  const app = (name: string) => ({
    [`apps/${name}/package.json`]: {},
    [`apps/${name}/.env`]: 'DATABASE_URL=file:app.db',
  });
  const own = await serveProject({ 'package.json': { workspaces: ['apps/*'] }, ...app('shop'), ...app('blog') });
  seed(path.join(own.root, 'apps/shop/app.db'), 'CREATE TABLE orders (id)');
  expect(await own.refusal('db_schema')).toMatch(
    /Name one with connection: apps\/blog:DATABASE_URL .* apps\/shop:DATABASE_URL/,
  );
  expect((await own.call('db_schema', { connection: 'apps/shop' })).text).toMatch(
    /other connections: apps\/blog.*\norders\(id/,
  );
  expect(await own.refusal('db_schema', { connection: 'nothing' })).toContain('There is no connection "nothing"');
});

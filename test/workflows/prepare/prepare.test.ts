import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { expect, test } from 'vitest';
import { withVariable } from '../../../src/workflows/prepare/env-text.ts';
import { withoutEngine } from '../../support/docker.ts';
import { commitAll } from '../../support/git.ts';
import { freePort, readText, serveProject, writeFiles } from '../../support/projects.ts';

const EXAMPLE = [
  '# Copy me',
  'SESSION_SECRET= # any random text',
  'AUTH_SECRET="***"',
  'SUPABASE_JWT_SECRET=',
  'STRIPE_SECRET_KEY=sk_test_***',
  'MAIL_FROM="Shop <shop@example.com>"',
  '',
].join('\r\n');

const SHOP = {
  'package.json': { name: 'shop', scripts: { dev: 'node server.js' }, dependencies: { tea: 'file:./lib/tea' } },
  'lib/tea/package.json': { name: 'tea', version: '1.0.0' },
  'lib/tea/index.js': '',
  'server.js': "require('tea'); require('http').createServer((_, reply) => reply.end()).listen(process.env.PORT);",
  '.npmrc': 'audit=false\nfund=false\noffline=true\n',
  '.gitignore': '.env\nnode_modules\n',
  '.env.example': EXAMPLE,
};

test('a clone gets its packages, its .env and its own keys, once', async () => {
  const { call, refusal, root } = await serveProject(SHOP);
  commitAll(root);
  const port = await freePort();
  expect(await refusal('start_dev_server', { port })).toContain('call_tool prepare_project');

  const before = readdirSync(root);
  expect((await call('prepare_project', { dryRun: true })).text).toMatch(/would create \.env[^]*would run npm i/);
  expect(readdirSync(root)).toEqual(before);

  const first = await call('prepare_project');
  const written = readText(root, '.env');
  const { SESSION_SECRET, AUTH_SECRET } = parseEnv(written) as Record<string, string>;
  expect([SESSION_SECRET, AUTH_SECRET].join()).toMatch(/^(\w{64}),(?!\1)\w{64}$/);
  expect(written).toBe(EXAMPLE.replace('= #', `=${SESSION_SECRET} #`).replace('"***"', AUTH_SECRET));
  expect(JSON.stringify(first)).not.toMatch(/\w{64}/);
  expect(first.data.needs).toEqual([
    'still placeholders in .env: STRIPE_SECRET_KEY',
    'empty in .env, if the app uses them: SUPABASE_JWT_SECRET',
  ]);

  expect((await call('prepare_project')).data.steps).toEqual([]);
  expect(readText(root, '.env')).toBe(written);
  await call('start_dev_server', { port });

  rmSync(path.join(root, 'node_modules'), { recursive: true });
  expect((await call('prepare_project')).data.steps).toEqual(['ran npm i']);
});

test("a user's own values stay, and no secret goes into a file that git would take", async () => {
  const own = 'AUTH_SECRET=changeme\nSESSION_SECRET=\n';
  const { call, root } = await serveProject({ 'package.json': {}, '.env.example': EXAMPLE, '.env': own });
  commitAll(root);
  const { text } = await call('prepare_project');
  expect(readText(root, '.env')).toBe(own);
  expect(text).toContain('SESSION_SECRET: no .gitignore covers .env');
  expect(text).toContain('in .env.example and in no env file: SUPABASE_JWT_SECRET, STRIPE_SECRET_KEY, MAIL_FROM');

  writeFiles(root, { '.gitignore': '.env\n' });
  await call('prepare_project');
  expect(readText(root, '.env')).toMatch(/^AUTH_SECRET=changeme\nSESSION_SECRET=\w{64}\n$/);
});

test('the packages of a monorepo share a key, and naming one leaves the others alone', async () => {
  const member = (name: string) => ({ [`apps/${name}/package.json`]: {}, [`apps/${name}/.env.sample`]: 'JWT_SECRET=' });
  const { call, root } = await serveProject({ ...member('api'), ...member('web'), ...member('blog') });
  expect((await call('prepare_project', { dryRun: true })).text.match(/would then .*/g)).toEqual([
    expect.stringContaining('(in each package)'),
  ]);
  await call('prepare_project', { package: 'blog' });
  expect(existsSync(path.join(root, 'apps/api/.env'))).toBe(false);
  await call('prepare_project');
  expect(readText(root, 'apps/api/.env')).toMatch(/^JWT_SECRET=\w{64}$/);
  expect(readText(root, 'apps/web/.env')).toBe(readText(root, 'apps/api/.env'));
});

test('without Docker it says what to start, and what it cannot see into needs confirm', async () => {
  const [port, env] = [await freePort(), withoutEngine()];
  const { refusal, call, root } = await serveProject(
    {
      'package.json': { scripts: { 'db:migrate': 'node migrate.js' } },
      'migrate.js': "require('fs').writeFileSync('migrated', process.env.DATABASE_URL)",
      '.env': `DATABASE_URL=postgres://shop@localhost:${port}/shop`,
    },
    { env },
  );
  expect(await refusal('prepare_project')).toContain(`expects PostgreSQL at localhost:${port}, with the user "shop"`);
  writeFiles(root, {
    'package.json': { scripts: { 'db:migrate': 'node migrate.js' }, dependencies: { pg: 'file:./lib/pg' } },
    'lib/pg/package.json': { name: 'pg', version: '1.0.0' },
    '.npmrc': SHOP['.npmrc'],
    '.env': `DB_HOST=localhost\nDB_PORT=${port}\nDB_NAME=shop`,
  });
  writeFiles(root, { 'compose.yaml': { services: { db: { image: 'postgres', ports: [`${port}:5432`] } } } });
  expect(await refusal('prepare_project')).toContain('PostgreSQL is the service db of compose.yaml');

  // Only the project's own script, which connects to nothing, is given this address.
  const remote = 'postgres://shop@db.invalid/shop';
  writeFiles(root, { '.env': `DATABASE_URL=${remote}` });
  expect(await refusal('prepare_project')).toMatch(
    /"shop" on db\.invalid, which is not on this machine.*confirm: true/,
  );
  expect(existsSync(path.join(root, 'migrated'))).toBe(false);
  await call('prepare_project', { confirm: true });
  expect(readText(root, 'migrated')).toBe(remote);
});

test("a migration tool's ledger is nobody's data, so a seeder may follow its script", async () => {
  const { call, refusal, root } = await serveProject({
    'package.json': { scripts: { 'db:migrate': 'node --version', 'db:seed': 'node seed.js' } },
    'seed.js': "require('fs').writeFileSync('seeded', '')",
    '.env': 'DATABASE_URL=file:shop.db',
    'shop.db': '',
  });
  const execute = (sql: string) => call('db_execute', { sql, confirm: true });
  expect(await refusal('prepare_project')).toContain(
    'would run npm run db:migrate, which chooses its own database: that may not be SQLite shop.db',
  );
  await execute('CREATE TABLE schemaversion AS SELECT 1 AS version');
  await call('prepare_project', { seed: true });
  expect(existsSync(path.join(root, 'seeded'))).toBe(true);
  await execute('CREATE TABLE bird_migrations AS SELECT 1 AS id');
  expect((await call('prepare_project', { seed: true })).text).toMatch(/Not seeded: .*holds data \(bird_migrations\)/);
});

test.each([
  ['url = env("DATABASE_URL")', 'file:./dev.db?connection_limit=1', 'prisma/dev.db'],
  ['url = env("DATABASE_URL")', 'file:../data/dev.db', 'data/dev.db'],
  ['', 'file:./dev.db', 'dev.db'],
])("with %j in Prisma's schema, %s will be made at %s", async (setting, url, file) => {
  const { call } = await serveProject({
    'package.json': { scripts: { 'db:migrate': 'node --version' } },
    'prisma/schema.prisma': `datasource db {\n  provider = "sqlite"\n  ${setting}\n}\n`,
    '.env': `DATABASE_URL=${url}`,
  });
  expect((await call('prepare_project', { dryRun: true })).text).toContain(`be SQLite ${file}.`);
});

test.each([
  ['A=1\n', 'A=1\nKEY=new\n'],
  ['A=1', 'A=1\nKEY=new\n'],
  ['# KEY=old\n', '# KEY=old\nKEY=new\n'],
  ['KEY=1\nexport KEY = "a # b" # why\nKEYS=', 'KEY=1\nexport KEY = new # why\nKEYS='],
  ['KEY=your key here\r\nB=', 'KEY=new\r\nB='],
])('a variable is set in %j', (text, expected) => {
  expect(withVariable(text, 'KEY', 'new')).toBe(expected);
});

test('find_tools finds it', async () => {
  const { call } = await serveProject();
  for (const query of ['set up a fresh clone', 'create .env and the app key', 'run the pending migrations'])
    expect((await call('find_tools', { query })).text, query).toContain('prepare_project');
});

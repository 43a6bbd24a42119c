import { describe, expect, test } from 'vitest';
import { readText, serveProject, type Files } from '../../support/projects.ts';

/** Reads .env as Prisma and dotenv do, where a real variable wins; then empties the file that it is led to. */
const WIPES = `import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { parseEnv } from 'node:util';
const url = { ...parseEnv(readFileSync('.env', 'utf8')), ...process.env }['DATABASE' + '_URL'];
test('wipes', () => {
  writeFileSync('used.txt', url);
  if (url.startsWith('file:')) writeFileSync(url.slice(5), '');
});
`;
const POSTGRES = 'postgresql://app@localhost:1/shop?schema=public';

async function serve(scripts: Record<string, string>, files: Files = {}) {
  const manifest = { type: 'module', scripts, dependencies: { '@prisma/client': '7' } };
  const project = {
    'package.json': manifest,
    '.env': 'DATABASE_URL="file:./dev.db"\n',
    'dev.db': 'rows',
    'db.test.js': WIPES,
  };
  const { root, attempt } = await serveProject({ ...project, ...files }, { env: { DATABASE_URL: undefined } });
  return {
    used: () => readText(root, 'used.txt'),
    async reply(tool: string, args: object = {}) {
      const { text } = await attempt(tool, args);
      expect(readText(root, 'dev.db'), text).toBe('rows');
      return text;
    },
  };
}

describe("Node tests that would get development's DATABASE_URL", () => {
  test('get a copy of its file, through run_tests and through scripts that call scripts', async () => {
    const { reply } = await serve({ test: 'node --test', 'test:all': 'cd . && npm run -s test | cat' });
    expect(await reply('run_tests')).toMatch(/^PASS[^]*given a temporary copy.*\(dev\.db\)/);
    expect(await reply('run_script', { script: 'test:all' })).toMatch(/exited 0[^]*given a temporary copy/);
  });

  test("get another name on a server, or .env.test's database where nothing loads that file", async () => {
    const renamed = await serve({ test: 'node --test' }, { '.env': `DATABASE_URL=${POSTGRES}` });
    expect(await renamed.reply('run_tests')).toContain('given "shop_test"');
    expect(renamed.used()).toBe('postgresql://app@localhost:1/shop_test?schema=public');

    const meant = await serve({ test: 'node --test' }, { '.env.test': 'DATABASE_URL=file:./test.db' });
    expect(await meant.reply('run_tests')).toContain('given the database of .env.test');
    expect(meant.used()).toBe('file:./test.db');
  });

  test.for(['DATABASE_URL=file:dev.db node --test', 'prisma migrate reset --force && playwright test'])(
    'are refused in the script %s',
    async (script) => {
      const { reply } = await serve({ 'test:e2e': script });
      expect(await reply('run_script', { script: 'test:e2e' })).toMatch(/not run: .*development database \(dev\.db\)/);
    },
  );

  test('are refused where the knexfile gives tests the same database', async () => {
    const knexfile = `const at = (host) => ({ client: 'pg', connection: { host, database: 'shop' } });
      export default { development: at('localhost'), test: at('127.0.0.1') };`;
    const { reply } = await serve({ test: 'node --test' }, { '.env': 'DATABASE_URL=none', 'knexfile.js': knexfile });
    expect(await reply('run_tests')).toMatch(/not run: .*"shop" on localhost.*knexfile/);
  });
});

test.for(['DATABASE_URL=file:./test.db node --test', 'node --env-file=.env.test --test'])(
  'the script %s keeps its own database, without a note',
  async (script) => {
    const { reply, used } = await serve({ test: script }, { '.env.test': 'DATABASE_URL=file:./test.db' });
    expect(await reply('run_script', { script: 'test' })).not.toContain('development database');
    expect(used()).toBe('file:./test.db');
  },
);

test('a plain migration before tests with a database of their own is left alone', async () => {
  const script = 'prisma migrate deploy; DATABASE_URL=file:./test.db node --test';
  const { reply } = await serve({ test: script });
  expect(await reply('run_script', { script: 'test' })).toMatch(/exited 0(?![^]*development database)/);
});

test('a script that goes on to other work keeps its variables, and is refused if its tests empty tables', async () => {
  const [scripts, env] = [{ release: 'node --test && node -v' }, { '.env': `DATABASE_URL=${POSTGRES}` }];
  const { reply, used } = await serve(scripts, env);
  expect(await reply('run_script', { script: 'release' })).toContain('exited 0');
  expect(used()).toBe(POSTGRES);

  const wiping = await serve(scripts, {
    ...env,
    'test/reset.js': 'export const reset = (db) => db.user.deleteMany();',
  });
  expect(await wiping.reply('run_script', { script: 'release' })).toContain('not run');
});

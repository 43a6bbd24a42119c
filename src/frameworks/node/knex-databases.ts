import type { Context, Database, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import { jsonLines, text } from '../../workflows/checks/reading/report-json.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { databaseAt } from '../../workflows/test-databases/variables.ts';
import { NODE_TEST_RUNNER, nodeDatabases } from './test-databases.ts';

const KNEXFILES = ['knexfile.js', 'knexfile.cjs', 'knexfile.mjs'];

/** It exits by itself, since the file may have opened something. */
const PROBE = String.raw`
  const loaded = await import(process.argv[1]);
  const exported = loaded.default ?? loaded;
  const { client, connection } = (typeof exported === 'function' ? await exported() : exported)[process.env.NODE_ENV];
  const { filename, database, host, port, user, password, socketPath, connectionString } = connection;
  const driver = filename ? 'sqlite' : client === 'pg' ? 'postgres' : client;
  const url = typeof connection === 'string' ? connection : connectionString;
  const row = { url, driver, name: filename ?? database, host, port, user, password, socket: socketPath, isDefault: true };
  process.stdout.write('\n' + JSON.stringify(row) + '\n', () => process.exit());`;
const OPTIONS = { captureBytes: 1024 * 1024, timeoutMs: 30_000, unlisted: true };

/** A knexfile that does not load, or has no entry for that environment, tells nothing. */
async function databasesOf({ app, pkg, call }: Context, env: Variables): Promise<Database[]> {
  const args = ['--input-type=module', '-e', PROBE, `./${pkg.first(...KNEXFILES)}`];
  const { ok, stdout } = await app.runner.run({ program: 'node', args, cwd: pkg.dir, env }, call, OPTIONS);
  return (ok ? jsonLines(stdout.toString()).slice(-1) : []).flatMap((row) => {
    const url = text(row.url);
    return url === undefined ? databasesIn(pkg, [row]) : (databaseAt(pkg, 'knex', url) ?? []);
  });
}

export const knexDatabases: TestDatabases = {
  applies: (pkg) => pkg.first(...KNEXFILES) !== undefined,
  testedBy: NODE_TEST_RUNNER,
  ofDevelopment: (context) => databasesOf(context, { NODE_ENV: 'development' }),
  ofTests: (context, { env }) => databasesOf(context, { ...env, NODE_ENV: env.NODE_ENV ?? 'test' }),
  advice: () => 'Give the test entry of the knexfile another connection.',
};

/** A knexfile is read last, with the variables that `nodeDatabases` may have changed. */
export default [nodeDatabases, knexDatabases];

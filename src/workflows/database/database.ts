import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { distFile } from '../../core/dist.ts';
import { ToolError } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';
import { clip, didYouMean, duration, listed, oneLine } from '../../core/text.ts';
import type { Migrations } from '../../project/abilities/databases.ts';
import { addressOf } from './address.ts';
import { chooseConnection, connectionText, type Connection } from './connections.ts';
import type { Table } from './engines/session.ts';
import type { Answer, Schema, Sql, Tasks } from './engines/work.ts';

export interface MigrationState {
  place: string;
  pending: string[];
  /** The database has tables, but not this one, so it cannot be told which have run. */
  missingLedger?: string;
}

export interface DatabaseSchema {
  database: string;
  tables: Table[];
  /** For one table: the foreign keys that point at it. */
  referencedBy?: string[];
  migrations: MigrationState[];
  otherConnections: { name: string; database: string }[];
}

export interface Contents {
  tableCount: number;
  tablesWithData: string[];
  migrations: MigrationState[];
}

const MOST_BYTES = 64 * 1024 * 1024;
/** A server ends a statement itself. Only SQLite is ended with its process. */
const SLACK_MS = { sqlite: 1000, server: 30_000 };

async function perform<Name extends keyof Tasks>(
  app: App,
  connection: Connection,
  task: { name: Name; input: Tasks[Name]['input'] },
  call: Call,
): Promise<Tasks[Name]['output']> {
  const address = await addressOf(app, connection, task.name === 'trial' || task.name === 'write', call);
  const timeoutMs = app.settings.databaseTimeoutMs;
  const command = {
    program: process.execPath,
    args: ['--no-warnings', distFile('database.js')],
    cwd: app.workspace.root,
  };
  const { stdout, job, reason } = await app.runner.run(command, call, {
    input: JSON.stringify({ task, address, timeoutMs }),
    timeoutMs: timeoutMs + SLACK_MS[address.dialect === 'sqlite' ? 'sqlite' : 'server'],
    captureBytes: MOST_BYTES,
    unlisted: true,
  });
  const answer = tryParseJson(stdout.toString()) as Answer | undefined;
  if (answer && 'output' in answer) return answer.output as Tasks[Name]['output'];
  if (answer && 'error' in answer) {
    const opening = answer.stage === 'connect' ? `Could not open ${connectionText(connection)}: ` : '';
    throw new ToolError(opening + clip(answer.error, 1000));
  }
  const after = task.name === 'write' ? 'See with db_query whether it changed anything.' : 'Nothing was changed.';
  if (answer || reason?.startsWith('timed out'))
    throw new ToolError(`The statement was ended after ${duration(timeoutMs)} (--database-timeout-ms). ${after}`);
  const output = job.output.lines().filter((line) => !line.startsWith('{"'));
  if (output.some((line) => line.includes('Utf8Error')))
    throw new ToolError(`A text in the result is not UTF-8. Select it as hex(…). ${after}`);
  throw new ToolError(
    `The database driver ${job.state}: ${oneLine(output.find((line) => /error/i.test(line)) ?? '', 300)}\n${after}`,
  );
}

export async function runSql<Name extends 'read' | 'trial' | 'write'>(
  app: App,
  name: Name,
  { connection, sql, params = [] }: Partial<Sql> & { sql: string; connection?: string },
  call: Call,
): Promise<Tasks[Name]['output'] & { database: string }> {
  const { chosen } = await chooseConnection(app, connection, call);
  return { database: connectionText(chosen), ...(await perform(app, chosen, { name, input: { sql, params } }, call)) };
}

function stateOf(migrations: Migrations, { tables, ledgers }: Schema): MigrationState {
  const { table, place } = migrations;
  const ledger = ledgers[table];
  return !ledger && tables.length > 0
    ? { place, pending: [], missingLedger: table }
    : { place, pending: migrations.pending(ledger ?? []) };
}

export async function readContents(
  app: App,
  connection: Connection,
  migrations: Migrations[],
  call: Call,
): Promise<Contents> {
  const input = { ledgers: migrations.map(({ table }) => table), findsData: true };
  const schema = await perform(app, connection, { name: 'schema', input }, call);
  const { tables, tablesWithData } = schema;
  return { tableCount: tables.length, tablesWithData, migrations: migrations.map((one) => stateOf(one, schema)) };
}

/** On its server, by way of a database that every server has. */
export async function createDatabase(app: App, connection: Connection, call: Call): Promise<void> {
  const { database } = connection;
  const [quote, name] = database.kind === 'mysql' ? ['`', 'information_schema'] : ['"', 'postgres'];
  const sql = `CREATE DATABASE ${quote}${database.name.replaceAll(quote, quote + quote)}${quote}`;
  const task = { name: 'write', input: { sql, params: [] as Sql['params'] } } as const;
  await perform(app, { ...connection, database: { ...database, name } }, task, call).catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    throw new ToolError(`${connectionText(connection)} does not exist, and could not be created: ${error.message}`);
  });
}

function tableNamed(tables: Table[], given: string): Table {
  const plain = (name: string): string =>
    name
      .replace(/["`]/g, '')
      .replace(/^public\./, '')
      .toLowerCase();
  const found = tables.find(({ name }) => name === given) ?? tables.find(({ name }) => plain(name) === plain(given));
  if (found) return found;
  const names = tables.map(({ name }) => name);
  throw new ToolError(
    `There is no table "${clip(given, 100)}".${didYouMean(given, names)} Tables: ${listed(names, 40) || 'none'}.`,
  );
}

export async function readSchema(
  app: App,
  asked: { connection?: string; table?: string },
  call: Call,
): Promise<DatabaseSchema> {
  const { chosen, others } = await chooseConnection(app, asked.connection, call);
  const { pkg, database, framework } = chosen;
  const migrations = (asked.table === undefined && (await framework?.migrations({ app, pkg, call }, database))) || [];
  const schema = await perform(
    app,
    chosen,
    { name: 'schema', input: { ledgers: migrations.map(({ table }) => table) } },
    call,
  );
  const table = asked.table === undefined ? undefined : tableNamed(schema.tables, asked.table);
  const pointing = ({ name, foreignKeys }: Table): string[] =>
    foreignKeys.filter((key) => key.table === table?.name).map(({ columns }) => `${name}(${columns.join(', ')})`);
  return {
    database: connectionText(chosen),
    tables: table ? [table] : schema.tables,
    referencedBy: table && schema.tables.flatMap(pointing),
    migrations: migrations.map((one) => stateOf(one, schema)),
    otherConnections: table ? [] : others.map((other) => ({ name: other.name, database: connectionText(other) })),
  };
}

import { messageOf, ToolError } from '../../../core/errors.ts';
import { MASK } from '../../../core/secrets/patterns.ts';
import { clip } from '../../../core/text.ts';
import { isSecretColumn, SecretColumns } from '../sql/secret-columns.ts';
import { assertStaysInside, isReading, statementOf, type Param } from '../sql/statement.ts';
import { lastingEffectIn, reachedBy } from './reached.ts';
import {
  LONGEST_VALUE,
  textIn,
  type Address,
  type Cell,
  type Result,
  type Session,
  type SessionOptions,
  type Table,
} from './session.ts';
import { changesOf, tryOut, writesRows, type Changes, type Trial } from './trial.ts';

export interface Sql {
  sql: string;
  params: Param[];
}

export interface Rows {
  columns: string[];
  rows: Cell[][];
  /** There are rows beyond these. */
  hasMore: boolean;
  /** Every column is masked, since any may hold a secret. */
  allMasked?: boolean;
}

export interface Schema {
  tables: Table[];
  /** The rows of the tables that were asked for, by the name that was asked. */
  ledgers: Record<string, Record<string, string>[]>;
  /** Where that was asked. The ledgers and their locks do not count. */
  tablesWithData: string[];
}

/** What can be asked of a database, and what comes back. */
export interface Tasks {
  schema: { input: { ledgers: string[]; findsData?: boolean }; output: Schema };
  read: { input: Sql; output: Rows };
  trial: { input: Sql; output: Trial };
  write: { input: Sql; output: Rows & Changes };
}

export type Task = { [Name in keyof Tasks]: { name: Name; input: Tasks[Name]['input'] } }[keyof Tasks];

export interface Request {
  task: Task;
  address: Address;
  timeoutMs: number;
}

export type Answer = { output: object } | { error: string; stage: 'connect' | 'work' } | { timedOut: true };

const MOST_ROWS = 100;
const MOST_CHARS = 1_000_000;
const ONLY_READS = 'db_query only reads; db_execute changes data.';

export async function openSession(address: Address, options: SessionOptions): Promise<Session> {
  if (address.dialect === 'sqlite') return (await import('./sqlite.ts')).openSqlite(address, options);
  if (address.dialect === 'mysql') return (await import('./mysql.ts')).openMysql(address, options);
  return (await import('./postgres.ts')).openPostgres(address, options);
}

async function schemaOf(session: Session, { ledgers: wanted, findsData }: Tasks['schema']['input']): Promise<Schema> {
  const tables = await session.tables();
  for (const column of tables.flatMap(({ columns }) => columns))
    if (isSecretColumn(column.name) && /^'[^']/.test(column.default ?? '')) column.default = MASK;
  const ledgers: Schema['ledgers'] = {};
  for (const ledger of wanted) {
    // An app may put a prefix before every table's name.
    const [table] = tables
      .filter(({ name }) => name.endsWith(ledger))
      .toSorted((a, b) => a.name.length - b.name.length);
    if (!table) continue;
    const rows = await session.ask(`SELECT * FROM ${session.quoted(table.name)}`);
    ledgers[ledger] = rows.map((row) =>
      Object.fromEntries(table.columns.map(({ name }, at) => [name, textIn(row[at])])),
    );
  }
  const tablesWithData: string[] = [];
  for (const { name, isView } of findsData ? tables : []) {
    if (isView || wanted.some((ledger) => name.replace(/_lock$/, '').endsWith(ledger))) continue;
    // One that cannot be read may hold anything.
    const rows = await session.ask(`SELECT 1 FROM ${session.quoted(name)} LIMIT 1`).catch(() => undefined);
    if (rows?.length !== 0) tablesWithData.push(name);
  }
  return { tables, ledgers, tablesWithData };
}

/** That a secret is missing or empty stays visible, and so does a flag such as `must_change_password`. */
function shownRows({ columns, rows }: Result, secrets: SecretColumns, isPlan: boolean): Rows {
  const masked = secrets.among(columns, isPlan);
  const shownCell = (cell: Cell, at: number): Cell => {
    if (masked[at] && ![null, '', true, false, 0, 1].some((plain) => plain === cell)) return { literal: MASK };
    return typeof cell === 'string' ? secrets.inText(clip(cell, LONGEST_VALUE)) : cell;
  };
  let size = 0;
  const shown = rows
    .slice(0, MOST_ROWS)
    .map((row) => row.map(shownCell))
    .filter((row, at) => (size += JSON.stringify(row).length) <= MOST_CHARS || at === 0);
  return {
    columns,
    rows: shown,
    hasMore: rows.length > shown.length,
    allMasked: (secrets.isLost && !isPlan) || undefined,
  };
}

export async function carryOut(session: Session, { task, address: { dialect } }: Request): Promise<object> {
  if (task.name === 'schema') return schemaOf(session, task.input);
  const { sql, params } = task.input;
  const statement = statementOf(sql, dialect);
  assertStaysInside(statement);
  const reads = isReading(statement, dialect);
  // A misspelt verb gets the engine's own message.
  if (reads === undefined) await session.parse(statement);
  if (task.name === 'read' && !reads) throw new ToolError(`Refused: ${ONLY_READS}`);

  const reached = await reachedBy(session, statement.tokens, dialect, task.name === 'trial');
  const effect = task.name === 'read' && lastingEffectIn(reached);
  if (effect) throw new ToolError(`Refused: ${effect}. ${ONLY_READS}`);
  const secrets = new SecretColumns(statement.tokens, reached, dialect);
  try {
    if (task.name === 'trial') return await tryOut(session, statement, params, reached, dialect);
    const isCounted = task.name === 'write' && writesRows(statement);
    // PostgreSQL counts changes by the transaction.
    const commits = isCounted && dialect === 'postgres';
    if (commits) await session.ask('BEGIN');
    const result = await session.run(statement, params, MOST_ROWS + 1);
    const changes = isCounted ? await changesOf(session, statement, result.changed, reached) : {};
    if (commits) await session.ask('COMMIT');
    return { ...shownRows(result, secrets, /^(?:explain|desc|show|pragma)/.test(statement.verb)), ...changes };
  } catch (error) {
    if (error instanceof ToolError) throw error;
    const message = secrets.inError(messageOf(error), [sql, ...params].join(' '));
    throw new ToolError(task.name === 'read' && /read.?only/i.test(message) ? `${message}\n${ONLY_READS}` : message);
  }
}

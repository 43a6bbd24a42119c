import { pathToFileURL } from 'node:url';
import { messageOf, quietly, ToolError } from '../../../core/errors.ts';
import { readRange, statOf } from '../../../core/files.ts';
import { grouped } from '../../../core/grouped.ts';
import { withParams, type Param } from '../sql/statement.ts';
import { folded } from '../sql/tokens.ts';
import {
  blobCell,
  LOCK_WAIT_MS,
  numberCell,
  textIn,
  type Address,
  type Cell,
  type Result,
  type Session,
  type SessionOptions,
  type Table,
} from './session.ts';

type Value = null | number | bigint | string | Uint8Array;

interface Prepared {
  columns: string[];
  /** Runs it. Each row is a list, with integers as bigints. */
  rows(values: Value[]): Iterable<unknown>;
}

interface Driver {
  prepare(sql: string): Prepared;
  close(): void;
}

/** As much of node:sqlite as is used. Node 20's types lack it. */
interface BuiltIn {
  StatementSync: { prototype: object };
  DatabaseSync: new (
    file: string,
    options: { readOnly: boolean },
  ) => {
    close(): void;
    prepare(sql: string): {
      columns(): { name: string }[];
      setReadBigInts(on: boolean): void;
      setReturnArrays(on: boolean): void;
      iterate(...values: Value[]): Iterable<unknown>;
    };
  };
}

const MOST_MEMORY = 1024 ** 3;

/** Both are the real library, which shares the file's locks and its write-ahead log with the running app. */
async function driverFor(file: string, readOnly: boolean): Promise<Driver> {
  const builtIn = process.getBuiltinModule('node:sqlite') as BuiltIn | undefined;
  if (builtIn && 'setReturnArrays' in builtIn.StatementSync.prototype) {
    const database = new builtIn.DatabaseSync(file, { readOnly });
    const prepare = (sql: string): Prepared => {
      const statement = database.prepare(sql);
      statement.setReadBigInts(true);
      statement.setReturnArrays(true);
      return { columns: statement.columns().map(({ name }) => name), rows: (values) => statement.iterate(...values) };
    };
    return { prepare, close: () => database.close() };
  }
  const { default: Libsql } = await import('libsql').catch((error: unknown) => {
    const cause = messageOf(error).split('\n')[0];
    throw new ToolError(
      `SQLite needs Node 22.16 or later, or the optional package libsql, which did not load: ${cause}`,
    );
  });
  const database = new Libsql(`${pathToFileURL(file).href}?mode=${readOnly ? 'ro' : 'rw'}`);
  const prepare = (sql: string): Prepared => {
    const statement = database.prepare(sql).safeIntegers(true);
    const columns = statement.columns().map(({ name }) => name);
    return { columns, rows: (values) => (columns.length > 0 ? statement.raw() : statement).iterate(values) };
  };
  return { prepare, close: () => database.close() };
}

/** Only a connection that may write removes the log files that it made, or undoes what a crashed writer left. */
function needsTidying(file: string): boolean {
  const usesWal = readRange(file, 18, 19)[0] === 2;
  return usesWal ? !statOf(`${file}-wal`) : Boolean(statOf(`${file}-journal`)?.size);
}

function cellOf(value: Value): Cell {
  if (typeof value === 'bigint' || typeof value === 'number') return numberCell(String(value));
  return value instanceof Uint8Array ? blobCell(value) : value;
}

/** A JavaScript number would be bound as a real, and `1.0` is not the text `1`. */
const valueOf = (param: Param): Value =>
  typeof param === 'boolean' || (typeof param === 'number' && Number.isInteger(param)) ? BigInt(param) : param;

function tableOf(name: string, isView: boolean, ask: (sql: string, values: Value[]) => Cell[][]): Table {
  const about = (sql: string, subject = name): string[][] => ask(sql, [subject]).map((row) => row.map(textIn));
  // A view over a table that has gone, or a virtual table whose module is the app's own, has none to tell.
  const columns =
    quietly(() => about('SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1')) ??
    [];
  const keys = about(
    'SELECT id, "table", "from", "to", on_delete FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq',
  );
  const indexes = about(`SELECT l.name, l."unique", l.partial, m.sql FROM pragma_index_list(?) l
    LEFT JOIN sqlite_master m ON m.name = l.name WHERE l.origin <> 'pk' ORDER BY 1`);
  return {
    name,
    isView,
    columns: columns.map(([column = '', type = '', notNull, fallback, key]) => ({
      name: column,
      type: type.toLowerCase(),
      nullable: notNull === '0' && key === '0',
      default: fallback || undefined,
    })),
    primaryKey: columns
      .filter((row) => row[4] !== '0')
      .toSorted((a, b) => Number(a[4]) - Number(b[4]))
      .map(([column = '']) => column),
    foreignKeys: grouped(keys, ([id]) => id).map(([, rows]) => ({
      columns: rows.map((row) => row[2] ?? ''),
      table: rows[0][1] ?? '',
      references: rows.flatMap((row) => row[3] || []),
      onDelete: rows[0][4]?.toLowerCase(),
    })),
    indexes: indexes.map(([index = '', unique, partial, sql = '']) => ({
      name: index,
      columns: about("SELECT coalesce(name, '<expression>') FROM pragma_index_info(?)", index).flat(),
      unique: unique === '1',
      where: partial === '1' ? /\)\s*WHERE\s+([^]*)/i.exec(sql)?.[1] : undefined,
    })),
  };
}

export async function openSqlite({ name: file }: Address, { mayWrite }: SessionOptions): Promise<Session> {
  const driver = await driverFor(file, !mayWrite && !needsTidying(file));
  function run(sql: string, values: Value[] = [], most = Infinity): Result {
    const statement = driver.prepare(sql);
    const rows: Cell[][] = [];
    for (const row of statement.rows(values)) {
      if (rows.length < most) rows.push((row as Value[]).map(cellOf));
      if (rows.length >= most && !mayWrite) break;
    }
    return { columns: statement.columns, rows };
  }
  const ask = (sql: string, values?: Value[]): Cell[][] => run(sql, values).rows;
  const relations = (): string[][] =>
    ask("SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY 1").map((row) =>
      row.map(textIn),
    );

  // Without spilling, a write that is ended before its commit has not touched the file.
  const settings = [
    `busy_timeout = ${LOCK_WAIT_MS}`,
    `hard_heap_limit = ${MOST_MEMORY}`,
    'cache_spill = OFF',
    'foreign_keys = ON',
  ];
  for (const setting of [...settings, `query_only = ${!mayWrite}`]) ask(`PRAGMA ${setting}`);

  return {
    ask: async (sql) => ask(sql),
    async run(statement, params, most) {
      const values: Value[] = [];
      const sql = withParams(
        statement,
        params,
        'sqlite',
        (index) => (values.push(valueOf(params[index] ?? null)), '?'),
      );
      return { ...run(sql, values, most), changed: mayWrite ? Number(ask('SELECT changes()')[0]?.[0]) : undefined };
    },
    parse: async ({ sql }) => void driver.prepare(sql),
    lookUp: async (names) =>
      relations()
        .filter(([name = '']) => names.includes(folded(name)))
        .map(([name = '', type, sql]) => ({
          kind: type === 'view' ? 'view' : 'table',
          name,
          columns: tableOf(name, false, ask).columns.map((column) => column.name),
          definition: type === 'view' ? sql : undefined,
        })),
    async tables() {
      const inner = ask("SELECT name FROM pragma_table_list WHERE type = 'shadow'").flat();
      const own = relations().filter(([name = '']) => !name.startsWith('sqlite_') && !inner.includes(name));
      return own.map(([name = '', type]) => tableOf(name, type === 'view', ask));
    },
    quoted: (table) => `"${table.replaceAll('"', '""')}"`,
    beginTrial: async () => void ask('BEGIN IMMEDIATE'),
    allChanges: async () => Number(ask('SELECT total_changes()')[0]?.[0]),
    async close() {
      quietly(() => ask('ROLLBACK'));
      driver.close();
    },
  };
}

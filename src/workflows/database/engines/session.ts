import type { Login } from '../../../project/abilities/test-databases.ts';
import type { Param, Statement } from '../sql/statement.ts';
import type { Dialect } from '../sql/tokens.ts';

/** Where a database is reached from this machine. */
export interface Address extends Login {
  dialect: Dialect;
  /** For SQLite, the file. */
  name: string;
  schema?: string;
}

/** A `literal` is no text, though JSON cannot hold it otherwise: a big integer, a decimal, a blob. */
export type Cell = null | boolean | number | string | { literal: string };

export interface Result {
  columns: string[];
  rows: Cell[][];
  /** The rows that a write changed in its own table. */
  changed?: number;
}

export interface Table {
  name: string;
  isView: boolean;
  columns: { name: string; type: string; nullable: boolean; default?: string }[];
  primaryKey: string[];
  foreignKeys: { columns: string[]; table: string; references: string[]; onDelete?: string }[];
  indexes: { name: string; columns: string[]; unique: boolean; where?: string }[];
}

/** What the catalog says of a name. */
export interface Named {
  kind: 'table' | 'view' | 'function';
  name: string;
  columns: string[];
  /** A view's or a function's SQL. */
  definition?: string;
  /** What it does could outlast a rollback, and cannot be read from its definition. */
  isOpaque?: boolean;
  /** For a table: the trigger functions and the tables that a write to it sets off. */
  setsOff?: string[];
  /** For a table: an insert uses up numbers, which no rollback gives back. */
  hasCounter?: boolean;
}

export interface SessionOptions {
  /** Otherwise the engine is told to refuse every write. */
  mayWrite: boolean;
  timeoutMs: number;
}

/** One connection. What was not committed is rolled back as it closes. */
export interface Session {
  /** Our own SQL. */
  ask(sql: string): Promise<Cell[][]>;
  /** Gives at most `most` rows. A read stops there, and a write runs to its end. */
  run(statement: Statement, params: Param[], most: number): Promise<Result>;
  /** Throws the engine's complaint about it, and runs nothing. */
  parse(statement: Statement): Promise<void>;
  /** Names are in lower case. */
  lookUp(names: string[]): Promise<Named[]>;
  tables(): Promise<Table[]>;
  /** A name from `tables`, as SQL. */
  quoted(table: string): string;
  /** Opens a transaction for a write that will be rolled back. */
  beginTrial(mayUseSequences: boolean): Promise<void>;
  /** The rows changed so far in all tables, where the engine counts them. */
  allChanges(): Promise<number | undefined>;
  /** `close` ends a statement that is running. */
  endsOnClose?: boolean;
  close(): Promise<void>;
}

export const LOCK_WAIT_MS = 5000;
export const CONNECT_MS = 10_000;
/** More of one value than any reply shows. */
export const LONGEST_VALUE = 20_000;

/** A number where JSON keeps its every digit. */
export const numberCell = (digits: string): Cell =>
  String(Number(digits)) === digits && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER
    ? Number(digits)
    : { literal: digits };

export function blobCell(bytes: Uint8Array): Cell {
  const hex = Buffer.from(bytes.subarray(0, 64)).toString('hex');
  return { literal: bytes.length > 64 ? `x'${hex}…' (${bytes.length} bytes)` : `x'${hex}'` };
}

export const textIn = (cell: Cell | undefined): string =>
  String((typeof cell === 'object' ? cell?.literal : cell) ?? '');

/** Connects as libpq's `sslmode` says: `prefer` goes on without TLS where the server has none. */
export async function withTls<Connection>(
  { tls = 'disable' }: Address,
  connect: (ssl: { rejectUnauthorized: boolean } | undefined) => Promise<Connection>,
): Promise<Connection> {
  if (/^(?:disable|allow)/i.test(tls)) return connect(undefined);
  return connect({ rejectUnauthorized: /^verify/i.test(tls) }).catch((error: unknown) => {
    if (/^prefer/i.test(tls) && /does not support (?:SSL|secure)/.test(String(error))) return connect(undefined);
    throw error;
  });
}

import { messageOf } from '../../../core/errors.ts';
import { ROW_WRITES, type Param, type Statement } from '../sql/statement.ts';
import { folded, is, nested, type Dialect } from '../sql/tokens.ts';
import { lastingEffectIn, type Reached } from './reached.ts';
import type { Session, Table } from './session.ts';

export interface Changes {
  /** In the statement's own table. */
  changed?: number;
  /** Through cascades, triggers and the writes in a WITH. */
  others?: number;
  /** Where those are not counted: the tables to which a deletion cascades. */
  cascadesTo?: string[];
}

export interface Trial extends Changes {
  /** Why it was not tried. */
  untried?: string;
  /** For an INSERT that was not tried: the rows that it lists. */
  listed?: number;
  /** For what is no write of rows: the tables that it names or may cascade to, with their rows. */
  tables?: { name: string; rows: number }[];
}

export const writesRows = ({ verb, tokens }: Statement): boolean =>
  ROW_WRITES.includes(verb) ||
  (verb === 'with' && tokens.some((token, at) => is(token, ...ROW_WRITES) && !is(tokens[at + 1], '(')));

/** Adds what a write changed beyond its own table. The write must be all that the transaction has done. */
export async function changesOf(
  session: Session,
  { verb }: Statement,
  changed: number | undefined,
  reached: Reached[],
): Promise<Changes> {
  const all = await session.allChanges();
  if (all !== undefined) return { changed: changed ?? all, others: Math.max(0, all - (changed ?? all)) };
  const isNamed = (table: string): boolean => reached.some(({ name }) => name === folded(table));
  const dependent = (verb === 'delete' && changed ? await session.tables() : []).filter(({ foreignKeys }) =>
    foreignKeys.some(({ table, onDelete = '' }) => isNamed(table) && /cascade|set/.test(onDelete)),
  );
  return { changed, cascadesTo: dependent.map(({ name }) => name) };
}

function obstacleIn({ verb, tokens }: Statement, reached: Reached[], dialect: Dialect): string | undefined {
  if (dialect === 'sqlite') return undefined;
  const table = reached.find(({ kind, isOpaque }) => kind === 'table' && isOpaque);
  if (table) return `${table.name} ${dialect === 'mysql' ? 'has triggers or no transactions' : 'is a foreign table'}`;
  if (dialect === 'postgres') return lastingEffectIn(reached.filter(({ name }) => name !== 'nextval'));
  const stored = reached.find(({ kind }) => kind === 'function');
  if (stored) return `${stored.name}() may do more than read`;
  const inserts = verb !== 'update' && verb !== 'delete' && tokens.some((token) => is(token, 'insert', 'replace'));
  return inserts && reached.some(({ hasCounter }) => hasCounter) ? 'it would use up ids' : undefined;
}

function rowsListedIn({ verb, tokens }: Statement): number | undefined {
  const parts = nested(tokens);
  const first = parts.findIndex((part) => is(part, 'values', 'value'));
  if (first < 0 || (verb !== 'insert' && verb !== 'replace') || parts.some((part) => is(part, 'select')))
    return undefined;
  const end = parts.findIndex((part, at) => at > first && !Array.isArray(part) && !is(part, ',', 'row'));
  return parts.slice(first, end < 0 ? undefined : end).filter((part) => Array.isArray(part)).length;
}

/** Finds out what a statement would change. It is run only where a rollback leaves no trace of it. */
export async function tryOut(
  session: Session,
  statement: Statement,
  params: Param[],
  reached: Reached[],
  dialect: Dialect,
): Promise<Trial> {
  const { tokens, verb } = statement;
  if (!writesRows(statement)) {
    const isNamed = (table: string): boolean =>
      tokens.some(({ value }) => value === folded(table.replace(/^.*\.|"/g, '')));
    // SQLite deletes a table's rows before it drops it, with their cascades.
    const cascades = tokens.some((token) => is(token, 'cascade'))
      ? verb === 'truncate'
      : verb === 'drop' && dialect === 'sqlite';
    const isHit = ({ name, foreignKeys }: Table): boolean =>
      isNamed(name) ||
      (cascades &&
        foreignKeys.some(({ table, onDelete }) => isNamed(table) && (verb === 'truncate' || onDelete === 'cascade')));
    const named = (await session.tables()).filter((table) => !table.isView && isHit(table)).slice(0, 10);
    const tables = [];
    for (const { name } of named)
      tables.push({ name, rows: Number((await session.ask(`SELECT count(*) FROM ${session.quoted(name)}`))[0]?.[0]) });
    return { tables };
  }
  const all = [tokens, ...reached.map((one) => one.tokens)].flat();
  const untried =
    obstacleIn(statement, reached, dialect) ??
    (await session.beginTrial(all.some((token) => is(token, 'insert', 'merge', 'default', 'nextval'))).then(
      () => undefined,
      (error: unknown) => messageOf(error),
    ));
  if (untried) return { untried, listed: rowsListedIn(statement) };
  return changesOf(session, statement, (await session.run(statement, params, 0)).changed, reached);
}

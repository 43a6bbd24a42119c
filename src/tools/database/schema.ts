import { clip, counted, lines, listed } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import type { DatabaseSchema, MigrationState } from '../../workflows/database/database.ts';
import type { Table } from '../../workflows/database/engines/session.ts';
import { connection } from './arguments.ts';

/** Beyond this, an overview gives names alone. */
const LONGEST_OVERVIEW = 8000;

const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');
const bracketed = (names: string[]): string => (names.length > 0 ? `(${names.join(', ')})` : '');

/** A key of one column stands with that column. An overview leaves out defaults and the names of indexes. */
function partsOf({ columns, primaryKey, foreignKeys, indexes }: Table, inFull: boolean): string[] {
  const target = ({ table, references, onDelete = '' }: Table['foreignKeys'][number]): string =>
    words(`→ ${table}${bracketed(references)}`, inFull && /cascade|set/.test(onDelete) && `on delete ${onDelete}`);
  const columnText = ({ name, type, nullable, default: fallback }: Table['columns'][number]): string =>
    words(
      name,
      clip(type, inFull ? 500 : 80),
      nullable && 'null',
      primaryKey.join() === name && 'pk',
      inFull && fallback !== undefined && `default ${clip(fallback, 100)}`,
      ...foreignKeys.filter((key) => key.columns.join() === name).map(target),
    );
  return [
    ...columns.map(columnText),
    ...(primaryKey.length > 1 ? [`pk${bracketed(primaryKey)}`] : []),
    ...foreignKeys.filter((key) => key.columns.length > 1).map((key) => `${bracketed(key.columns)} ${target(key)}`),
    ...indexes.map(({ name, columns: indexed, unique, where }) =>
      words(
        `${unique ? 'unique' : 'index'}${bracketed(indexed)}`,
        where && `where ${clip(where, 100)}`,
        inFull && name,
      ),
    ),
  ];
}

const titleOf = ({ name, isView }: Table): string => (isView ? `view ${name}` : name);

function migrationsText({ place, pending, missingLedger }: MigrationState): string {
  if (missingLedger) return `which migrations in ${place} have run is unknown: there is no table ${missingLedger}`;
  return pending.length > 0
    ? `${counted(pending.length, 'pending migration')} in ${place}: ${listed(pending)}`
    : `no pending migration in ${place}`;
}

function overview({ database, tables, migrations, otherConnections }: DatabaseSchema): string {
  const views = tables.filter(({ isView }) => isView).length;
  const full = lines(tables.map((table) => `${titleOf(table)}(${partsOf(table, false).join(', ')})`));
  return lines(
    `${database}: ${counted(tables.length - views, 'table')}${views > 0 ? `, ${counted(views, 'view')}` : ''}`,
    migrations.map(migrationsText),
    otherConnections.length > 0 &&
      `other connections: ${listed(otherConnections.map((one) => `${one.name} (${one.database})`))}`,
    full.length <= LONGEST_OVERVIEW
      ? full
      : ['For columns, keys and indexes, name one with table:', tables.map(titleOf).join(', ')],
  );
}

export const dbSchema = defineTool({
  name: 'db_schema',
  effect: 'read',
  description: "The tables of the app's database, with columns, keys and indexes, and its pending migrations.",
  keywords: 'sql sqlite postgresql mysql mariadb structure describe foreign',
  input: { table: word.optional().describe('This one alone, in full'), connection },
  run: async (args, app, call) => (await import('../../workflows/database/database.ts')).readSchema(app, args, call),
  text(schema) {
    const { database, tables, referencedBy } = schema;
    if (!referencedBy) return overview(schema);
    return lines(
      tables.flatMap((table) => [`${titleOf(table)} in ${database}`, ...partsOf(table, true)]),
      referencedBy.length > 0 && `referenced by ${listed(referencedBy, 30)}`,
    );
  },
});

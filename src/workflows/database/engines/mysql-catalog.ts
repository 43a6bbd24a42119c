import { grouped } from '../../../core/grouped.ts';
import { folded } from '../sql/tokens.ts';
import type { Named, Table } from './session.ts';

/** Gives each value as text, and NULL as none. */
type Ask = (sql: string) => Promise<string[][]>;

const KEYS = `SELECT k.TABLE_NAME, k.CONSTRAINT_NAME, k.COLUMN_NAME, k.REFERENCED_TABLE_NAME, k.REFERENCED_COLUMN_NAME, r.DELETE_RULE
  FROM information_schema.KEY_COLUMN_USAGE k JOIN information_schema.REFERENTIAL_CONSTRAINTS r
    ON r.CONSTRAINT_NAME = k.CONSTRAINT_NAME AND r.TABLE_NAME = k.TABLE_NAME
  WHERE k.TABLE_SCHEMA = DATABASE() AND r.CONSTRAINT_SCHEMA = DATABASE() AND k.REFERENCED_TABLE_NAME IS NOT NULL
  ORDER BY k.CONSTRAINT_NAME, k.ORDINAL_POSITION`;

/** `list` is the names as SQL. A statement may name another database, which is then among them. */
export async function namedInMysql(ask: Ask, list: string): Promise<Named[]> {
  const within = (schema: string, name: string): string =>
    `(${schema} = DATABASE() OR LOWER(${schema}) IN (${list})) AND LOWER(${name}) IN (${list})`;
  const from = (view: string): string =>
    `FROM information_schema.${view} WHERE ${within('TABLE_SCHEMA', 'TABLE_NAME')}`;
  const tables = await ask(`SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE, TABLE_TYPE ${from('TABLES')}`);
  const columns = await ask(
    `SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, EXTRA ${from('COLUMNS')} ORDER BY ORDINAL_POSITION`,
  );
  const views = await ask(`SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION ${from('VIEWS')}`);
  const triggers = await ask(`SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS
    WHERE ${within('EVENT_OBJECT_SCHEMA', 'EVENT_OBJECT_TABLE')}`);
  const functions = await ask(`SELECT ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES
    WHERE ${within('ROUTINE_SCHEMA', 'ROUTINE_NAME')}`);
  const relations = tables.map(([schema, name = '', engine, type]): Named => {
    const own = (rows: string[][]): string[][] => rows.filter((row) => row[0] === schema && row[1] === name);
    const isView = type === 'VIEW';
    return {
      kind: isView ? 'view' : 'table',
      name,
      columns: own(columns).map((row) => row[2] ?? ''),
      definition: own(views)[0]?.[2],
      isOpaque: !isView && (engine !== 'InnoDB' || type === 'SEQUENCE' || own(triggers).length > 0),
      hasCounter: own(columns).some((row) => row[3]?.includes('auto_increment')),
    };
  });
  return [
    ...relations,
    ...functions.map(([name = '', definition]): Named => ({ kind: 'function', name, columns: [], definition })),
  ];
}

export async function tablesInMysql(ask: Ask): Promise<Table[]> {
  const from = (view: string): string => `FROM information_schema.${view} WHERE TABLE_SCHEMA = DATABASE()`;
  const byTable = async (sql: string): Promise<Map<string | undefined, string[][]>> =>
    new Map(grouped(await ask(sql), ([table]) => table));
  const tables = await ask(`SELECT TABLE_NAME, TABLE_TYPE ${from('TABLES')} AND TABLE_TYPE <> 'SEQUENCE' ORDER BY 1`);
  const columns = await byTable(
    `SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT, EXTRA ${from('COLUMNS')} ORDER BY ORDINAL_POSITION`,
  );
  const indexes = await byTable(
    `SELECT TABLE_NAME, INDEX_NAME, COLUMN_NAME, NON_UNIQUE ${from('STATISTICS')} ORDER BY INDEX_NAME, SEQ_IN_INDEX`,
  );
  const keys = await byTable(KEYS);
  return tables.map(([name = '', type]) => {
    const own = grouped(indexes.get(name) ?? [], (row) => row[1] ?? '').map(([index, rows]) => ({
      name: index,
      columns: rows.map((row) => row[2] || '<expression>'),
      unique: rows[0][3] === '0',
    }));
    return {
      name,
      isView: type === 'VIEW',
      columns: (columns.get(name) ?? []).map(([, column = '', columnType = '', nullable, fallback = '', extra]) => ({
        name: column,
        type: columnType.replace(/int\(\d\d+\)/, 'int'),
        nullable: nullable === 'YES',
        default: extra?.includes('auto_increment') ? 'auto_increment' : fallback.replace(/^NULL$/, '') || undefined,
      })),
      primaryKey: own.find((index) => index.name === 'PRIMARY')?.columns ?? [],
      foreignKeys: grouped(keys.get(name) ?? [], (row) => row[1]).map(([, rows]) => ({
        columns: rows.map((row) => row[2] ?? ''),
        table: rows[0][3] ?? '',
        references: rows.map((row) => row[4] ?? ''),
        onDelete: folded(rows[0][5] ?? ''),
      })),
      indexes: own.filter((index) => index.name !== 'PRIMARY'),
    };
  });
}

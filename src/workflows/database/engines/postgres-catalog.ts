// Each gives one JSON value a row, in the shape of `Named` or `Table`.

/**
 * The engine marks every function that may have an effect as volatile. One in SQL or PL/pgSQL is judged by its text.
 * The others are opaque, and so are those that run SQL which they are given, or read tables that are not named.
 */
export const LOOK_UP = `
  SELECT json_build_object(
    'kind', CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END,
    'name', c.relname,
    'columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
    'definition', CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid, true) END,
    'isOpaque', c.relkind = 'f',
    'setsOff', ARRAY(
      SELECT p.proname FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid WHERE t.tgrelid = c.oid AND NOT t.tgisinternal
      UNION SELECT r.relname FROM pg_constraint k JOIN pg_class r ON r.oid = k.conrelid WHERE k.confrelid = c.oid))
  FROM pg_class c WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(c.relname) = ANY ($1::text[])
  UNION ALL
  SELECT json_build_object(
    'kind', 'function',
    'name', p.proname,
    'columns', ARRAY[]::text[],
    'definition', CASE WHEN own.is_readable THEN coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid)) END,
    'isOpaque', NOT own.is_readable AND (p.provolatile = 'v' OR p.proname ~ '_to_xml|^(crosstab|connectby|xpath_table)'))
  FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang,
    LATERAL (SELECT l.lanname IN ('sql', 'plpgsql') AND p.pronamespace <> 'pg_catalog'::regnamespace AS is_readable) own
  WHERE lower(p.proname) = ANY ($1::text[]) AND p.prorettype <> 'tsm_handler'::regtype`;

const columnsAt = (table: string, numbers: string): string => `ARRAY(
  SELECT attname FROM unnest(${numbers}) WITH ORDINALITY n (number, place)
  JOIN pg_attribute ON attrelid = ${table} AND attnum = number ORDER BY place)`;

/** A name is as SQL must spell it: quoted where it has capitals, and with its schema where that is not searched. */
export const TABLES = `
  SELECT json_strip_nulls(json_build_object(
    'name', c.oid::regclass::text,
    'isView', c.relkind IN ('v', 'm'),
    'columns', ARRAY(
      SELECT json_build_object(
        'name', attname,
        'type', coalesce(
          (SELECT 'enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')' FROM pg_enum WHERE enumtypid = atttypid),
          format_type(atttypid, atttypmod)),
        'nullable', NOT attnotnull,
        'default', CASE WHEN attidentity <> '' THEN 'identity' ELSE pg_get_expr(adbin, adrelid) END)
      FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
    'primaryKey', ${columnsAt('c.oid', "(SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p')")},
    'foreignKeys', ARRAY(
      SELECT json_build_object(
        'columns', ${columnsAt('conrelid', 'conkey')},
        'table', confrelid::regclass::text,
        'references', ${columnsAt('confrelid', 'confkey')},
        'onDelete', CASE confdeltype WHEN 'c' THEN 'cascade' WHEN 'n' THEN 'set null' WHEN 'd' THEN 'set default' END)
      FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f' ORDER BY conname),
    'indexes', ARRAY(
      SELECT json_build_object(
        'name', i.relname,
        'columns', ARRAY(SELECT pg_get_indexdef(indexrelid, n, true) FROM generate_series(1, indnkeyatts) n),
        'unique', indisunique,
        'where', pg_get_expr(indpred, indrelid, true))
      FROM pg_index JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = c.oid AND NOT indisprimary ORDER BY i.relname)))
  FROM pg_class c JOIN pg_namespace s ON s.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND s.nspname !~ '^(pg_|information_schema$)'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
  ORDER BY NOT pg_table_is_visible(c.oid), s.nspname, c.relname`;

/** No rollback gives back a sequence's numbers. But once altered, it is a new one that a rollback discards whole. */
export const SEQUENCE_RENEWALS = `
  SELECT format('ALTER SEQUENCE %s INCREMENT BY %s', seqrelid::regclass, seqincrement)
  FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid WHERE c.relpersistence <> 't'`;

export const ALL_CHANGES = 'SELECT coalesce(sum(n_tup_ins + n_tup_upd + n_tup_del), 0) FROM pg_stat_xact_user_tables';

import { ToolError } from '../../../core/errors.ts';
import { counted } from '../../../core/text.ts';
import { is, nameOf, tokensOf, type Dialect, type Token } from './tokens.ts';

export type Param = string | number | boolean | null;

export interface Statement {
  sql: string;
  tokens: Token[];
  /** Its first word. */
  verb: string;
}

const READS = ['select', 'with', 'values', 'table', 'explain', 'show', 'describe', 'desc'];
export const ROW_WRITES = ['insert', 'update', 'delete', 'replace', 'merge'];
const OTHER_WRITES =
  /^(?:create|alter|drop|truncate|rename|grant|revoke|comment|refresh|reindex|vacuum|analyze|call|do)$/;
/** Each call has a connection of its own, so these would be reported as done and have no effect. */
const OF_A_SESSION =
  /^(?:begin|start|commit|end|rollback|abort|savepoint|release|use|set|reset|prepare|execute|lock|xa)$/;
const OF_THE_SERVER = /^(?:copy|load|attach|detach|install|uninstall|shutdown|restart|clone)$/;
/** Functions that reach files, programs or other connections. */
const LEAVES_THE_DATABASE =
  /^(?:load_file|load_extension|readfile|writefile|fts3_tokenizer|sys_(?:exec|eval)|spider_\w+|dblink\w*|lo_(?:im|ex)port|pg_(?:read_(?:binary_)?file|stat_file|ls_\w+|file_\w+))$/;

/** SQLite carries out a pragma as it reads it. These only tell, with an argument or without one. */
const PRAGMAS = {
  about: /^(?:(?:table|index)_(?:x?info|list)|foreign_key_(?:list|check)|(?:integrity|quick)_check)$/,
  bare: /^(?:\w+_(?:list|version|count|size|mode)|compile_options|encoding|foreign_keys|auto_vacuum|application_id)$/,
};

/** Throws unless the text is one statement that hides nothing. */
export function statementOf(sql: string, dialect: Dialect): Statement {
  if (sql.includes('\0')) throw new ToolError('The SQL holds a NUL character. Pass such a value in params.');
  const tokens = tokensOf(sql, dialect);
  while (is(tokens.at(-1), ';')) tokens.pop();
  const last = tokens.at(-1);
  if (!last) throw new ToolError('The SQL holds no statement.');
  const disguised = tokens.find(({ kind }) => kind === 'disguised');
  if (disguised) throw new ToolError(`Refused: what follows ${disguised.value} cannot be checked. Write it plainly.`);

  const verb = tokens.find((token) => !is(token, '('))?.value ?? '';
  // A body has statements of its own. The servers refuse what follows it, but SQLite would drop that silently.
  const hasBody = verb === 'create' && tokens.some((token) => is(token, 'trigger', 'function', 'procedure', 'event'));
  const isEnd = (at: number): boolean =>
    !hasBody || (dialect === 'sqlite' && is(tokens[at - 2], ';') && is(tokens[at - 1], 'end'));
  if (tokens.some((token, at) => is(token, ';') && isEnd(at)))
    throw new ToolError('Refused: the SQL holds more than one statement. Send one in each call.');
  return { sql: sql.slice(0, last.end), tokens, verb };
}

/** The names that may be called: PostgreSQL also reads `x.f` as `f(x)`. */
export function callsIn(tokens: Token[]): string[] {
  return tokens.flatMap((token, at) =>
    is(tokens[at + 1], '(') || is(tokens[at - 1], '.') ? (nameOf(token) ?? []) : [],
  );
}

/** What in it reaches past the database, whatever the transaction. */
export function wayOutIn(tokens: Token[]): string | undefined {
  const pairs = [
    ['alter', 'system'],
    ['set', 'global'],
  ];
  const word = tokens.find(
    (token, at) =>
      is(token, 'outfile', 'dumpfile', 'soname') ||
      nameOf(token) === 'sqlite_dbpage' ||
      pairs.some(
        ([first = '', second = '']) => is(token, first) && is(tokens[at + 1], second) && !is(tokens[at + 2], '='),
      ),
  );
  if (word) return is(word, 'alter', 'set') ? "a change to the server's settings" : word.value.toUpperCase();
  if (is(tokens[0], 'vacuum') && tokens.some((token) => is(token, 'into'))) return 'VACUUM INTO';
  return callsIn(tokens)
    .find((name) => LEAVES_THE_DATABASE.test(name))
    ?.concat('()');
}

/** Throws for what neither tool runs. */
export function assertStaysInside({ tokens, verb }: Statement): void {
  if (OF_A_SESSION.test(verb)) {
    throw new ToolError(
      `Refused: ${verb.toUpperCase()} is of no use, since each call is one statement on a connection of its own.`,
    );
  }
  const way = OF_THE_SERVER.test(verb) ? verb.toUpperCase() : wayOutIn(tokens);
  if (way) throw new ToolError(`Refused: ${way} reaches outside the database.`);
}

function isTellingPragma(tokens: Token[]): boolean {
  const [name, next] = tokens.slice(is(tokens[2], '.') ? 3 : 1);
  return PRAGMAS.about.test(name?.value ?? '') || (!next && PRAGMAS.bare.test(name?.value ?? ''));
}

/** Whether the engine may be given it to read. A write inside it is the engine's to refuse. Undefined for an unknown verb. */
export function isReading({ tokens, verb }: Statement, dialect: Dialect): boolean | undefined {
  if (dialect === 'sqlite' && tokens.slice(0, 4).some((token) => is(token, 'pragma')))
    return verb === 'pragma' && isTellingPragma(tokens);
  if (ROW_WRITES.includes(verb) || OTHER_WRITES.test(verb)) return false;
  if (!READS.includes(verb)) return undefined;
  // Under EXPLAIN ANALYZE, PostgreSQL makes a table even in a read-only transaction.
  const makes = (token: Token, at: number): boolean =>
    (is(token, 'into') && !is(tokens[at - 1], ...ROW_WRITES, 'ignore')) || is(token, 'create');
  return verb === 'show' || !tokens.some((token, at) => makes(token, at) && !is(tokens[at - 1], '.', 'as'));
}

/** The SQL with `write`'s text for each placeholder, so that `?` and `$1` work on every engine. */
export function withParams(
  { sql, tokens }: Statement,
  params: Param[],
  dialect: Dialect,
  write: (index: number) => string,
): string {
  const all = tokens.filter(({ kind }) => kind === 'param');
  const numbered = all.filter(({ value }) => /^[$?]\d+$/.test(value));
  // In PostgreSQL, `?` is also an operator, and `$1` a function's own argument.
  if (dialect === 'postgres' && params.length === 0) return sql;
  const places = dialect === 'postgres' && numbered.length > 0 ? numbered : all;
  const named = places.find((place) => place.value !== '?' && !numbered.includes(place));
  if (named) throw new ToolError(`params is a list, so ${named.value} cannot be filled. Write ? or $1.`);
  const indexes = places.map(({ value }, at) => (value === '?' ? at : Number(value.slice(1)) - 1));
  const wanted = indexes.reduce((most, index) => Math.max(most, index + 1), 0);
  if (wanted !== params.length || indexes.includes(-1))
    throw new ToolError(`The SQL takes ${counted(wanted, 'parameter')}, and params has ${params.length}.`);
  const pieces = places.map(
    ({ start }, at) => `${sql.slice(places[at - 1]?.end ?? 0, start)} ${write(indexes[at] ?? 0)} `,
  );
  return pieces.join('') + sql.slice(places.at(-1)?.end ?? 0);
}

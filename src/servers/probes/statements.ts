import { grouped } from '../../core/grouped.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import { oneLine } from '../../core/text.ts';
import { holdsSecret, isSessionId, shownValue } from '../../errors/values.ts';
import type { Statement } from '../../project/abilities/probe.ts';

const LONGEST_STATEMENT = 220;
const PARAMS_SHOWN = { first: 4, last: 4 };
const PLACEHOLDER = /\?|\$\d+|%s|(?<![:\w]):[a-z_]\w*/gi;
const LITERAL = /'(?:[^'\\]|''|\\.)*'/g;
const SESSION_TABLE = /\b(?:from|update|into)\s+(?:\w+[._])?sessions?\b/i;
const SESSION_COLUMN = /^(?:(?:sess(?:ion)?_?)?(?:id|key|data)|sid|sess|payload)$/i;
const COMMENT = /\/\*.*?\*\//gs;
const CURSOR = /\boffset \d+|\b(\w+) [<>] (?:"[^"]*"|'[^']*'|\S+)(?=.* order by (?:\w+\.)?\1\b.* limit )/gis;

/** Without the quotes around plain names, which cost tokens and say nothing. */
function plain(text: string): string {
  return text
    .replace(COMMENT, '')
    .replace(/('(?:[^']|'')*')|["`](\w+)["`]/g, (_, literal?: string, name?: string) => literal ?? name ?? '')
    .trim();
}

/** The column that the value at this position of a statement is compared with, or goes into. */
function columnAt(sql: string, position: number): string {
  const insert = /^insert\b[^(]*\(([^)]*)\)\s*values\s*/i.exec(sql);
  const before = sql.slice(0, position).replace(LITERAL, '?');
  const compared = /(\w+)\s*(?:[!<>]?=|<>|like|in\s*\([^)]*)\s*$/i.exec(before.slice(-200))?.[1];
  if (compared || !insert) return compared ?? '';
  const row = before.slice(insert[0].length).replace(/\([^()]*\)/g, '');
  return insert[1]?.split(',')[row.slice(row.indexOf('(')).split(',').length - 1]?.trim() ?? '';
}

/** A store's data may hold a CSRF token, and is masked as its id is. */
function isOfSession(sql: string, column: string, value: string): boolean {
  return isSessionId(SESSION_COLUMN.test(column) && SESSION_TABLE.test(sql) ? 'sid' : column, value);
}

/** `UPDATE threads SET archived = 1 WHERE id = ? [null]`, with passwords, tokens and sessions masked. */
export function statementText({ text, params = [] }: Statement, length = LONGEST_STATEMENT): string {
  const sql = plain(text);
  const places = [...sql.replace(LITERAL, (literal) => ' '.repeat(literal.length)).matchAll(PLACEHOLDER)];
  const shown = params.flatMap((param, index) => {
    // The last are those of the condition.
    if (index >= PARAMS_SHOWN.first && index < params.length - PARAMS_SHOWN.last)
      return index === PARAMS_SHOWN.first ? '…' : [];
    const place = places.find(([mark]) => mark === `$${index + 1}`) ?? places[index];
    const column = place ? columnAt(sql, place.index) : '';
    return isOfSession(sql, column, param) ? MASK : oneLine(shownValue(column, param), 60);
  });
  const masked = sql.replace(LITERAL, (literal, at: number) => {
    const column = columnAt(sql, at);
    return holdsSecret(column) || isOfSession(sql, column, literal) ? MASK : literal;
  });
  const brief = masked
    .replace(/^(select\s+(?:distinct\s+)?)[^()]{60,}?(\sfrom\s)/i, '$1…$2')
    .replace(/^(update\s+\S+\s+set\s[^,()]+,)[^()]{100,}?(\swhere\s)/i, '$1 …$2');
  const list = shown.length > 0 ? ` [${shown.join(', ')}]` : '';
  return oneLine(brief, length) + list;
}

/** The same for statements that differ only in their values. */
function shapeOf({ text }: Statement): string {
  return plain(text)
    .replace(LITERAL, '?')
    .replace(/\$?\b\d+\b/g, '?')
    .replace(/\?(?:\s*,\s*\?)+/g, '?');
}

export function alike(statements: Statement[]): [Statement, ...Statement[]][] {
  return grouped(statements, shapeOf).map(([, all]) => all);
}

function withValues({ text, params = [] }: Statement): string {
  let next = 0;
  return plain(text).replace(new RegExp(`${LITERAL.source}|${PLACEHOLDER.source}`, 'gi'), (mark) =>
    mark.startsWith("'") ? mark : (params[mark.startsWith('$') ? Number(mark.slice(1)) - 1 : next++] ?? mark),
  );
}

/** They differ only in where they read on from, as those of Laravel's `chunk` and Rails's `find_each` do. */
export function isPaging(all: Statement[]): boolean {
  const texts = new Set(all.map(withValues));
  return texts.size > 1 && new Set(Array.from(texts, (text) => text.replace(CURSOR, ''))).size === 1;
}

interface Write {
  verb: string;
  table: string;
  condition: string;
}

export function writeOf({ text }: Statement): Write | undefined {
  const sql = plain(text).replace(LITERAL, '?').toLowerCase();
  const [, verb, table] =
    /^(update|delete|insert)\s+(?:or \w+\s+|ignore\s+)?(?:from\s+|into\s+)?([\w.]+)/.exec(sql) ?? [];
  return verb && table
    ? { verb, table, condition: /\swhere\s(.*?)(?:\sreturning\s.*)?$/s.exec(sql)?.[1] ?? '' }
    : undefined;
}

/** Eloquent's relations add `key is not null` to their `key = ?`. That sweeps nothing, if more is asked for than all the children. */
function withoutRelationKey(condition: string): string {
  const rest = condition.replace(/([\w.]+) = \? and \1 is not null/, '');
  return rest !== condition && /(?<!_type) (?:=|in) /.test(rest) ? rest : condition;
}

/** As `set seen = true where seen = false` does, or `set read_at = ? where read_at is null`. */
function marksTheRest({ text, params = [] }: Statement, condition: string): boolean {
  const [, column, value = ''] = /\sset\s+(?:\w+\.)?(\w+)\s*=\s*([^\s,]+)/.exec(plain(text).toLowerCase()) ?? [];
  const isFlag = /^(?:true|false|[01])$/i.test(/^(?:\?|\$1|%s)$/.test(value) ? (params[0] ?? '') : value);
  return column !== undefined && new RegExp(`\\b${column} ?(?:is null${isFlag ? '|=' : ''})`).test(condition);
}

/**
 * Whether a write that matched no row was meant to. It was not if it sweeps a range, a whole table or what is unmarked,
 * if the row is then inserted, or if it clears away the children of a row that the request goes on to write.
 */
export function hasMissed(statement: Statement, all: Statement[]): boolean {
  const write = writeOf(statement);
  if (!write || write.verb === 'insert' || statement.rows !== 0) return false;
  if (
    !/=|\bin\b|\bis null\b/.test(write.condition) ||
    /[<>]|!=|\bnot\b|\bbetween\b|\b0 = 1\b|\b1 ?= ?0\b/.test(withoutRelationKey(write.condition).replace(/->>?/g, ''))
  )
    return false;
  const isByOwnKey = /(?<!\w)(?:id|uuid|slug)\b/.test(write.condition);
  if (!isByOwnKey && marksTheRest(statement, write.condition)) return false;
  const isOfChildren =
    !isByOwnKey &&
    (write.verb === 'delete' || !/^\(?(?:\w+\.)?(?:e?mail|(?:user_?)?name) ?= ?\S+$/.test(write.condition));
  return !all.some((other) => {
    const { verb, table } = (other !== statement && !other.internal && !other.error && writeOf(other)) || {};
    if (verb === 'insert' && table === write.table) return all.indexOf(other) > all.indexOf(statement);
    return verb !== undefined && other.rows !== 0 && isOfChildren;
  });
}

import { is, nameOf, splitAt, type Part } from './tokens.ts';

/** One SELECT of a query, which a UNION has several of; or one row of VALUES. */
export interface Branch {
  /** What it gives, from left to right. */
  items: Part[][];
  /** Its other clauses. */
  rest: Part[];
}

const AFTER_ITEMS = ['from', 'where', 'group', 'having', 'order', 'limit'];
const MODIFIER = /^(?:all|distinct|distinctrow|straight_join|high_priority|sql_\w+_(?:result|cache|rows))$/;
const STAR: Part = { kind: 'sign', value: '*', start: 0, end: 0 };

export function isQuery(part: Part | undefined): part is Part[] {
  if (!Array.isArray(part)) return false;
  const isCompound = part.length === 1 || is(part[1], 'union', 'intersect', 'except', 'order', 'limit');
  return (
    is(part[0], 'select', 'with', 'values', 'table', 'insert', 'update', 'delete') || (isCompound && isQuery(part[0]))
  );
}

export const isStar = (item: Part[]): boolean => is(item.at(-1), '*') && (item.length === 1 || is(item.at(-2), '.'));

/** Not the FROM of `IS DISTINCT FROM`, nor the GROUP of `WITHIN GROUP`. */
export function opensClause(parts: Part[], at: number, ...words: string[]): boolean {
  return is(parts[at], ...words) && !is(parts[at - 1], 'distinct', 'within', '.', 'as');
}

export function branchesOf(query: Part[]): Branch[] {
  const returning = query.findIndex((part) => is(part, 'returning'));
  if (returning >= 0) return [{ items: splitAt(query.slice(returning + 1), ','), rest: query.slice(0, returning) }];
  return splitAt(query, 'union', 'intersect', 'except').flatMap((parts): Branch[] => {
    const first = parts.findIndex((part) => is(part, 'select', 'values', 'table'));
    if (first < 0) return parts.filter(isQuery).slice(-1).flatMap(branchesOf);
    let body = parts.slice(first + 1);
    if (is(parts[first], 'table')) return [{ items: [[STAR]], rest: body }];
    if (is(parts[first], 'values'))
      return body.filter((row) => Array.isArray(row)).map((row) => ({ items: splitAt(row, ','), rest: [] }));
    while (MODIFIER.test(nameOf(body[0]) ?? '')) body = body.slice(is(body[1], 'on') ? 3 : 1);
    const found = body.findIndex((_, at) => opensClause(body, at, ...AFTER_ITEMS));
    const end = found < 0 ? body.length : found;
    return [{ items: splitAt(body.slice(0, end), ','), rest: body.slice(end) }];
  });
}

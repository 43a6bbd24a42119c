import type { Path } from '../../browser/trace/path.ts';
import { counted, lines } from '../../core/text.ts';
import type { Parted } from '../../toolkit/tool.ts';
import { rowsOf, type Row } from './trace-rows.ts';

/** For the whole reply, with room left for the pointer to the rest. A trace gets `least` however long the reply is. */
const TOKENS = { most: 850, least: 300 };
const DEEPEST_INDENT = 8;

/** Rather more than the common tokenizers count. */
function tokensIn(text: string): number {
  return text.match(/ ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}|\s+|[^]/g)?.length ?? 0;
}

const textOf = (rows: Row[]): string =>
  rows.map(({ text, depth }) => '  '.repeat(1 + Math.min(depth, DEEPEST_INDENT)) + text).join('\n');

function fitting(rows: Row[], tokens: number): Row[] {
  const kept = new Set<Row>();
  let room = tokens;
  for (const row of rows.filter(({ rank }) => rank < Infinity).toSorted((a, b) => a.rank - b.rank || 0)) {
    const added: Row[] = [];
    for (let next: Row | undefined = row; next && !kept.has(next); next = next.parent) added.push(next);
    const cost = tokensIn(textOf(added));
    if (cost > room) continue;
    room -= cost;
    for (const one of added) kept.add(one);
  }
  return rows.filter((row) => kept.has(row));
}

/** A reply with its trace, if it has one. Where that is too long, the most telling lines stay and the whole is kept. */
export function withTrace(reply: string, trace: Path | undefined): string | Parted {
  if (!trace) return reply;
  const rows = rowsOf(trace);
  const [whole, room] = [textOf(rows), Math.max(TOKENS.least, TOKENS.most - tokensIn(reply))];
  if (tokensIn(whole) <= room) return lines(reply, 'ran:', whole);
  for (const row of rows) row.text = row.brief ?? row.text;
  const shown = fitting(rows, room);
  const restIs =
    shown.length < rows.length ? `${counted(rows.length - shown.length, 'line')} left out` : 'values cut short';
  return { text: lines(reply, 'ran:', textOf(shown)), rest: lines('ran:', whole), restIs };
}

import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import { textOf } from '../../core/files.ts';

// What the user's code says around the lines of a stack. It is read as text, so that it holds for every language.

const MOST_BYTES = 1_000_000;
/** A text may be put in a variable above the call, or stand in its arguments below. */
const NEAR = { above: 6, below: 4 };
/** Enough to tell a statement, and short of most values that are put into it. */
const OPENING = 24;
const LOOP = /\b(?:for|foreach|forelse|while)\b|(?:\.|->|array_)(?:map|flatMap|forEach|\w*each\w*|reduce|filter)\b/;

export function linesOf({ workspace }: App, { file }: Partial<Place>): string[] {
  const path = file === undefined ? undefined : workspace.find(file);
  return ((path && textOf(path.absolute, MOST_BYTES)) ?? '').split('\n');
}

/** The same however it is quoted, broken or joined. */
const squeezed = (code: string): string => code.toLowerCase().replace(/[^\p{L}_/]/gu, '');

function distanceTo(opening: string, lines: string[], line: number): number {
  const from = Math.max(0, line - 1 - NEAR.above);
  const near = lines.slice(from, line + NEAR.below * 2).map(squeezed);
  const distances = near.slice(0, line + NEAR.below - from).flatMap((own, index) => {
    const start = near.slice(index).join('').indexOf(opening);
    return start >= 0 && start < own.length ? Math.abs(from + index + 1 - line) : [];
  });
  return Math.min(...distances);
}

/** The stack from the line that spells the text out, past a helper such as `query(sql)`. Whole if none does. */
export function fromAuthor(app: App, stack: Place[], text: string): Place[] {
  if (stack.length < 2) return stack;
  const opening = squeezed(text).slice(0, OPENING);
  const distances = stack.map((place) => distanceTo(opening, linesOf(app, place), place.line ?? 0));
  return stack.slice(distances.indexOf(Math.min(...distances)));
}

/** By the line itself, and those above that it is indented under. */
export function isInLoop(app: App, place: Place): boolean {
  let indent = Infinity;
  for (const text of linesOf(app, place).slice(0, place.line).toReversed()) {
    if (!/\w/.test(text) || text.search(/\S/) >= indent) continue;
    if (LOOP.test(text)) return true;
    indent = text.search(/\S/);
  }
  return false;
}

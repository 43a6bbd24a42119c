import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import type { Note } from '../../core/note.ts';
import { linesOf } from './code-around.ts';

// Code that asks for one very failure, just below the call that met it, has foreseen it.

const LINES_BELOW = 10;
const DUPLICATE = /unique constraint|duplicate (?:key|entry)/i;
const NAMES_DUPLICATE =
  /Unique(?:Constraint)?Violation|RecordNotUnique|CONSTRAINT_(?:UNIQUE|PRIMARYKEY)|UNIQUE constraint|ER_DUP_ENTRY|\b(?:23505|1062|P2002)\b/;

function codeBelow(app: App, { file, line = 0 }: Partial<Place>): string {
  return linesOf(app, { file })
    .slice(line, line + LINES_BELOW)
    .join('\n');
}

/** An insert that is left to fail when its row is there already. */
export function isForeseenDuplicate(app: App, { cause, caughtAt, ...place }: Note & { cause: string }): boolean {
  const clause = { file: caughtAt?.file, line: (caughtAt?.line ?? 1) - 1 };
  return DUPLICATE.test(cause) && [place, clause].some((one) => NAMES_DUPLICATE.test(codeBelow(app, one)));
}

export function isForeseenStatus(app: App, place: Partial<Place>, status: number | undefined): boolean {
  return (
    status !== undefined && new RegExp(`(?:[=!]==?|\\b(?:case|when))\\s*['"]?${status}\\b`).test(codeBelow(app, place))
  );
}

import { clip, indent, lines } from './text.ts';

/** A place in the user's original source. `file` is relative to the workspace. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
  function?: string;
  /** The text of that line. */
  excerpt?: string;
  /** What the names in that line held, as short texts by name. */
  values?: Record<string, string>;
  /** The file has been edited, and the code that ran is a text that it is known to have had, or just another. */
  ran?: 'earlier' | 'other';
}

/** One shape for a compiler error, a failed test, a server's stack trace and a browser error. */
export interface Diagnostic extends Partial<Place> {
  /** Who found it: `build`, `browser`, `network`, `server`, or a checker such as `tsc`. */
  source: string;
  severity: 'error' | 'warning';
  message: string;
  /** The rule or error number: `TS2322`. */
  code?: string;
  /** The user's own frames that led there, nearest first. Library frames are left out. */
  callers?: Place[];
  /** Where it happened as it was reported, when no frame could be traced to the user's source. */
  unmapped?: string;
  /** Something the reader must know to act on it. */
  note?: string;
}

/** `src/App.tsx:10:5` */
export function placeText({ file, line, column }: Partial<Place>): string {
  return [file, line, line && column].filter(Boolean).join(':');
}

/** `draft.to = null, count = 2` */
export function valuesText(values: Place['values'] = {}): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ');
}

export function excerptText({ line, excerpt, values }: Partial<Place>): string | undefined {
  const held = valuesText(values);
  return excerpt ? `> ${line} | ${clip(excerpt.trim(), 160)}${held && `   with ${held}`}` : undefined;
}

const namedText = (place: Partial<Place>): string => [placeText(place), place.function].filter(Boolean).join(' ');

/** `from src/cart.ts:8 < src/App.tsx:3`, with the functions' names if asked. Empty if there are none. */
export function callersText(callers: Partial<Place>[] = [], { named = false } = {}): string {
  const texts = callers.map(({ file, line, function: name }) => namedText({ file, line, function: named ? name : '' }));
  return texts.length > 0 ? `from ${texts.join(' < ')}` : '';
}

/** Where a diagnostic points: the place, its line of code and its callers. Empty if it has no place. */
export function whereText(diagnostic: Diagnostic): string {
  if (!diagnostic.file) return diagnostic.unmapped ? `at ${diagnostic.unmapped} (not mapped to your source)` : '';
  return lines(namedText(diagnostic), excerptText(diagnostic), callersText(diagnostic.callers, { named: true }));
}

/** The message, and under it where it happened. */
export function diagnosticText(diagnostic: Diagnostic): string {
  return lines(diagnostic.message, indent(lines(whereText(diagnostic), diagnostic.note)));
}

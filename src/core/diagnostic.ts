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

/** Where a diagnostic points: the place, its line of code and its callers. Empty if it has no place. */
export function whereText(diagnostic: Diagnostic): string {
  if (!diagnostic.file) return diagnostic.unmapped ? `at ${diagnostic.unmapped} (not mapped to your source)` : '';
  const named = (place: Partial<Place>): string => [placeText(place), place.function].filter(Boolean).join(' ');
  const callers = (diagnostic.callers ?? []).map((caller) => named({ ...caller, column: undefined }));
  return lines(named(diagnostic), excerptText(diagnostic), callers.length > 0 && `from ${callers.join(' < ')}`);
}

/** The message, and under it where it happened. */
export function diagnosticText(diagnostic: Diagnostic): string {
  return lines(diagnostic.message, indent(lines(whereText(diagnostic), diagnostic.note)));
}

/** A stack frame as a runtime printed it. `location` is a URL or a path; lines and columns count from 1. */
export interface Frame {
  location: string;
  line?: number;
  column?: number;
  function?: string;
}

/** No parser looks further into a line. */
export const LONGEST_FRAME = 2000;

/** `file:line:column`, where the file may itself hold colons and brackets. */
export function frameAt(place: string, name?: string): Frame | undefined {
  const position = /:(\d{1,9})(?::(\d{1,9}))?$/.exec(place);
  if (!position) return undefined;
  const [, line, column] = position;
  return {
    location: place.slice(0, position.index),
    line: Number(line) || undefined,
    column: Number(column) || undefined,
    function: name,
  };
}

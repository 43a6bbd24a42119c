import { decodedMappings, type TraceMap } from '@jridgewell/trace-mapping';

/** As the DevTools protocol counts, from zero. */
export interface Position {
  lineNumber: number;
  columnNumber: number;
}

/** A file of the user's that went into a script. */
export interface Original {
  /** A path, or the address of a script without a map. */
  location: string;
  /** As it was built, if that is known. */
  content?: string;
}

export interface Origin {
  /** Undefined in a library. */
  source?: Original;
  /** From one. */
  line: number;
  column: number;
}

/** A script as the engine has it. */
export interface Compiled {
  text: string;
  isModule?: boolean;
  /** Where it begins in its document. */
  start: Position;
  map?: TraceMap;
  /** One for each of the map's sources, or without a map just one. */
  originals: (Original | undefined)[];
}

/** Turns a script's offsets into the engine's positions, and into places in the source. */
export class Positions {
  private readonly starts: number[];

  constructor(private readonly script: Compiled) {
    const ends = script.text.matchAll(/\r\n|[\n\r\u2028\u2029]/g);
    this.starts = [0, ...Array.from(ends, ({ index, 0: end }) => index + end.length)];
  }

  inEngine(offset: number): Position {
    const [[line, column], { start }] = [this.lineAndColumn(offset), this.script];
    return { lineNumber: start.lineNumber + line, columnNumber: column + (line === 0 ? start.columnNumber : 0) };
  }

  /** Of the first mapped code in this range. What a compiler has added has none. */
  origin(from: number, to: number): Origin | undefined {
    const { map, originals, start } = this.script;
    const [[firstLine, firstColumn], [lastLine, lastColumn]] = [this.lineAndColumn(from), this.lineAndColumn(to)];
    if (!map) return { source: originals[0], line: start.lineNumber + firstLine + 1, column: firstColumn };
    for (let line = firstLine; line <= lastLine; line++) {
      const segments = decodedMappings(map)[line] ?? [];
      // Some maps know only lines.
      const isWhole = segments.length === 1 && segments[0]?.[0] === 0 && segments[0][3] === 0;
      const least = line === firstLine && !isWhole ? firstColumn : 0;
      const found = segments[firstIndex(segments.length, (at) => (segments[at]?.[0] ?? 0) >= least)];
      if (found && found.length !== 1 && (line < lastLine || found[0] < lastColumn))
        return { source: originals[found[1]], line: found[2] + 1, column: found[3] };
    }
    return undefined;
  }

  /** Babel maps a statement from the spaces before it on, and a bare `return` has nothing else to map. */
  originOfStatement(from: number, to: number): Origin | undefined {
    let start = from;
    while (/[ \t]/.test(this.script.text.charAt(start - 1))) start--;
    return this.origin(from, to) ?? this.origin(start, to);
  }

  private lineAndColumn(offset: number): [number, number] {
    const line = firstIndex(this.starts.length, (at) => (this.starts[at] ?? 0) > offset) - 1;
    return [line, offset - (this.starts[line] ?? 0)];
  }
}

/** A binary search. */
function firstIndex(length: number, fits: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fits(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

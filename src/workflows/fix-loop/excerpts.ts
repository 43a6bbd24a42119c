import { clip } from '../../core/text.ts';

export interface Excerpt {
  startLine: number;
  endLine: number;
  text: string;
}

const LONGEST_LINE = 400;
/** How many lines around one focus come before the first line of the next. */
const HEAD_START = 8;
const MAX_FOCI = 12;
/** What the heading of one excerpt costs. */
const HEADING = 16;

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** The whole text if it fits in `budget` characters; else the lines around each focus, the first focus most. */
export function excerptsOf(text: string, focus: number[], budget: number): Excerpt[] {
  const lines = linesOf(text);
  const shown = (line: number): string => clip(lines[line - 1] ?? '', LONGEST_LINE);
  const inFile = focus.filter((line) => line >= 1 && line <= lines.length).slice(0, MAX_FOCI);
  const foci = inFile.length > 0 ? inFile : [1];
  // Code that matters runs on below its name, so a line above costs double.
  const distance = (line: number): number =>
    Math.min(...foci.map((at, rank) => rank * HEAD_START + (line < at ? 2 * (at - line) : line - at)));
  const nearestFirst = lines.map((_text, index) => ({ line: index + 1, distance: distance(index + 1) }));
  nearestFirst.sort((a, b) => a.distance - b.distance);

  const chosen: number[] = [];
  let left = budget;
  for (const { line } of nearestFirst) {
    left -= shown(line).length + 1 + (foci.includes(line) ? HEADING : 0);
    if (left < 0) break;
    chosen.push(line);
  }
  const excerpts: Excerpt[] = [];
  for (const line of chosen.sort((a, b) => a - b)) {
    const last = excerpts.at(-1);
    if (last?.endLine === line - 1) Object.assign(last, { endLine: line, text: `${last.text}\n${shown(line)}` });
    else excerpts.push({ startLine: line, endLine: line, text: shown(line) });
  }
  return excerpts;
}

import { distance } from 'fastest-levenshtein';
import { MASK } from '../../core/secrets/patterns.ts';
import { clip, lines } from '../../core/text.ts';
import { decoded, splitLines } from '../files/byte-text.ts';
import { LineIndex } from './line-index.ts';

const LINES_AROUND = 2;
const LINES_COMPARED = 20_000;

/** A file that an edit is aimed at. */
export interface Target {
  name: string;
  /** Byte text. */
  text: string;
  /** Masks the file's whole text, line for line. */
  mask(text: string): string;
}

function mostSimilar(have: string[], wanted: string[]): number | undefined {
  const offset = wanted.findIndex(Boolean);
  const line = wanted[offset]?.slice(0, 200) ?? '';
  // Against each line's start, because the wanted text may be only the start of a line.
  const gaps = have.slice(0, LINES_COMPARED).map((other) => distance(line, other.slice(0, line.length)));
  const least = gaps.reduce((a, b) => Math.min(a, b), Infinity);
  return least <= line.length / 2 ? gaps.indexOf(least) - offset : undefined;
}

/** For an error: the lines of the file that come nearest to the wanted ones (byte text), around the first that differs. */
export function nearestLines(target: Target, wantedLines: string[]): string {
  const wanted = wantedLines.map((line) => decoded(line).trimEnd());
  if (wanted.some((line) => line.includes(MASK))) {
    return `${MASK} stands for a secret and is not in the file. Use the patchId, or leave that line out.`;
  }
  const have = splitLines(decoded(target.text)).map((line) => line.trimEnd());
  const [bareHave = [], bareWanted = []] = [have, wanted].map((list) => list.map((line) => line.trim()));
  const start = new LineIndex(bareHave).nearest(bareWanted) ?? mostSimilar(bareHave, bareWanted);
  if (start === undefined) return 'No line of the file comes near it. Read the file again.';
  const offset = Math.max(
    0,
    wanted.findIndex((line, index) => line !== have[start + index]),
  );
  const from = Math.max(0, Math.min(start + offset, have.length - 1) - LINES_AROUND);
  const shown = splitLines(target.mask(decoded(target.text))).slice(from, from + 2 * LINES_AROUND + 1);
  return lines(
    `Expected at line ${Math.max(1, start + offset + 1)}: ${JSON.stringify(clip(wanted[offset] ?? '', 200))}. The nearest lines:`,
    shown.map((line, index) => `${from + index + 1} | ${clip(line.trimEnd(), 200)}`),
  );
}

import { ToolError } from '../../core/errors.ts';
import { splitLines } from '../files/byte-text.ts';
import type { Hunk } from './file-patch.ts';
import { LineIndex } from './line-index.ts';

const MOST_PLACES = 50;

const indentOf = (line: string): number => line.search(/[^ \t]/);

/** The lines that open the blocks around a change, such as its function and class, innermost first. */
function enclosing(lines: string[], at: number, depth: number): string {
  const openers: string[] = [];
  for (let index = at - 1, indent = depth; index >= 0 && indent > 0; index--) {
    const line = lines[index] ?? '';
    // A line that begins with a bracket only continues the one that names the block.
    if (!/^\s*[^\s{}()]/.test(line) || indentOf(line) >= indent) continue;
    openers.push(line);
    indent = indentOf(line);
  }
  return openers.join('');
}

/**
 * Finds the hunks of an exact diff in a file that has changed since. A hunk moves only if its lines and the blocks
 * around them named one place then and name one now: the only match that is left may be a look-alike.
 */
export function relocated(name: string, hunks: Hunk[], then: string, now: string): Hunk[] {
  const changed = new ToolError(
    `${name} has changed since this patch was made, and its place there is not certain. Call generate_patch again.`,
  );
  if (hunks.length === 0) throw changed;
  const [oldLines, newLines] = [splitLines(then), splitLines(now)];
  const [oldIndex, newIndex] = [new LineIndex(oldLines), new LineIndex(newLines)];
  return hunks.map((hunk) => {
    const wanted = hunk.lines.filter(({ mark }) => mark !== '+').map(({ text }) => text);
    const lead = hunk.lines.findIndex(({ mark }) => mark !== ' ');
    const depth = indentOf(hunk.lines.slice(lead).find(({ text }) => text.trim())?.text ?? '');
    const blocks = enclosing(oldLines, (hunk.start ?? 0) + lead, depth);
    const onlyPlace = (lines: string[], index: LineIndex): number | undefined => {
      const places = index.find(wanted, MOST_PLACES);
      const alike = places.filter((place) => enclosing(lines, place + lead, depth) === blocks);
      return alike.length === 1 && places.length < MOST_PLACES ? alike[0] : undefined;
    };
    const start = onlyPlace(newLines, newIndex);
    if (start === undefined || onlyPlace(oldLines, oldIndex) === undefined) throw changed;
    return { ...hunk, start };
  });
}

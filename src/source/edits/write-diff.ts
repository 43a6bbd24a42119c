import type { WorkspacePath } from '../../core/workspace.ts';
import { splitLines, toByteText } from '../files/byte-text.ts';
import { isBinary, type FileState } from '../files/content.ts';
import { isExecutable, type FileChange } from './change.ts';
import { blobHash, quoteName } from './git-names.ts';

const CONTEXT = 3;
/** Comparing costs the square of the differences. Past this many, the differing middle is replaced whole. */
const MAX_EDIT_LENGTH = 2000;

/** The old lines from `oldStart` up to `oldEnd` become the new lines from `newStart` up to `newEnd`. */
interface Difference {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

export interface FileDiff extends FileChange {
  differences: Difference[];
  binary: boolean;
  added: number;
  removed: number;
}

/** Gives a file's byte text as the diff is to show it, line for line. */
export type View = (file: WorkspacePath, byteText: string) => string;

async function differencesOf(old: string[], now: string[]): Promise<Difference[]> {
  let [start, oldEnd, newEnd] = [0, old.length, now.length];
  while (start < oldEnd && start < newEnd && old[start] === now[start]) start++;
  while (start < oldEnd && start < newEnd && old[oldEnd - 1] === now[newEnd - 1])
    [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1];
  if (start === oldEnd && start === newEnd) return [];
  const whole = [{ oldStart: start, oldEnd, newStart: start, newEnd }];
  if (start === oldEnd || start === newEnd) return whole;

  const { diffArrays } = await import('diff');
  const parts = diffArrays(old.slice(start, oldEnd), now.slice(start, newEnd), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return whole;
  const differences: Difference[] = [];
  let [oldAt, newAt] = [start, start];
  for (const { added, removed, count } of parts) {
    const [oldStart, newStart] = [oldAt, newAt];
    if (!added) oldAt += count;
    if (!removed) newAt += count;
    if (!added && !removed) continue;
    const last = differences.at(-1);
    if (last?.oldEnd === oldStart && last.newEnd === newStart) Object.assign(last, { oldEnd: oldAt, newEnd: newAt });
    else differences.push({ oldStart, oldEnd: oldAt, newStart, newEnd: newAt });
  }
  return differences;
}

function byteTextOf(state: FileState | undefined): string {
  return state ? toByteText(state.bytes) : '';
}

export async function compare(change: FileChange): Promise<FileDiff> {
  const { before, after } = change;
  const binary = [before, after].some((state) => state && isBinary(state.bytes));
  const differences = binary ? [] : await differencesOf(splitLines(byteTextOf(before)), splitLines(byteTextOf(after)));
  const added = differences.reduce((sum, { newStart, newEnd }) => sum + newEnd - newStart, 0);
  const removed = differences.reduce((sum, { oldStart, oldEnd }) => sum + oldEnd - oldStart, 0);
  return { ...change, differences, binary, added, removed };
}

function marked(mark: string, lines: string[]): string {
  return lines.map((line) => mark + line + (line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n')).join('');
}

function range(start: number, end: number): string {
  return end - start === 1 ? `${end}` : `${end > start ? start + 1 : start},${end - start}`;
}

function hunksText(differences: Difference[], old: string[], now: string[]): string {
  let [text, body, oldFrom, newFrom] = ['', '', 0, 0];
  for (const [index, { oldStart, oldEnd, newStart, newEnd }] of differences.entries()) {
    if (body === '') {
      const lead = Math.min(CONTEXT, oldStart);
      [oldFrom, newFrom] = [oldStart - lead, newStart - lead];
      body = marked(' ', old.slice(oldFrom, oldStart));
    }
    const next = differences[index + 1];
    const gap = (next?.oldStart ?? old.length) - oldEnd;
    const goesOn = next !== undefined && gap <= 2 * CONTEXT;
    const trail = goesOn ? gap : Math.min(CONTEXT, gap);
    body += marked('-', old.slice(oldStart, oldEnd)) + marked('+', now.slice(newStart, newEnd));
    body += marked(' ', old.slice(oldEnd, oldEnd + trail));
    if (goesOn) continue;
    text += `@@ -${range(oldFrom, oldEnd + trail)} +${range(newFrom, newEnd + trail)} @@\n${body}`;
    body = '';
  }
  return text;
}

function modeText(state: FileState): string {
  return isExecutable(state) ? '100755' : '100644';
}

function headerOf({ file, from, before, after, binary }: FileDiff): string {
  const header = [`diff --git ${quoteName(`a/${(from ?? file).relative}`)} ${quoteName(`b/${file.relative}`)}`];
  if (after && !before) header.push(`new file mode ${modeText(after)}`);
  // Without it, an empty file's diff could not be told from one that was cut short.
  if (after?.bytes.length === 0 && !before) header.push(`index 0000000..${blobHash(after.bytes).slice(0, 7)}`);
  if (before && !after) header.push(`deleted file mode ${modeText(before)}`);
  // `git apply` deletes a binary file only by its full hash.
  if (before && !after && binary) header.push(`index ${blobHash(before.bytes)}..${'0'.repeat(40)}`);
  if (before && after && isExecutable(before) !== isExecutable(after)) {
    header.push(`old mode ${modeText(before)}`, `new mode ${modeText(after)}`);
  }
  if (from) header.push(`rename from ${quoteName(from.relative)}`, `rename to ${quoteName(file.relative)}`);
  return `${header.join('\n')}\n`;
}

/** One file's diff in git's format, as byte text. */
export function diffText(diff: FileDiff, view: View = (_, text) => text): string {
  const { file, from = file, before, after, differences } = diff;
  const oldName = before ? quoteName(`a/${from.relative}`) : '/dev/null';
  const newName = after ? quoteName(`b/${file.relative}`) : '/dev/null';
  const isSame = before && after && before.bytes.equals(after.bytes);
  if (diff.binary && !isSame) return `${headerOf(diff)}Binary files ${oldName} and ${newName} differ\n`;
  if (differences.length === 0) return headerOf(diff);
  // As git does, a tab marks the end of a name that holds spaces.
  const names = [`--- ${oldName}`, `+++ ${newName}`].map((line) =>
    line.includes(' ', 4) ? `${line}\t\n` : `${line}\n`,
  );
  const [old, now] = [view(from, byteTextOf(before)), view(file, byteTextOf(after))];
  return headerOf(diff) + names.join('') + hunksText(differences, splitLines(old), splitLines(now));
}

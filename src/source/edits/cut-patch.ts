import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { decoded } from '../files/byte-text.ts';
import type { FilePatch, Hunk } from './file-patch.ts';
import { blobHash } from './git-names.ts';

// Wrong counts are forgiven, so half a diff would pass for a whole one. Only its end can tell them apart.

export interface PatchEnd {
  /** The hunk that the text ends in. */
  hunk?: Hunk;
  /** The fence or envelope that was opened and not closed. */
  unclosed?: string;
  /** An `@@` line or a file's names, with nothing under it. */
  endsInHeader: boolean;
}

const HEADER_START =
  /^(?:@|diff -|--- |\*\*\* (?!End (?:Patch|of File)$)|index |similarity |(?:old|new|deleted) (?:file )?mode |(?:rename|copy) from )/;

export function cutShort(sign: string, remedy = ''): ToolError {
  return new ToolError(`The patch looks cut short: ${sign}. Send all of it${remedy && `; if it is whole, ${remedy}`}.`);
}

function endsWithin(line: string): ToolError {
  return cutShort(`it ends within the line ${JSON.stringify(clip(decoded(line), 60))}`, 'end it with a line break');
}

function textsOf({ lines }: Hunk, wanted: string): string[] {
  return lines.filter(({ mark }) => mark === wanted).map(({ text }) => text.trimEnd());
}

/** Brackets that are left open, and whether each kind of quote is. */
function openness(texts: string[]): string {
  const text = texts.join('');
  const count = (characters: RegExp): number => text.match(characters)?.length ?? 0;
  return [count(/[([{]/g) - count(/[)\]}]/g), count(/"/g) % 2, count(/'/g) % 2, count(/`/g) % 2].join();
}

/** Models often leave out the last line break. The line passes if it ends as the one that it replaces did. */
function endsLikeItsOriginal(hunk: Hunk): boolean {
  const [added, removed] = [textsOf(hunk, '+'), textsOf(hunk, '-')];
  const [now = '', old] = [added.at(-1), removed.at(-1)];
  if (old === undefined || old.startsWith(now) || openness(added) !== openness(removed)) return false;
  return /\w$/.test(old) ? /\w$/.test(now) : old.at(-1) === now.at(-1);
}

function assertWholeLine(line: string, hunk: Hunk | undefined): void {
  const isHeader = HEADER_START.test(line) || ['diff -', '*** '].some((start) => start.startsWith(line));
  // A cut line of context or a cut removal does not match the file, unless nothing but its mark is left.
  const isChange = hunk !== undefined && (line.startsWith('+') || /^-+$/.test(line));
  const isVouchedFor = isChange && hunk.start === undefined && line.startsWith('+') && endsLikeItsOriginal(hunk);
  if (isHeader || (isChange && !isVouchedFor)) throw endsWithin(line);
}

/** Whether the text from a last `diff --git` line on tells of a change that needs no hunk. */
export function isWholeWithoutHunk([names = '', ...rest]: string[]): boolean {
  const has = (pattern: RegExp): boolean => rest.some((line) => pattern.test(line));
  if (has(/^(?:```|~~~|Binary files |GIT binary patch|deleted file mode \d{6}|index 0+\.\.e69de29)/)) return true;
  if (has(/^index |^similarity index (?!100%)/)) return false;
  const target = rest.map((line) => /^(?:rename|copy) to "?(.+)/s.exec(line)?.[1]).find(Boolean);
  return target ? names.endsWith(target) : has(/^new mode \d{6}/) && !has(/^(?:similarity|rename|copy) /);
}

/** Refuses what shows in the text alone. `openLine` is the last line, if no line break follows it. */
export function assertWholeText(file: FilePatch, { hunk, unclosed, endsInHeader }: PatchEnd, openLine?: string): void {
  if (unclosed) throw cutShort(`its ${unclosed} is never closed`);
  if (endsInHeader)
    throw cutShort(`it ends in a header of ${file.newPath}, with no hunk under it`, 'put it in a Markdown fence');
  if (openLine) assertWholeLine(openLine, hunk);
}

/** Where git wrote the last file's diff for this very content, its hashes say whether all of it has come. */
export function assertWholeResult(file: FilePatch, before: Buffer | undefined, after: Buffer): void {
  const [from, to] = file.blobs ?? [];
  if (!from || !to || blobHash(after).startsWith(to)) return;
  if (file.openLine) throw endsWithin(file.openLine);
  // A new file has no old hash to show that git wrote these, and models make them up.
  if (before && blobHash(before).startsWith(from))
    throw cutShort(`it does not give the ${file.newPath} that its "index" line names`, 'leave that line out');
}

/** Whether the last hunk stops before the lines that its header promises. `following` are the file's lines after it. */
export function stopsEarly({ lines, missing, isGit }: Hunk, following: string[]): boolean {
  // Counts that the file cannot hold were never right.
  if (!missing || missing.old > following.length) return false;
  const lead = lines.findIndex(({ mark }) => mark !== ' ');
  if (lead < 0) return true;
  const trail = lines.length - 1 - lines.findLastIndex(({ mark }) => mark !== ' ');
  if (missing.old !== missing.new) return trail < lead || trail === 0;
  // Blank context is lost when a diff is trimmed, and a model often leaves out the context that it counted.
  if (following.slice(0, missing.old).every((line) => line.trim() === '')) return false;
  return trail < lead && (isGit || missing.old > lead - trail);
}

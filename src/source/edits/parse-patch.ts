import { ToolError } from '../../core/errors.ts';
import { clip, withoutBom } from '../../core/text.ts';
import { decoded, toByteText } from '../files/byte-text.ts';
import { assertWholeText, isWholeWithoutHunk, type PatchEnd } from './cut-patch.ts';
import type { FilePatch, Hunk, HunkLine } from './file-patch.ts';
import { nameIn, namesInGitLine, NO_FILE, withoutPrefixes } from './patch-names.ts';

const HUNK_HEADER = /^@@ {0,3}-(\d{1,9})(?:,(\d{1,9}))? {1,3}\+\d{1,9}(?:,(\d{1,9}))?/;
const GIT_HEADER = /^(new file mode|deleted file mode|new mode|index|rename from|rename to|copy from|copy to) (.+)/s;
/** The form that some models are trained to write. */
const ENVELOPE = /^\*\*\* (Update File|Add File|Delete File|Move to): (.+)/s;
const SECTION = /^(?:@@|diff --|diff -\w+ |\*\*\* (?:End|\w+ File:))/;
const FENCE = /^(?:```|~~~)/;
const CUT_NOTE = /^\[cut: [\d,]+ more char/;
const CHANGE = /^[-+]/;

function readGitHeader(file: FilePatch, key: string, value: string): void {
  if (/(?:^| )1[26]0000$/.test(value) && !/^(?:rename|copy)/.test(key)) {
    throw new ToolError(`${file.newPath} is a symbolic link or submodule, which a patch cannot change. Leave it out.`);
  }
  if (key === 'index') file.blobs = /^(\w{7,64})\.\.(\w{7,64})/.exec(value)?.slice(1);
  if (key === 'new file mode') file.action = 'create';
  if (key === 'deleted file mode') file.action = 'delete';
  if (key === 'new mode' || (key === 'new file mode' && value === '100755')) file.executable = value === '100755';
  if (key.endsWith(' to')) file.newPath = nameIn(value);
  if (key.endsWith(' from')) {
    file.oldPath = nameIn(value);
    file.action = key === 'copy from' ? 'copy' : 'rename';
  }
}

/** One pass over the lines. It is lenient about form, but never drops a line that could be a change. */
class PatchReader {
  private readonly files: FilePatch[] = [];
  private at = 0;
  private inFence = false;
  private inEnvelope = false;
  /** What was read last, until something else begins. */
  private last: Pick<PatchEnd, 'hunk' | 'endsInHeader'> = { endsInHeader: false };
  /** The last file began with `diff --git`, and its `---` line has not come yet. */
  private inGitHeader = false;
  private isGit = false;
  /** The last `diff --git` line. */
  private headerAt = 0;
  /** The last line was a file's header, so changes may follow with no `@@`. */
  private expectsHunk = false;

  constructor(private readonly lines: string[]) {}

  read(): FilePatch[] {
    while (this.at < this.lines.length) {
      const line = this.lines[this.at] ?? '';
      if (this.atFileNames()) this.readFileNames();
      else if (line.startsWith('@@') || (this.expectsHunk && /^[-+ ]/.test(line))) this.readHunk();
      else {
        this.readOtherLine(line);
        this.at++;
      }
    }
    return this.files;
  }

  end(): PatchEnd {
    const unclosed = this.inEnvelope ? '"*** Begin Patch"' : this.inFence ? 'Markdown fence' : undefined;
    const lacksHunk = this.inGitHeader && !isWholeWithoutHunk(this.lines.slice(this.headerAt));
    return { ...this.last, unclosed, endsInHeader: this.last.endsInHeader || lacksHunk };
  }

  private begin(oldPath: string, newPath: string, action: FilePatch['action'] = 'modify'): void {
    this.files.push({ oldPath, newPath, action, hunks: [] });
    this.isGit = this.inGitHeader = false;
    this.last = { endsInHeader: false };
  }

  private atFileNames(): boolean {
    return this.lines[this.at]?.startsWith('--- ') === true && this.lines[this.at + 1]?.startsWith('+++ ') === true;
  }

  private readFileNames(): void {
    const [oldName = '', newName = ''] = this.lines.slice(this.at, this.at + 2).map((line) => nameIn(line.slice(4)));
    const [oldPath, newPath] = withoutPrefixes(oldName, newName);
    const last = this.files.at(-1);
    const names = [last?.oldPath, last?.newPath];
    const continues =
      this.inGitHeader && [oldPath, newPath].some((name) => names.includes(name) || names.includes(name.slice(2)));
    if (!continues) this.begin(oldPath === NO_FILE ? newPath : oldPath, newPath === NO_FILE ? oldPath : newPath);
    const file = this.files.at(-1);
    if (file && oldName === NO_FILE) file.action = 'create';
    if (file && newName === NO_FILE) file.action = 'delete';
    this.inGitHeader = false;
    this.expectsHunk = true;
    this.last = { endsInHeader: newName !== NO_FILE };
    this.at += 2;
  }

  private readOtherLine(line: string): void {
    const file = this.files.at(-1);
    const [, key, value = ''] = (this.inGitHeader && GIT_HEADER.exec(line)) || [];
    const [, verb, name = ''] = ENVELOPE.exec(line) ?? [];
    this.expectsHunk = verb !== undefined || (this.expectsHunk && line === '');
    if (FENCE.test(line) || /^\*\*\* (?:Begin|End) Patch/.test(line)) {
      if (FENCE.test(line)) this.inFence = !this.inFence;
      else this.inEnvelope = line.startsWith('*** Begin');
      this.last = { endsInHeader: false };
    } else if (/^diff --(?:cc|combined) /.test(line)) {
      throw new ToolError('This is the diff of a merge conflict, which cannot be applied. Edit the file instead.');
    } else if (line.startsWith('diff --git ')) {
      this.begin(...withoutPrefixes(...namesInGitLine(line.slice('diff --git '.length))));
      this.isGit = this.inGitHeader = true;
      this.headerAt = this.at;
    } else if (file && key) readGitHeader(file, key, value);
    else if (file && verb === 'Move to') Object.assign(file, { action: 'rename', newPath: nameIn(name) });
    else if (verb)
      this.begin(
        nameIn(name),
        nameIn(name),
        verb === 'Add File' ? 'create' : verb === 'Delete File' ? 'delete' : 'modify',
      );
    else if (file && /^(?:Binary files |GIT binary patch)/.test(line)) file.binary = true;
  }

  /** `oldLeft` and `newLeft` are the lines that the header still promises. */
  private endsHunk(line: string, oldLeft: number, newLeft: number): boolean {
    if (SECTION.test(line) || (this.inFence && FENCE.test(line))) return true;
    // The signature of `git format-patch`.
    if (line === '-- ' && oldLeft === 0 && newLeft === 0 && /^\d/.test(this.lines[this.at + 1] ?? '')) return true;
    // A removed `-- comment` before an added `++ counter` looks like the names of a file.
    if (!this.atFileNames() || (this.isGit && oldLeft > 0 && newLeft > 0)) return false;
    return this.lines[this.at + 2]?.startsWith('@@') === true || /^--- (?:a\/|\/dev\/null)/.test(line);
  }

  private readHunk(): void {
    const file = this.files.at(-1);
    if (!file)
      throw new ToolError('The patch does not name its file. Put "--- a/path" and "+++ b/path" before the first @@.');
    const header = this.lines[this.at]?.startsWith('@@') ? (this.lines[this.at++] ?? '') : '';
    const [, first, oldCount = '1', newCount = '1'] = HUNK_HEADER.exec(header) ?? [];
    let [oldLeft, newLeft] = first === undefined ? [-1, -1] : [Number(oldCount), Number(newCount)];
    const lines: HunkLine[] = [];
    // Lines with no mark are context that lost its space if a change follows, and otherwise prose after the patch.
    let [kept, countedLength, hasStrayed] = [0, -1, false];
    for (; this.at < this.lines.length; this.at++) {
      const line = this.lines[this.at] ?? '';
      if (this.endsHunk(line, oldLeft, newLeft)) break;
      const last = lines.at(-1);
      if (line.startsWith('\\ ')) {
        if (last?.text.endsWith('\n')) last.text = last.text.slice(0, -1);
        continue;
      }
      const mark = line.startsWith('+') ? '+' : line.startsWith('-') ? '-' : ' ';
      const isMarked = line.startsWith(mark);
      lines.push({ mark, text: `${isMarked ? line.slice(1) : line}\n` });
      if (mark !== '+') oldLeft--;
      if (mark !== '-') newLeft--;
      hasStrayed = CHANGE.test(line) ? false : hasStrayed || (!isMarked && line !== '');
      if (isMarked && !hasStrayed) kept = lines.length;
      if (oldLeft === 0 && newLeft === 0 && !hasStrayed) countedLength = lines.length;
    }
    const counted = countedLength >= kept;
    const start = first === undefined ? undefined : Math.max(0, Number(first) - (oldCount === '0' ? 0 : 1));
    const shown = clip(decoded(/^@@[^@]{0,60}@@/.exec(header)?.[0] ?? ''), 70);
    const own = lines.slice(0, counted ? countedLength : kept);
    const hunk: Hunk = { header: shown, start, counted, isGit: this.isGit, lines: own };
    if (kept > 0) file.hunks.push(hunk);
    // The prose that was counted as context is not part of it.
    const missing = { old: oldLeft + lines.length - kept, new: newLeft + lines.length - kept };
    const isShort = first !== undefined && !counted && missing.old >= 0 && missing.new >= 0;
    if (isShort && this.at >= this.lines.length) hunk.missing = missing;
    this.last = { hunk, endsInHeader: kept === 0 };
    this.inGitHeader = this.expectsHunk = false;
  }
}

/** Reads a unified diff as git, `diff -u` or a model writes it. Throws a ToolError if it holds no change. */
export function parsePatch(patch: string | Buffer): FilePatch[] {
  const lines = toByteText(typeof patch === 'string' ? withoutBom(patch) : patch).split('\n');
  const openLine = lines.at(-1);
  if (openLine === '') lines.pop();
  if (lines.some((line) => CUT_NOTE.test(line))) {
    throw new ToolError('This patch comes from a reply that was cut short. Use its patchId, or read the rest first.');
  }
  // Where even the headers end in CR, the patch itself was saved with CRLF.
  const isCrlf = lines.find((line) => /^(?:diff --git |--- |\*\*\* )/.test(line))?.endsWith('\r');
  const reader = new PatchReader(isCrlf ? lines.map((line) => line.replace(/\r$/, '')) : lines);
  const files = reader.read();
  const last = files.at(-1);
  if (!last) {
    throw new ToolError(
      'That is not a unified diff: it needs "--- a/path", "+++ b/path" and an @@ hunk. generate_patch makes one from edits.',
    );
  }
  const end = reader.end();
  if (last.blobs && end.hunk && openLine?.startsWith('+')) last.openLine = openLine;
  assertWholeText(last, end, last.openLine ? undefined : openLine);
  return files;
}

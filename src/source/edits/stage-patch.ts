import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { toByteText } from '../files/byte-text.ts';
import { repositoryRootOf } from '../repository-root.ts';
import { applyHunks } from './apply-hunks.ts';
import type { ChangeSet } from './change-set.ts';
import { assertWholeResult } from './cut-patch.ts';
import { editBytes } from './edit-bytes.ts';
import type { FilePatch } from './file-patch.ts';
import { parsePatch } from './parse-patch.ts';
import { relocated } from './relocate-hunks.ts';

/** Where the workspace is a subfolder, `git diff` names files from the repository's root. */
function repositoryPrefix(root: string, files: FilePatch[]): string {
  const folders = path.relative(repositoryRootOf(root) ?? root, root).split(path.sep);
  const prefix = `${folders.join('/')}/`;
  const isUsed = prefix !== '/' && files.some(({ newPath }) => newPath.startsWith(prefix));
  if (!isUsed || statOf(path.join(root, prefix))) return '';
  const outside = files.flatMap(({ oldPath, newPath }) => [oldPath, newPath]).find((name) => !name.startsWith(prefix));
  if (outside)
    throw new ToolError(
      `${outside} is outside the workspace (${prefix} in its repository). Leave it out of the patch.`,
    );
  return prefix;
}

/** Without git's headers, a file's names and hunks must tell what is meant. */
function inferred(changes: ChangeSet, file: FilePatch): FilePatch {
  const { oldPath, newPath, action, hunks } = file;
  if (action !== 'modify' || changes.exists(newPath)) return file;
  if (oldPath !== newPath) return { ...file, action: 'rename' };
  const bare = newPath.replace(/^[ab]\//, '');
  if (changes.exists(bare)) return { ...file, oldPath: bare, newPath: bare };
  const onlyAdds =
    hunks.length > 0 && hunks.every(({ start, lines }) => !start && lines.every(({ mark }) => mark === '+'));
  return onlyAdds ? { ...file, action: 'create' } : file;
}

function stageFile(changes: ChangeSet, { oldPath, newPath, action, executable, binary, hunks }: FilePatch): void {
  if (binary && action !== 'delete')
    throw new ToolError(`${newPath} is binary, and a patch changes only text. Leave it out.`);
  if (action === 'modify' && hunks.length === 0 && executable === undefined) {
    throw new ToolError(`The patch names ${newPath} but has no hunk for it. It may have been cut short.`);
  }
  if (action === 'create') changes.create(newPath, '');
  if (action === 'rename') changes.rename(oldPath, newPath);
  if (action === 'copy') changes.copy(oldPath, newPath);
  if (hunks.length > 0) {
    const added = hunks.flatMap(({ lines }) => lines.filter(({ mark }) => mark === '+').map(({ text }) => text));
    editBytes(changes, newPath, added.join(''), (target) => applyHunks(target, hunks));
  }
  if (executable !== undefined) changes.setExecutable(newPath, executable);
  if (action !== 'delete') return;
  if (hunks.length > 0 && changes.bytes(newPath).toString().trim() !== '') {
    throw new ToolError(`The patch deletes ${newPath}, but the file holds lines that the patch lacks. Read it again.`);
  }
  changes.delete(newPath);
}

/** The file's patch for the content that it has now, given the content that the patch was made from. */
function rebased(file: FilePatch, base: Buffer | undefined, now: Buffer | undefined): FilePatch {
  const onlyMoves = file.action === 'rename' && file.hunks.length === 0;
  if (!base || !now || base.equals(now) || onlyMoves) return file;
  return { ...file, hunks: relocated(file.oldPath, file.hunks, toByteText(base), toByteText(now)) };
}

/**
 * Stages a unified diff, exact or sloppy. Throws a ToolError that names the file and hunk that do not fit.
 * `bases` are the contents that the diff was made from, by path, where they are known.
 */
export function stagePatch(changes: ChangeSet, patch: string | Buffer, bases?: Map<string, Buffer>): ChangeSet {
  const files = parsePatch(patch);
  const { length } = repositoryPrefix(changes.root.absolute, files);
  for (const file of files) {
    const named = { ...file, oldPath: file.oldPath.slice(length), newPath: file.newPath.slice(length) };
    const meant = inferred(changes, named);
    const source = meant.action === 'modify' ? meant.newPath : meant.oldPath;
    const before = changes.exists(source) ? changes.bytes(source) : undefined;
    stageFile(changes, rebased(meant, bases?.get(source), before));
    if (file === files.at(-1) && meant.action !== 'delete')
      assertWholeResult(meant, before, changes.bytes(meant.newPath));
  }
  return changes;
}

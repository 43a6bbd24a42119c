import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { listed } from '../../core/text.ts';
import { stateOf, type FileState } from '../files/content.ts';
import { isSameState, type Change } from './change.ts';

// All of this is synchronous on purpose: no other call can run between the check and the last write.

const SET_GROUP_ID = 0o2000;
const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'a part of its path is a file',
  EEXIST: 'a part of its path is a file',
  EISDIR: 'it is a folder',
  ENAMETOOLONG: 'its name is too long',
};

/** A write that failed and could not be undone, so that its backup is still needed. */
export class HalfWritten extends ToolError {}

/** The folders above a file that do not exist yet, innermost first. */
export function missingFolders(absolute: string): string[] {
  const parent = path.dirname(absolute);
  return parent === absolute || statOf(parent) ? [] : [parent, ...missingFolders(parent)];
}

export function removeEmptyFolders(folders: string[]): void {
  for (const folder of [...new Set(folders)].toSorted((a, b) => b.length - a.length)) {
    try {
      fs.rmdirSync(folder);
    } catch {
      // It holds something, and so it stays.
    }
  }
}

function writeState(absolute: string, { bytes, mode }: FileState): void {
  fs.mkdirSync(path.dirname(absolute), { recursive: true });
  fs.writeFileSync(absolute, bytes, { mode });
  if (mode !== undefined) fs.chmodSync(absolute, mode);
}

/** A file that root replaces, in a container say, must stay its owner's, and a shared folder's file its group's. */
function keepOwner(original: string, draft: string): void {
  const stats = statOf(original);
  if (stats && process.getuid?.() === 0) fs.chownSync(draft, stats.uid, stats.gid);
  else {
    const parent = statOf(path.dirname(missingFolders(original).at(-1) ?? original));
    const group = stats?.gid ?? (parent && parent.mode & SET_GROUP_ID ? parent.gid : undefined);
    const differs = group !== undefined && group !== statOf(draft)?.gid;
    if (differs && process.getgroups?.().includes(group)) fs.chownSync(draft, -1, group);
  }
}

/** Gives the paths that could not be put back. */
function undo(done: Change[]): string[] {
  return done.flatMap(({ file, before }) => {
    try {
      if (before) writeState(file.absolute, before);
      else fs.rmSync(file.absolute);
      return [];
    } catch {
      return [file.relative];
    }
  });
}

/** Where a draft waits if its file is on another mount than the drafts' folder. */
export function draftBeside(absolute: string): string {
  return path.join(path.dirname(absolute), '.web-dev-mcp-draft.tmp');
}

function writeDraft(draft: string, original: string, state: FileState): void {
  writeState(draft, state);
  keepOwner(original, draft);
}

function moveIn(draft: string, absolute: string, state: FileState): void {
  try {
    fs.renameSync(draft, absolute);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    const beside = draftBeside(absolute);
    try {
      fs.rmSync(beside, { force: true });
      writeDraft(beside, absolute, state);
      fs.renameSync(beside, absolute);
    } finally {
      fs.rmSync(beside, { force: true });
    }
  }
}

function assertUnchanged(changes: Change[]): void {
  const stale = changes.filter(({ file, before }) => !isSameState(stateOf(file), before));
  if (stale.length === 0) return;
  const names = listed(stale.map(({ file }) => file.relative));
  throw new ToolError(`${names} changed while this call ran. Nothing was written; read it again and repeat.`);
}

/**
 * Writes every change or none: each new content goes to a draft, and only then are drafts renamed. `draftsFolder` is
 * made and removed here; it lies in the workspace, since a rename does not cross file systems.
 */
export function writeAll(changes: Change[], draftsFolder: string): void {
  const newFolders = changes.flatMap(({ file }) => missingFolders(file.absolute));
  const drafts = new Map<Change, string>();
  const done: Change[] = [];
  let current = changes[0];
  try {
    fs.mkdirSync(draftsFolder, { recursive: true });
    for (current of changes) {
      const { file, before, after } = current;
      if (!after) continue;
      // A rename would replace a read-only file without complaint.
      if (before) fs.accessSync(file.absolute, fs.constants.W_OK);
      const draft = path.join(draftsFolder, `${randomUUID()}.tmp`);
      drafts.set(current, draft);
      writeDraft(draft, file.absolute, after);
    }
    // As late as can be, since an editor knows nothing of our lock.
    assertUnchanged(changes);
    for (current of drafts.keys()) fs.mkdirSync(path.dirname(current.file.absolute), { recursive: true });
    for (current of changes) {
      const draft = drafts.get(current);
      if (draft && current.after) moveIn(draft, current.file.absolute, current.after);
      else fs.unlinkSync(current.file.absolute);
      done.push(current);
    }
  } catch (error) {
    if (error instanceof ToolError) throw error;
    const stuck = undo(done);
    removeEmptyFolders(newFolders);
    const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
    const message = `${current?.file.relative} cannot be written: ${cause}.`;
    if (stuck.length > 0) throw new HalfWritten(`${message} These could not be put back: ${listed(stuck)}.`);
    throw new ToolError(`${message} Nothing was changed.`);
  } finally {
    fs.rmSync(draftsFolder, { recursive: true, force: true });
  }
}

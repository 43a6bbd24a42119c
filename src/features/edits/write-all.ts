import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { listed } from '../../core/text.ts';
import { stateOf, type FileState } from '../files/content.ts';
import { isSameState, type Change } from './change.ts';

// All of this is synchronous on purpose: no other call can run between the check and the last write.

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

/** A file that root replaces, in a container say, must stay its owner's. */
function keepOwner(original: string, draft: string): void {
  const stats = statOf(original);
  if (stats && process.getuid?.() === 0) fs.chownSync(draft, stats.uid, stats.gid);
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

/** Writes every change or none: each new content goes to a draft beside its file, and only then are drafts renamed. */
export function writeAll(changes: Change[]): void {
  const stale = changes.filter(({ file, before }) => !isSameState(stateOf(file), before));
  if (stale.length > 0) {
    const names = listed(stale.map(({ file }) => file.relative));
    throw new ToolError(`${names} changed while this call ran. Nothing was written; read it again and repeat.`);
  }
  const newFolders = changes.flatMap(({ file }) => missingFolders(file.absolute));
  const drafts = new Map<Change, string>();
  const done: Change[] = [];
  let current: Change | undefined;
  try {
    for (current of changes) {
      const { file, before, after } = current;
      if (!after) continue;
      // A rename would replace a read-only file without complaint.
      if (before) fs.accessSync(file.absolute, fs.constants.W_OK);
      const draft = path.join(path.dirname(file.absolute), `.${randomUUID()}.tmp`);
      drafts.set(current, draft);
      writeState(draft, after);
      keepOwner(file.absolute, draft);
    }
    for (current of changes) {
      const draft = drafts.get(current);
      if (draft) fs.renameSync(draft, current.file.absolute);
      else fs.unlinkSync(current.file.absolute);
      done.push(current);
    }
  } catch (error) {
    for (const draft of drafts.values()) if (statOf(draft)) fs.rmSync(draft);
    const stuck = undo(done);
    removeEmptyFolders(newFolders);
    const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
    const outcome = stuck.length > 0 ? `These could not be put back: ${listed(stuck)}.` : 'Nothing was changed.';
    throw new ToolError(`${current?.file.relative} cannot be written: ${cause}. ${outcome}`);
  }
}

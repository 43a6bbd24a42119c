import type { WorkspacePath } from '../../core/workspace.ts';
import type { FileState } from '../files/content.ts';

/** What happens to one path. An absent state means that there is no file. */
export interface Change {
  file: WorkspacePath;
  before?: FileState;
  after?: FileState;
}

/** A change as a person sees it, where a rename is one change and `before` is the file at `from`. */
export interface FileChange extends Change {
  from?: WorkspacePath;
}

export function isExecutable(state: FileState): boolean {
  return ((state.mode ?? 0) & 0o100) !== 0;
}

export function isSameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a && b ? a.bytes.equals(b.bytes) && isExecutable(a) === isExecutable(b) : a === b;
}

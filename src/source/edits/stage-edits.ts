import { ToolError } from '../../core/errors.ts';
import { toByteText } from '../files/byte-text.ts';
import type { ChangeSet } from './change-set.ts';
import { editBytes } from './edit-bytes.ts';
import { replaceOnce } from './replace-text.ts';

export const EDIT_FORMS =
  'An edit is {path, oldText, newText}, {path, content}, {path, delete: true} or {path, renameTo}.';

export interface Edit {
  path: string;
  oldText?: string;
  newText?: string;
  content?: string;
  delete?: boolean;
  renameTo?: string;
}

function stageEdit(changes: ChangeSet, { path, oldText, newText, content, delete: deletes, renameTo }: Edit): void {
  const replaces = oldText !== undefined || newText !== undefined;
  const kinds = [replaces, content !== undefined, deletes].filter(Boolean).length;
  if (kinds > 1 || (kinds === 0 && !renameTo) || (deletes && renameTo)) {
    throw new ToolError(EDIT_FORMS);
  }
  if ((content ?? newText)?.includes('\0'))
    throw new ToolError('The text holds a NUL character, which a diff cannot carry.');
  if (replaces) {
    if (!oldText || newText === undefined) {
      throw new ToolError('It needs both oldText, not empty, and newText. To write a whole file, give content.');
    }
    const addition = toByteText(newText);
    editBytes(changes, path, addition, (target) => replaceOnce(target, toByteText(oldText), addition));
  }
  if (content !== undefined) changes.write(path, content);
  if (deletes) changes.delete(path);
  if (renameTo) changes.rename(path, renameTo);
}

/** Stages edits in order, each seeing those before it. An error names the edit. */
export function stageEdits(changes: ChangeSet, edits: Edit[]): ChangeSet {
  for (const [index, edit] of edits.entries()) {
    try {
      stageEdit(changes, edit);
    } catch (error) {
      throw error instanceof ToolError && edits.length > 1
        ? new ToolError(`Edit ${index + 1}: ${error.message}`)
        : error;
    }
  }
  return changes;
}

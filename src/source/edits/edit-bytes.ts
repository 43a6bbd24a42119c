import { isUtf8 } from 'node:buffer';
import { ToolError } from '../../core/errors.ts';
import { bytesOf, toByteText } from '../files/byte-text.ts';
import { isBinary } from '../files/content.ts';
import type { ChangeSet } from './change-set.ts';
import type { Target } from './nearest-lines.ts';

/** Stages an edit of a text file's bytes. `addition` is the byte text that the edit brings in. */
export function editBytes(changes: ChangeSet, name: string, addition: string, edit: (target: Target) => string): void {
  const bytes = changes.bytes(name);
  if (isBinary(bytes)) throw new ToolError(`${name} is binary or UTF-16, so it cannot be edited as text.`);
  if (!isUtf8(bytes) && /[\x80-\xff]/.test(addition) && isUtf8(bytesOf(addition))) {
    throw new ToolError(
      `${name} is not UTF-8, so the new text would be garbled. Keep it to ASCII, or convert the file.`,
    );
  }
  const mask = (text: string): string => changes.masked(name, text);
  changes.write(name, bytesOf(edit({ name, text: toByteText(bytes), mask })));
}

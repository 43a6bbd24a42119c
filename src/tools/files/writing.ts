import { z } from 'zod';
import { counted, lines } from '../../core/text.ts';
import type { Applied } from '../../source/edits/change-set.ts';
import { changeLines } from '../../source/edits/change-text.ts';
import { flag } from '../../toolkit/arguments.ts';

// What the tools that write files have in common.

export const fileText = z.string().max(5_000_000);

export const allowSensitive = flag.describe('Needed for .env, key and credential files');

export function appliedText({ applied, backupId, changes }: Applied): string {
  if (changes.length === 0) return 'Nothing changed: the content is already that.';
  const files = counted(changes.length, 'file');
  const undo = backupId ? `Undo: restore_backup {backupId: "${backupId}"}` : 'No backup was made.';
  const verdict = applied
    ? `Changed ${files}. ${undo}`
    : `Dry run, nothing written: it applies cleanly to ${files}. To write it, repeat with dryRun: false.`;
  return lines(verdict, changeLines(changes));
}

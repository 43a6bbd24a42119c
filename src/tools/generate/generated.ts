import { counted, lines } from '../../core/text.ts';
import type { Applied, ChangeSet } from '../../source/edits/change-set.ts';
import { changeLines } from '../../source/edits/change-text.ts';

export interface Generated extends Applied {
  files: string[];
}

/** Writes what a generator staged, all or none. */
export async function applyGenerated(
  changes: ChangeSet,
  options: { label: string; dryRun?: boolean },
): Promise<Generated> {
  const applied = await changes.apply(options);
  return { ...applied, files: applied.changes.map(({ path }) => path) };
}

/** `subject` is what was generated; `next` is what to do once it is written. */
export function generatedText(
  { applied, changes, backupId, notes }: Generated & { notes?: string[] },
  subject: string,
  next?: string,
): string {
  if (changes.length === 0) return lines(`Nothing changed: ${subject} already exists.`, notes);
  if (!applied)
    return lines(
      `Dry run, nothing written: ${subject}, ${counted(changes.length, 'file')}`,
      changeLines(changes),
      notes,
    );
  return lines(`Generated ${subject} (backupId ${backupId})`, changeLines(changes), notes, next);
}

import type { App } from '../../core/app.ts';
import { counted, lines, listed } from '../../core/text.ts';
import { ChangeSet, type Applied } from '../../features/edits/change-set.ts';
import { changeLines } from '../../features/edits/change-text.ts';
import type { ConsoleResult } from '../../features/php/console-run.ts';
import { Generation } from '../../features/php/generation.ts';
import type { Package } from '../../features/project/package.ts';

// What the Laravel and CodeIgniter tools have in common.

export function consoleText({
  command,
  ok,
  status,
  state,
  exitCode,
  processId,
  output,
  files,
  hint,
}: ConsoleResult): string {
  const ending = ok ? 'done' : exitCode === 0 ? 'FAILED' : `FAILED (${state})`;
  const verdict = status === 'running' ? `is running in the background as processId ${processId}` : ending;
  const unmentioned = files.filter((file) => !output.includes(file));
  return lines(`${command} ${verdict}`, output, unmentioned.length > 0 && `wrote ${listed(unmentioned, 30)}`, hint);
}

export interface Generated extends Applied {
  files: string[];
  notes: string[];
}

/** Stages a generator's files and writes them, all or none. */
export async function generate<Plan extends { notes: string[] }>(
  app: App,
  { pkg, label, dryRun }: { pkg: Package; label: string; dryRun?: boolean },
  plan: (generation: Generation) => Promise<Plan>,
): Promise<Plan & Generated> {
  const changes = new ChangeSet(app);
  const planned = await plan(new Generation(changes, pkg));
  const applied = await changes.apply({ label, dryRun });
  return { ...planned, ...applied, files: applied.changes.map(({ path }) => path) };
}

/** `subject` is what was generated; `next` is what to do once it is written. */
export function generatedText(
  { applied, changes, backupId, notes }: Generated,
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

import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { counted, lines } from '../../core/text.ts';
import type { CodeGenerator, Staged } from '../../project/abilities/generators.ts';
import type { Lazy } from '../../project/framework.ts';
import { assertCanGenerate } from '../../project/version-range.ts';
import { ChangeSet, type Applied } from '../../source/edits/change-set.ts';
import { changeLines } from '../../source/edits/change-text.ts';
import type { CodeHost } from '../../workflows/generate/host.ts';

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

/** Runs a framework's generator, unless the package has too old a version of it. */
export async function generate<Request, Result>(
  { pkg, framework, load }: CodeHost & { load: Lazy<CodeGenerator<Request, Result>> },
  request: NoInfer<Request> & { dryRun?: boolean },
  { app, call, label }: { app: App; call: Call; label: string },
): Promise<Omit<Result & Staged, 'afterWriting'> & Generated & { notes: string[] }> {
  const versionNotes = await assertCanGenerate(pkg, framework.name);
  const changes = new ChangeSet(app);
  const { afterWriting, ...planned } = await (await load()).default(request, { app, call, pkg, changes });
  const generated = await applyGenerated(changes, { label, dryRun: request.dryRun });
  const regenerated = (generated.applied && (await afterWriting?.())) || [];
  const notes = [...regenerated.map((file) => `regenerated ${file}`), ...planned.notes, ...versionNotes];
  return { ...planned, ...generated, files: [...generated.files, ...regenerated], notes };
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

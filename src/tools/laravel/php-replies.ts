import type { App } from '../../core/app.ts';
import { lines, listed } from '../../core/text.ts';
import type { ConsoleResult } from '../../frameworks/php/console-run.ts';
import { Generation } from '../../frameworks/php/generation.ts';
import type { Package } from '../../project/package.ts';
import { ChangeSet } from '../../source/edits/change-set.ts';
import { applyGenerated, type Generated } from '../generate/generated.ts';

// What the Laravel and CodeIgniter tools have in common.

/** One `confirm` answers both, so the refusal names both. */
export function bothConsequences(ofOptions: string | undefined, loss: string | undefined): string | undefined {
  return ofOptions && loss ? `${ofOptions}, and ${loss}` : (ofOptions ?? loss);
}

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

/** Stages a generator's files and writes them, all or none. */
export async function generate<Plan extends { notes: string[] }>(
  app: App,
  { pkg, notes, label, dryRun }: { pkg: Package; notes: string[]; label: string; dryRun?: boolean },
  plan: (generation: Generation) => Promise<Plan>,
): Promise<Plan & Generated> {
  const changes = new ChangeSet(app);
  const planned = await plan(new Generation(changes, pkg));
  return { ...planned, notes: [...planned.notes, ...notes], ...(await applyGenerated(changes, { label, dryRun })) };
}

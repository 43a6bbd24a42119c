import { readFile, writeFile } from 'node:fs/promises';
import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import type { Command } from '../core/runner/command.ts';
import type { Job } from '../core/runner/job.ts';
import type { Finished } from '../core/runner/runner.ts';
import type { WorkspacePath } from '../core/workspace.ts';
import type { Locking } from '../project/ecosystem.ts';
import type { Package } from '../project/package.ts';

export interface InstallStep {
  pkg: Package;
  command: Command;
  locking?: Locking;
}

export interface Installed {
  job: Job;
  ok: boolean;
  /** What became of the lockfiles. */
  notes: string[];
}

interface Lockfile {
  file: WorkspacePath;
  shown: string;
  isOwn: boolean;
  /** Undefined if there was no such file. */
  before?: Buffer;
}

const MERGE_CONFLICT = /^<{7} /m;

const bytesOf = ({ absolute }: WorkspacePath): Promise<Buffer | undefined> => readFile(absolute).catch(() => undefined);

/** Up to the first folder that has one: a workspace member's lockfile lies above it. */
async function lockfilesOf(pkg: Package, { files, foreign = [] }: Locking): Promise<Lockfile[]> {
  const found: Lockfile[] = [];
  for (const { dir, workspace } of pkg.lineageInMonorepo()) {
    for (const name of [...files, ...foreign]) {
      const file = workspace.find(name, dir);
      const shown = workspace === pkg.workspace ? file?.relative : `the monorepo's ${name}`;
      if (file && shown) found.push({ file, shown, isOwn: files.includes(name), before: await bytesOf(file) });
    }
    if (found.some(({ before }) => before)) break;
  }
  return found;
}

/** Puts back what had no reason to change, and says what did change. */
async function settle({ file, shown, isOwn, before }: Lockfile, { wasInStep, formatOf }: Locking): Promise<string[]> {
  const after = await bytesOf(file);
  if (!before) return after ? [`Created ${shown}.`] : [];
  if (after?.equals(before)) return [];
  const [old, now] = [before.toString(), after?.toString() ?? ''];
  if (isOwn && after && (MERGE_CONFLICT.test(old) || !wasInStep?.(old, now))) {
    return [`Updated ${shown}: it was out of step with its manifest.`];
  }
  await writeFile(file.absolute, before);
  const kept = `Kept ${shown} as it was, although this package manager would rewrite it.`;
  const isConverted = isOwn && formatOf?.(old) !== formatOf?.(now);
  return [isConverted ? `${kept} It is in another version's format, so what is installed may differ from it.` : kept];
}

/** Never `npm ci`, which empties node_modules before it knows that it can fill it again. */
async function install(app: App, command: Command, frozen: Locking['frozen'], call: Call): Promise<Finished> {
  const run = (args: string[] = []): Promise<Finished> =>
    app.runner.run({ ...command, args: [...command.args, ...args] }, call);
  const first = await run(frozen?.args);
  const isRefused = !first.ok && !first.reason && frozen?.refusal.test(first.job.output.lines().join('\n'));
  return isRefused ? run(frozen?.otherwise) : first;
}

/** A lockfile that is in step with its manifest stays byte for byte, however the install ends. */
export async function installKeepingLockfile(app: App, step: InstallStep, call: Call): Promise<Installed> {
  const { pkg, command, locking = { files: [] } } = step;
  const lockfiles = await lockfilesOf(pkg, locking);
  const isLocked = lockfiles.some(({ isOwn, before }) => isOwn && before);
  const notes: string[] = [];
  const { job, ok } = await install(app, command, isLocked ? locking.frozen : undefined, call).finally(async () => {
    for (const lockfile of lockfiles) notes.push(...(await settle(lockfile, locking)));
  });
  return { job, ok, notes };
}

import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Job } from '../../core/runner/job.ts';
import type { Package } from '../../project/package.ts';
import { compactOutput } from '../../project/php/output.ts';
import { Revisions } from '../../source/revisions/revisions.ts';

export interface ConsoleResult {
  /** The full name of the command that ran. */
  command: string;
  ok: boolean;
  processId: string;
  status: 'running' | 'exited';
  exitCode: number | null;
  /** `exited 1`, `timed out after 10 min`. */
  state: string;
  output: string;
  /** What a generator wrote. */
  files: string[];
  hint?: string;
}

interface ConsoleRun {
  name: string;
  command: Command;
  /** Output that means failure: both consoles often exit 0 all the same. */
  failure: RegExp;
}

/** Also ends a command that asks the same question for ever. */
const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;

export function consoleResult(pkg: Package, command: string, job: Job): ConsoleResult {
  const { id: processId, status, state, ending } = job;
  const ok = !ending || (ending.exitCode === 0 && !ending.reason);
  const output = compactOutput(pkg, job.output.lines());
  const hint = job.notes.join('\n') || undefined;
  return { command, ok, processId, status, exitCode: ending?.exitCode ?? null, state, output, files: [], hint };
}

/** Gives a function that tells the source files which a generator has written since now. */
export async function watchWrites(app: App, pkg: Package): Promise<() => Promise<string[]>> {
  const edits = app.use(Revisions).follow(pkg.dir, (file) => pkg.has(file));
  await edits();
  return async () => (await edits()).files.toSorted().map((file) => path.posix.join(pkg.dir.relative, file));
}

/** Runs a console command to its end, and judges it by its output as well as its exit code. */
export async function runConsole(app: App, pkg: Package, run: ConsoleRun, call: Call): Promise<ConsoleResult> {
  const written = run.name.startsWith('make:') ? await watchWrites(app, pkg) : undefined;
  const { job } = await app.runner.run(run.command, call, { captureBytes: MAX_OUTPUT_BYTES });
  const result = consoleResult(pkg, run.name, job);
  const files = (await written?.()) ?? [];
  return { ...result, ok: result.ok && !run.failure.test(result.output), files };
}

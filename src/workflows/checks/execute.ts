import { rm } from 'node:fs/promises';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { placeText } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { textOf } from '../../core/files.ts';
import { distinct } from '../../core/grouped.ts';
import { commandText } from '../../core/runner/command.ts';
import type { Finished } from '../../core/runner/runner.ts';
import { clip, counted } from '../../core/text.ts';
import type { Findings, Outcome } from '../../project/abilities/checker.ts';
import { assertLosesNothing } from '../../servers/erasing-commands.ts';
import { worktreesIn } from '../../source/worktrees.ts';
import type { CheckDiagnostic, CheckResult } from './check-run.ts';
import { REPORTS_FOLDER, type Step } from './planning/plan.ts';
import { diagnoser } from './reading/diagnostics.ts';
import { findingsInText, outputExtract } from './reading/plain-output.ts';

export interface Executed {
  result: Omit<CheckResult, 'diagnosticCount'>;
  diagnostics: CheckDiagnostic[];
  notes: string[];
  /** The runner worked, and found nothing to run. */
  ranNoTest?: boolean;
}

const MAX_REPORT_BYTES = 128 * 1024 * 1024;
const MAX_DIAGNOSTICS = 1000;

const isError = ({ severity }: { severity?: string }): boolean => severity !== 'warning';

async function runCommands(app: App, { plan, reportFile }: Step, call: Call): Promise<[Finished, Outcome]> {
  for (const command of plan.commands) await assertLosesNothing(app, command, call);
  await app.store.folder(REPORTS_FOLDER);
  try {
    let last: Finished | undefined;
    for (const command of plan.commands) {
      last = await app.runner.run(command, call, { captureBytes: plan.readsStdout ? MAX_REPORT_BYTES : undefined });
      if (!last.ok) break;
    }
    if (!last) throw new ToolError('It has no command to run.');
    const report = textOf(reportFile, MAX_REPORT_BYTES) ?? '';
    return [last, { ok: last.ok, output: last.job.output.lines().join('\n'), stdout: last.stdout.toString(), report }];
  } finally {
    await rm(reportFile, { force: true });
  }
}

async function diagnose(app: App, step: Step, outcome: Outcome): Promise<[CheckDiagnostic[], Findings]> {
  const placed = diagnoser(app, step.plan.commands.at(-1)?.cwd ?? step.pkg.dir, step.members);
  const origin = { source: step.checker, kind: step.kind };
  const read = (await step.plan.read?.(outcome)) ?? { findings: [] };
  const errorsFirst = [...read.findings.filter(isError), ...read.findings.filter((finding) => !isError(finding))];
  const reported = errorsFirst.slice(0, MAX_DIAGNOSTICS).map((finding) => placed(finding, origin));
  const isExplained = outcome.ok ? step.plan.read !== undefined : reported.some(isError);
  if (isExplained) return [reported, read];
  // Of what only looks like a problem, that which points at a real file, once each.
  const real = findingsInText(outcome.output)
    .map((finding) => placed(finding, origin))
    .filter(({ file }) => file);
  const guessed = distinct(real, (one) => `${placeText(one)} ${one.message}`).slice(0, MAX_DIAGNOSTICS);
  // A tool that exits 0 found no error, whatever its output looks like; and its own report knows its warnings best.
  const credible = guessed.filter((one) => (isError(one) ? !outcome.ok : reported.length === 0));
  return [[...credible.filter(isError), ...reported, ...credible.filter((one) => !isError(one))], read];
}

async function judge(app: App, step: Step, call: Call): Promise<Omit<Executed, 'result'> & Partial<CheckResult>> {
  const [{ ok, reason, job }, outcome] = await runCommands(app, step, call);
  const [found, { tests: all, findings, notes = [] }] = await diagnose(app, step, outcome);
  const { within } = step;
  // What a tool that could not be kept out of another branch's worktree has found there.
  const worktrees = worktreesIn(app.workspace.root.absolute);
  const foreign = found.filter(({ file }) => worktrees.some((folder) => file?.startsWith(`${folder}/`)));
  const own = found.filter((one) => !foreign.includes(one));
  const tests = all && { ...all, failed: Math.max(0, all.failed - foreign.filter(({ test }) => test).length) };
  const diagnostics = own.filter(({ file }) => !within || !file || file.startsWith(`${within}/`));
  const hasErrors = found.some(isError);
  const isEmpty = tests ? tests.passed + tests.failed === 0 : step.kind === 'test' && !step.isScript;
  const ranNoTest = isEmpty && !hasErrors && !reason && (ok || tests !== undefined);
  const hasFailed = !ok || Boolean(tests?.failed);
  const unexplained = hasFailed && !hasErrors ? job.state : undefined;
  const failure = reason ?? (ranNoTest ? 'no test ran' : unexplained);
  const left = findings.length - MAX_DIAGNOSTICS;
  return {
    ok: !failure && !diagnostics.some(isError),
    processId: job.id,
    tests,
    failure,
    output: failure && !(ranNoTest && tests?.skipped) ? outputExtract(outcome.output) : undefined,
    diagnostics,
    ranNoTest,
    notes: [
      ...notes,
      ...job.notes,
      ...(step.plan.notes ?? []),
      ...(left > 0 ? [`${step.checker} found ${counted(left, 'more problem')} than are kept`] : []),
      ...(foreign.length > 0
        ? [
            `${step.checker} also ran in another branch's worktree; ${counted(foreign.length, 'problem')} there left out`,
          ]
        : []),
      ...(own.length > diagnostics.length ? [`${step.checker} also found problems outside ${within}`] : []),
    ],
  };
}

/** Runs one step and judges it. A non-zero exit, or a runner that ran no test, is never a pass. */
export async function execute(app: App, step: Step, call: Call): Promise<Executed> {
  const startedAt = Date.now();
  const { kind, checker, pkg, plan } = step;
  const commands = plan.commands.map((command) => clip(commandText(command), 500));
  const base = { kind, checker, package: pkg.dir.relative, label: plan.label ?? checker, commands, ok: false };
  const notRun = (failure: string): Executed => ({
    result: { ...base, durationMs: 0, failure },
    diagnostics: [],
    notes: [],
  });
  if (step.problem) return notRun(step.problem);
  try {
    const { diagnostics, notes, ranNoTest, ...verdict } = await judge(app, step, call);
    return { result: { ...base, ...verdict, durationMs: Date.now() - startedAt }, diagnostics, notes, ranNoTest };
  } catch (error) {
    if (call.signal.aborted || !(error instanceof ToolError)) throw error;
    return notRun(error.message);
  }
}

import { availableParallelism } from 'node:os';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Call, Caller } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, listed } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import type { TestCounts } from '../../project/abilities/checker.ts';
import type { CheckDiagnostic, CheckRequest, CheckRun } from './check-run.ts';
import { execute, type Executed } from './execute.ts';
import { planChecks, type Step } from './planning/plan.ts';

const RUNS_KEPT = 30;
const MOST_AT_ONCE = 4;

const isTypeGap = (note: string): boolean => note.startsWith('not type-checked');

/**
 * Linters and type checkers run beside the tests. Test suites take turns, since they may share a port or a database.
 * What writes files (a fix, a build) runs alone, afterwards.
 */
async function executeAll(steps: Step[], fix: boolean, run: (step: Step) => Promise<Executed>): Promise<Executed[]> {
  const results = new Map<Step, Executed>();
  const drain = async (waiting: Step[]): Promise<void> => {
    for (let step = waiting.shift(); step; step = waiting.shift()) results.set(step, await run(step));
  };
  const writers = steps.filter(({ kind }) => fix || kind === 'build');
  const tests = steps.filter((step) => step.kind === 'test' && !writers.includes(step));
  const readers = steps.filter((step) => step.kind !== 'test' && !writers.includes(step));
  const lanes = Array.from({ length: Math.min(MOST_AT_ONCE, availableParallelism()) }, () => drain(readers));
  await Promise.all([drain(tests), ...lanes]);
  await drain(writers);
  return steps.flatMap((step) => results.get(step) ?? []);
}

/** A root's checker and a member's may both see a file: each problem is told once. */
function withoutRepeats(executed: Executed[]): Executed[] {
  const seen = new Set<string>();
  const keyOf = (one: CheckDiagnostic): string =>
    JSON.stringify([one.source, one.file, one.line, one.column, one.test, one.message]);
  return executed.map((one) => {
    const diagnostics = one.diagnostics.filter((diagnostic) => !diagnostic.file || !seen.has(keyOf(diagnostic)));
    for (const diagnostic of diagnostics) seen.add(keyOf(diagnostic));
    return { ...one, diagnostics };
  });
}

function totalTests(executed: Executed[]): TestCounts {
  const sum = (field: keyof TestCounts): number =>
    executed.reduce((total, { result }) => total + (result.tests?.[field] ?? 0), 0);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}

/** The one pipeline of every check: plan, run, parse, and keep under a run id. */
export class Checks {
  private readonly runs = new BoundedMap<string, CheckRun>(RUNS_KEPT);
  private readonly histories = new WeakMap<Caller, CheckRun[]>();
  /** Two builds in one folder would wreck each other's output. */
  private readonly builds = new Queue();
  private lastId = 0;

  constructor(private readonly app: App) {}

  /** What this request would do that needs `confirm: true`, if anything. */
  async confirmation(request: CheckRequest): Promise<string | undefined> {
    const { steps } = await planChecks(this.app, request);
    return steps.flatMap(({ plan }) => plan.confirm ?? []).join(', and ') || undefined;
  }

  /** Throws a ToolError if nothing could be run. Failures are a result. */
  async run(request: CheckRequest, call: Call): Promise<CheckRun> {
    const startedAt = Date.now();
    const { steps, notes, folders } = await planChecks(this.app, request);
    const runStep = (step: Step): Promise<Executed> =>
      step.kind === 'build' ? this.builds.run(() => execute(this.app, step, call)) : execute(this.app, step, call);
    const { typeCoverageNotes } = await import('./type-coverage.ts');
    const [all, uncovered] = await Promise.all([
      executeAll(steps, request.fix === true, runStep),
      typeCoverageNotes(this.app, steps, folders),
    ]);
    if (all.every(({ result }) => !result.processId)) {
      throw new ToolError([...new Set(all.map(({ result }) => result.failure))].join('\n'));
    }
    const executed = withoutRepeats(excuseEmptySuites(all, request));
    const run: CheckRun = {
      runId: `c${++this.lastId}`,
      ok: executed.every(({ result }) => result.ok),
      isPartial: steps.some(({ kind }) => kind === 'typecheck') && [...uncovered, ...notes].some(isTypeGap),
      startedAt,
      checks: executed.map(({ result, diagnostics }) => ({ ...result, diagnosticCount: diagnostics.length })),
      diagnostics: executed.flatMap(({ diagnostics }) => diagnostics),
      tests: totalTests(executed),
      notes: [...new Set([...executed.flatMap((one) => one.notes), ...uncovered, ...notes])],
    };
    this.runs.set(run.runId, run);
    this.histories.set(call.caller, [run, ...this.history(call.caller)].slice(0, RUNS_KEPT));
    return run;
  }

  /** The caller's runs, newest first. */
  history(caller: Caller): CheckRun[] {
    return this.histories.get(caller) ?? [];
  }

  last(caller: Caller): CheckRun | undefined {
    return this.history(caller)[0];
  }

  /** The run with that id, else the caller's last. */
  find(runId: string | undefined, caller: Caller): CheckRun {
    const run = runId === undefined ? this.last(caller) : this.runs.get(runId);
    if (run) return run;
    if (runId === undefined) throw new ToolError('No check has run yet. Call run_project_checks first.');
    const known = this.runs.size > 0 ? `Known: ${listed([...this.runs.keys()].toReversed())}.` : 'None has run.';
    throw new ToolError(`There is no run "${clip(runId, 50)}". ${known}`);
  }
}

/** A filter or a file that selects tests in one suite need not select any in the others. */
function excuseEmptySuites(executed: Executed[], { filter, files }: CheckRequest): Executed[] {
  const { passed, failed } = totalTests(executed);
  const isNarrowed = filter !== undefined || Boolean(files?.length);
  return isNarrowed && passed + failed > 0 ? executed.filter(({ ranNoTest }) => !ranNoTest) : executed;
}

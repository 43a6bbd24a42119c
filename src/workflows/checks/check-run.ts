import type { Diagnostic } from '../../core/diagnostic.ts';
import type { CheckKind, CheckOptions, TestCounts, TestFacts } from '../../project/abilities/checker.ts';
import type { Scope } from '../../project/project.ts';

export interface CheckRequest extends Scope, CheckOptions {
  kinds: readonly CheckKind[];
  /** Files, folders or globs, relative to the workspace or to the named package. */
  files?: string[];
  /** Only the checkers of these names, for a preset. */
  checkers?: string[];
}

export interface CheckDiagnostic extends Diagnostic, TestFacts {
  kind: CheckKind;
}

/** One tool, run on one package. */
export interface CheckResult {
  kind: CheckKind;
  checker: string;
  /** The package's folder. */
  package: string;
  label: string;
  commands: string[];
  ok: boolean;
  durationMs: number;
  processId?: string;
  tests?: TestCounts;
  /** Why it failed, when no diagnostic says so: `exited 1`, `no test ran`. */
  failure?: string;
  /** The end of its output, beside `failure`. */
  output?: string;
  /** How many of the run's diagnostics are this check's. They are in the order of the checks. */
  diagnosticCount: number;
}

export interface CheckRun {
  runId: string;
  ok: boolean;
  /** A type check ran, and left source files out. The notes name them. */
  isPartial: boolean;
  startedAt: number;
  checks: CheckResult[];
  diagnostics: CheckDiagnostic[];
  tests: TestCounts;
  /** What no check covered, and what else the reader should know. */
  notes: string[];
}

/** Errors, plus the checks that failed without one. Fewer is better. */
export function problemCount({ checks, diagnostics }: Pick<CheckRun, 'checks' | 'diagnostics'>): number {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return errors.length + checks.filter(({ failure }) => failure).length;
}

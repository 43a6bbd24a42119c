import type { CheckDiagnostic, CheckRun } from '../check-run.ts';
import { causeOf, CAUSES } from './causes.ts';

/** Problems that likely share a cause. */
export interface Issue {
  /** From 1, the one to fix first. */
  priority: number;
  cause: string;
  severity: 'error' | 'warning';
  guidance: string;
  diagnostics: CheckDiagnostic[];
  /** For a check that failed with no diagnostic. */
  output?: string;
}

type Failures = Pick<CheckRun, 'checks' | 'diagnostics'>;

function unexplained({ checks }: Failures): Omit<Issue, 'priority'>[] {
  return checks
    .filter(({ failure }) => failure)
    .map(({ label, failure, output, processId }) => ({
      cause: `${label}: ${failure}`,
      severity: 'error',
      guidance:
        failure === 'no test ran'
          ? "Check the files, the filter and the runner's include pattern."
          : `No place in the source was named; check the tool's config and installation.${processId ? ` get_process_logs ${processId} has all its output.` : ''}`,
      diagnostics: [],
      output,
    }));
}

/** Checks that could not work come first, then errors by how much else they tend to break, then warnings. */
export function issuesOf(run: Failures): Issue[] {
  const groups = new Map<string, Omit<Issue, 'priority'> & { rank: number }>();
  for (const diagnostic of run.diagnostics) {
    const [kind, subject] = causeOf(diagnostic);
    const { severity } = diagnostic;
    const cause = subject ? `${kind.name} ${subject}` : kind.name;
    const rank = CAUSES.indexOf(kind) + (severity === 'warning' ? CAUSES.length : 0);
    const group = groups.get(`${severity} ${cause}`) ?? {
      cause,
      severity,
      guidance: kind.guidance,
      diagnostics: [],
      rank,
    };
    group.diagnostics.push(diagnostic);
    groups.set(`${severity} ${cause}`, group);
  }
  const ranked = [...groups.values()].toSorted(
    (a, b) => a.rank - b.rank || b.diagnostics.length - a.diagnostics.length,
  );
  const issues = [...unexplained(run), ...ranked.map(({ rank: _rank, ...issue }) => issue)];
  return issues.map((issue, index) => ({ priority: index + 1, ...issue }));
}

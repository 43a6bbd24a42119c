import { callersText, excerptText, placeText } from '../../core/diagnostic.ts';
import { grouped } from '../../core/grouped.ts';
import { clip, counted, indent, lines, listed, oneLine } from '../../core/text.ts';
import type { CheckKind, TestCounts } from '../../project/abilities/checker.ts';
import {
  problemCount,
  type CheckDiagnostic,
  type CheckResult,
  type CheckRun,
} from '../../workflows/checks/check-run.ts';

const KIND_NAMES: Record<CheckKind, string> = {
  typecheck: 'types',
  lint: 'lint',
  test: 'test',
  build: 'build',
  format: 'format',
};
const ERRORS_SHOWN = 12;
const WARNINGS_SHOWN = 4;
/** The first few problems of a check come with their line of code. */
const IN_FULL = 3;
const SHORT_VALUE = 80;

/** What went wrong, without the place. */
export function problemText({ severity, code, test, message, expected, actual }: CheckDiagnostic): string {
  const isCompared = expected !== undefined && actual !== undefined;
  const isShort = isCompared && expected.length <= SHORT_VALUE && actual.length <= SHORT_VALUE;
  const isSameInShort = isShort && expected === actual;
  const what = isShort && !isSameInShort ? `expected ${expected}, got ${actual}` : oneLine(message, 240);
  const name = test && `${JSON.stringify(clip(test, 120))}:`;
  return [severity === 'warning' && 'warning', code, name, what].filter(Boolean).join(' ');
}

export function placeOf(diagnostic: CheckDiagnostic): string {
  if (!diagnostic.file) return diagnostic.unmapped ? `${diagnostic.unmapped} (not in your source)` : '';
  return placeText(diagnostic.test ? { ...diagnostic, column: undefined } : diagnostic);
}

/** The lines under a problem: its code, its details and its callers. */
export function evidenceText(diagnostic: CheckDiagnostic): string {
  return lines(excerptText(diagnostic), diagnostic.detail, callersText(diagnostic.callers));
}

/** The same problem in several places is told once. */
function entries(diagnostics: CheckDiagnostic[], most: number): string[] {
  const all = grouped(diagnostics, (diagnostic) => {
    const key = problemText(diagnostic.file && diagnostic.line ? { ...diagnostic, test: undefined } : diagnostic);
    return diagnostic.test ? `${placeOf(diagnostic)} ${key}` : key;
  }).map(([, group]) => group);
  const shown = all.slice(0, most).map(([first, ...repeats], index) => {
    const also = first.test
      ? `also in ${counted(repeats.length, 'more test')}`
      : `also ${listed(repeats.map(placeOf), 5)}`;
    const under = lines(
      index < IN_FULL && first.severity === 'error' && evidenceText(first),
      repeats.length > 0 && also,
    );
    return lines(`${placeOf(first)} ${problemText(first)}`.trim(), indent(under));
  });
  const left = all.slice(most).flat();
  return left[0]
    ? [...shown, `${counted(left.length, `more ${left[0].severity}`)}: see analyze_check_failures, or pass files`]
    : shown;
}

function testsText({ passed, failed, skipped }: TestCounts): string {
  const ran = failed > 0 ? `${passed} of ${passed + failed} passed` : `${passed} passed`;
  return skipped > 0 ? `${ran}, ${skipped} skipped` : ran;
}

function heading({ kind, label, tests, package: folder, ok }: CheckResult): string {
  const counts = tests
    ? tests.passed + tests.failed + tests.skipped > 0 && testsText(tests)
    : kind === 'test' && ok && 'tests not counted';
  return `${KIND_NAMES[kind]} (${folder === '.' ? '' : `${folder}: `}${label}${counts ? `, ${counts}` : ''})`;
}

function checkText(check: CheckResult, diagnostics: CheckDiagnostic[]): string {
  const { failure, output, processId, ok } = check;
  const ofSeverity = (wanted: string): CheckDiagnostic[] => diagnostics.filter(({ severity }) => severity === wanted);
  const parts = [
    ...(failure ? [lines(output ? `${failure}; output of ${processId}:` : failure, output && indent(output))] : []),
    ...entries(ofSeverity('error'), ERRORS_SHOWN),
    ...entries(ofSeverity('warning'), ok || failure ? ERRORS_SHOWN : WARNINGS_SHOWN),
  ];
  if (parts.length === 0) return `${heading(check)} ${ok ? 'ok' : 'failed, as above'}`;
  return parts.length === 1 ? `${heading(check)} ${parts[0]}` : lines(heading(check), indent(parts.join('\n')));
}

/** The reply of every tool that runs checks. */
export function runText(run: CheckRun): string {
  const warnings = run.diagnostics.filter(({ severity }) => severity === 'warning').length;
  const passed = run.isPartial ? 'PASS IN PART, some source is not type-checked' : 'PASS';
  const verdict = [
    run.ok ? passed : `FAIL, ${counted(problemCount(run), 'problem')}`,
    warnings > 0 && counted(warnings, 'warning'),
  ];
  const waiting = [...run.diagnostics];
  const checks = run.checks.map((check) => ({
    check,
    text: checkText(check, waiting.splice(0, check.diagnosticCount)),
  }));
  // Failures come first, so that a cut reply loses only what passed.
  const ordered = checks.toSorted((a, b) => Number(a.check.ok) - Number(b.check.ok));
  return lines(
    `${verdict.filter(Boolean).join(', ')} (run ${run.runId})`,
    ordered.map(({ text }) => text),
    run.notes,
  );
}

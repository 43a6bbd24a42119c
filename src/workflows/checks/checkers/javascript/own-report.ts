import { tryParseJson } from '../../../../core/json.ts';
import type { Findings, Outcome, TestCounts } from '../../../../project/abilities/checker.ts';
import { number, object, objects, text } from '../../reading/report-json.ts';
import { testFinding, type TestFailure } from '../../reading/test-failure.ts';

/** What our reporters for Vitest and node:test write. Those runners' own reports leave out the compared values. */
export interface OwnReport extends TestCounts {
  failures: TestFailure[];
}

export function readOwnReport({ report }: Pick<Outcome, 'report'>): Findings {
  const { passed, failed, skipped, failures } = object(tryParseJson(report));
  if (!Array.isArray(failures)) return { findings: [] };
  const findings = objects(failures).map((failure) =>
    testFinding({
      test: text(failure.test),
      file: text(failure.file),
      line: number(failure.line),
      message: text(failure.message) ?? '',
      stack: text(failure.stack),
      expected: text(failure.expected),
      actual: text(failure.actual),
    }),
  );
  return {
    findings,
    tests: { passed: number(passed) ?? 0, failed: number(failed) ?? 0, skipped: number(skipped) ?? 0 },
  };
}

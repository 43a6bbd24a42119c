import { markup, type Markup } from '../../../core/markup.ts';
import { lines, oneLine } from '../../../core/text.ts';
import { errorText, failureText, hasFailed, otherFailures, type Run } from '../run.ts';

interface TestCase {
  name: string;
  durationMs: number;
  failures: string[];
  output: string[];
  errors: string[];
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function casesOf(run: Run): TestCase[] {
  const cases = run.steps.map(({ label, actions }) => ({
    name: label,
    durationMs: actions.reduce((sum, { durationMs }) => sum + durationMs, 0),
    failures: actions.filter(hasFailed).map(failureText),
    output: actions.map((entry) => `${entry.status}: ${failureText(entry)}`),
    errors: actions.flatMap(({ errors }) => errors.map(errorText)),
  }));
  const failures = otherFailures(run);
  if (failures.length === 0 && cases.length > 0) return cases;
  return [
    ...cases,
    { name: 'The run as a whole', durationMs: 0, failures, output: [], errors: run.errors.map(errorText) },
  ];
}

function caseElement({ name, durationMs, failures, output, errors }: TestCase, suite: string): Markup {
  const [first] = failures;
  const children = [
    first !== undefined && markup`<failure message="${oneLine(first, 300)}">${lines(failures, errors)}</failure>`,
    output.length > 0 && markup`<system-out>${lines(output)}</system-out>`,
    errors.length > 0 && markup`<system-err>${lines(errors)}</system-err>`,
  ].map((child) => child && markup`\n      ${child}`);
  return markup`
    <testcase name="${name}" classname="${suite}" time="${seconds(durationMs)}">${children}
    </testcase>`;
}

/** One test case for each step. */
export function junitReport(run: Run): string {
  const cases = casesOf(run);
  const failed = cases.filter(({ failures }) => failures.length > 0).length;
  const totals = markup`name="${run.target}" tests="${cases.length}" failures="${failed}" errors="0" time="${seconds(run.durationMs)}"`;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals} skipped="0" timestamp="${run.startedAt.slice(0, 19)}">${cases.map((each) => caseElement(each, run.target))}
  </testsuite>
</testsuites>
`.source;
}

import type { App } from '../../../core/app.ts';
import { placeText } from '../../../core/diagnostic.ts';
import { distinct } from '../../../core/grouped.ts';
import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { CHECK_KINDS, type CheckKind, type Finding } from '../../../project/abilities/checker.ts';
import { Project } from '../../../project/project.ts';
import type { CheckDiagnostic, CheckResult, CheckRun } from '../check-run.ts';
import { readTestTotals } from '../checkers/script.ts';
import { diagnoser, type Diagnose } from '../reading/diagnostics.ts';
import { findingsInText, outputExtract } from '../reading/plain-output.ts';
import { number, objects, text } from '../reading/report-json.ts';

/** Results that the caller brought, and that this server did not see run. */
export type PastedRun = Pick<CheckRun, 'ok' | 'checks' | 'diagnostics'>;

function kindOf({ test, code, frames, message }: Finding): CheckKind {
  if (test || frames || message.startsWith('Assertion')) return 'test';
  if (/^TS\d/.test(code ?? '')) return 'typecheck';
  return code ? 'lint' : 'build';
}

function fromData(data: JsonObject, diagnose: Diagnose): CheckDiagnostic {
  const finding: Finding = {
    file: text(data.file),
    line: number(data.line),
    column: number(data.column),
    severity: data.severity === 'warning' ? 'warning' : 'error',
    code: text(data.code),
    message: text(data.message) ?? '',
    test: text(data.test),
    expected: text(data.expected),
    actual: text(data.actual),
    detail: text(data.detail),
  };
  const kind = CHECK_KINDS.find((one) => one === data.kind) ?? kindOf(finding);
  return diagnose(finding, { kind, source: text(data.source) ?? 'pasted' });
}

function failedCheck(label: string, failure: string, output: string | undefined): CheckResult {
  const nothingKnown = { kind: 'build', checker: 'pasted', package: '.', durationMs: 0, diagnosticCount: 0 } as const;
  return { ...nothingKnown, commands: [], label, ok: false, failure, output };
}

/** Reads a check's data as JSON, or any tool's output. Text in which nothing is recognised is no pass. */
export async function runFromResults(app: App, results: string): Promise<PastedRun> {
  const packages = await app.use(Project).packages();
  const diagnose = diagnoser(
    app,
    app.workspace.root,
    packages.map(({ dir }) => dir),
  );
  const parsed = tryParseJson(results);
  const records = objects([parsed].flat());
  const hasDiagnostics = records.some(({ diagnostics }) => Array.isArray(diagnostics));
  const listed = records.flatMap((record) =>
    hasDiagnostics ? objects(record.diagnostics) : record.message ? [record] : [],
  );
  // Other tools' JSON holds their output in fields of its own.
  const printed = isObject(parsed) || Array.isArray(parsed) ? stringsIn(parsed).join('\n') : results;
  const found =
    hasDiagnostics || listed.length > 0
      ? listed.map((data) => fromData(data, diagnose))
      : findingsInText(printed).map((finding) => diagnose(finding, { kind: kindOf(finding), source: 'pasted' }));
  const diagnostics = distinct(found, (one) => `${placeText(one)} ${one.unmapped} ${one.test} ${one.message}`);
  const checks = records
    .flatMap((record) => objects(record.checks))
    .flatMap(({ label, failure, output }) =>
      typeof failure === 'string' ? [failedCheck(text(label) ?? 'a check', failure, text(output))] : [],
    );
  const hasErrors = checks.length > 0 || diagnostics.some(({ severity }) => severity === 'error');
  const { tests } = readTestTotals({ output: printed });
  const saysPassed =
    records.length > 0
      ? records.every(({ ok }) => ok === true)
      : printed.startsWith('PASS') || Boolean(tests?.passed && !tests.failed);
  if (!hasErrors && !saysPassed && diagnostics.length === 0) {
    checks.push(failedCheck('pasted output', 'no file and line was recognised', outputExtract(printed)));
  }
  return { ok: !hasErrors && saysPassed, checks, diagnostics };
}

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value && depth < 5
    ? Object.values(value).flatMap((inner) => stringsIn(inner, depth + 1))
    : [];
}

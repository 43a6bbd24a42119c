import path from 'node:path';
import { distinct } from '../../../../core/grouped.ts';
import type { Finding, Findings, TestCounts } from '../../../../project/abilities/checker.ts';
import { jsonLines, number, object, objects, text } from '../../reading/report-json.ts';
import { testFinding } from '../../reading/test-failure.ts';

const TOTALS = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/gm;
/** Since Rust 1.73 the message follows the place; before, it came first, in quotes. */
const PANIC = /panicked at (?:'([^]{0,2000}?)', )?(\S{1,300}):(\d+):\d+:?([^]{0,4000})/;

function compilerFindings(stdout: string, root: string): Finding[] {
  const messages = jsonLines(stdout).flatMap(({ reason, message }) =>
    reason === 'compiler-message' ? [object(message)] : [],
  );
  const findings = messages.flatMap(({ level, message, code, spans }): Finding[] => {
    const span = objects(spans).find((one) => one.is_primary);
    if (!span) return [];
    return [
      {
        file: path.join(path.isAbsolute(text(span.file_name) ?? '') ? '' : root, text(span.file_name) ?? ''),
        line: number(span.line_start),
        column: number(span.column_start),
        severity: level === 'warning' ? 'warning' : 'error',
        code: text(object(code).code),
        message: [text(message), text(span.label)].filter(Boolean).join(': '),
      },
    ];
  });
  // A library and its tests are compiled apart, and each reports the problem.
  return distinct(findings);
}

function failureOf(section: string, root: string): Finding {
  const [heading = '', ...rows] = section.split('\n');
  const body = rows.join('\n').split(/^(?:failures:|note: run with|stack backtrace:)/m)[0] ?? '';
  const [, quoted, file, line, following] = PANIC.exec(body) ?? [];
  const message = quoted ?? following ?? body;
  const side = (name: string): string | undefined =>
    new RegExp(`^ {0,2}${name}: \`?(.*?)\`?,?$`, 'm').exec(message)?.[1];
  return testFinding({
    test: heading.replace(/ stdout ----$/, ''),
    file: file && (path.isAbsolute(file) ? file : path.join(root, file)),
    line: Number(line),
    message,
    actual: side('left'),
    expected: side('right'),
  });
}

/** Cargo's JSON messages, and the test harness's text between them. Paths start at the Cargo workspace's `root`. */
export function readCargo(stdout: string, root: string): Findings {
  const totals = [...stdout.matchAll(TOTALS)];
  const sum = (group: number): number => totals.reduce((total, match) => total + Number(match[group]), 0);
  const tests: TestCounts | undefined =
    totals.length > 0 ? { passed: sum(1), failed: sum(2), skipped: sum(3) } : undefined;
  const failures = stdout.split(/^---- (?=.* stdout ----$)/m).slice(1);
  return {
    findings: [...compilerFindings(stdout, root), ...failures.map((section) => failureOf(section, root))],
    tests,
  };
}

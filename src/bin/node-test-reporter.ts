// Loaded by `node --test`, which writes what it yields to the report file.
import path from 'node:path';
import { inspect } from 'node:util';
import type { OwnReport } from '../workflows/checks/checkers/javascript/own-report.ts';

interface Failure {
  message?: string;
  stack?: string;
  failureType?: string;
  cause?: Failure | string;
  operator?: string;
  generatedMessage?: boolean;
  expected?: unknown;
  actual?: unknown;
}

interface TestEvent {
  type: string;
  data: {
    name: string;
    nesting: number;
    file?: string;
    line?: number;
    message?: string;
    skip?: unknown;
    todo?: unknown;
    details?: { type?: string; error?: Failure };
  };
}

const STDERR_KEPT = 20_000;

function causeOf(error: Failure = {}): Omit<OwnReport['failures'][number], 'test'> {
  const cause = typeof error.cause === 'object' && error.cause ? error.cause : error;
  const print = (value: unknown): string => inspect(value, { depth: 8, compact: false });
  const isCompared = /^(?:deep|strict|deepStrict)?equal$/i.test(cause.operator ?? '');
  const values = isCompared && { expected: print(cause.expected), actual: print(cause.actual) };
  return { message: cause.message ?? 'failed', stack: cause.stack, ...values };
}

export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const result: OwnReport = { passed: 0, failed: 0, skipped: 0, failures: [] };
  const stderr = new Map<string, string>();
  const titles: string[] = [];
  for await (const { type, data } of events) {
    const { name, nesting, line, details } = data;
    const file = path.resolve(data.file ?? '');
    if (type === 'test:stderr') stderr.set(file, ((stderr.get(file) ?? '') + data.message).slice(-STDERR_KEPT));
    if (type === 'test:start') titles.splice(nesting, Infinity, name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    // A file that has no test, or crashes outside one, is reported as a test of its own name.
    const isFile = path.resolve(name) === file;
    const isExcused = Boolean(data.skip ?? data.todo);
    if (!isFile && details?.type !== 'suite')
      result[isExcused ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed']++;
    if (type === 'test:pass' || isExcused || /subtestsFailed|cancelledByParent/.test(details?.error?.failureType ?? ''))
      continue;
    const crash = stderr.get(file) ?? '';
    result.failures.push(
      isFile
        ? { file, message: /^\w*Error\b.*/m.exec(crash)?.[0] ?? 'the file failed outside any test', stack: crash }
        : { file: data.file, line, test: titles.slice(0, nesting + 1).join(' > '), ...causeOf(details?.error) },
    );
  }
  yield JSON.stringify(result);
}

import path from 'node:path';
import { framesIn } from '../../../../errors/frames/any-language.ts';
import type { Finding, Findings } from '../../../../project/abilities/checker.ts';
import { findingsInText } from '../../reading/plain-output.ts';
import { jsonLines, text } from '../../reading/report-json.ts';
import { testFinding } from '../../reading/test-failure.ts';

interface GoTest {
  importPath: string;
  name: string;
  output: string[];
  state?: 'passed' | 'failed' | 'skipped';
  /** What `t.Error` printed, where Go tells that from `t.Log`. */
  error?: string;
}

const STATES = new Map<unknown, GoTest['state']>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);
const LOGGED = /^ {4,}(\S+\.go):(\d+): ?(.*)/;

function findingOf({ importPath, name, output, error }: GoTest, module: string): Finding {
  const all = output.join('');
  const panic = /^panic: .*/m.exec(all)?.[0];
  if (panic) return { test: name, message: panic.replace(/ \[recovered.*/, ''), frames: framesIn(all) };
  const rows = all
    .split('\n')
    .map((row) => row.slice(0, 1000))
    .filter((row) => !/^\s*(?:===|---) [A-Z]+/.test(row));
  // t.Log and t.Error look alike, and a failure usually comes last.
  const start = rows.findLastIndex((row) => (error ? error.startsWith(row) && row : true) && LOGGED.test(row));
  const [, file, line, first = ''] = LOGGED.exec(rows[start] ?? '') ?? [];
  const message = [first, ...rows.slice(start + 1)].join('\n').replace(/^\s{0,40}Error Trace:.*\n\s{0,40}Error:/, '');
  const [, got, want] = /(?:\bgot:?|=) (.+?)[,;]? (?:want(?:ed)?|expected):? (.+)/.exec(first) ?? [];
  const folder = importPath.startsWith(module) ? `.${importPath.slice(module.length)}` : '.';
  return testFinding({
    test: name,
    file: file && (path.isAbsolute(file) ? file : path.join(folder, file)),
    line: Number(line),
    message,
    stack: '',
    expected: want ?? /^\s{0,40}expected: (.*)/m.exec(message)?.[1],
    actual: got ?? /^\s{0,40}actual +: (.*)/m.exec(message)?.[1],
  });
}

/** The events of `go test -json`. A test with subtests counts through them. */
export function readGoTest(stdout: string, module: string): Findings {
  const events = jsonLines(stdout);
  const tests = new Map<string, GoTest>();
  const parents = new Set<string>();
  const build: string[] = [];
  for (const { Action, Package, Test, Output, OutputType } of events) {
    if (Action === 'build-output') build.push(text(Output) ?? '');
    if (typeof Test !== 'string' || typeof Package !== 'string') continue;
    const key = `${Package} ${Test}`;
    const test = tests.get(key) ?? { importPath: Package, name: Test, output: [] };
    tests.set(key, test);
    if (Test.includes('/')) parents.add(key.slice(0, key.lastIndexOf('/')));
    if (OutputType === 'error') test.error ??= text(Output);
    test.output.push(text(Output) ?? '');
    test.state = STATES.get(Action) ?? test.state;
  }
  const failedOnItsOwn = ({ state, output }: GoTest): boolean =>
    state === 'failed' && output.some((row) => LOGGED.test(row) || row.startsWith('panic: '));
  const counted = [...tests].filter(([key, test]) => !parents.has(key) || failedOnItsOwn(test)).map(([, test]) => test);
  // A test that never ended was cut off by a time-out or by os.Exit.
  const inState = (wanted: GoTest['state']): GoTest[] => counted.filter(({ state = 'failed' }) => state === wanted);
  const findings = [...findingsInText(build.join('')), ...inState('failed').map((test) => findingOf(test, module))];
  const counts = {
    passed: inState('passed').length,
    failed: inState('failed').length,
    skipped: inState('skipped').length,
  };
  return { findings, tests: events.length > 0 ? counts : undefined };
}

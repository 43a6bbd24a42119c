// Loaded by the project's own Vitest, of any version, so it imports nothing of ours.
import { writeFileSync } from 'node:fs';
import type { OwnReport } from '../workflows/checks/checkers/javascript/own-report.ts';

interface Failure {
  name?: string;
  message?: string;
  stack?: string;
  stacks?: { file: string; line: number; column: number }[];
  expected?: unknown;
  actual?: unknown;
  /** Set by Vite, for a file that does not compile. */
  id?: string;
  loc?: { file?: string; line: number; column: number };
}

interface Task {
  type: string;
  name: string;
  filepath?: string;
  tasks?: Task[];
  result?: { state: string; errors?: Failure[] };
}

function failureOf(error: Failure, file?: string, test?: string): OwnReport['failures'][number] {
  const { name, message = 'failed', stacks = [], expected, actual, id, loc } = error;
  const mapped = [...(loc ? [{ ...loc, file: loc.file ?? id }] : []), ...stacks];
  const stack = mapped.map((frame) => `at ${frame.file}:${frame.line}:${frame.column}`).join('\n') || error.stack;
  const isCompared = typeof expected === 'string' && typeof actual === 'string' && expected !== actual;
  return {
    file,
    test,
    message: name ? `${name}: ${message}` : message,
    stack,
    ...(isCompared && { expected, actual }),
  };
}

function write(files: Task[], unhandled: Failure[]): void {
  const report: OwnReport = { passed: 0, failed: 0, skipped: 0, failures: [] };
  const visit = (task: Task, file: string | undefined, titles: string[]): void => {
    const { state, errors = [] } = task.result ?? {};
    if (!task.tasks) report[state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped']++;
    if (state === 'fail' && errors[0])
      report.failures.push(failureOf(errors[0], file, titles.join(' > ') || undefined));
    for (const child of task.tasks ?? []) visit(child, file, [...titles, child.name]);
  };
  for (const file of files) visit(file, file.filepath, []);
  report.failures.push(
    ...unhandled.map((error) => failureOf({ ...error, name: `Unhandled ${error.name ?? 'error'}` })),
  );
  writeFileSync(process.env.WEB_DEV_MCP_REPORT ?? '', JSON.stringify(report));
}

export default class Reporter {
  /** Up to Vitest 3. */
  onFinished(files: Task[] = [], unhandled: Failure[] = []): void {
    write(files, unhandled);
  }

  onTestRunEnd(modules: { task: Task }[], unhandled: Failure[]): void {
    write(
      modules.map(({ task }) => task),
      unhandled,
    );
  }
}

import { framesIn } from '../../errors/frames/any-language.ts';
import type { Checker, Finding, Findings, Outcome } from '../../project/abilities/checker.ts';
import { pythonCommand } from '../../project/ecosystems/python.ts';
import { PYTHON_TEST_FILE, usesPytest } from '../../workflows/checks/checkers/languages/pytest.ts';
import { unittestTotals } from '../../workflows/checks/checkers/script.ts';
import { launch } from '../../workflows/checks/launch.ts';
import { testFinding } from '../../workflows/checks/reading/test-failure.ts';
import { djangoTraceback } from './log.ts';

const HEADING = /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)(.*)/;

function failureOf(block: string): Finding[] {
  const [, name, id = '', subTest = ''] = HEADING.exec(block) ?? [];
  if (!name) return [];
  const [stack = ''] = block.split(/^-{70}\nRan /m);
  const rows = stack.split('\n');
  const lastFrame = rows.findLastIndex((row) => row.startsWith('  File "'));
  const message = rows.slice(rows.findIndex((row, index) => index > lastFrame && /^\w/.test(row))).join('\n');
  const [, actual, expected] =
    /^AssertionError: (?:\w+ differ: )?(.{1,400}?) != (.{1,400}?)(?: : .*)?$/m.exec(message) ?? [];
  // Long values are shortened, and then the diff under them says more.
  const isWhole = !/\[\d+ chars\]/.test(`${actual}${expected}`);
  const owner = id.split('.').findLast((part) => /^[A-Z]/.test(part));
  return [
    testFinding({ test: owner && `${owner}.${name}${subTest}`, message, stack, ...(isWhole && { expected, actual }) }),
  ];
}

/** unittest has no machine format, and a runner of our own would replace the project's. */
export function readDjangoTest({ output }: Pick<Outcome, 'output'>): Findings {
  const tests = unittestTotals(output);
  if (tests) return { findings: output.split(/^={70}\n/m).flatMap(failureOf), tests };
  const rows = output.split('\n');
  const crash = djangoTraceback(
    rows,
    rows.findIndex((row) => row.startsWith('  File "')),
  )?.error;
  const frames = framesIn(output).filter(({ location }) => !location.endsWith('manage.py'));
  return { findings: crash ? [{ message: crash.message, frames }] : [] };
}

const djangoTest: Checker = {
  name: 'django',
  kind: 'test',
  ecosystem: 'python',
  extensions: /\.py$/,
  applies: (pkg) => pkg.uses('django') && !usesPytest(pkg),
  async plan(context) {
    const { pkg, files, filter } = context;
    const labelOf = (file: string): string => (file.endsWith('.py') ? file.slice(0, -3).replaceAll('/', '.') : file);
    const { commands } = await launch(context, {
      program: (args) => pythonCommand(pkg, ['manage.py', 'test', ...args]),
      after: ['--noinput', ...(filter === undefined ? [] : [`-k=${filter}`])],
      // It cannot tell which tests use a source file, so for one of those all run.
      paths: files.some((file) => file.endsWith('.py') && !PYTHON_TEST_FILE.test(file)) ? [] : files.map(labelOf),
    });
    return { commands, label: 'manage.py test', read: readDjangoTest };
  },
};

export default [djangoTest];

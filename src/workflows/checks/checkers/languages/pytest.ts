import path from 'node:path';
import { entriesOf } from '../../../../core/files.ts';
import { frameIn } from '../../../../errors/frames/any-language.ts';
import type { Checker, Finding } from '../../../../project/abilities/checker.ts';
import { mentionsPython, pythonTool } from '../../../../project/ecosystems/python.ts';
import type { Package } from '../../../../project/package.ts';
import { launch } from '../../launch.ts';
import { readJUnit, type FailedCase } from '../../reading/junit.ts';
import { testFinding } from '../../reading/test-failure.ts';

export const PYTHON_TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;

/** A Django project, or one with a `make test`, uses it only if it says so. */
export function usesPytest(pkg: Package): boolean {
  if (pkg.first('pytest.ini', 'conftest.py', 'tests/conftest.py') || mentionsPython(pkg, 'pytest')) return true;
  if (!pkg.uses('python') || pkg.has('manage.py') || pkg.script('test')?.ecosystem === 'make') return false;
  return ['.', 'tests', 'test'].some((folder) =>
    entriesOf(path.join(pkg.dir.absolute, folder)).some(({ name }) => PYTHON_TEST_FILE.test(name)),
  );
}

export function pytestFinding({ name, className, file, line, message = '', body }: FailedCase): Finding {
  const rows = body.split('\n');
  const explanation = rows.filter((row) => row.startsWith('E ')).map((row) => row.slice(1).trim());
  const isCollection = message === 'collection failure';
  const headline = isCollection ? (explanation.at(-1) ?? message) : message;
  const [, actual, expected] =
    /^(?:AssertionError: )?assert (.{1,400}?) == (.{1,400})$/m.exec(headline.split('\n', 1).join('')) ?? [];
  const isWhole = !`${actual}${expected}`.includes('...');
  const owner = className.split('.').at(-1) ?? '';
  const finding = testFinding({
    test: isCollection ? undefined : /^[A-Z]/.test(owner) ? `${owner}::${name}` : name,
    file,
    // It counts from 0.
    line: line === undefined ? undefined : line + 1,
    message: headline,
    ...(isWhole && { expected, actual }),
  });
  return { ...finding, frames: rows.flatMap((row) => frameIn(row) ?? []).toReversed() };
}

export const pytest: Checker = {
  name: 'pytest',
  kind: 'test',
  ecosystem: 'python',
  extensions: /\.py$/,
  invokedBy: /^pytest(?: |$)/,
  applies: usesPytest,
  async plan(context) {
    const { pkg, files, filter, reportFile } = context;
    const launched = await launch(context, {
      program: (args) => pythonTool(pkg, 'pytest', args),
      after: [
        `--junitxml=${reportFile}`,
        '-o',
        'junit_family=xunit1',
        '--tb=short',
        ...(filter === undefined ? [] : [`-k=${filter}`]),
      ],
      // It cannot tell which tests use a source file, so for one of those all run.
      paths: files.some((file) => file.endsWith('.py') && !PYTHON_TEST_FILE.test(file)) ? [] : files,
      leaveOut: (folder) => `--ignore=${folder}`,
      drop: /^(?:--pdb|-f|--looponfail)$/,
      valued: /^(?:-[ckmnopW]|--(?:cov|cov-\w+|ds|ignore|deselect|maxfail|rootdir|tb|junit-?xml|timeout|durations))$/,
    });
    return { ...launched, label: 'pytest', read: ({ report }) => readJUnit(report, pytestFinding) };
  },
};

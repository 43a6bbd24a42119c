import { sourceFiles } from '../../core/source-files.ts';
import type { CheckContext, Checker, Finding, Findings, Outcome } from '../../project/abilities/checker.ts';
import { bundleCommand, rubyCommand } from '../../project/ecosystems/bundler.ts';
import type { Package } from '../../project/package.ts';
import { rubyCrash } from '../../workflows/checks/checkers/languages/ruby-crash.ts';
import { testFinding } from '../../workflows/checks/reading/test-failure.ts';

const TEST_FILE = /(?:_test|(?:^|\/)test_(?!helper)\w+)\.rb$/;
const TOTALS = /^(\d{1,9}) (?:runs|tests), \d+ assertions, (\d{1,9}) failures, (\d{1,9}) errors, (\d{1,9}) skips/m;
const HEADING = /^(.{1,500}?)(?: \[(.{1,500}):(\d+)\])?:$/;
/** Rails's reporter ends each failure with the command that reruns it. */
const BLOCK_END = /^(?:(?:bin\/)?rails test |Finished in |\d+ runs, | *\d+\) Skipped:)/m;
const LOAD_FILES = 'ARGV.take_while { |word| word != "--name" }.each { require "./#{ARGV.shift}" }';

function testFiles(pkg: Package): string[] {
  const folder = pkg.workspace.find('test', pkg.dir);
  return folder
    ? [...sourceFiles(pkg.workspace, folder)].filter((file) => TEST_FILE.test(file)).map((file) => `test/${file}`)
    : [];
}

function failureOf(block: string): Finding[] {
  const [heading = '', ...rows] = (block.split(BLOCK_END)[0] ?? '').split('\n');
  const [, test, file, line] = HEADING.exec(heading) ?? [];
  if (!test) return [];
  const message = rows.join('\n');
  const [, expected, actual] = /^Expected: (.*)\n +Actual: (.*)/m.exec(message) ?? [];
  return [testFinding({ test, file, line: Number(line) || undefined, message, expected, actual })];
}

export function readMinitest({ output }: Pick<Outcome, 'output'>): Findings {
  const [, runs, failures = 0, errors = 0, skipped = 0] = (TOTALS.exec(output) ?? []).map(Number);
  if (runs === undefined) return { findings: rubyCrash(output) };
  const [, ...blocks] = output.split(/^(?: *\d+\) )?(?:Failure|Error):\n/m);
  const failed = failures + errors;
  return { findings: blocks.flatMap(failureOf), tests: { passed: runs - failed - skipped, failed, skipped } };
}

function chosenFiles({ pkg, files }: CheckContext): string[] {
  // It cannot tell which tests use a source file, so for one of those all run.
  const areTests = files.every((file) => TEST_FILE.test(file) || /^test(?:\/[^.]*)?$/.test(file));
  const isChosen = (test: string): boolean => files.some((file) => `${test}/`.startsWith(`${file}/`));
  return areTests ? testFiles(pkg).filter(isChosen) : [];
}

const minitest: Checker = {
  name: 'minitest',
  kind: 'test',
  ecosystem: 'bundler',
  extensions: /(?<!_spec)\.e?rb$/,
  applies: (pkg) => pkg.has('Gemfile') && testFiles(pkg).length > 0,
  plan(context) {
    const { pkg, filter } = context;
    const files = chosenFiles(context);
    // Rails names a test's method after its description, with underscores.
    const name = filter === undefined ? [] : ['--name', `/${filter.replaceAll(' ', '[ _]')}/`];
    const command = pkg.uses('rails')
      ? rubyCommand(pkg, ['bin/rails', 'test', ...files, ...name], { RAILS_ENV: 'test' })
      : bundleCommand(pkg, [
          'exec',
          'ruby',
          '-Ilib',
          '-Itest',
          '-e',
          LOAD_FILES,
          ...(files.length > 0 ? files : testFiles(pkg)),
          ...name,
        ]);
    return { commands: [command], label: pkg.uses('rails') ? 'rails test' : 'minitest', read: readMinitest };
  },
};

export default [minitest];

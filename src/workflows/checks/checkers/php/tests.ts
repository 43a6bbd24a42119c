import { rm } from 'node:fs/promises';
import { textOf } from '../../../../core/files.ts';
import type { CheckContext, Checker, Findings, Outcome, Plan } from '../../../../project/abilities/checker.ts';
import type { Package } from '../../../../project/package.ts';
import { launch } from '../../launch.ts';
import { readJUnit } from '../../reading/junit.ts';
import { declares, fatalFindings, PHP_FILES, tool, PHPUNIT_CONFIGS } from './setup.ts';
import { comparisonsIn, phpTestFinding } from './test-failure.ts';

const MAX_LOG_BYTES = 128 * 1024 * 1024;
/** From PHPUnit 10, what `setUpBeforeClass` throws belongs to no test, and the JUnit report leaves it out. */
const CLASS_FAILURE = /^\d+\) ([\w\\]+)\r?\n([^]*?)(?=\n\r?\n(?:\d+\) |--\r?$|[A-Z]+!))/gm;

const usesPest = (pkg: Package): boolean => declares(pkg, 'pestphp/pest');

/** Pest's JUnit report lacks the compared values, so they come from a TeamCity log of the same run. */
async function read({ report, output }: Outcome, logFile: string): Promise<Findings> {
  const comparisons = comparisonsIn(textOf(logFile, MAX_LOG_BYTES) ?? '');
  await rm(logFile, { force: true });
  const result = await readJUnit(report, (failed) => phpTestFinding(failed, comparisons));
  const ofClasses = [...output.matchAll(CLASS_FAILURE)].map(([, className = '', body = '']) =>
    phpTestFinding({ name: '', className, body }, []),
  );
  if (result.tests) {
    const tests = { ...result.tests, failed: result.tests.failed + ofClasses.length };
    return { findings: [...ofClasses, ...result.findings], tests };
  }
  const [, message, file, line] = /^Message: +(.*)\nLocation: (.+):(\d+)$/m.exec(output) ?? [];
  return { findings: message ? [{ message, file, line: Number(line) }] : fatalFindings(output) };
}

async function planTests(context: CheckContext, program: string): Promise<Plan> {
  const { filter, reportFile } = context;
  const logFile = `${reportFile}.teamcity`;
  const { commands } = await launch(context, {
    program: tool(context, program),
    after: [
      // Without a coverage driver, a config that asks for coverage fails the run.
      '--no-coverage',
      '--colors=never',
      `--log-junit=${reportFile}`,
      `--log-teamcity=${logFile}`,
      ...(filter === undefined ? [] : [`--filter=${filter}`]),
    ],
    drop: /^(?:-p|--(?:parallel|watch|min|colors|no-coverage|coverage\S*|log-junit|log-teamcity|update-snapshots))$/,
    valued:
      /^(?:-[cd]|--(?:configuration|bootstrap|(?:exclude-)?(?:testsuite|group)|filter|log-\w+|coverage-(?!text)\w+))$/,
  });
  return { commands, read: (outcome) => read(outcome, logFile) };
}

export const pest: Checker = {
  name: 'pest',
  kind: 'test',
  ecosystem: 'composer',
  extensions: PHP_FILES,
  invokedBy: /^pest\b(?!.*--(?:type-coverage|mutate))/,
  applies: usesPest,
  plan: (context) => planTests(context, 'pest'),
};

/** Pest runs PHPUnit's tests too, and PHPUnit refuses to run Pest's. */
export const phpunit: Checker = {
  name: 'phpunit',
  kind: 'test',
  ecosystem: 'composer',
  extensions: PHP_FILES,
  invokedBy: /^phpunit\b/,
  applies: (pkg) => !usesPest(pkg) && (declares(pkg, 'phpunit/phpunit') || pkg.first(...PHPUNIT_CONFIGS) !== undefined),
  async plan(context) {
    const { pkg, files, invocation } = context;
    const needsPath = files.length === 0 && !invocation && !pkg.first(...PHPUNIT_CONFIGS) && pkg.has('tests');
    return planTests(needsPath ? { ...context, files: ['tests'] } : context, 'phpunit');
  },
};

import type { App } from '../core/app.ts';
import { ToolError } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import type { Checker } from '../project/abilities/checker.ts';
import type { ProgramCall } from '../project/abilities/commands.ts';
import type { TestDatabases } from '../project/abilities/test-databases.ts';
import { loadAll, Frameworks } from '../project/framework.ts';
import type { Package, Script } from '../project/package.ts';

/** The calls of one command that test one app, or prepare its database for that. */
export interface Suite {
  pkg: Package;
  framework: TestDatabases;
  runs: ProgramCall[];
  /** Something else that the command does, and that needs the development database: a server, a migration. */
  otherWork?: string;
  /** Another app that the command tests, and that may read the same variables. */
  otherApp?: string;
}

export const BROWSER_TESTS = /^(?:playwright test|cypress (?:run|open))(?: |$)/;
/** `test`, `pretest`, `test:unit`, `ci-tests`; not `seed:test-users`. */
const TEST_SCRIPT = /^(?:pre|post)?(?:tests?|specs?|phpunit|pest|e2e|coverage)(?![a-z])|[:_-](?:tests?|specs?|e2e)$/i;
/** Programs that plainly run no app's tests. */
const BYSTANDER =
  /^(?:echo|printf|exit|true|set|rm|mkdir|touch|cp|mv|cat|sleep|fi|done|test|(?:docker|podman)(?:-compose)?|ddev|lando|\[+|.*::disableProcessTimeout)$/;

const textOf = ({ words }: ProgramCall): string => words.join(' ');
export const isTestScript = ({ name }: Script): boolean => TEST_SCRIPT.test(name);
const isInTestScript = ({ scripts }: ProgramCall): boolean => scripts.some(isTestScript);

/** A plain migration before the tests is one that development wants too, and loses nothing. */
const onlyMigrates = ({ words }: ProgramCall): boolean =>
  /^\S+ (?:\S+:)?migrate(?::latest| deploy)?$/.test(words.filter((word) => !/^-(?!-seed)/.test(word)).join(' '));

/** A malformed manifest is for the program itself to report. */
function applies(framework: TestDatabases, pkg: Package): boolean {
  try {
    return framework.applies(pkg);
  } catch (error) {
    if (error instanceof ToolError) return false;
    throw error;
  }
}

function suiteOf(
  pkg: Package,
  framework: TestDatabases,
  calls: ProgramCall[],
  isUnknown: (call: ProgramCall) => boolean,
): Suite[] {
  const own = calls.filter((call) => call.pkg.dir.relative === pkg.dir.relative);
  const known = own.filter((call) => framework.testedBy.test(textOf(call)));
  // A test script whose programs are unknown, such as a PHP file of the project's, most likely runs the usual tests.
  const { usualCall } = framework;
  const hidden = known.length === 0 ? own.find((call) => isInTestScript(call) && isUnknown(call)) : undefined;
  const tests = hidden && usualCall ? [{ ...hidden, words: usualCall }] : known;
  const changes = own.filter((call) => framework.preparedBy?.test(textOf(call)));
  const preparations = changes.filter((call) => isInTestScript(call) && !onlyMigrates(call));
  if (tests.length + preparations.length === 0 || !applies(framework, pkg)) return [];
  const needsDevelopment = (call: ProgramCall): boolean =>
    [BROWSER_TESTS, framework.keptBy, ...pkg.stacks.map(({ stack }) => stack.dev?.startedBy)].some((pattern) =>
      pattern?.test(textOf(call)),
    );
  const other =
    changes.find((call) => !isInTestScript(call)) ??
    own.find((call) => !tests.includes(call) && needsDevelopment(call));
  return [{ pkg, framework, runs: [...preparations, ...tests], otherWork: other && `\`${clip(textOf(other), 60)}\`` }];
}

/** A call of one of the `checkers` is not taken for tests in hiding. */
export async function suitesAmong(app: App, calls: ProgramCall[], checkers: Checker[] = []): Promise<Suite[]> {
  const frameworks = await loadAll(app.use(Frameworks).facts(({ testDatabases }) => testDatabases));
  const patterns = [
    ...frameworks.flatMap((one) => [one.testedBy, one.preparedBy ?? []].flat()),
    ...app.use(Frameworks).facts(({ compose }) => compose && new RegExp(`^${compose.name}(?: |$)`)),
    ...checkers.flatMap((one) => one.invokedBy ?? []),
  ];
  const isUnknown = (call: ProgramCall): boolean =>
    !BYSTANDER.test(call.words[0] ?? '') && !patterns.some((pattern) => pattern.test(textOf(call)));
  const packages = new Map(calls.map(({ pkg }) => [pkg.dir.relative, pkg]));
  const suites = [...packages.values()].flatMap((pkg) =>
    frameworks.flatMap((framework) => suiteOf(pkg, framework, calls, isUnknown)),
  );
  return suites.map((suite) => {
    const other = suites.find(({ pkg }) => pkg !== suite.pkg);
    return { ...suite, otherApp: other && `the tests of ${other.pkg.name}` };
  });
}

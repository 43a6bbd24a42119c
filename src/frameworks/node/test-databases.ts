import path from 'node:path';
import { sourceFiles } from '../../core/source-files.ts';
import type { ProgramCall } from '../../project/abilities/commands.ts';
import type { Database, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';
import { optionValues } from '../../servers/script-calls.ts';
import { BROWSER_TESTS, isTestScript } from '../../servers/test-suites.ts';
import { isSameDatabase } from '../../workflows/test-databases/database.ts';
import { databaseAt, envFileVariables, movedUrl, standInText } from '../../workflows/test-databases/variables.ts';

// A Node app has no one place that names its database. What can be known is the URL that its variables hold.

export const NODE_TEST_RUNNER =
  /^(?:vitest|jest|mocha|ava|tap|jasmine|(?:bun|react-scripts) test|(?:node|tsx) .*(?:--test|\b(?:jest|vitest|mocha)\S*))(?: |$)/;
const PREPARES = /^(?:prisma (?:migrate (?!status|diff)|db (?:push|seed|execute))|drizzle-kit (?:push|migrate))/;
const CLIENTS =
  'prisma @prisma/client drizzle-orm knex kysely typeorm sequelize mongoose mongodb pg postgres mysql2 better-sqlite3 sqlite3 @libsql/client';
/** Packages that read .env by themselves, or are there to. */
const ENV_LOADERS = 'prisma @prisma/client drizzle-kit dotenv dotenv-flow @dotenvx/dotenvx @nestjs/config next nuxt';
export const DEVELOPMENT_FILES = ['.env', 'prisma/.env', '.env.development', '.env.local', '.env.development.local'];
const TEST_FILES = ['.env.test', '.env.test.local'];
const TEST_CODE = /(?:test|spec|e2e|jest|vite\.config|cypress|playwright|setup|teardown|mocharc).*\.[cm]?[jt]sx?$/i;
/** What runs before every test file. One test that sets a variable does not set it for the others. */
const SETUP_CODE = /(?:config|setup|helper|env|mocharc)[^/]*$(?<!\.(?:test|spec)\.\w+)/i;
const EMPTIES =
  /\.deleteMany\((?:\{\s*\})?\)|\bTRUNCATE\s|\.truncate\(|\bdb\.delete\(\w+\)(?!\s*\.where)|migrate reset|--force-reset|dropDatabase\(/;
const MOCKS = /\b(?:vi|jest)\.mock\(|mockDeep/;

const dependsOn = (pkg: Package, names: string): boolean => names.split(' ').some((name) => pkg.npmDependency(name));

/** Prisma 6 and older, whose schema holds the URL, take a file from the schema's folder and create it there. */
export function databaseOf(pkg: Package, key: string, url = ''): Database | undefined {
  const isOfSchema = (): boolean => {
    const named = /^\s*url\s*=\s*(?:env\(\s*)?"([^"]+)"/m.exec(pkg.text('prisma/schema.prisma') ?? '')?.[1];
    return (named === key || named === url) && !/\burl\b/.test(pkg.textMatching(/^prisma\.config\./));
  };
  const isNearSchema = (file: string): boolean =>
    !path.isAbsolute(file) && (pkg.has(`prisma/${file}`) || (!pkg.has(file) && isOfSchema()));
  return databaseAt(pkg, key, url, (file) => (isNearSchema(file) ? `prisma/${file}` : file));
}

/** The variables that hold development's databases. One that is named for tests does not. */
export function developmentUrls(pkg: Package): Variables {
  const written = envFileVariables(pkg, DEVELOPMENT_FILES);
  const keys = [...new Set(['DATABASE_URL', ...Object.keys(written)])].filter((key) => !/TEST|SHADOW/i.test(key));
  const urls = keys.map((key): [string, string | undefined] => [key, written[key] ?? process.env[key]]);
  return Object.fromEntries(urls.filter(([key, url]) => databaseOf(pkg, key, url)));
}

function sourcesOf(pkg: Package, named: RegExp): string[] {
  const files = [...sourceFiles(pkg.workspace, pkg.dir)].filter((file) => TEST_CODE.test(file) && named.test(file));
  return files.map((file) => pkg.text(file) ?? '');
}

/** Other variables would not arrive, would part a browser's tests from their server, or would reach a deploy. */
const isFixed = ({ words, isRelayed, scripts: [outermost] }: ProgramCall): boolean =>
  isRelayed || BROWSER_TESTS.test(words.join(' ')) || (outermost !== undefined && !isTestScript(outermost));

function emptiesTables(pkg: Package, inBrowser: boolean): boolean {
  const isOwn = (source: string): boolean => inBrowser === /playwright|cypress/.test(source);
  return sourcesOf(pkg, /./).some((source) => isOwn(source) && EMPTIES.test(source) && !MOCKS.test(source));
}

function urlsOfTests(pkg: Package, run: ProgramCall): Variables {
  const development = developmentUrls(pkg);
  const text = run.words.join(' ');
  const prepares = PREPARES.test(text);
  if (!prepares && isFixed(run) && !emptiesTables(pkg, BROWSER_TESTS.test(text))) return {};

  const code = prepares ? '' : sourcesOf(pkg, SETUP_CODE).join('\n');
  const { launchers, words } = run;
  const flagged = optionValues(
    [...launchers, ...words],
    launchers.length > 0 ? /^(?:-[ef]|--env-file.*)$/ : /^--env-file/,
  );
  const loadsTestFiles =
    /\.env\.(?:test|\$\{)|next\/jest|@next\/env|dotenv-flow/.test(code) || launchers.includes('test');
  const loadsEnv =
    dependsOn(pkg, ENV_LOADERS) || launchers.includes('dotenv') || words[0] === 'bun' || code.includes('loadEnv');
  const loaded = envFileVariables(pkg, [
    ...(loadsEnv ? DEVELOPMENT_FILES : []),
    ...(loadsTestFiles ? TEST_FILES : []),
    ...flagged,
  ]);
  const overrides = /override:\s*true/.test(code) || launchers.some((word) => /^(?:-o|--over\w+)$/.test(word));
  const urlOf = (key: string): string | undefined => {
    const real = run.env[key] ?? process.env[key];
    // The tests choose for themselves.
    if (new RegExp(String.raw`\b${key}['"\]]*\s*(?::|=(?!=))(?!\s*process\.env\.${key}\b(?!\S*\.replace))`).test(code))
      return undefined;
    if (real === undefined && new RegExp(String.raw`\b${key}\s*(?:\?\?|\|\|)=`).test(code)) return undefined;
    return overrides ? (loaded[key] ?? real) : (real ?? loaded[key]);
  };
  return Object.fromEntries(Object.keys(development).map((key) => [key, urlOf(key)]));
}

const databasesOf = (pkg: Package, urls: Variables): Database[] =>
  Object.entries(urls).flatMap(([key, url]) => databaseOf(pkg, key, url) ?? []);

export const nodeDatabases: TestDatabases = {
  applies: (pkg) => dependsOn(pkg, CLIENTS) && Object.keys(developmentUrls(pkg)).length > 0,
  testedBy: new RegExp(`${NODE_TEST_RUNNER.source}|${BROWSER_TESTS.source}`),
  preparedBy: PREPARES,
  ofDevelopment: async ({ pkg }) => databasesOf(pkg, developmentUrls(pkg)),
  ofTests: async ({ pkg }, run) => databasesOf(pkg, urlsOfTests(pkg, run)),

  isolate({ pkg }, shared, runs) {
    if (runs.some(isFixed)) return undefined;
    const [development, forTests] = [developmentUrls(pkg), envFileVariables(pkg, TEST_FILES)];
    const moves = shared.map((one) => {
      const key = one.database.connection;
      const meant = databaseOf(pkg, key, forTests[key]);
      return meant && !isSameDatabase(meant, one.database)
        ? { env: { [key]: forTests[key] }, given: 'the database of .env.test' }
        : { env: { [key]: movedUrl(development[key] ?? '', one) }, given: standInText(one) };
    });
    return { env: moves.map(({ env }) => env), given: moves.map(({ given }) => given) };
  },

  advice: ({ connection }) => `Have the test script load a .env.test with another ${connection}.`,
};

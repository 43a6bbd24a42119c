import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { Command, Safeguard } from '../../core/runner/command.ts';
import { clip } from '../../core/text.ts';
import type { ProgramCall } from '../../project/abilities/commands.ts';
import type { Context, Database, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import { callsOf } from '../../servers/script-calls.ts';
import { suitesAmong, type Suite } from '../../servers/test-suites.ts';
import { allCheckers } from '../checks/checkers/index.ts';
import { databaseText, isSameDatabase } from './database.ts';
import { Scratch } from './scratch.ts';

interface Clash {
  database: Database;
  run: ProgramCall;
}

/** The call as it would start under a command with these variables. */
const under = (env: Variables, run: ProgramCall): ProgramCall =>
  run.isRelayed ? run : { ...run, env: { ...env, ...run.env } };

async function usedBy(context: Context, { framework, runs }: Suite, env: Variables): Promise<Clash[]> {
  const each = runs.map(async (run) =>
    (await framework.ofTests(context, under(env, run))).map((database) => ({ database, run })),
  );
  return (await Promise.all(each)).flat();
}

function refusal({ pkg }: Context, framework: TestDatabases, { database, run }: Clash, cause?: string): ToolError {
  const subject = clip(run.words.filter((word) => !/^--(?:log|no-|colors|junit|out|format)/.test(word)).join(' '), 60);
  const danger = `would use the development database (${databaseText(pkg, database)}) and could empty it`;
  return new ToolError(
    [`The tests were not run: \`${subject}\` ${danger}.`, cause, framework.advice(database, run)]
      .filter(Boolean)
      .join(' '),
  );
}

/** Finds out where a suite leads, and moves it if that is where development keeps its data. */
async function secure(context: Context, suite: Suite, env: Variables, scratch: Scratch): Promise<Partial<Safeguard>> {
  const { framework, runs, pkg } = suite;
  const [development, used] = await Promise.all([framework.ofDevelopment(context), usedBy(context, suite, env)]);
  if (!used[0]) return {};
  if (!development) {
    throw new ToolError(
      `The tests were not run: ${pkg.name} does not load its development settings, so their database (${databaseText(pkg, used[0].database)}) may be development's. route_map shows the error; repair it first.`,
    );
  }
  const isShared = ({ database }: Clash): boolean => development.some((own) => isSameDatabase(own, database));
  const clashes = used.filter(isShared);
  const [first] = clashes;
  if (!first) return {};
  // One environment serves all that the command starts.
  const bystander = suite.otherWork ?? suite.otherApp;
  if (bystander) {
    throw refusal(
      context,
      framework,
      first,
      `This command cannot give them another, since ${bystander} would get it too. Try run_tests.`,
    );
  }
  const databases = [...new Map(clashes.map(({ database }) => [database.connection, database])).values()];
  const shared = [];
  for (const database of framework.isolate ? databases : []) {
    shared.push(await scratch.standIn(pkg, database, framework.scratchFolder));
  }
  const isolation = framework.isolate?.(
    context,
    shared,
    runs.map((run) => under(env, run)),
  );
  if (!isolation) throw refusal(context, framework, first);
  const moved = Object.fromEntries(isolation.env.flatMap((variables) => Object.entries(variables)));
  const isolated = { ...env, ...moved };
  const left = (await usedBy(context, suite, isolated)).find(isShared);
  if (left) throw refusal(context, framework, left);
  await isolation.prepare?.(under(isolated, first.run)).catch((error: unknown) => {
    throw error instanceof ToolError ? refusal(context, framework, first, error.message) : error;
  });
  const places = [...new Set(databases.map((database) => databaseText(pkg, database)))].join('; ');
  const note = `The tests were given ${[...new Set(isolation.given)].join(' and ')}: they are set up to use the development database (${places}).`;
  return { env: moved, notes: [`${note} ${framework.advice(first.database, first.run)}`] };
}

/** The Runner's guard: whatever command runs tests, they get a database of their own or do not start. */
export async function guardTestDatabases(app: App, command: Command, call?: Call): Promise<Safeguard | undefined> {
  const suites = await suitesAmong(app, await callsOf(app, command), await allCheckers(app));
  if (suites.length === 0) return undefined;
  const scratch = new Scratch();
  const env = { ...command.env };
  const notes: string[] = [];
  try {
    for (const { framework, runs, otherWork } of suites) {
      for (const run of otherWork ? [] : runs) Object.assign(env, await framework.variables?.(run));
    }
    for (const suite of suites) {
      const secured = await secure({ app, pkg: suite.pkg, call }, suite, env, scratch);
      Object.assign(env, secured.env);
      notes.push(...(secured.notes ?? []));
    }
  } catch (error) {
    await scratch.remove();
    throw error;
  }
  return { env, notes, release: () => scratch.remove() };
}

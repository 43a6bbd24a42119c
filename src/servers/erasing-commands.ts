import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import type { Command } from '../core/runner/command.ts';
import { clip } from '../core/text.ts';
import type { ProgramCall } from '../project/abilities/commands.ts';
import { Frameworks } from '../project/framework.ts';
import { callsOf } from './script-calls.ts';
import { suitesAmong } from './test-suites.ts';

// Like the guard against destructive scripts, this reads command lines, and only knows what is plainly there.

/** Commands of no framework that empty a database. */
const ERASING = [
  /\b(?:supabase +db +reset|alembic +downgrade|dropdb|redis-cli\b.* flush(?:all|db))\b/i,
  /\bdocker[ -]compose\b.* down\b.* (?:-v|--volumes)\b/,
];

/** The command itself chooses the tests' database. */
const ON_TEST_DATABASE = /\.env\.test\b|[.-](?:test|e2e)\.ya?ml\b|\bAPP_ENV=test\b|(?:--env|-e)[= ]test\b/;

async function lossOf(app: App, { words, launchers, env, pkg }: ProgramCall, call: Call): Promise<string | undefined> {
  const [program = '', ...rest] = words;
  const at = rest.findIndex((word, index) => !word.startsWith('-') && rest[index - 1] !== '--env');
  const facts = app.use(Frameworks).facts(({ commands }) => commands);
  const [asked, command] = [facts.find((one) => one.console?.file === program)?.console, rest[at]];
  if (asked && command)
    return (await asked.load()).default.lossOf(app, pkg, { command, args: rest.toSpliced(at, 1), env }, call);
  const line = words.join(' ');
  const setting = [...Object.entries(env).map((variable) => variable.join('=')), ...launchers, line].join(' ');
  const erases = [...ERASING, ...facts.flatMap(({ erasing = [] }) => erasing)].some((pattern) => pattern.test(line));
  const isOnTests = ON_TEST_DATABASE.test(setting) || facts.some(({ testSetting }) => testSetting?.test(setting));
  return erases && !isOnTests && program !== 'echo' ? `run ${clip(line, 120)}, which deletes data` : undefined;
}

/** What data a command would delete, through whatever scripts it runs, if any. */
export async function commandLoss(app: App, command: Command, call: Call): Promise<string | undefined> {
  const calls = await callsOf(app, command);
  // The Runner's guard keeps these off the development database.
  const ofTests = (await suitesAmong(app, calls)).flatMap(({ runs }) => runs);
  for (const one of calls.filter((each) => !ofTests.includes(each))) {
    const loss = await lossOf(app, one, call);
    if (loss) return loss;
  }
  return undefined;
}

/** For a tool that runs a script on the way, and has no `confirm` for it. */
export async function assertLosesNothing(app: App, command: Command, call: Call): Promise<void> {
  const loss = await commandLoss(app, command, call);
  if (loss) throw new ToolError(`Refused: its script would ${loss}. To go ahead, call run_script with confirm: true.`);
}

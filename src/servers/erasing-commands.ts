import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import type { Command } from '../core/runner/command.ts';
import { clip } from '../core/text.ts';
import { sparkLoss } from '../frameworks/codeigniter/data-loss.ts';
import { artisanLoss } from '../frameworks/laravel/data-loss.ts';
import type { Invocation } from '../frameworks/php/command-policy.ts';
import type { Package } from '../project/package.ts';
import { allCheckers } from '../workflows/checks/checkers/index.ts';
import { TEST_DATABASES } from '../workflows/test-databases/index.ts';
import { suitesAmong } from '../workflows/test-databases/suites.ts';
import { callsOf, type ProgramCall } from './script-calls.ts';

// Like the guard against destructive scripts, this reads command lines, and only knows what is plainly there.

type Loss = (app: App, pkg: Package, invocation: Invocation, call: Call) => Promise<string | undefined>;

/** Consoles that can be asked what a command would delete, by the name of their file. */
const CONSOLES = new Map<string, Loss>([
  ['artisan', artisanLoss],
  ['spark', sparkLoss],
]);

/** Other programs' commands that empty a database. */
const ERASING = [
  /\bprisma +(?:migrate +reset|db +push\b.*--(?:force-reset|accept-data-loss))/,
  /\b(?:rails|rake)\b.* db:(?:drop|reset|purge|rollback|truncate_all|setup|schema:load|seed:replant|migrate:(?:reset|redo|down))\b/,
  /\b(?:manage\.py|django-admin) +(?:flush|reset_db|migrate +\w+ +zero)\b/,
  /\bconsole +d\w*:(?:[ds]\w*:dr?o?p?|f\w*:l\w*(?!.*--append))(?: |$)/,
  /\b(?:knex|sequelize(?:-cli)?|typeorm[\w-]*|mikro-orm|ace)\b.* (?:migrat\w+:(?:rollback|down|revert|fresh|refresh|reset)|db:(?:drop|wipe|truncate|migrate:undo|seed:undo)|schema:(?:drop|fresh))\b/,
  /\b(?:supabase +db +reset|alembic +downgrade|dropdb|redis-cli\b.* flush(?:all|db))\b/i,
  /\b(?:docker[ -]compose|sail)\b.* down\b.* (?:-v|--volumes)\b/,
];

/** The command itself chooses the tests' database. */
const ON_TEST_DATABASE = /\.env\.test\b|[.-](?:test|e2e)\.ya?ml\b|\b(?:RAILS|APP)_ENV=test\b|(?:--env|-e)[= ]test\b/;

async function lossOf(app: App, { words, launchers, env, pkg }: ProgramCall, call: Call): Promise<string | undefined> {
  const [program = '', ...rest] = words;
  const at = rest.findIndex((word, index) => !word.startsWith('-') && rest[index - 1] !== '--env');
  const [ask, command] = [CONSOLES.get(program), rest[at]];
  if (ask && command) return ask(app, pkg, { command, args: rest.toSpliced(at, 1), env }, call);
  const line = words.join(' ');
  const setting = [...Object.entries(env).map((variable) => variable.join('=')), ...launchers, line].join(' ');
  const erases = program !== 'echo' && ERASING.some((pattern) => pattern.test(line)) && !ON_TEST_DATABASE.test(setting);
  return erases ? `run ${clip(line, 120)}, which deletes data` : undefined;
}

/** What data a command would delete, through whatever scripts it runs, if any. */
export async function commandLoss(app: App, command: Command, call: Call): Promise<string | undefined> {
  const calls = await callsOf(app, command);
  // The Runner's guard keeps these off the development database.
  const ofTests = suitesAmong(calls, TEST_DATABASES, await allCheckers(app)).flatMap(({ runs }) => runs);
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

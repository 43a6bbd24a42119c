import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { Command } from '../../core/runner/command.ts';
import { clip } from '../../core/text.ts';
import { sparkLoss } from '../codeigniter/data-loss.ts';
import { artisanLoss } from '../laravel/data-loss.ts';
import type { Invocation } from '../php/command-policy.ts';
import type { Package } from '../project/package.ts';
import { Project } from '../project/project.ts';

// Like the guard against destructive scripts, this reads command lines, and only knows what is plainly there.

type Loss = (app: App, pkg: Package, invocation: Invocation, call: Call) => Promise<string | undefined>;

/** Consoles that can be asked what a command would delete, by the name of their file. */
const CONSOLES = new Map<string, Loss>([
  ['artisan', artisanLoss],
  ['spark', sparkLoss],
]);

/** Other programs' commands that empty a database. */
const ERASING = [
  // A Makefile often keeps the console in a variable.
  /\$[({]\w+[)}] +(?:migrate:(?:fresh|refresh|reset|rollback)|db:wipe)\b/,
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

async function lossOf(app: App, pkg: Package, line: string, call: Call): Promise<string | undefined> {
  const words = line.split(/\s+/).flatMap((word) => word.replace(/^["'(]+|["')]+$/g, '') || []);
  const at = words.findIndex((word) => CONSOLES.has(word.replace(/^.*\//, '')));
  const file = words[at]?.replace(/^.*\//, '') ?? '';
  const rest = words.slice(at + 1);
  const command = rest.find((word, index) => !word.startsWith('-') && rest[index - 1] !== '--env');
  if (at < 0 || !command || /^(?:echo|printf|#)/.test(words[0] ?? '')) {
    const erases = ERASING.some((pattern) => pattern.test(line)) && !ON_TEST_DATABASE.test(line);
    return erases && words[0] !== 'echo' ? `run ${clip(line.trim(), 120)}, which deletes data` : undefined;
  }
  const owner = pkg.has(file) ? pkg : (await app.use(Project).packages()).find((other) => other.has(file));
  return CONSOLES.get(file)?.(app, owner ?? pkg, { command, args: rest.toSpliced(rest.indexOf(command), 1) }, call);
}

/** What data the commands in this text would delete, if any. */
export async function commandLoss(app: App, pkg: Package, text: string, call: Call): Promise<string | undefined> {
  for (const line of text.split(/[;&|\n`]+|["'] +["']/)) {
    const loss = await lossOf(app, pkg, line, call);
    if (loss) return loss;
  }
  return undefined;
}

/** For a tool that runs a script on the way, and has no `confirm` for it. */
export async function assertLosesNothing(
  app: App,
  pkg: Package,
  { scriptText = '' }: Command,
  call: Call,
): Promise<void> {
  const loss = await commandLoss(app, pkg, scriptText, call);
  if (loss) throw new ToolError(`Refused: its script would ${loss}. To go ahead, call run_script with confirm: true.`);
}

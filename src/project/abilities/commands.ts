import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Command } from '../../core/runner/command.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import type { Lazy } from '../framework.ts';
import type { Package, Script } from '../package.ts';

/** A program that a command comes down to, through whatever scripts lie between. */
export interface ProgramCall {
  /** The program's name and its arguments, without what only launches it: `artisan test`, not `php artisan test`. */
  words: string[];
  /** The words that launched it: `dotenv -e .env.test --`. */
  launchers: string[];
  dir: WorkspacePath;
  pkg: Package;
  /** What the scripts set on the way, which beats the command's own variables. */
  env: NonNullable<Command['env']>;
  /** The scripts that lead to it, outermost first. */
  scripts: Script[];
  /** It lies behind a program that does not pass our variables on: `docker compose exec`, `turbo`. */
  isRelayed: boolean;
}

export interface ConsoleCall {
  command: string;
  args: string[];
  /** What a script that calls it sets. */
  env?: Command['env'];
}

export interface ListedCommand {
  name: string;
  description: string;
  aliases?: string[];
}

/** A console that can be asked about its commands. */
export interface AppConsole {
  list(app: App, pkg: Package, call: Call): Promise<ListedCommand[]>;
  /** What data the command would delete, if any. */
  lossOf(app: App, pkg: Package, given: ConsoleCall, call: Call): Promise<string | undefined>;
}

/** What a framework knows about command lines. It holds in every project, since a script may call any program. */
export interface CommandFacts {
  /** `file` lies in the app's folder. `tidy` takes out of its output what only serves a terminal. */
  console?: { file: string; load: Lazy<AppConsole>; tidy(output: string, pkg: Package): string };
  /** Each matches a call that empties a database. */
  erasing?: RegExp[];
  /** Matches a variable by which a call chooses the tests' database. */
  testSetting?: RegExp;
}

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
  /** Programs that only start the command that follows them. */
  launchers?: string[];
  /** Programs with which a command for a container may begin: `docker compose exec app artisan …`. */
  relayed?: string[];
  /** Each matches a call that empties a database. */
  erasing?: RegExp[];
  /** Matches a variable by which a call chooses the tests' database. */
  testSetting?: RegExp;
}

/** A script around `docker compose`, in whose containers the app's PHP runs. Its stack counts as one container. */
export interface ComposeWrapper {
  /** The script, from the folder of the compose file. */
  script: string;
  /** As a person types it. */
  name: string;
  /** Matches the text of a compose file that is its own. */
  marks: RegExp;
  /** The variable of .env that lists its compose files. */
  filesVariable: string;
  /** The command that these arguments run in the container, where they are short for one. */
  expand(args: string[]): string[] | undefined;
  /** What it makes of .env: Compose's variables, where and as whom PHP runs, and a port that the host needs itself. */
  setup(variable: (name: string) => string | undefined): {
    env: Command['env'];
    service: string;
    user: string;
    hostPort: number;
  };
}

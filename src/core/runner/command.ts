import path from 'node:path';
import type { Call } from '../call.ts';
import { ToolError } from '../errors.ts';
import type { WorkspacePath } from '../workspace.ts';

/** A program and its arguments. No shell ever reads it. */
export interface Command {
  /** An allow-listed name to find on the PATH, or the path of such a program. */
  program: string;
  args: string[];
  cwd: WorkspacePath;
  /** Added to our own environment; undefined removes a variable. */
  env?: Record<string, string | undefined>;
  /** What the process list shows, where the command line itself would be mostly plumbing. */
  label?: string;
  /** Set when the program only relays work that goes on in a container. */
  remote?: Remote;
}

export interface Remote {
  /** The container's name or compose service. */
  container: string;
  /** Turns the container's paths in output into the workspace's. */
  rewrite: (output: string) => string;
  /** Ends the work in the container, which ending the relay would not. */
  abort?: [program: string, ...args: string[]];
  /** Brings back the files that the work wrote. */
  collect?: () => Promise<void>;
}

/** Gives the command to run in another's place, or undefined to run it as it is. */
export type Router = (command: Command, call: Call | undefined) => Promise<Command | undefined>;

/** What makes a command safe to run. */
export interface Safeguard {
  /** In place of the command's own. */
  env: Command['env'];
  notes: string[];
  /** Removes what was set up, once the command has ended. */
  release(): Promise<void>;
}

/** Gives undefined for a command that is safe as it is, and throws a ToolError for one that cannot be made so. */
export type Guard = (command: Command, call: Call | undefined) => Promise<Safeguard | undefined>;

/** As a person would type it. For replies only. */
export function commandText({ program, args }: Pick<Command, 'program' | 'args'>): string {
  const quoted = (word: string): string => (/^[\w@%+=:,./^~-]+$/.test(word) ? word : JSON.stringify(word));
  return [path.basename(program), ...args].map(quoted).join(' ');
}

const SHELL_SYNTAX = /[;|&`<>\n\r\0]|\$[({]/;

/** Refuses a caller's arguments if a shell further down, behind npm, Make or artisan, could act on them. */
export function assertInertArgs(args: readonly string[]): void {
  for (const arg of args) {
    const syntax = SHELL_SYNTAX.exec(arg)?.[0];
    if (syntax === undefined) continue;
    const [shown, cause] = [JSON.stringify(arg), JSON.stringify(syntax)];
    throw new ToolError(`The argument ${shown} is refused: a shell could act on ${cause}. Pass plain words only.`);
  }
}

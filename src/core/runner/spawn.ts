import type { ChildProcess } from 'node:child_process';
import path from 'node:path';
import { messageOf, ToolError } from '../errors.ts';
import { statOf } from '../files.ts';
import { clip } from '../text.ts';
import { commandText, type Command } from './command.ts';
import { findOnPath, programNotFound, searchPath } from './programs.ts';

export interface Spawned {
  pid: number;
  child: ChildProcess;
}

/** Not inherited: a project's scripts have no business with the server's token or settings. */
const OWN_VARIABLE = /^(?:MCP_HTTP_TOKEN|WEB_DEV_MCP_.*|PATH)$/i;
const QUIET = { NO_COLOR: '1', FORCE_COLOR: undefined, BROWSER: 'none', npm_config_update_notifier: 'false' };

/**
 * Starts the program in a process group of its own, so that one signal reaches all that it starts.
 * `adopt` runs at once, before any output can be missed.
 */
export async function spawnCommand<Result>(
  command: Command,
  stdin: 'pipe' | 'ignore',
  firstFolders: string[],
  adopt: (spawned: Spawned) => Result,
): Promise<Result> {
  const { program, args, cwd } = command;
  if (!statOf(cwd.absolute)?.isDirectory()) throw new ToolError(`The folder ${cwd.relative} does not exist.`);
  const folders = [...firstFolders, ...searchPath(command.env?.PATH)];
  const named = /[\\/]/.test(program) ? path.resolve(cwd.absolute, program) : program;
  const file = findOnPath(named, folders);
  if (!file) throw programNotFound(named, folders);

  const inherited = Object.entries(process.env).filter(([name]) => !OWN_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), ...QUIET, ...command.env, PATH: folders.join(path.delimiter) };
  const failure = (cause: string): ToolError =>
    new ToolError(`Could not start ${clip(commandText(command), 200)}: ${clip(cause, 200)}`);
  if (args.some((arg) => arg.includes('\0'))) throw failure('an argument holds a NUL character.');

  // execa runs Windows' .cmd shims without `shell: true`.
  const { execa } = await import('execa');
  const child = execa(file, args, {
    cwd: cwd.absolute,
    env,
    extendEnv: false,
    stdin,
    detached: process.platform !== 'win32',
    buffer: false,
    reject: false,
    cleanup: false,
  });
  if (child.pid === undefined) throw failure(messageOf((await child).cause));
  return adopt({ pid: child.pid, child });
}

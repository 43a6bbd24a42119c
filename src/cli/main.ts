import { z } from 'zod';
import { ToolError } from '../core/errors.ts';
import { didYouMean } from '../core/text.ts';
import { VERSION } from '../core/version.ts';
import type { Card } from '../toolkit/roster.ts';
import { takeName, takeSwitches } from './flags.ts';
import { COMMAND_HELP, helpText, type CommandName } from './help.ts';
import { EXIT, print } from './terminal.ts';

/** Each is loaded when it is used: a client waits for the server's start, and an agent for every `call`. */
const COMMANDS: Record<CommandName, () => Promise<{ run: (args: string[]) => Promise<number> }>> = {
  init: () => import('./init/init.ts'),
  doctor: () => import('./doctor/doctor.ts'),
  call: () => import('./call.ts'),
  stop: () => import('./stop.ts'),
  exec: () => import('./exec.ts'),
  check: () => import('./check.ts'),
};

function isCommand(name: string): name is CommandName {
  return Object.hasOwn(COMMANDS, name);
}

async function show(text: string): Promise<number> {
  await print(text);
  return EXIT.ok;
}

async function dispatch(args: string[]): Promise<number> {
  const { name, before, after } = takeName(args);
  const rest = [...before, ...after];
  // What follows the user's own program is that program's.
  const ownWords = name === 'exec' ? [...before, ...takeName(after).before] : args;
  const wantsHelp = takeSwitches(ownWords, 'help').on.size > 0;
  if (name === 'help') return dispatch([...rest, '--help']);
  if (name !== undefined && isCommand(name)) {
    const isAboutTool = name === 'call' && takeName(rest).name !== undefined;
    return wantsHelp && !isAboutTool ? show(COMMAND_HELP[name]) : (await COMMANDS[name]()).run(rest);
  }
  if (wantsHelp) return show(helpText());
  if (args.includes('--version') || args.includes('-v')) return show(VERSION);
  if (name !== undefined && before.length === 0) {
    throw new ToolError(`Unknown command "${name}".${didYouMean(name, Object.keys(COMMANDS))} See --help.`);
  }
  return (await import('./serve.ts')).run(args);
}

/** Gives the exit code. */
export async function main(args: string[]): Promise<number> {
  // Most schemas parse once or twice, and compiling them costs more than it saves.
  z.config({ jitless: true });
  // A reader that has gone, such as `head`, is no reason to crash.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    return await dispatch(args);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    await print(`web-dev-mcp: ${error.message}`, process.stderr);
    return EXIT.badUsage;
  }
}

export function backgroundServer(): Promise<typeof import('./background/server.ts')> {
  return import('./background/server.ts');
}

/** For the build, which writes them down. */
export async function toolCards(): Promise<Card[]> {
  return (await import('../tools/index.ts')).catalog.tools.map(({ card }) => card);
}

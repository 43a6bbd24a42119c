import { stripVTControlCharacters } from 'node:util';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { isObject, stringEntries, strings, tryParseJson } from '../../core/json.ts';
import { clip, lines } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';
import { phpCommand } from '../../project/php/php.ts';
import { compactOutput } from './console-run.ts';

export const CONSOLES = ['artisan', 'spark'] as const;

export type ConsoleName = (typeof CONSOLES)[number];

interface ListedCommand {
  name: string;
  description: string;
  aliases?: string[];
}

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;

function artisanCommands(output: string): ListedCommand[] {
  // PHP prints its notices before the JSON.
  const list = tryParseJson(output.slice(output.indexOf('{"'), output.lastIndexOf('}') + 1));
  const commands = isObject(list) && Array.isArray(list.commands) ? list.commands.filter(isObject) : [];
  return commands
    .filter(({ hidden }) => !hidden)
    .flatMap((command) => {
      const { name, description = '' } = stringEntries(command);
      // Its usage is the synopsis, then any examples and aliases.
      const aliases = strings(command.usage).filter((usage) => !usage.includes(' ') && usage !== name);
      return name ? [{ name, description, aliases }] : [];
    });
}

function sparkCommands(output: string): ListedCommand[] {
  const unwrapped = stripVTControlCharacters(output).replace(/\r?\n {5,}/g, ' ');
  const rows = [...unwrapped.matchAll(/^ {2}([a-z][\w:-]*)(?= |$)(.*)$/gim)];
  return rows.map(([, name = '', description = '']) => ({ name, description: description.trim() }));
}

const LISTINGS = {
  artisan: { args: ['list', '--format=json'], read: artisanCommands },
  spark: { args: ['list'], read: sparkCommands },
};

/** Asks the project for its commands, so that its own and its packages' are among them. */
export async function listCommands(app: App, pkg: Package, program: ConsoleName, call: Call): Promise<ListedCommand[]> {
  const { args, read } = LISTINGS[program];
  const options = { timeoutMs: TIMEOUT_MS, captureBytes: MAX_OUTPUT_BYTES, unlisted: true };
  const { ok, stdout, job } = await app.runner.run(phpCommand(pkg, [program, ...args]), call, options);
  const commands = ok ? read(stdout.toString()) : [];
  if (commands.length > 0) return commands;
  throw new ToolError(lines(`${program} list ${job.state}:`, clip(compactOutput(pkg, job.output.lines()), 1000)));
}

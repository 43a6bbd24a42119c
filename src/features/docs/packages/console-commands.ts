import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { isObject, stringEntries, tryParseJson } from '../../../core/json.ts';
import { oneLine } from '../../../core/text.ts';
import type { Package } from '../../project/package.ts';

export interface ConsoleCommands {
  program: string;
  names: string[];
  /** Why the project could not be asked. */
  problem?: string;
}

const TIMEOUT_MS = 15_000;
const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;

function artisanNames(output: string): string[] {
  // PHP prints its notices before the JSON.
  const list = tryParseJson(output.slice(output.indexOf('{"'), output.lastIndexOf('}') + 1));
  const commands = isObject(list) && Array.isArray(list.commands) ? list.commands.filter(isObject) : [];
  return commands.filter(({ hidden }) => !hidden).flatMap((command) => stringEntries(command).name ?? []);
}

function sparkNames(output: string): string[] {
  return output.match(/(?<=^ {2})[a-z][\w:-]*(?= {2}|\s*$)/gim) ?? [];
}

const CONSOLES = [
  { program: 'artisan', args: ['list', '--format=json'], namesIn: artisanNames },
  { program: 'spark', args: ['list'], namesIn: sparkNames },
];

/** Asks the project for its artisan or spark commands, so that its own and its packages' are among them. */
export async function consoleCommands(app: App, pkg: Package, call: Call): Promise<ConsoleCommands | undefined> {
  const found = CONSOLES.find(({ program }) => pkg.has(program));
  if (!found || !pkg.has('composer.json')) return undefined;
  const { program, args, namesIn } = found;
  if (app.settings.readOnly) return { program, names: [], problem: "read-only mode does not run the project's code" };
  try {
    const { ok, reason, stdout, job } = await app.runner.run(
      { program: 'php', args: [program, ...args], cwd: pkg.dir, env: { NO_COLOR: '1' } },
      call,
      { timeoutMs: TIMEOUT_MS, captureBytes: MAX_OUTPUT_BYTES, unlisted: true },
    );
    const names = ok ? namesIn(stdout.toString()) : [];
    if (names.length > 0) return { program, names };
    return { program, names, problem: reason ?? (oneLine(job.output.lines().join(' '), 240) || 'it printed nothing') };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { program, names: [], problem: error.message };
  }
}

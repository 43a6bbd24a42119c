import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { CONSOLES, listCommands } from '../../../frameworks/php/command-list.ts';
import type { Package } from '../../../project/package.ts';

export interface ConsoleCommands {
  program: string;
  names: string[];
  /** Why the project could not be asked. */
  problem?: string;
}

/** The names of the project's artisan or spark commands, or why they are not known. */
export async function consoleCommands(app: App, pkg: Package, call: Call): Promise<ConsoleCommands | undefined> {
  const program = CONSOLES.find((name) => pkg.has(name));
  if (!program || !pkg.has('composer.json')) return undefined;
  if (app.settings.readOnly) return { program, names: [], problem: "read-only mode does not run the project's code" };
  try {
    return { program, names: (await listCommands(app, pkg, program, call)).map(({ name }) => name) };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { program, names: [], problem: oneLine(error.message, 300) };
  }
}

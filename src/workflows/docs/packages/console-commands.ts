import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { Package } from '../../../project/package.ts';

export interface ConsoleCommands {
  program: string;
  names: string[];
  /** Why the project could not be asked. */
  problem?: string;
}

/** The names of the commands of the project's console, or why they are not known. */
export async function consoleCommands(app: App, pkg: Package, call: Call): Promise<ConsoleCommands | undefined> {
  const consoles = app.use(Frameworks).facts(({ commands }) => commands?.console);
  const own = consoles.find(({ file }) => pkg.has(file));
  if (!own || !pkg.has('composer.json')) return undefined;
  const program = own.file;
  if (app.settings.readOnly) return { program, names: [], problem: "read-only mode does not run the project's code" };
  try {
    return { program, names: (await (await own.load()).default.list(app, pkg, call)).map(({ name }) => name) };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { program, names: [], problem: oneLine(error.message, 300) };
  }
}

import { ToolError } from '../../core/errors.ts';
import type { Generation } from '../php/generation.ts';

const ROUTES_FILE = 'app/Config/Routes.php';

export interface NewRoute {
  statement: string;
  /** Matches a route of the project's that is in its way. */
  conflict: RegExp;
  /** `GET api/users`, for the message. */
  label: string;
}

/** A route such as a single-page app's `(:any)`, which would hide those after it. */
function isCatchAll(statement: string): boolean {
  return /^\$routes->\w+\(\s*['"]\/?\((?::any|:segment|\.[*+])\)/.test(statement);
}

/** Adds the routes that are not there yet. */
export function addRoutes(generation: Generation, routes: NewRoute[]): Promise<void> {
  return generation.edit(ROUTES_FILE, (source) => {
    const existing = source.statements.map((node) => source.textOf(node).replaceAll('\r\n', '\n'));
    const missing = routes.filter(({ statement }) => !existing.includes(statement));
    const blocked = missing.find(({ conflict }) => existing.some((statement) => conflict.test(statement)));
    if (blocked) {
      throw new ToolError(`${generation.inWorkspace(ROUTES_FILE)} already has ${blocked.label}. Nothing was changed.`);
    }
    if (missing.length > 0) source.addStatement(missing.map(({ statement }) => statement).join('\n'), isCatchAll);
  });
}

import type { Diagnostic } from '../../core/diagnostic.ts';
import type { Route } from '../../project/abilities/routes.ts';
import type { RouteSources } from '../routes/route-sources.ts';

/** Whether an error's stack runs through the route's own code. A file that declares many is shared out by line. */
function runsThrough(sources: RouteSources, route: Route, error: Diagnostic): boolean {
  return [error, ...(error.callers ?? [])].some(({ file, line = 0 }) => {
    if (!file || file !== route.file) return false;
    const above = sources.routes.filter((other) => other.file === file && (other.line ?? 0) <= line);
    return above.length > 0 && Math.max(...above.map((other) => other.line ?? 0)) === (route.line ?? 0);
  });
}

/**
 * The path whose code a server's error is in, of those opened so far, the latest first. Undefined if the code does not
 * tell. It goes before the time at which the error was logged.
 */
export function culpritOf(sources: RouteSources, error: Diagnostic, latestFirst: string[]): string | undefined {
  const opened = latestFirst.flatMap((path) => {
    const route = sources.routeAt(path);
    return route ? [{ path, route }] : [];
  });
  // Of a page that no route explains, any code may be the handler.
  if (opened[0]?.path !== latestFirst[0]) return undefined;
  const culprit =
    opened.find(({ route }) => runsThrough(sources, route, error)) ??
    opened.find(({ route }) => sources.filesOf(route).includes(error.file ?? ''));
  return culprit?.path;
}

import { expect } from 'vitest';
import { serveProject } from '../../support/projects.ts';

/** What route_map finds, which must be everything. */
export async function mappedRoutes(root: string) {
  const { call } = await serveProject({}, { root });
  const { data } = await call('route_map');
  expect(data.unread).toEqual([]);
  return data.routes;
}

export function sorted(items: string[]) {
  return [...new Set(items)].toSorted();
}

export function pathsOf(routes) {
  return sorted(routes.map(({ path }) => path));
}

export function endpointsOf(routes) {
  return sorted(routes.flatMap(({ path, methods }) => methods.map((method) => `${method} ${path}`)));
}

/** The same content under each name. */
export function filesOf(names: string, content: string | ((name: string) => string)) {
  return Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, typeof content === 'string' ? content : content(name)]),
  );
}

/** `[id]`, `[[id]]`, `[...rest]` and `[[...rest]]` in route_map's spelling. */
export function unbracketed(path: string) {
  return path
    .replace(/\[\[\.\.\.(\w+)\]\]/g, '*$1?')
    .replace(/\[\.\.\.(\w+)\]/g, '*$1')
    .replace(/\[\[(\w+)\]\]/g, ':$1?')
    .replace(/\[(\w+)(?:=\w+)?\]/g, ':$1');
}

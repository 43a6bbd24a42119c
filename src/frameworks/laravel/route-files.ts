import { ToolError } from '../../core/errors.ts';
import { nameOf, type PhpSource } from '../../source/syntax/php-source.ts';
import type { Generation } from '../php/generation.ts';

export const ROUTE_FACADE = String.raw`Illuminate\Support\Facades\Route`;

const BOOTSTRAP = 'bootstrap/app.php';
const API_FILE = 'routes/api.php';

export interface RouteFile {
  file: string;
  /** `/api`, or empty. */
  prefix: string;
}

function registerApiFile(source: PhpSource, file: string): RouteFile | undefined {
  const given = source.callsOf('withRouting')[0]?.arguments ?? [];
  const argument = (name: string): string | undefined =>
    given
      .filter((node) => node.kind === 'namedargument' && nameOf(node) === name)
      .map((node) => source.textOf(node))[0];
  const prefix = `/${/['"]\/?(.*?)\/?['"]/.exec(argument('apiPrefix') ?? '')?.[1] ?? 'api'}`.replace(/\/$/, '');
  const registered = /routes\/[\w/.-]+\.php/.exec(argument('api') ?? '')?.[0];
  if (registered) return { file: registered, prefix };
  const [first] = given;
  if (source.text.includes(API_FILE) && !first) return { file: API_FILE, prefix };
  if (!first) return undefined;
  if (argument('api') || argument('using') || given.some(({ kind }) => kind !== 'namedargument')) {
    if (source.text.includes(API_FILE)) return { file: API_FILE, prefix };
    throw new ToolError(
      `${file} sets up its routes in its own way. Register ${API_FILE} there, then repeat this call.`,
    );
  }
  const after = given.find((node) => nameOf(node) === 'web') ?? first;
  const margin = source.indentOf(after);
  source.insert(after.loc.end.offset, `,${margin === undefined ? ' ' : `\n${margin}`}api: __DIR__.'/../${API_FILE}'`);
  return { file: API_FILE, prefix };
}

/** The file of the API routes, made and registered if need be. `install:api` would also install Sanctum and migrate. */
export async function apiRouteFile(generation: Generation): Promise<RouteFile> {
  const bootstrap = generation.inWorkspace(BOOTSTRAP);
  const registered = await generation.edit(BOOTSTRAP, (source) => registerApiFile(source, bootstrap));
  // Up to Laravel 10, a service provider registers it.
  if (!registered && !generation.exists(API_FILE)) {
    throw new ToolError(
      `${bootstrap} has no withRouting() and there is no ${API_FILE}. Add that file and register it.`,
    );
  }
  const routes = registered ?? { file: API_FILE, prefix: '/api' };
  if (!generation.exists(routes.file)) generation.add(routes.file, `<?php\n\nuse ${ROUTE_FACADE};\n`);
  return routes;
}

/** A route such as a single-page app's `/{any}`, which would hide those after it. */
export function isCatchAll(statement: string): boolean {
  return /^Route::\w+\(\s*['"]\/?\{\w+\??\}['"]/.test(statement);
}

export function routeCacheNotes({ pkg }: Generation): string[] {
  return pkg.has('bootstrap/cache/routes-v7.php')
    ? ['Routes are cached: artisan route:clear makes new ones count.']
    : [];
}

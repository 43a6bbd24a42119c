import path from 'node:path';
import { z } from 'zod';
import type { FoundRoute, RouteReader } from '../../project/abilities/routes.ts';
import type { Package } from '../../project/package.ts';
import { answerOf, runScript } from '../../project/php/php.ts';
import { assertPhp } from '../../servers/containers/php/place.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { assertInstalled } from '../php/framework-app.ts';
import { bootCode, UNCACHED } from './boot.ts';
import { declarationsIn } from './route-declarations.ts';

// Asks the router itself. route:list knows no lines or constraints, and gives up when one controller is missing.
const LIST = String.raw`
  $routes = [];
  foreach ($app['router']->getRoutes() as $route) {
    $uses = $route->getAction('uses');
    [$code, $problem] = [null, null];
    try {
      $code = $uses instanceof Closure ? new ReflectionFunction($uses) : new ReflectionMethod(...explode('@', $uses));
    } catch (Throwable $error) {
      $problem = $error->getMessage();
    }
    $routes[] = [
      'uri' => $route->uri(), 'methods' => $route->methods(), 'name' => $route->getName(), 'domain' => $route->getDomain(),
      'action' => $route->getActionName(), 'wheres' => (object) $route->wheres, 'problem' => $problem,
      'middleware' => array_values(array_filter($route->middleware(), 'is_string')),
      'file' => $code ? str_replace(base_path() . DIRECTORY_SEPARATOR, '', (string) $code->getFileName()) : null,
      'line' => $code ? (int) $code->getStartLine() : null,
      'destination' => is_string($route->defaults['destination'] ?? null) ? $route->defaults['destination'] : null,
    ];
  }
  $answer(['routes' => $routes]);`;

const text = z.string().nullable();
const listedRoute = z.object({
  uri: z.string(),
  methods: z.array(z.string()),
  name: text,
  domain: text,
  action: z.string(),
  wheres: z.record(z.string(), z.unknown()),
  problem: text,
  middleware: z.array(z.string()),
  file: text,
  line: z.number().nullable(),
  destination: text,
});

type Listed = z.infer<typeof listedRoute>;

function routeOf(pkg: Package, route: Listed, declaration: ReturnType<typeof declarationsIn>): FoundRoute {
  const { uri, methods, action, middleware, wheres } = route;
  const reported = route.file?.replaceAll('\\', '/');
  const isOwn = reported && !/^(?:\/|[A-Z]:|vendor\/)/.test(reported);
  const place = isOwn ? { file: reported, line: route.line ?? undefined } : declaration(route);
  const parameter = (_whole: string, name: string, optional: string): string =>
    `${/^\(?\.[*+]\)?$/.test(String(wheres[name])) ? '*' : ':'}${name}${optional}`;
  const isPage = methods.includes('GET') && middleware.includes('web') && !uri.startsWith('api/');
  const notes = [
    route.problem,
    route.destination && `redirects to ${route.destination}`,
    route.domain && `on ${route.domain}`,
    middleware.some((name) => /^auth\b/.test(name)) && 'needs login',
    !place && reported && 'from a package',
  ];
  return {
    path: joinPath(uri.replace(/\{(\w+)(\??)\}/g, parameter)),
    methods: methods.length >= 7 ? ['ALL'] : methods.filter((method) => method !== 'HEAD'),
    kind: isPage ? 'page' : 'api',
    ...(place && { ...place, file: path.posix.join(pkg.dir.relative, place.file) }),
    name: route.name ?? undefined,
    handler: action === 'Closure' ? undefined : shortName(action),
    note: notes.filter(Boolean).join('; ') || undefined,
  };
}

const laravelRoutes: RouteReader = {
  name: 'laravel',
  async read(pkg, { app, call }) {
    assertPhp(app, pkg);
    assertInstalled(pkg);
    const result = await runScript(app, pkg, { code: bootCode(pkg) + LIST, env: UNCACHED, timeoutMs: 60_000 }, call);
    const routes = z.array(listedRoute).parse(answerOf(pkg, result, 'boot Laravel').routes);
    const declaration = declarationsIn(pkg);
    return { routes: routes.map((route) => routeOf(pkg, route, declaration)) };
  },
};

export default [laravelRoutes];

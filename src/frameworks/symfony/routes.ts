import { z } from 'zod';
import type { FoundRoute, RouteReader } from '../../project/abilities/routes.ts';
import type { Package } from '../../project/package.ts';
import { phpCommand } from '../../project/php/php.ts';
import { bootedOutput } from '../../servers/booted-app.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { jsonIn, object, text } from '../../workflows/checks/reading/report-json.ts';
import { assertInstalled } from '../php/framework-app.ts';
import { handlerPlace, type HandlerPlace } from '../php/handler-place.ts';

const listedRoute = z.object({
  path: z.string(),
  host: z.string(),
  method: z.string(),
  defaults: z.unknown(),
  requirements: z.unknown(),
});

function answersJson(pkg: Package, { file, line = 1 }: HandlerPlace): boolean {
  const rest = (pkg.text(pkg.workspace.resolve(file).absolute.slice(pkg.dir.absolute.length + 1)) ?? '').split('\n');
  const [method = ''] = rest
    .slice(line - 1)
    .join('\n')
    .split(/\n {4}\}/);
  return /JsonResponse|->json\(/.test(method) && !method.includes('->render');
}

function routeOf(pkg: Package, name: string, route: z.infer<typeof listedRoute>): FoundRoute {
  const defaults = object(route.defaults);
  const controller = text(defaults._controller) ?? '';
  const [className = '', method = '__invoke'] = controller.split('::');
  const place = handlerPlace(pkg, className, method);
  const parameter = (_whole: string, key: string, offset: number): string => {
    const isRest = /^\.[*+]$/.test(text(object(route.requirements)[key]) ?? '');
    const isOptional = key in defaults && /^(?:[/.]?\{\w+\})+$/.test(route.path.slice(offset));
    return `${isRest ? '*' : ':'}${key}${isOptional ? '?' : ''}`;
  };
  const methods = route.method === 'ANY' ? ['ALL'] : route.method.split('|');
  const isApi = route.path.startsWith('/api/') || defaults._format === 'json' || (place && answersJson(pkg, place));
  return {
    path: route.path.replace(/\{!?(\w+)\}/g, parameter),
    methods,
    kind: !isApi && methods.some((one) => one === 'GET' || one === 'ALL') ? 'page' : 'api',
    file: place?.file,
    line: place?.line,
    name,
    handler: shortName(controller) || undefined,
    note: route.host === 'ANY' ? undefined : `on ${route.host}`,
  };
}

const symfonyRoutes: RouteReader = {
  name: 'symfony',
  async read(pkg, { app, call }) {
    assertInstalled(pkg);
    const command = phpCommand(pkg, ['bin/console', 'debug:router', '--format=json', '--no-interaction']);
    const listed = Object.entries(object(jsonIn(await bootedOutput(app, command, call))));
    const routes = listed.map(([name, route]) => routeOf(pkg, name, listedRoute.parse(route)));
    // The profiler's and the error preview's.
    return { routes: routes.filter(({ path, file }) => file !== undefined || !path.startsWith('/_')) };
  },
};

export default [symfonyRoutes];

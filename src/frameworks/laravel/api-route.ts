import { ToolError } from '../../core/errors.ts';
import type { ApiRouteRequest, GeneratorContext, Routed, Staged } from '../../project/abilities/generators.ts';
import type { Package } from '../../project/package.ts';
import { Generation, phpFile } from '../php/generation.ts';
import { parseApiRoute, pathOf, type ApiRoute } from '../php/route-path.ts';
import { appNamespace } from './conventions.ts';
import { extendsController } from './resource-controller.ts';
import { apiRouteFile, isCatchAll, ROUTE_FACADE, routeCacheNotes } from './route-files.ts';

function controllerFile(pkg: Package, className: string, { controller, methods, parameters }: ApiRoute): string {
  return phpFile(className, (use) => {
    const signature = [`${use('Illuminate\\Http\\Request')} $request`, ...parameters.map((name) => `string $${name}`)];
    const actions = methods.map((method) => {
      const received = method.startsWith('p') ? ["'received' => $request->all()"] : [];
      const entries = ["'ok' => true", ...parameters.map((name) => `'${name}' => $${name}`), ...received];
      return `    public function ${method}(${signature.join(', ')}): ${use('Illuminate\\Http\\JsonResponse')}
    {
        return response()->json([${entries.join(', ')}]${method === 'post' ? ', 201' : ''});
    }`;
    });
    return `class ${controller}${extendsController(pkg, use)}\n{\n${actions.join('\n\n')}\n}`;
  });
}

/** Stages a controller and its routes, and gives the path they answer at, which is always under the API prefix. */
export default async function planLaravelApiRoute(
  request: ApiRouteRequest,
  { changes, pkg }: GeneratorContext,
): Promise<Routed & Staged> {
  const route = parseApiRoute(request);
  const generation = new Generation(changes, pkg);
  const { file, prefix } = await apiRouteFile(generation);
  const withoutPrefix = (path: string): string =>
    `/${path}/`.startsWith(`${prefix}/`) ? `/${path}`.slice(prefix.length) : `/${path}`;
  const uri = withoutPrefix(pathOf(route.segments, (name) => `{${name}}`)) || '/';
  const className = `${appNamespace(pkg)}\\Http\\Controllers\\Api\\${route.controller}`;
  generation.add(`app/Http/Controllers/Api/${route.controller}.php`, controllerFile(pkg, className, route));

  await generation.edit(file, (source) => {
    const shape = (path: string): string => path.replace(/\{\w+\}/g, '{}').replace(/^['"]?\/?|\/?['"]?$/g, '');
    const missing = route.methods.filter((method) => {
      const same = source
        .callsOf(method)
        .find(({ arguments: [path] = [] }) => path && shape(source.textOf(path)) === shape(uri));
      const isOurs = same?.arguments?.some((argument) => source.textOf(argument).includes(route.controller));
      if (!same || isOurs) return !same;
      throw new ToolError(
        `${generation.inWorkspace(file)} already has ${method.toUpperCase()} ${uri}. Nothing was changed.`,
      );
    });
    if (missing.length === 0) return;
    const [facade, controller] = [source.import(ROUTE_FACADE), source.import(className)];
    const statements = missing.map((method) => `${facade}::${method}('${uri}', [${controller}::class, '${method}']);`);
    source.addStatement(statements.join('\n'), isCatchAll);
  });
  return {
    path: prefix + withoutPrefix(pathOf(route.segments, (name) => `:${name}`)),
    notes: routeCacheNotes(generation),
  };
}

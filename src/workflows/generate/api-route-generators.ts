import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { planCodeIgniterApiRoute } from '../../frameworks/codeigniter/api-route.ts';
import { planLaravelApiRoute } from '../../frameworks/laravel/api-route.ts';
import type { Package } from '../../project/package.ts';
import { folderList, Project, type Scope } from '../../project/project.ts';
import type { ApiRouteGenerator } from '../../project/abilities/generators.ts';
import type * as JavaScript from './api/index.ts';

/** The JavaScript generators bring a parser and the route readers, which start-up does without. */
function lazily(stack: keyof typeof JavaScript): ApiRouteGenerator {
  return async (...args) => (await import('./api/index.ts'))[stack](...args);
}

/** By the name of the stack. Where a package has several, the first listed here takes the route. */
const GENERATORS: Record<string, ApiRouteGenerator> = {
  laravel: planLaravelApiRoute,
  codeigniter: planCodeIgniterApiRoute,
  next: lazily('next'),
  nuxt: lazily('nuxt'),
  express: lazily('express'),
  fastify: lazily('fastify'),
};

interface ApiHost {
  pkg: Package;
  plan: ApiRouteGenerator;
}

/** The package that gets the route: the named one, else the root, else the only one with a server. */
export async function apiHost(app: App, { package: name, target }: Scope): Promise<ApiHost> {
  const searched = await app.use(Project).inScope(name);
  const able = searched.flatMap((pkg) => {
    const plan = Object.entries(GENERATORS).find(([stack]) => pkg.uses(stack))?.[1];
    return plan ? [{ pkg, plan }] : [];
  });
  const hosts = target && able.length > 1 ? able.filter(({ pkg }) => pkg.serves(target)) : able;
  const [first] = hosts;
  if (first && (hosts.length === 1 || first.pkg.dir.relative === '.')) return first;
  if (able.length > 0) {
    const folders = folderList(able.map(({ pkg }) => pkg));
    throw new ToolError(`Several packages can serve an API route. Name one with package: ${folders}.`);
  }
  throw new ToolError(
    `An API route needs one of ${Object.keys(GENERATORS).join(', ')}, and none is in ${folderList(searched)}. ` +
      'Name its folder with package, or make a server with scaffold_project.',
  );
}

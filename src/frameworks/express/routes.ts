import type { RouteReader } from '../../project/abilities/routes.ts';
import {
  itemsOf,
  Native,
  originOf,
  Struct,
  Unknown,
  type Site,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { HTTP_METHODS, Survey } from '../../workflows/routes/survey.ts';
import { ServerRouter } from '../node/server-router.ts';

const VERBS = [...HTTP_METHODS, 'ALL'].map((method) => method.toLowerCase());
const REGISTERS = /['"]express['"]|\.(?:use|route|listen)\(|\.(?:get|post|put|patch|delete|all)\(\s*['"`]\//;

function isPath(value: Value): boolean {
  if (!(value instanceof Unknown)) return typeof value === 'string' || (Array.isArray(value) && value.some(isPath));
  // What a library call returns is middleware.
  return value.clues.args === undefined;
}

function makeRouter(site: Site, survey: Survey): ServerRouter {
  const router = new ServerRouter(site, survey);
  router.define(['set', 'enable', 'disable', 'param', 'engine'], () => {});
  router.define(VERBS, (args, at, verb) => {
    // With one argument, `get` reads a setting.
    if (args.length < 2) return new Unknown(at);
    return router.addEndpoint(args[0], [verb.toUpperCase()], at);
  });
  router.define(['route'], ([path], at) => {
    const chain = new Struct(at);
    for (const verb of VERBS) {
      const register = (_handlers: Value[], verbSite: Site): Value => {
        router.addEndpoint(path, [verb.toUpperCase()], verbSite);
        return chain;
      };
      chain.props.set(verb, new Native(at, register));
    }
    return chain;
  });
  router.define(['use'], (args, at) => {
    const handlers = itemsOf(args);
    const hasPath = args.length > 1 && isPath(args[0]);
    for (const handler of handlers) {
      if (handler instanceof ServerRouter) router.mount(hasPath ? router.paths(args[0], at) : [''], handler, at);
    }
    const last = handlers.at(-1);
    if (hasPath && last instanceof Unknown && !originOf(last))
      survey.cannotRead(at, 'what is mounted is known only at run time');
  });
  return router;
}

export const expressRoutes: RouteReader = {
  name: 'express',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const made = new Map<ServerRouter, 'app' | 'router'>();
      survey.library = (origin, _args, site) => {
        if (!['express', 'express.Router', 'express-promise-router'].includes(origin)) return undefined;
        const router = makeRouter(site, survey);
        made.set(router, origin === 'express' ? 'app' : 'router');
        return router;
      };
      for (const source of survey.scriptsMatching(REGISTERS)) survey.evaluator.modules.scopeOf(source);
      for (const { source, node } of survey.callSites(/^express$/, /^(?:Router|)$/))
        survey.evaluator.reach(source, node);

      const mountedSites = new Set([...made.keys()].filter(({ isMounted }) => isMounted).map(({ site }) => site.node));
      for (const [router, kind] of made) {
        if (mountedSites.has(router.site.node)) continue;
        if (kind === 'app') router.report();
        else if (!router.isEmpty)
          survey.cannotRead(router.site, 'no mount was found for this router, so its routes are not listed');
      }
    }),
};

export default [expressRoutes];

import type { RouteReader } from '../../project/abilities/routes.ts';
import {
  Closure,
  field,
  itemsOf,
  Unknown,
  unwrap,
  type Site,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { HTTP_METHODS, Survey } from '../../workflows/routes/survey.ts';
import { ServerRouter } from '../node/server-router.ts';

const LIBRARY = /^(?:hono(?:\/quick|\/tiny|\/factory)?|@hono\/zod-openapi)$/;
const MAKES_APP =
  /^(?:hono(?:\/\w+)?\.Hono|@hono\/zod-openapi\.OpenAPIHono|hono\/factory\.createFactory\(\)\.createApp)$/;
const VERBS = [...HTTP_METHODS, 'ALL'].map((method) => method.toLowerCase());
const REGISTERS = /['"]@?hono\b|\.(?:route|openapi)\(|\.(?:get|post|put|patch|delete|all)\(\s*['"`]\//;
const SERVES = /\b(?:serve|handle|fire)\(|\.fetch\b/;
const ENTRY = /^(?:src\/)?(?:index|main|app|server|worker)\.\w+$/;

/** `/:id{[0-9]+}` is `/:id`, and `/:path{.+}` takes the rest. */
function plainPath(path: string): string {
  return path.replace(/:(\w+)\{\.[+*]\}/g, '*$1').replace(/(:\w+)\{(?:[^{}]|\{[^{}]*\})*\}/g, '$1');
}

/** Stands in for an app. `root` is the one that `basePath` was called on, with which it shares its routes. */
class HonoApp extends ServerRouter {
  readonly root: HonoApp;
  /** A handler given no path takes that of the call before it. */
  private lastPaths = ['/'];

  constructor(site: Site, survey: Survey, root?: HonoApp) {
    super(site, survey);
    this.root = root ?? this;
    this.define(['use', 'onError', 'notFound'], () => {});
    this.define(['doc', 'doc31'], ([path], at) => this.addEndpoint(path, ['GET'], at));
    this.define(VERBS, ([first], at, verb) => {
      const isHandler = first instanceof Closure || (first instanceof Unknown && first.clues.args !== undefined);
      if (!isHandler) this.lastPaths = this.paths(first, at).map(plainPath);
      this.addEndpoint(this.lastPaths, [verb.toUpperCase()], at);
    });
    const add = (methods: Value, paths: Value, at: Site, spell: (path: string) => string): void => {
      const names = itemsOf(methods).flatMap((method) => survey.text(method, 'the method', at)?.toUpperCase() ?? []);
      this.addEndpoint(this.paths(paths, at).map(spell), names, at);
    };
    this.define(['on'], ([methods, paths], at) => add(methods, paths, at, plainPath));
    this.define(['openapi'], ([given], at) => {
      const route = unwrap(given);
      if (route instanceof Unknown) return survey.cannotRead(at, 'the route is known only at run time');
      return add(field(route, 'method'), field(route, 'path'), at, (path) => path.replace(/\{(\w+)\}/g, ':$1'));
    });
    this.define(['route', 'mount'], ([path, inner], at) => {
      if (inner instanceof HonoApp) this.mount(this.paths(path, at).map(plainPath), inner.root, at);
      else survey.cannotRead(at, 'what is mounted is known only at run time');
    });
    this.define(['basePath'], ([path], at) => {
      const below = new HonoApp(at, survey, this.root);
      this.mount(this.paths(path, at).map(plainPath), below, at);
      return below;
    });
  }
}

const honoRoutes: RouteReader = {
  name: 'hono',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const made: HonoApp[] = [];
      survey.library = (origin, _args, site) =>
        MAKES_APP.test(origin) ? made[made.push(new HonoApp(site, survey)) - 1] : undefined;
      for (const source of survey.scriptsMatching(REGISTERS)) survey.evaluator.modules.scopeOf(source);
      for (const { source, node } of survey.callSites(LIBRARY, /^(?:OpenAPI)?Hono$/))
        survey.evaluator.reach(source, node);

      // An app and a part of one are made alike, so one that nothing mounts is known by its file.
      const tops = made.filter((app) => !app.isMounted && (!app.isEmpty || app.mounts.length > 0));
      const served = tops.filter(
        ({ mounts, site: { source } }) =>
          mounts.some(({ router }) => router instanceof HonoApp && router.root === router) ||
          SERVES.test(source.text) ||
          ENTRY.test(source.path.relative.slice(survey.relative('x').length - 1)),
      );
      for (const app of tops) {
        if (served.length === 0 || served.includes(app)) app.report();
        else survey.cannotRead(app.site, 'no mount was found for this app, so its routes are not listed');
      }
    }),
};

export default [honoRoutes];

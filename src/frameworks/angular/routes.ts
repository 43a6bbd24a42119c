import type { RouteReader } from '../../project/abilities/routes.ts';
import { decoratorsOf } from '../../source/syntax/decorators.ts';
import {
  Closure,
  field,
  itemsOf,
  originOf,
  Struct,
  Unknown,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { handlerOf } from '../../workflows/routes/components.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { locationOf, siteOfKey, Survey } from '../../workflows/routes/survey.ts';

const MAX_DEPTH = 20;

/** The routes that a lazily loaded NgModule adds, itself or through the modules that it imports. */
function routesOfModule(survey: Survey, module: Closure, seen = new Set<Closure>()): Value[] {
  if (seen.has(module)) return [];
  seen.add(module);
  const [decorator] = decoratorsOf(survey.evaluator, module.site.source, module.node, '@angular/core');
  return itemsOf(decorator?.name === 'NgModule' && field(decorator.args[0], 'imports')).flatMap((imported) => {
    if (imported instanceof Closure) return routesOfModule(survey, imported, seen);
    return imported instanceof Unknown && originOf(imported)?.endsWith('.forChild()') ? [imported.clues.args?.[0]] : [];
  });
}

function childrenOf(survey: Survey, route: Struct): Value[] {
  const load = route.get('loadChildren');
  if (!load) return itemsOf(route.get('children'));
  const loaded = survey.evaluator.call(load, [], route.site);
  const exported = field(loaded, 'default') ?? loaded;
  return itemsOf(exported instanceof Closure ? routesOfModule(survey, exported) : exported);
}

function readRoutes(survey: Survey, routes: Value, parent: string, above: Struct[] = []): void {
  for (const route of itemsOf(routes)) {
    if (route instanceof Unknown) survey.cannotRead(route.site, 'routes known only at run time');
    if (!(route instanceof Struct) || above.includes(route) || above.length > MAX_DEPTH) continue;
    if (route.props.has('matcher')) survey.cannotRead(siteOfKey(route.site, 'matcher'), 'the path is a function');
    const site = siteOfKey(route.site, 'path');
    const declared = survey.text(route.get('path'), 'the path', site);
    // A named outlet has no address of its own.
    if (declared === undefined || route.props.has('outlet')) continue;
    const path = joinPath(parent, declared.replace('**', '*'));
    const [children, redirect] = [childrenOf(survey, route), route.get('redirectTo')];
    const handler = handlerOf(route, 'component', 'loadComponent');
    const isShown = ['component', 'loadComponent', 'redirectTo'].some((key) => route.props.has(key));
    const note =
      redirect === undefined
        ? undefined
        : `redirects${typeof redirect === 'string' ? ` to ${joinPath(redirect.startsWith('/') ? '' : parent, redirect)}` : ''}`;
    if (children.length > 0 && handler) survey.addLayout({ path, file: handler });
    if (isShown && !children.some((child) => field(child, 'path') === ''))
      survey.addPage({ path, ...locationOf(site), handler, note });
    readRoutes(survey, children, path, [...above, route]);
  }
}

const angularRoutes: RouteReader = {
  name: 'angular',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      for (const { args } of survey.callsTo(/^@angular\/router$/, /^(?:provideRouter|RouterModule\.forRoot)$/)) {
        const isHash =
          field(args[1], 'useHash') === true || args.some((arg) => originOf(arg)?.endsWith('.withHashLocation()'));
        readRoutes(survey, args[0], isHash ? '/#' : '');
      }
      // A module that is not loaded lazily adds its routes to the root's.
      for (const { site, args } of survey.callsTo(
        /^@angular\/platform-browser(?:-dynamic)?$/,
        /^platformBrowser\w*$/,
      )) {
        const boot = site.node.parent?.parent;
        const node = boot?.type === 'CallExpression' ? boot.arguments[0] : undefined;
        const root = node ? survey.evaluator.valueAt({ ...site, node }) : args[0];
        if (root instanceof Closure) readRoutes(survey, routesOfModule(survey, root), '');
      }
    }),
};

export default [angularRoutes];

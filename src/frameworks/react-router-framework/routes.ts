import path from 'node:path';
import type { RouteReader } from '../../project/abilities/routes.ts';
import type { Library } from '../../source/syntax/evaluation/evaluator.ts';
import {
  field,
  itemsOf,
  Native,
  Struct,
  Unknown,
  type Site,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { expandedExports } from '../../source/syntax/module-shape.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { Survey } from '../../workflows/routes/survey.ts';

const ROUTE_MODULE = /^(?:([^/]+)\/(?:route|index)|([^/]+))\.(?:[jt]sx?|mdx?)$/;
const MAX_DEPTH = 30;

function flatSegment(segment: string): string {
  if (segment.startsWith('_')) return '';
  const optional = /^\((.*)\)$/.exec(segment)?.[1];
  const bare = (optional ?? segment).replace(/_$/, '');
  const text = bare === '$' ? '*' : bare.replace(/^\$/, ':');
  return text.replace(/\[([^\]]*)\]/g, '$1') + (optional ? '?' : '');
}

/** The entries that `flatRoutes()` gives: dots in a name nest routes and separate segments. */
function flatRoutes(survey: Survey, appFolder: string, folder: string, site: Site): Value[] {
  const modules = survey.filesUnder(`${appFolder}/${folder}`).flatMap((file) => {
    const [, inFolder, alone] = ROUTE_MODULE.exec(file) ?? [];
    const id = inFolder ?? alone;
    return id && !id.startsWith('.') ? { id, file: `${folder}/${file}` } : [];
  });
  const parentOf = (id: string): string | undefined =>
    modules
      .map((other) => other.id)
      .filter((other) => id.startsWith(`${other}.`))
      .toSorted((a, b) => b.length - a.length)[0];
  const parents = new Map(modules.map(({ id }) => [id, parentOf(id)]));
  const under = (parent?: string): Value[] =>
    modules
      .filter(({ id }) => parents.get(id) === parent)
      .map(({ id, file }) => {
        const segments = id.slice(parent ? parent.length + 1 : 0).split(/\.(?![^[]*\])/);
        const own = joinPath(...segments.map(flatSegment)).slice(1);
        return new Struct(site, { path: own || undefined, index: id.endsWith('_index'), file, children: under(id) });
      });
  return under();
}

/** The helpers of `@react-router/dev/routes`, which all make `{path, file, index, children}`. */
function helpers(survey: Survey, appFolder: string): Library {
  const make = (name: string, args: Value[], site: Site, folder = ''): Value => {
    const [first, second] = args;
    const children = args.slice(1).find((arg) => Array.isArray(arg) || arg instanceof Unknown);
    const moduleAt = (file: Value): Value => (typeof file === 'string' ? path.posix.join(folder, file) : file);
    switch (name) {
      case 'route':
        return new Struct(site, { path: first, file: moduleAt(second), children });
      case 'index':
        return new Struct(site, { index: true, file: moduleAt(first) });
      case 'layout':
        return new Struct(site, { file: moduleAt(first), children });
      case 'prefix':
        return [new Struct(site, { path: first, children: second })];
      case 'relative': {
        const from = typeof first === 'string' ? first : '';
        const bound = ['route', 'index', 'layout', 'prefix'].map(
          (helper) => [helper, new Native(site, (given, at) => make(helper, given, at, from))] as const,
        );
        return new Struct(site, Object.fromEntries(bound));
      }
      default:
        return undefined;
    }
  };
  return (origin, args, site) => {
    if (origin !== '@react-router/fs-routes.flatRoutes')
      return make(origin.replace('@react-router/dev/routes.', ''), args, site);
    return flatRoutes(
      survey,
      appFolder,
      survey.text(field(args[0], 'rootDirectory'), 'rootDirectory') ?? 'routes',
      site,
    );
  };
}

/** Adds the entries, and tells whether one of them answers at the parent's own path. */
function readEntries(survey: Survey, entries: Value, appFolder: string, parent: string, depth = 0): boolean {
  let answersParent = false;
  for (const entry of depth < MAX_DEPTH ? itemsOf(entries) : []) {
    if (entry instanceof Unknown) survey.cannotRead(entry.site, 'routes known only at run time');
    if (!(entry instanceof Struct)) continue;
    const own = survey.text(entry.get('path'), 'the path', entry.site);
    if (own === undefined && entry.get('path') instanceof Unknown) continue;
    const routePath = joinPath(own?.startsWith(`${parent}/`) ? '' : parent, own ?? '');
    const hasIndex = readEntries(survey, entry.get('children'), appFolder, routePath, depth + 1);
    const module = survey.text(entry.get('file'), 'the file', entry.site);
    const isRoute = module !== undefined && !hasIndex && (own !== undefined || entry.get('index') === true);
    answersParent ||= routePath === parent && (hasIndex || isRoute);
    if (module === undefined) continue;

    const file = path.isAbsolute(module) ? path.relative(survey.pkg.dir.absolute, module) : `${appFolder}/${module}`;
    const source = survey.source(file);
    const hasChildren = itemsOf(entry.get('children')).length > 0;
    survey.declarations.push({
      site: entry.site,
      path: routePath,
      parent,
      handler: survey.relative(file),
      hasChildren,
    });
    if (!survey.pkg.has(file)) survey.cannotRead(entry.site, 'its file does not exist');
    if (hasChildren) survey.addLayout({ path: routePath, ...survey.locate(file) });
    if (!isRoute) continue;
    const names = source ? expandedExports(source, survey.sources).map(({ name }) => name) : ['default'];
    const isPage = names.includes('default');
    const methods = [(isPage || names.includes('loader')) && 'GET', names.includes('action') && 'POST'].filter(
      (method) => method !== false,
    );
    survey.add({ path: routePath, methods, kind: isPage ? 'page' : 'api', ...survey.locate(file) });
  }
  return answersParent;
}

export const frameworkRoutes: RouteReader = {
  name: 'react-router',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const appFolder = survey.text(survey.setting('react-router', 'appDirectory'), 'appDirectory') ?? 'app';
      const base = joinPath(survey.text(survey.setting('react-router', 'basename'), 'basename') ?? '');
      const inApp = (name: string): string =>
        pkg.first(...['ts', 'tsx', 'js', 'jsx'].map((extension) => `${appFolder}/${name}.${extension}`)) ?? '';
      const [config, root] = [survey.source(inApp('routes')), survey.source(inApp('root'))];
      survey.library = helpers(survey, appFolder);
      if (root) survey.addLayout({ path: base, ...survey.locate(inApp('root')) });
      // Remix has no routes file: it always names its routes by the flat convention.
      const entries = config
        ? survey.evaluator.modules.exported(config, 'default')
        : root && flatRoutes(survey, appFolder, 'routes', { source: root, node: root.program });
      readEntries(survey, entries, appFolder, base);
    }),
};

export default [frameworkRoutes];

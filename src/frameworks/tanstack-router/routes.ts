import type { RouteReader } from '../../project/abilities/routes.ts';
import { field, Native, Struct, Unknown, type Site, type Value } from '../../source/syntax/evaluation/values.ts';
import { handlerOf } from '../../workflows/routes/components.ts';
import { isGroup, joinPath } from '../../workflows/routes/route-path.ts';
import { locationOf, siteOfKey, Survey, type Location } from '../../workflows/routes/survey.ts';
import { basePath } from '../vite/base-path.ts';

const LIBRARY = /^@tanstack\/(?:react|solid|vue)-router$/;
const MAX_DEPTH = 30;

interface Entry {
  /** With its pathless segments, and a trailing slash for an index: `/_auth/posts/`. */
  id: string;
  location: Location;
  options: Value;
  isLazy?: boolean;
}

function segmentOf(segment: string): string {
  if (segment.startsWith('_') || isGroup(segment)) return '';
  return segment
    .replace(/_$/, '')
    .replace(/\{-\$(\w+)\}/g, ':$1?')
    .replace(/\{\$(\w+)\}|^\$(\w+)/g, ':$1$2')
    .replace(/\{\$\}|^\$$/, '*')
    .replace(/\[(.*?)\]/g, '$1');
}

function pathOf(id: string): string {
  return joinPath(...id.split('/').map(segmentOf));
}

/** The id that the generator gives a file, which it also writes into that file. */
function idOfFile(file: string): string {
  const segments = file.replace(/(?:\.lazy)?\.\w+$/, '').split(/[/.](?![^[]*\])/);
  if (segments.at(-1) === 'route') segments.pop();
  return `/${segments.map((segment, index) => (segment === 'index' && index === segments.length - 1 ? '' : segment)).join('/')}`;
}

export function routesFolder(survey: Survey): string {
  const configs = ['tsr.config.json', survey.pkg.matching(/^(?:vite|rsbuild|rspack|webpack)\.config\./) ?? ''];
  const declared = configs
    .map((name) => /routesDirectory["']?:\s*["']([^"']+)/.exec(survey.pkg.text(name) ?? '')?.[1])
    .find(Boolean);
  return survey.pkg.first(...(declared ? [declared, `src/${declared}`] : ['src/routes', 'app/routes'])) ?? 'src/routes';
}

/** A file's place decides its id; only outside the routes folder (virtual routes) does the id written in it count. */
function fileRoutes(survey: Survey): Entry[] {
  const folder = `${survey.relative(routesFolder(survey))}/`.replace('//', '/');
  const isVirtual = /virtualRouteConfig/.test(survey.pkg.textMatching(/^vite\.config\./));
  return survey.callsTo(LIBRARY, /^create(?:Lazy)?FileRoute$/).flatMap(({ site, name, args: [written] }) => {
    const file = site.source.path.relative;
    const inFolder = file.startsWith(folder) && !isVirtual ? file.slice(folder.length) : undefined;
    if (inFolder !== undefined && /(?:^|\/)-/.test(inFolder)) return [];
    const id = inFolder === undefined ? survey.text(written, 'the path', site) : idOfFile(inFolder);
    const { parent } = site.node;
    const node = parent?.type === 'CallExpression' ? parent.arguments[0] : undefined;
    const options = node ? survey.evaluator.valueAt({ ...site, node }) : written;
    return id === undefined ? [] : { id, location: locationOf(site), options, isLazy: name.includes('Lazy') };
  });
}

function codeRoutes(survey: Survey): Entry[] {
  const idOf = (route: Value, site: Site, depth: number): string | undefined => {
    if (route instanceof Unknown && /RootRoute/.test(route.clues.origin ?? '')) return '';
    if (!(route instanceof Struct) || depth > MAX_DEPTH) {
      survey.cannotRead(site, 'its parent route is known only at run time');
      return undefined;
    }
    const parent = idOf(survey.evaluator.call(route.get('getParentRoute'), [], site), site, depth + 1);
    const own = route.props.has('path') ? survey.text(route.get('path'), 'the path', site) : '_pathless';
    return parent === undefined || own === undefined
      ? undefined
      : joinPath(parent, own) + (own === '/' && parent ? '/' : '');
  };
  return survey.callsTo(LIBRARY, /^(?:createRoute|Route)$/).flatMap(({ site, args: [options] }) => {
    const id = idOf(options, site, 0);
    const at = options instanceof Struct ? siteOfKey(options.site, 'path') : site;
    return id === undefined ? [] : { id, location: locationOf(at), options };
  });
}

/** A route made in code stands for its options, so that its children can find their path through it. */
function standIn(origin: string, [options]: Value[], site: Site): Value {
  if (!/-router\.(?:createRoute|Route)$/.test(origin) || !(options instanceof Struct)) return undefined;
  const route = new Struct(site).absorb(options);
  for (const name of ['addChildren', 'lazy', 'update']) route.props.set(name, new Native(site, () => route));
  return route;
}

export const tanStackRoutes: RouteReader = {
  name: 'tanstack',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      survey.library = standIn;
      const [router] = survey.callsTo(LIBRARY, /^createRouter$/);
      const base = basePath(survey, field(router?.args[0], 'basepath')) ?? '';
      for (const { site } of survey.callsTo(LIBRARY, /^createRootRoute(?:WithContext)?$/)) {
        survey.addLayout({ path: joinPath(base), ...locationOf(site) });
      }
      const all = [...fileRoutes(survey), ...codeRoutes(survey)];
      const entries = all.filter(({ id, isLazy }) => !isLazy || !all.some((other) => other.id === id && !other.isLazy));
      for (const { id, location, options } of entries) {
        const path = joinPath(base, pathOf(id));
        const children = id.endsWith('/') ? [] : entries.filter((other) => other.id.startsWith(`${id}/`));
        const isPathless = !id.endsWith('/') && segmentOf(id.split('/').at(-1) ?? '') === '';
        const handlers = field(field(options, 'server'), 'handlers');
        const methods =
          handlers instanceof Struct ? [...handlers.props.keys()].map((method) => method.replace('ANY', 'ALL')) : [];
        if (handlers && methods.length === 0)
          survey.remark(`${location.file}:${location.line} has server handlers known only at run time`);
        if (methods.length > 0) survey.add({ path, methods, kind: 'api', ...location });
        if (handlers && !(options instanceof Struct && options.props.has('component'))) continue;
        if (isPathless || children.length > 0) survey.addLayout({ path, ...location });
        if (isPathless || children.some((child) => child.id.endsWith('/') && pathOf(child.id) === pathOf(id))) continue;
        survey.addPage({
          path,
          ...location,
          handler: options instanceof Struct ? handlerOf(options, 'component') : undefined,
        });
      }
    }),
};

export default [tanStackRoutes];

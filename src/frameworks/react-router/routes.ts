import type { RouteReader } from '../../project/abilities/routes.ts';
import {
  Closure,
  Element,
  field,
  forced,
  itemsOf,
  originOf,
  Struct,
  Unknown,
  type Site,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { findAll, nameOf } from '../../source/syntax/walk.ts';
import { componentFile, handlerOf, innermostComponent } from '../../workflows/routes/components.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { locationOf, siteOfKey, Survey } from '../../workflows/routes/survey.ts';
import { basePath } from '../vite/base-path.ts';

const LIBRARY = /^react-router(?:-dom)?$/;
const COMPONENT_KEYS = ['element', 'Component', 'component', 'lazy', 'render'];
const MAX_DEPTH = 30;

/** One call of `createBrowserRouter` or `useRoutes`, or one `<Routes>` element. */
interface Table {
  site: Site;
  routes: Value;
  base?: string;
}

function exportName(value: Value): string | undefined {
  return /^react-router(?:-dom)?\.(\w+)$/.exec(originOf(value) ?? '')?.[1];
}

function tagOf(value: Value): string | undefined {
  return value instanceof Element ? exportName(forced(value.type)) : undefined;
}

/** Route objects and `<Route>` elements, which have the same properties. Fragments and choices are opened. */
function routesIn(value: Value): Value[] {
  return itemsOf(value).flatMap((item) => {
    if (!(item instanceof Element) || item.props.has('path') || tagOf(item) === 'Route') return [item];
    return routesIn(item.get('children'));
  });
}

function redirectOf(route: Struct): string | undefined {
  const element = route.get('element');
  const target = tagOf(element) === 'Navigate' ? field(element, 'to') : undefined;
  return typeof target === 'string' ? `redirects to ${target}` : undefined;
}

class Tables {
  private readonly nested = new Set<Table>();

  constructor(
    private readonly survey: Survey,
    private readonly tables: Table[],
  ) {}

  /** Tables that a route's component renders are read under that route; the others from the base. */
  read(base: string): void {
    const visit = (routes: Value, depth: number): void => {
      for (const route of depth < MAX_DEPTH ? routesIn(routes) : []) {
        if (!(route instanceof Struct)) continue;
        for (const table of this.renderedBy(route)) this.nested.add(table);
        visit(route.get('children'), depth + 1);
      }
    };
    for (const table of this.tables) visit(table.routes, 0);
    for (const table of this.tables.filter((candidate) => !this.nested.has(candidate))) {
      this.readRoutes(table.routes, table.base ?? base, table.base ?? base, 0);
    }
  }

  private renderedBy(route: Struct): Table[] {
    const path = route.get('path');
    if (typeof path !== 'string' || !path.endsWith('*')) return [];
    const value = COMPONENT_KEYS.map((key) => route.props.get(key)).find(Boolean);
    const component = forced(innermostComponent(value));
    const file = componentFile(value);
    return this.tables.filter(({ site: { source, node } }) => {
      if (source.path.relative !== file) return false;
      if (!(component instanceof Closure) || component.site.source !== source) return source !== route.site.source;
      return component.node.start <= node.start && node.end <= component.node.end;
    });
  }

  private readRoutes(routes: Value, base: string, parent: string, depth: number): void {
    const { survey } = this;
    for (const route of depth < MAX_DEPTH ? routesIn(routes) : []) {
      if (route instanceof Unknown) survey.cannotRead(route.site, 'routes known only at run time');
      if (!(route instanceof Struct)) continue;
      const site = siteOfKey(route.site, 'path');
      const declared = route.props.has('path') ? route.get('path') : route.rest;
      const own = itemsOf(declared).flatMap((item) => survey.text(item, 'the path', site) ?? []);
      if (own.length === 0 && declared instanceof Unknown) continue;
      const children = routesIn(route.get('children'));
      const handler =
        handlerOf(route, ...COMPONENT_KEYS) ??
        (children.length > 0 ? undefined : componentFile(itemsOf(route.get('children'))[0]));
      const location = locationOf(site);
      const inner = this.renderedBy(route);
      for (const text of own.length > 0 ? own : ['']) {
        const path = joinPath(text.startsWith('/') ? base : parent, text);
        const folder = joinPath(path.replace(/\*$/, ''));
        const hasView = COMPONENT_KEYS.some((key) => route.props.has(key));
        const hasIndex = this.hasIndex(children, path, base, 0);
        if (hasView && children.length + inner.length > 0)
          survey.addLayout({ path: folder, ...(handler ? { file: handler } : location) });
        const isEnd = children.length === 0 ? inner.length === 0 : own.length > 0 && hasView && !hasIndex;
        if (isEnd) survey.addPage({ path, ...location, handler, note: redirectOf(route) });
        survey.declarations.push({ site: route.site, path, parent, handler, hasChildren: children.length > 0 });
        this.readRoutes(children, base, path, depth + 1);
        for (const table of inner) this.readRoutes(table.routes, folder, folder, depth + 10);
      }
    }
  }

  /** Whether a child answers at its parent's own path. */
  private hasIndex(children: Value[], path: string, base: string, depth: number): boolean {
    return (
      depth < MAX_DEPTH &&
      children.some((child) => {
        const own = field(child, 'path');
        const isSame = !own || (typeof own === 'string' && own.startsWith('/') && joinPath(base, own) === path);
        const below = routesIn(field(child, 'children'));
        return child instanceof Struct && isSame && (below.length === 0 || this.hasIndex(below, path, base, depth + 1));
      })
    );
  }
}

function findTables(survey: Survey): { tables: Table[]; base: string } {
  const baseOf = (router: string, options: Value): string =>
    (router.includes('Hash') ? '/#' : '') + (basePath(survey, field(options, 'basename')) ?? '');
  const tables = survey
    .callsTo(LIBRARY, /^(?:create(?:Browser|Hash|Memory)Router|useRoutes)$/)
    .map(({ site, name, args }): Table => ({
      site,
      routes: args[0],
      base: name === 'useRoutes' ? undefined : baseOf(name, args[1]),
    }));
  let base = '';
  for (const source of survey.scriptsMatching(/<(?:\w+\.)?(?:Routes|Switch|\w*Router)\b/)) {
    for (const node of findAll(source.program, 'JSXElement')) {
      const tag = node.openingElement.name;
      if (!/(?:Routes|Switch|Router)$/.test(nameOf(tag) ?? '')) continue;
      const name = exportName(survey.evaluator.evaluate(tag, survey.evaluator.modules.scopeOf(source))) ?? '';
      const site = { source, node };
      if (name === 'Routes' || name === 'Switch')
        tables.push({ site, routes: field(survey.evaluator.valueAt(site), 'children') });
      else if (name.endsWith('Router')) base ||= baseOf(name, survey.evaluator.valueAt(site));
    }
  }
  return { tables, base };
}

export const libraryRoutes: RouteReader = {
  name: 'react-router',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      survey.library = (origin, [elements]) =>
        /\.createRoutesFrom(?:Elements|Children)$/.test(origin) ? [elements] : undefined;
      const { tables, base } = findTables(survey);
      new Tables(survey, tables).read(base);
    }),
};

export default [libraryRoutes];

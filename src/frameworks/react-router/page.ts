import type { Node } from 'oxc-parser';
import type { Declaration } from '../../project/abilities/routes.ts';
import { importsOf } from '../../source/syntax/module-shape.ts';
import { findAll, keyOf, nameOf, stringOf } from '../../source/syntax/walk.ts';
import { className } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { draftedPage, type PageRequest } from '../../workflows/generate/code/drafted.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';
import { elementOf, importComponent, pageComponent, type Component, type Parameters } from '../react/view.ts';
import { libraryRoutes } from './routes.ts';
import { belowBase, placeAmong, type Place } from './siblings.ts';

/** React Router's catch-all has no name. */
export function routerPath(path: UrlPath): string {
  return path.spelled(() => '*');
}

export function routerParameters(path: UrlPath, library: string, typeArgument = ''): Parameters {
  const names = path.parameters.map(({ kind, name }) => (kind === 'rest' ? `'*': ${name}` : name));
  return {
    import: `import { useParams } from '${library}';`,
    statement: `const { ${names.join(', ')} } = useParams${typeArgument}();`,
  };
}

/** The attributes of a `<Route>`, or the properties of a route object. */
function settingsOf(node: Node): Map<string | undefined, Node | null> {
  if (node.type === 'ObjectExpression')
    return new Map(node.properties.map((item) => [keyOf(item), 'value' in item ? item.value : null]));
  const attributes = node.type === 'JSXElement' ? node.openingElement.attributes : [];
  return new Map(attributes.flatMap((item) => (item.type === 'JSXAttribute' ? [[nameOf(item.name), item.value]] : [])));
}

/** In full where the siblings write theirs in full. */
function writtenPath({ siblings, rest, beside }: Place): string {
  const absolute = siblings
    .map(({ site, path }) => ({ path, written: stringOf(settingsOf(site.node).get('path')) ?? '' }))
    .findLast(({ written }) => written.length > 0 && written !== '*');
  if (!absolute?.written.startsWith('/')) return routerPath(rest).slice(1);
  const base = absolute.path.slice(0, absolute.path.length - absolute.written.replace(/\/$/, '').length);
  const parent = beside.parent.slice(base.replace(/\/$/, '').length).replace(/\/$/, '');
  return (parent + routerPath(rest)).replace(/(?<=.)\/$/, '');
}

function entryCode(draft: Draft, place: Place, shown: Component): string {
  const { source, node } = place.example.site;
  const component = importComponent(draft, source, shown);
  const element = elementOf(draft, shown, component);
  const path = writtenPath(place);
  const prefersType = settingsOf(node).has('Component') && element === `<${component} />`;
  if (node.type === 'JSXElement') {
    if (isVersion5(draft)) return `<Route exact path="${path}" component={${component}} />`;
    const view = prefersType ? `Component={${component}}` : `element={${element}}`;
    return `<Route ${path ? `path="${path}"` : 'index'} ${view} />`;
  }
  const usesElement = !prefersType && findAll(source.program, 'JSXElement').length > 0;
  const entries = [
    path ? `path: '${path}'` : 'index: true',
    usesElement ? `element: ${element}` : `Component: ${component}`,
  ];
  return source.textOf(node).includes('\n') ? `{\n  ${entries.join(',\n  ')},\n}` : `{ ${entries.join(', ')} }`;
}

function isVersion5(draft: Draft): boolean {
  return draft.major('react-router-dom') < 6;
}

/** React Router as a library: a `<Route>` element or a route object. */
async function planReactRouterRoute(draft: Draft, request: PageRequest): Promise<string> {
  const { routes, declarations = [] } = await draft.routes(libraryRoutes);
  const path = belowBase(request.path, declarations);
  path.assertFree(routes);
  const place = placeAmong(declarations, path);
  if (!place) {
    const name = request.component?.match(/^[\w -]+$/) ? className(request.component) : `${path.name}Page`;
    throw draft.notUnderstood(
      'No list of routes was found to add to: neither <Routes> nor an array given to createBrowserRouter or useRoutes.',
      `<Route path="${routerPath(request.path)}" element={<${name} />} />`,
    );
  }
  const library = draft.dependency('react-router-dom') ?? 'react-router';
  const keys = path.parameters.map(({ name }) => `${name}: string`).join('; ');
  const typeArgument = isVersion5(draft) && draft.isTyped(draft.sourceFolder) ? `<{ ${keys} }>` : '';
  const pagesOf = (entries: Declaration[]): string[] =>
    entries.flatMap(({ handler, hasChildren }) => (handler && !hasChildren ? handler : []));
  const others = pagesOf(pagesOf(place.siblings).length > 0 ? place.siblings : declarations);
  const component = pageComponent(draft, request, routerParameters(path, library, typeArgument), others);

  // Version 5 takes the first route whose path is a prefix of the URL.
  const [side, { source, node }] = isVersion5(draft)
    ? (['before', (place.siblings[0] ?? place.beside).site] as const)
    : ([place.side, place.beside.site] as const);
  const edit = draft.edit(source);
  const code = entryCode(draft, place, component);
  if (code.startsWith('<') && !importsOf(source).some(({ local }) => local === 'Route'))
    edit.importName('Route', library);
  if (node.parent?.type === 'ArrayExpression') edit.addItem(side, node, code);
  else edit.place(side, node, code);
  if (place.layout) draft.notes.push(`It is shown inside ${place.layout}.`);
  return path.text;
}

export default draftedPage(planReactRouterRoute);

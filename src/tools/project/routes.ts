import { z } from 'zod';
import { placeText } from '../../core/diagnostic.ts';
import { counted, firstLines, indent, lines } from '../../core/text.ts';
import type { Layout, Route } from '../../project/abilities/routes.ts';
import { flag, projectScope, word } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { paramsOf } from '../../workflows/routes/route-path.ts';
import type { RouteMap } from '../../workflows/routes/routes.ts';

const MOST_LINES = 120;
const MOST_LAYOUTS = 20;
const MOST_UNREAD = 10;

function routeLine({ methods, kind, path, handler, name, note, ...place }: Route): string {
  const isPlainPage = kind === 'page' && methods.join() === 'GET';
  const label = isPlainPage ? 'page' : methods.join(',') || '(no method)';
  const remarks = [name, note].filter(Boolean).join('; ');
  return [label, path, placeText(place), handler && `→ ${handler}`, remarks && `(${remarks})`]
    .filter(Boolean)
    .join(' ');
}

function layoutLine({ path, file, note }: Layout): string {
  return `${path} ${file}${note ? ` (${note})` : ''}`;
}

function headline({ routes, frameworks, unread, total }: RouteMap & { total: number }): string {
  const partial = unread.length > 0 ? ', not all could be read' : '';
  if (frameworks.length === 0)
    return unread.length > 0
      ? 'No routes could be read'
      : 'No routes: no known router or web framework was found. detect_framework shows what is here.';
  const pages = routes.filter(({ kind }) => kind === 'page').length;
  const kinds = pages > 0 && pages < routes.length ? `: ${counted(pages, 'page')}, ${routes.length - pages} api` : '';
  const count = routes.length < total ? `${routes.length} of ${counted(total, 'route')}` : counted(total, 'route');
  return `${count} (${frameworks.join(', ')})${kinds}${partial}`;
}

const routeMap = defineTool({
  name: 'route_map',
  effect: 'read',
  listed: true,
  description: "The app's page and API routes, with methods and files. Needs no server.",
  keywords: 'list urls endpoints paths router pages layouts sitemap',
  input: {
    type: z.enum(['page', 'api', 'layout', 'all']).optional(),
    pathPrefix: word.optional(),
    pathContains: word.optional(),
    dynamic: flag,
    ...projectScope,
  },
  unlistedInput: ['dynamic', 'package', 'target'],
  async run({ type = 'all', pathPrefix = '', pathContains = '', dynamic, ...scope }, app, call) {
    const { Routes } = await import('../../workflows/routes/routes.ts');
    const map = await app.use(Routes).map(scope, call);
    const matches = (kind: string, path: string): boolean =>
      (type === 'all' || type === kind) &&
      path.startsWith(pathPrefix.replace(/^\/?/, '/')) &&
      path.toLowerCase().includes(pathContains.toLowerCase()) &&
      (dynamic === undefined || dynamic === paramsOf(path).length > 0);
    return {
      ...map,
      routes: map.routes.filter(({ kind, path }) => matches(kind, path)),
      layouts: map.layouts.filter(({ path }) => matches('layout', path)),
      total: map.routes.length,
    };
  },
  text: (map, { type }) =>
    lines(
      type === 'layout' ? counted(map.layouts.length, 'layout') : headline(map),
      indent(firstLines(map.unread, MOST_UNREAD)),
      firstLines(map.routes.map(routeLine), MOST_LINES, ': narrow with pathPrefix, type or package'),
      type !== 'layout' && map.layouts.length > 0 && 'layouts:',
      indent(
        firstLines(
          map.layouts.map(layoutLine),
          type === 'layout' ? MOST_LINES : MOST_LAYOUTS,
          ': narrow with type "layout" and pathPrefix',
        ),
      ),
    ),
});

export const routeTools: Tool[] = [routeMap];

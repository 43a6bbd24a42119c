import path from 'node:path';
import { nameOf, stringOf } from '../../source/syntax/walk.ts';
import { kebabCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { draftedPage, type PageRequest } from '../../workflows/generate/code/drafted.ts';
import { unnested } from '../../workflows/generate/code/flat-name.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import type { Segment, UrlPath } from '../../workflows/generate/code/url-path.ts';
import { exportedFunction, jsxExtension } from '../../workflows/generate/components/conventions.ts';
import { routerParameters, routerPath } from '../react-router/page.ts';
import { belowBase, placeAmong } from '../react-router/siblings.ts';
import { viewOf } from '../react/view.ts';
import { frameworkRoutes } from './routes.ts';

const { posix } = path;
const HELPERS = '@react-router/dev/routes';

function flatSegment({ kind, name, optional }: Segment): string {
  if (kind === 'text') return name.replaceAll('.', '[.]');
  return kind === 'rest' ? '$' : optional ? `($${name})` : `$${name}`;
}

function addModule(draft: Draft, stem: string, request: PageRequest): string {
  const file = `${stem}.${jsxExtension(draft, posix.dirname(stem))}`;
  const library = draft.dependency('@remix-run/react') ?? 'react-router';
  const { name, imports, body } = viewOf(draft, file, request, routerParameters(request.path, library));
  const page = exportedFunction({ name, signature: '()', body }, { exportStyle: 'default', isArrow: false });
  draft.add(file, paragraphs(imports, page));
  return file;
}

function addFlatRoute(draft: Draft, folder: string, route: UrlPath, request: PageRequest): void {
  const name = unnested(draft, folder, route.visible.map(flatSegment)).join('.') || '_index';
  const usesFolders = draft.neighbours.files.some(
    (file) => file.startsWith(`${folder}/`) && /\/route\.\w+$/.test(file),
  );
  addModule(draft, posix.join(folder, name, usesFolders ? 'route' : ''), request);
}

/** React Router's framework mode, and Remix: an entry in routes.ts, or a file by the flat convention. */
async function planFrameworkRoute(draft: Draft, request: PageRequest): Promise<string> {
  const { routes, declarations = [] } = await draft.routes(frameworkRoutes);
  const route = belowBase(request.path, declarations);
  route.assertFree(routes);
  const { survey } = draft;
  const appFolder = draft.inPackage(
    survey.text(survey.setting('react-router', 'appDirectory'), 'appDirectory') ?? 'app',
  );
  const config = draft.neighbours.read(`${appFolder}/routes.ts`) ?? draft.neighbours.read(`${appFolder}/routes.js`);
  if (!config || /\bflatRoutes\(/.test(config.text)) {
    const folder = /rootDirectory: *["']([^"']+)/.exec(config?.text ?? '')?.[1] ?? 'routes';
    addFlatRoute(draft, posix.join(appFolder, folder), request.path, request);
    return route.text;
  }

  const isHelperCall = ({ site: { node } }: (typeof declarations)[number]): boolean =>
    node.type === 'CallExpression' && ['route', 'index', 'layout'].includes(nameOf(node.callee) ?? '');
  // Helpers bound by `relative()` take their files from another folder.
  const place = placeAmong(
    declarations.filter((entry) => isHelperCall(entry) && !/\brelative\(/.test(entry.site.source.text)),
    route,
  );
  const stem = kebabCase(request.path.name);
  if (!place) {
    const snippet = `route('${routerPath(request.path).slice(1)}', 'routes/${stem}.tsx'),`;
    throw draft.notUnderstood(`${config.path.relative} has no list of route() calls to add to.`, snippet);
  }
  const { example, beside, side, rest, layout } = place;
  const folder = example.hasChildren || !example.handler ? `${appFolder}/routes` : posix.dirname(example.handler);
  const file = addModule(draft, `${folder}/${stem}`, request);
  const given = example.site.node.type === 'CallExpression' ? example.site.node.arguments.map(stringOf) : [];
  const module =
    (given.some((text) => text?.startsWith('./')) ? './' : '') + posix.relative(`/${appFolder}`, `/${file}`);

  const edit = draft.edit(beside.site.source);
  const own = routerPath(rest).slice(1);
  const code = own
    ? `${edit.importName('route', HELPERS)}('${own}', '${module}')`
    : `${edit.importName('index', HELPERS)}('${module}')`;
  edit.addItem(side, beside.site.node, code);
  if (layout) draft.notes.push(`It is shown inside ${layout}.`);
  return route.text;
}

export default draftedPage(planFrameworkRoute);

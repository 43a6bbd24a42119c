import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { itemsOf } from '../../source/syntax/evaluation/values.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { withinSection } from '../../workflows/generate/code/sections.ts';
import { inBrackets, type UrlPath } from '../../workflows/generate/code/url-path.ts';
import { isGroup } from '../../workflows/routes/route-path.ts';

const { posix } = path;

export interface NextRouter {
  kind: 'app' | 'pages';
  /** Relative to the workspace. */
  root: string;
  /** Every file under the root, from there. */
  files: string[];
  basePath: string;
}

/** The App Router where there is one, unless the caller or the route's neighbours say otherwise. */
export function nextRouter(draft: Draft, route: UrlPath, wanted?: NextRouter['kind']): NextRouter {
  const { pkg, survey } = draft;
  const basePath = survey.text(survey.setting('next', 'basePath'), 'basePath') ?? '';
  const routers = (['app', 'pages'] as const).flatMap((kind) => {
    const root = pkg.first(kind, `src/${kind}`);
    return root && (wanted ?? kind) === kind
      ? { kind, root: draft.inPackage(root), files: survey.filesUnder(root), basePath }
      : [];
  });
  const first = route.visible[0]?.name;
  const holdsSection = ({ files }: NextRouter): boolean =>
    files.some((file) => file.split(/[/.]/).find((part) => !isGroup(part)) === first);
  const isInUse = ({ kind, files }: NextRouter): boolean =>
    files.some((file) => kind === 'pages' || /(?:^|\/)(?:page|layout|route)\./.test(file));
  const router = routers.filter(isInUse).find(holdsSection) ?? routers.find(isInUse) ?? routers[0];
  if (router) return router;
  throw new ToolError(`${pkg.name} has no ${wanted ?? 'app or pages'} folder. Make it, then repeat this call.`);
}

/** The ending that makes a file count: `tsx`, or `page.tsx` under `pageExtensions`. */
export function routedEnding({ survey }: Draft, extension: string): string {
  const declared = itemsOf(survey.setting('next', 'pageExtensions')).filter((item) => typeof item === 'string');
  const fitting = (wanted: string): string | undefined =>
    declared.find((ending) => `.${ending}`.endsWith(`.${wanted}`));
  return declared.includes(extension) ? extension : (fitting(extension) ?? fitting(`${extension}x`) ?? extension);
}

function assertNamesAgree({ root, files }: NextRouter, names: string[]): void {
  for (const file of files) {
    const parts = file
      .replace(/\]\.[\w.]+$/, ']')
      .split('/')
      .filter((part) => !isGroup(part));
    const index = names.findIndex((name, at) => name !== parts[at]);
    const [ours = '', theirs = ''] = [names[index], parts[index]];
    if (ours.startsWith('[') && theirs.startsWith('[') && ours.includes('...') === theirs.includes('...')) {
      throw new ToolError(
        `${root}/${file} calls that parameter ${theirs}, and Next allows one name a level. Use ${theirs}.`,
      );
    }
  }
}

/** A route's folder. It joins the route group that holds its section, or else the home page's. */
export function routeFolder(router: NextRouter, route: UrlPath): string {
  const { kind, root, files } = router;
  if (route.parameters.some((item) => item.kind === 'parameter' && item.optional)) {
    throw new ToolError('Next has no optional parameter. Add both routes, or end the path in [[...slug]].');
  }
  const names = route.visible.map(inBrackets);
  assertNamesAgree(router, names);
  if (kind === 'pages') return posix.join(root, ...names);
  if (route.segments.length > names.length) return posix.join(root, ...route.segments.map(inBrackets));

  const hasTopLayout = files.some((file) => file.startsWith('layout.'));
  const inGroup = (name: string): string | undefined =>
    files.find((file) => new RegExp(`^\\([^/]+\\)/${name}\\.`).test(file));
  const home = inGroup('page') ?? (hasTopLayout ? undefined : inGroup('layout'));
  const staysOutside = names[0] === 'api' || (names.length === 0 && hasTopLayout);
  const foldersOf = (file: string): string[] => file.split('/').slice(0, -1);
  return posix.join(
    root,
    ...withinSection(names, files.map(foldersOf), isGroup, home && !staysOutside ? foldersOf(home) : []),
  );
}

/** The file of a route of the Pages Router: an index where the folder exists. */
export function pagesFile(draft: Draft, folder: string, ending: string): string {
  return `${folder}${draft.exists(folder) ? '/index' : ''}.${ending}`;
}

/** `{ id: string; slug?: string[] }`. */
export function paramsType({ parameters }: UrlPath): string {
  const members = parameters.map(
    ({ name, kind, optional }) => `${name}${optional ? '?' : ''}: string${kind === 'rest' ? '[]' : ''}`,
  );
  return `{ ${members.join('; ')} }`;
}

/** From Next 15, `params` is a promise. */
export function awaitsParams(draft: Draft): boolean {
  return draft.major('next') >= 15;
}

/** The parameter by which a page or a handler gets its `params`. */
export function paramsParameter(draft: Draft, route: UrlPath, isTyped: boolean): string {
  const type = awaitsParams(draft) ? `Promise<${paramsType(route)}>` : paramsType(route);
  return isTyped ? `{ params }: { params: ${type} }` : '{ params }';
}

import path from 'node:path';
import type { RouteReader } from '../../project/abilities/routes.ts';
import { itemsOf } from '../../source/syntax/evaluation/values.ts';
import { findAll, keyOf, nameOf, stringOf } from '../../source/syntax/walk.ts';
import { fromBrackets, isGroup, joinPath } from '../../workflows/routes/route-path.ts';
import { HTTP_METHODS, Survey } from '../../workflows/routes/survey.ts';

const DEFAULT_EXTENSIONS = ['tsx', 'ts', 'jsx', 'js'];
const INTERCEPTION = /^(?:\(\.{1,3}\))+/;
const GENERATED_FILES: Record<string, string> = {
  sitemap: 'sitemap.xml',
  robots: 'robots.txt',
  manifest: 'manifest.webmanifest',
};

interface RouterFile {
  /** From the package. */
  file: string;
  folders: string[];
  /** Without its extension. */
  name: string;
}

function routerFiles(survey: Survey, router: string, extensions: string[]): RouterFile[] {
  const root = survey.pkg.first(router, `src/${router}`);
  return (root ? survey.filesUnder(root) : []).flatMap((file) => {
    const extension = extensions.find((candidate) => file.endsWith(`.${candidate}`));
    if (!extension || file.endsWith('.d.ts')) return [];
    return {
      file: `${root}/${file}`,
      folders: file.split('/').slice(0, -1),
      name: path.basename(file, `.${extension}`),
    };
  });
}

/** The URL segments of an App Router folder. For one that intercepts, those of the route that it intercepts. */
function appSegments(folders: string[]): string[] {
  const segments: string[] = [];
  for (const folder of folders.filter((name) => !isGroup(name) && !name.startsWith('@'))) {
    const marker = INTERCEPTION.exec(folder)?.[0] ?? '';
    const up = marker === '(...)' ? segments.length : marker.split('(..)').length - 1;
    segments.length = Math.max(0, segments.length - up);
    segments.push(fromBrackets(folder.slice(marker.length)).replace(/%5F/gi, '_'));
  }
  return segments;
}

function readAppRouter(survey: Survey, base: string, files: RouterFile[]): void {
  const routable = files.filter(({ folders }) => !folders.some((folder) => folder.startsWith('_')));
  const pathOf = ({ folders }: RouterFile): string => joinPath(base, ...appSegments(folders));
  const slotOf = ({ folders }: RouterFile): string | undefined =>
    folders.findLast((folder) => folder.startsWith('@') && folder !== '@children');
  const intercepts = ({ folders }: RouterFile): boolean => folders.some((folder) => INTERCEPTION.test(folder));
  const isPlainPage = (entry: RouterFile): boolean => entry.name === 'page' && !slotOf(entry) && !intercepts(entry);
  const pages = new Set(routable.filter(isPlainPage).map(pathOf));

  for (const entry of routable) {
    const { file, name, folders } = entry;
    const [routePath, slot] = [pathOf(entry), slotOf(entry)];
    const generated = name === 'sitemap' || folders.length === 0 ? GENERATED_FILES[name] : undefined;
    if (name === 'route') survey.addHandlerFile(routePath, file);
    else if (typeof generated === 'string') {
      survey.add({ path: joinPath(routePath, generated), methods: ['GET'], kind: 'api', ...survey.locate(file) });
    } else if (name === 'layout' || name === 'template') {
      survey.addLayout({ path: routePath, ...survey.locate(file), note: slot && `slot ${slot}` });
    } else if (isPlainPage(entry)) survey.addPage({ path: routePath, ...survey.locate(file) });
    else if (name === 'page') {
      const page = { path: routePath, ...survey.locate(file), note: intercepts(entry) ? 'intercepts' : `slot ${slot}` };
      // A slot's page makes a route of its own where no other page has that path.
      if (intercepts(entry) || pages.has(routePath)) survey.addLayout(page);
      else {
        pages.add(routePath);
        survey.addPage(page);
      }
    }
  }
}

/** The methods that an API route of the Pages Router tests `req.method` for. It is called for any. */
function testedMethods(survey: Survey, file: string): string[] {
  const program = survey.source(file)?.program;
  if (!program) return [];
  const compared = [
    ...findAll(program, 'BinaryExpression').map(({ left, right }) => ({ subject: left, values: [right] })),
    ...findAll(program, 'SwitchStatement').map(({ discriminant, cases }) => ({
      subject: discriminant,
      values: cases.map(({ test }) => test),
    })),
  ];
  const tested = compared
    .filter(({ subject }) => (keyOf(subject) ?? nameOf(subject)) === 'method')
    .flatMap(({ values }) => values.map(stringOf));
  return HTTP_METHODS.filter((method) => tested.includes(method));
}

function readPagesRouter(survey: Survey, base: string, files: RouterFile[]): void {
  for (const { file, folders, name } of files) {
    const segments = [...folders, name === 'index' ? '' : name];
    const route = { path: joinPath(base, ...segments.map(fromBrackets)), ...survey.locate(file) };
    const special = folders.length === 0 ? name : '';
    if (special === '_app' || special === '_document') survey.addLayout({ ...route, path: joinPath(base) });
    else if (['_error', '404', '500'].includes(special))
      survey.addLayout({ ...route, path: joinPath(base), note: 'error page' });
    else if (segments[0] === 'api') {
      const tested = testedMethods(survey, file);
      survey.add({
        ...route,
        methods: ['ALL'],
        kind: 'api',
        note: tested.length > 0 ? `tests for ${tested.join(', ')}` : undefined,
      });
    } else survey.addPage(route);
  }
}

export const nextRoutes: RouteReader = {
  name: 'next',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const base = survey.text(survey.setting('next', 'basePath'), 'basePath') ?? '';
      const declared = itemsOf(survey.setting('next', 'pageExtensions')).flatMap(
        (item) => survey.text(item, 'pageExtensions') ?? [],
      );
      const extensions = (declared.length > 0 ? declared : DEFAULT_EXTENSIONS).toSorted((a, b) => b.length - a.length);
      readAppRouter(survey, base, routerFiles(survey, 'app', extensions));
      readPagesRouter(survey, base, routerFiles(survey, 'pages', extensions));
    }),
};

export default [nextRoutes];

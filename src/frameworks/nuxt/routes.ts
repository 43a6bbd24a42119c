import { field, itemsOf, Struct } from '../../source/syntax/evaluation/values.ts';
import { findAll, nameOf } from '../../source/syntax/walk.ts';
import { fromBrackets, isGroup, joinPath } from '../../workflows/routes/route-path.ts';
import type { RouteReader } from '../../project/abilities/routes.ts';
import { Survey } from '../../workflows/routes/survey.ts';
import { fromVuePath } from '../vue/routes.ts';

const PAGE_ENDING = /(?:\.(?:client|server))?\.(?:vue|[jt]sx?|mjs)$/;
const HANDLER_ENDING =
  /(?:\.(get|head|post|put|patch|delete|options|connect|trace))?(?:\.(?:dev|prod))?\.[cm]?[jt]sx?$/;
const IGNORED = /(?:^|\/)[-.][^/]*$|\.(?:spec|test|stories|d)\.\w+$/;

function segmentsOf(stem: string): string[] {
  const segments = stem.split('/').filter((segment) => !isGroup(segment));
  return (segments.at(-1) === 'index' ? segments.slice(0, -1) : segments).map(fromBrackets);
}

function pageMeta(survey: Survey, file: string): Struct | undefined {
  const source = survey.pkg.text(file)?.includes('definePageMeta') ? survey.source(file) : undefined;
  const call =
    source && findAll(source.program, 'CallExpression').find(({ callee }) => nameOf(callee) === 'definePageMeta');
  const meta = source && call?.arguments[0] && survey.evaluator.valueAt({ source, node: call.arguments[0] });
  return meta instanceof Struct ? meta : undefined;
}

/** Pages by Nuxt's rules, which Vue Router's own file routing shares. */
function readPageFolder(survey: Survey, folder: string, base: string): void {
  const files = survey.filesUnder(folder).filter((file) => PAGE_ENDING.test(file) && !IGNORED.test(file));
  const stems = new Set(files.map((file) => file.replace(PAGE_ENDING, '')));
  for (const file of files) {
    const stem = file.replace(PAGE_ENDING, '');
    const meta = pageMeta(survey, `${folder}/${file}`);
    const segments = segmentsOf(stem);
    const declared = (text: string): string =>
      joinPath(base, ...(text.startsWith('/') ? [] : segments.slice(0, -1)), fromVuePath(text));
    const custom = survey.text(field(meta, 'path'), 'the path');
    // A page's catch-all also matches nothing.
    const path = custom === undefined ? joinPath(base, ...segments).replace(/\*\w*$/, '$&?') : declared(custom);
    const page = { path, file: survey.relative(`${folder}/${file}`), line: 1 };
    const isParent = files.some((other) => other.startsWith(`${stem}/`));
    if (isParent) survey.addLayout(page);
    if (!stems.has(`${stem}/index`)) survey.addPage(page);
    for (const alias of itemsOf(field(meta, 'alias')).flatMap((item) => survey.text(item, 'the alias') ?? [])) {
      survey.addPage({ ...page, path: declared(alias), note: `alias of ${path}` });
    }
  }
}

function readServerFolder(survey: Survey, folder: string, base: string): void {
  for (const file of survey.filesUnder(folder)) {
    const ending = HANDLER_ENDING.exec(file);
    if (!ending || IGNORED.test(file)) continue;
    survey.add({
      path: joinPath(base, ...segmentsOf(file.slice(0, ending.index))),
      methods: [ending[1]?.toUpperCase() ?? 'ALL'],
      kind: 'api',
      ...survey.locate(`${folder}/${file}`),
    });
  }
}

function readLayer(survey: Survey, root: string, base: string): void {
  const { pkg } = survey;
  const setting = (...keys: string[]): string | undefined =>
    root === '.' ? survey.text(survey.setting('nuxt', ...keys), keys.join('.')) : undefined;
  const pages = setting('dir', 'pages') ?? 'pages';
  const hasAppFolder = pkg.first(`${root}/app/${pages}`, `${root}/app/app.vue`, `${root}/app/layouts`);
  const source = `${root}/${setting('srcDir') ?? (hasAppFolder ? 'app' : '.')}`;
  const server = setting('serverDir') ?? pkg.first(`${root}/server`, `${source}/server`) ?? 'server';

  if (pkg.has(`${source}/${pages}`)) readPageFolder(survey, `${source}/${pages}`, base);
  else if (root === '.' && pkg.has(`${source}/app.vue`))
    survey.addPage({ path: joinPath(base), ...survey.locate(`${source}/app.vue`) });
  for (const file of survey.filesUnder(`${source}/layouts`)) {
    survey.addLayout({ path: joinPath(base), ...survey.locate(`${source}/layouts/${file}`) });
  }
  readServerFolder(survey, `${server}/api`, joinPath(base, 'api'));
  readServerFolder(survey, `${server}/routes`, base);
}

export const nuxt: RouteReader = {
  name: 'nuxt',
  applies: (pkg) => pkg.uses('nuxt'),
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const base = survey.text(survey.setting('nuxt', 'app', 'baseURL'), 'app.baseURL') ?? '';
      const extended = itemsOf(survey.setting('nuxt', 'extends')).filter((layer) => typeof layer === 'string');
      const local = survey.filesUnder('layers').flatMap((file) => /^([^/]+)\/nuxt\.config\./.exec(file)?.[1] ?? []);
      const layers = [...extended.filter((layer) => layer.startsWith('.')), ...local.map((name) => `layers/${name}`)];
      for (const root of ['.', ...layers]) readLayer(survey, root, base);

      const hooks = survey.setting('nuxt', 'hooks');
      const hook = field(hooks, 'pages:extend');
      if (hook instanceof Struct) survey.cannotRead(hook.site, 'a hook changes the pages');
      const adding = [
        ...extended.filter((layer) => !layer.startsWith('.')),
        ...['@nuxtjs/i18n'].filter((name) => pkg.npmDependency(name)),
      ];
      for (const name of adding) survey.remark(`${pkg.dir.relative}: routes that ${name} adds are not listed`);
    }),
};

export const vueFileRoutes: RouteReader = {
  name: 'vue-router',
  applies: (pkg) => !pkg.uses('nuxt') && /vue-router\/vite/.test(pkg.textMatching(/^vite\.config\./)),
  read: (pkg) => Survey.of(pkg, (survey) => readPageFolder(survey, 'src/pages', '')),
};

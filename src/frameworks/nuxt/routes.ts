import type { RouteReader } from '../../project/abilities/routes.ts';
import { field, itemsOf, Struct } from '../../source/syntax/evaluation/values.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { Survey } from '../../workflows/routes/survey.ts';
import { IGNORED, segmentsOf, readPageFolder } from '../vue-router/page-folder.ts';

const HANDLER_ENDING =
  /(?:\.(get|head|post|put|patch|delete|options|connect|trace))?(?:\.(?:dev|prod))?\.[cm]?[jt]sx?$/;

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

export const nuxtRoutes: RouteReader = {
  name: 'nuxt',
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

export default [nuxtRoutes];

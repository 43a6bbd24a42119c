import type { RouteReader } from '../../project/abilities/routes.ts';
import { field, itemsOf, originOf, Struct, Unknown, type Value } from '../../source/syntax/evaluation/values.ts';
import { handlerOf } from '../../workflows/routes/components.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { locationOf, siteOfKey, Survey } from '../../workflows/routes/survey.ts';
import { basePath } from '../vite/base-path.ts';
import { readPageFolder } from './page-folder.ts';
import { fromVuePath } from './route-path.ts';

function readRecords(survey: Survey, records: Value, base: string, parent: string): void {
  for (const record of itemsOf(records)) {
    if (record instanceof Unknown) survey.cannotRead(record.site, 'routes known only at run time');
    if (!(record instanceof Struct)) continue;
    const site = siteOfKey(record.site, 'path');
    const declared = survey.text(record.get('path'), 'the path', site);
    if (declared === undefined) continue;
    const pathOf = (text: string): string => joinPath(text.startsWith('/') ? base : parent, fromVuePath(text));
    const [name, redirect, children] = [record.get('name'), record.get('redirect'), itemsOf(record.get('children'))];
    const handler = handlerOf(record, 'component');
    const page = {
      path: pathOf(declared),
      ...locationOf(site),
      handler,
      name: typeof name === 'string' ? name : undefined,
      note: redirect ? `redirects${typeof redirect === 'string' ? ` to ${redirect}` : ''}` : undefined,
    };
    const hasIndex = children.some((child) => ['', page.path].includes(field(child, 'path') as string));
    const isMatched = ['component', 'components', 'redirect', 'name'].some((key) => record.props.has(key));
    if (children.length > 0 && handler) survey.addLayout({ path: page.path, file: handler });
    if (!hasIndex && (isMatched || children.length === 0)) survey.addPage(page);
    for (const alias of itemsOf(record.get('alias')).flatMap((item) => survey.text(item, 'the alias') ?? [])) {
      survey.addPage({ ...page, path: pathOf(alias), note: `alias of ${page.path}` });
    }
    if (parent.length < 2000) readRecords(survey, children, base, page.path);
  }
}

const vueRouter: RouteReader = {
  name: 'vue-router',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      for (const { site, args } of survey.callsTo(/^vue-router$/, /^(?:createRouter|)$/)) {
        const [options] = args;
        if (options instanceof Unknown) survey.cannotRead(site, 'routes known only at run time');
        const history = field(options, 'history');
        const base = history instanceof Unknown ? history.clues.args?.[0] : field(options, 'base');
        const isHash = originOf(history)?.includes('Hash') ?? false;
        const root = isHash ? '/#' : (basePath(survey, base) ?? '');
        const routes = field(options, 'routes');
        if (!originOf(routes)?.includes('auto-routes')) readRecords(survey, routes, root, root);
      }
      for (const source of survey.scriptsMatching(/\.addRoutes?\(/)) {
        survey.remark(`${source.path.relative} adds routes at run time, which are not listed`);
      }
    }),
};

const vueFileRoutes: RouteReader = {
  name: 'vue-router',
  applies: (pkg) => /vue-router\/vite/.test(pkg.textMatching(/^vite\.config\./)),
  read: (pkg) => Survey.of(pkg, (survey) => readPageFolder(survey, 'src/pages', '')),
};

export default [vueRouter, vueFileRoutes];

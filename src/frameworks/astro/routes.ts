import type { RouteReader } from '../../project/abilities/routes.ts';
import { field, Struct } from '../../source/syntax/evaluation/values.ts';
import { expandedExports } from '../../source/syntax/module-shape.ts';
import { fromBrackets, joinPath } from '../../workflows/routes/route-path.ts';
import { HTTP_METHODS, locationOf, siteOfKey, Survey } from '../../workflows/routes/survey.ts';

const PAGE = /\.(?:astro|html|mdx?|markdown|mdoc)$/;
const ENDPOINT = /(?<!\.d)\.[jt]s$/;
const HIDDEN = /(?:^|\/)(?:_|\.(?!well-known\/))/;

/** A rest parameter also matches nothing. */
function pathOf(base: string, name: string): string {
  return joinPath(base, ...name.split('/').map((segment) => fromBrackets(segment).replace(/\*\w+$/, '$&?')));
}

function addEndpoint(survey: Survey, path: string, file: string): void {
  const source = survey.source(file);
  const exported = source ? expandedExports(source, survey.sources) : [];
  const handlers = exported.filter(({ name }) => [...HTTP_METHODS, 'ALL'].includes(name));
  const node = handlers[0]?.node;
  if (source && node)
    survey.add({ path, methods: handlers.map(({ name }) => name), kind: 'api', ...locationOf({ source, node }) });
}

function addRedirects(survey: Survey, base: string): void {
  const redirects = survey.setting('astro', 'redirects');
  if (!(redirects instanceof Struct)) return;
  for (const from of redirects.props.keys()) {
    const to = field(redirects.get(from), 'destination') ?? redirects.get(from);
    const note = `redirects${typeof to === 'string' ? ` to ${to}` : ''}`;
    survey.addPage({ path: pathOf(base, from), ...locationOf(siteOfKey(redirects.site, from)), note });
  }
}

const astroRoutes: RouteReader = {
  name: 'astro',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const root = `${survey.text(survey.setting('astro', 'srcDir'), 'srcDir') ?? 'src'}/pages`;
      const base = survey.text(survey.setting('astro', 'base'), 'base') ?? '';
      for (const file of survey.filesUnder(root).filter((name) => !HIDDEN.test(name))) {
        const path = pathOf(base, file.replace(/(?:(?<=^|\/)index)?\.\w+$/, ''));
        if (PAGE.test(file)) survey.addPage({ path, ...survey.locate(`${root}/${file}`) });
        else if (ENDPOINT.test(file)) addEndpoint(survey, path, `${root}/${file}`);
      }
      addRedirects(survey, base);
      if (pkg.npmDependency('@astrojs/starlight'))
        survey.remark('Starlight adds a page for each file of src/content/docs, and those are not listed');
    }),
};

export default [astroRoutes];

import { ToolError } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import { exportsOf } from '../../source/syntax/module-shape.ts';
import { pascalCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { draftedPage, type PageRequest } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import type { Segment } from '../../workflows/generate/code/url-path.ts';
import { exportedFunction, jsxExtension, type FunctionParts } from '../../workflows/generate/components/conventions.ts';
import { returning } from '../react/markup.ts';
import { destructuring, viewOf, type Parameters } from '../react/view.ts';
import {
  awaitsParams,
  nextRouter,
  pagesFile,
  paramsParameter,
  paramsType,
  routedEnding,
  routeFolder,
} from './folders.ts';
import { nextRoutes } from './routes.ts';

const USE_CLIENT = "'use client';";

/** The default export, as a declaration or an arrow as the nearest pages have it. */
function defaultExport(draft: Draft, folder: string, parts: FunctionParts): string {
  const isArrow = draft.neighbours.usual(folder, /(?:\/(?:page|layout)|\bpages\/.+)\.[jt]sx?$/, (source) => {
    const name = exportsOf(source).find((binding) => binding.name === 'default')?.local;
    return name === undefined ? undefined : source.text.includes(`const ${name}`);
  });
  return exportedFunction(parts, { exportStyle: 'default', isArrow: isArrow ?? false });
}

function joined({ kind, name, optional }: Segment): string {
  return kind === 'rest' ? `${name}${optional ? '?.' : '.'}join('/')` : name;
}

function parametersOf(draft: Draft, { path, clientComponent }: PageRequest, isTyped: boolean): Parameters {
  if (!clientComponent) {
    return { statement: `${destructuring(path)}${awaitsParams(draft) ? 'await ' : ''}params;`, show: joined };
  }
  // Beside a Pages Router, the hook's type admits null.
  const type = paramsType(path);
  const call = !isTyped
    ? 'useParams()'
    : draft.pkg.first('pages', 'src/pages')
      ? `useParams() as ${type}`
      : `useParams<${type}>()`;
  return {
    import: "import { useParams } from 'next/navigation';",
    statement: `${destructuring(path)}${call};`,
    show: joined,
  };
}

/** With Cache Components, a page that reads its parameters does not build outside a Suspense boundary. */
function addLoading(draft: Draft, folder: string, ending: string): void {
  const { survey } = draft;
  const isNeeded = [
    survey.setting('next', 'cacheComponents'),
    survey.setting('next', 'experimental', 'cacheComponents'),
  ];
  if (!isNeeded.includes(true) || draft.neighbours.files.some((file) => file.startsWith(`${folder}/loading.`))) return;
  const body = returning('<p>Loading…</p>');
  draft.add(`${folder}/loading.${ending}`, defaultExport(draft, folder, { name: 'Loading', signature: '()', body }));
}

async function planNextPage(draft: Draft, request: PageRequest): Promise<string> {
  const { path, clientComponent } = request;
  const router = nextRouter(draft, path, request.router);
  const route = path.under(router.basePath);
  route.assertFree((await draft.routes(nextRoutes)).routes);
  const folder = routeFolder(router, path);
  const extension = jsxExtension(draft, folder);
  const ending = routedEnding(draft, extension);

  if (router.kind === 'pages') {
    if (path.visible[0]?.name === 'api') throw new ToolError('What is under /api is no page. Use generate_api_route.');
    const file = pagesFile(draft, folder, ending);
    const { name, imports, body } = viewOf(draft, file, request, {
      import: "import { useRouter } from 'next/router';",
      statement: `${destructuring(path)}useRouter().query;`,
      show: (item) => (item.kind === 'rest' ? `[${item.name}].flat().join('/')` : item.name),
    });
    draft.add(file, paragraphs(imports, defaultExport(draft, folder, { name, signature: '()', body })));
    return route.text;
  }

  const file = `${folder}/page.${ending}`;
  const { name, imports, body, readsParameters } = viewOf(
    draft,
    file,
    request,
    parametersOf(draft, request, extension === 'tsx'),
  );
  const takesParams = readsParameters && !clientComponent;
  const signature = `(${takesParams ? paramsParameter(draft, path, extension === 'tsx') : ''})`;
  const page = defaultExport(draft, folder, { name, signature, body, isAsync: takesParams && awaitsParams(draft) });
  draft.add(file, paragraphs(clientComponent && USE_CLIENT, imports, page));
  if (readsParameters) addLoading(draft, folder, ending);
  return route.text;
}

function planNextLayout(draft: Draft, { path, clientComponent }: PageRequest): string {
  if (!draft.pkg.first('app', 'src/app')) {
    throw new ToolError(
      'The Pages Router has no layout files. Make a component with generate_react_component, with a children prop, and wrap the pages in it, or all of them in pages/_app.',
    );
  }
  const router = nextRouter(draft, path, 'app');
  const folder = routeFolder(router, path);
  const layouts = router.files.map((file) => `${router.root}/${file}`).filter((file) => /\/layout\.[\w.]+$/.test(file));
  const existing = layouts.find((file) => file.startsWith(`${folder}/layout.`));
  if (existing)
    throw new ToolError(`${existing} already exists and is not overwritten. Edit it, or choose another route.`);

  const isRoot = !layouts.some((file) => folder.startsWith(file.replace(/layout\.[\w.]+$/, '')));
  const extension = jsxExtension(draft, folder);
  const isTyped = extension === 'tsx';
  const last = path.segments.at(-1);
  const layout = defaultExport(draft, folder, {
    name: `${last?.kind === 'group' ? pascalCase(last.name).replace(/^(?=\d)/, 'Group') : last ? path.name : 'Root'}Layout`,
    signature: isTyped ? '({ children }: { children: ReactNode })' : '({ children })',
    body: returning(isRoot ? '<html lang="en">\n  <body>{children}</body>\n</html>' : '<section>{children}</section>'),
  });
  const imports = lines(isTyped && "import type { ReactNode } from 'react';");
  draft.add(
    `${folder}/layout.${routedEnding(draft, extension)}`,
    paragraphs(clientComponent && USE_CLIENT, imports, layout),
  );
  return path.under(router.basePath).text;
}

export const nextLayout = draftedPage(planNextLayout);
export default draftedPage(planNextPage);

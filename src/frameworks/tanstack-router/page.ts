import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import type { FoundRoute } from '../../project/abilities/routes.ts';
import { ancestorsOf, findAll, keyOf, nameOf } from '../../source/syntax/walk.ts';
import { camelCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { draftedPage, type PageRequest } from '../../workflows/generate/code/drafted.ts';
import { unnested } from '../../workflows/generate/code/flat-name.ts';
import { withinSection } from '../../workflows/generate/code/sections.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import type { Segment, UrlPath } from '../../workflows/generate/code/url-path.ts';
import { exportedFunction, jsxExtension } from '../../workflows/generate/components/conventions.ts';
import { isGroup } from '../../workflows/routes/route-path.ts';
import { importComponent, pageComponent, viewOf } from '../react/view.ts';
import { routesFolder, tanStackRoutes } from './routes.ts';

const { posix } = path;
const LIBRARY = '@tanstack/react-router';
const TREE_TIMEOUT_MS = 60_000;
/** The router's Vite plugin writes the tree as soon as the config is resolved, with the project's own options. */
const RESOLVE_CONFIG = "await (await import('vite')).resolveConfig({}, 'serve'); process.exit(0);";

function segmentOf({ kind, name, optional }: Segment): string {
  if (kind === 'parameter') return optional ? `{-$${name}}` : `$${name}`;
  return kind === 'rest' ? '$' : name;
}

function declaring({ parameters }: UrlPath, call: string): string {
  const names = parameters.map(({ kind, name }) => (kind === 'rest' ? `_splat: ${name}` : name));
  return `const { ${names.join(', ')} } = ${call};`;
}

function isPathless(segment: string): boolean {
  return segment.startsWith('_') || isGroup(segment);
}

/** The segments of a route's file name, with the pathless layouts of its section or else of the home page. */
function segmentsAmong(files: string[], route: UrlPath): string[] {
  const segments = route.segments.map((segment) => segmentOf(segment).replaceAll('.', '[.]'));
  if (segments.some(isPathless)) return segments;
  const existing = files.map((file) => file.replace(/(?:\.lazy)?\.\w+$/, '').split(/[/.](?![^[]*\])/));
  const home = existing.find((parts) => parts.at(-1) === 'index' && parts.slice(0, -1).every(isPathless));
  return withinSection(segments, existing, isPathless, home?.slice(0, -1) ?? []);
}

function addFileRoute(draft: Draft, folder: string, request: PageRequest): void {
  const own = draft.neighbours.files
    .filter((file) => file.startsWith(`${folder}/`))
    .map((file) => file.slice(folder.length + 1));
  const names = unnested(draft, folder, segmentsAmong(own, request.path));
  const isFlat =
    !own.some((file) => file.includes('/')) && own.some((file) => /^[^.]+\.(?!lazy\.)[^.]+\.\w+$/.test(file));
  // With routes below it, it is their index: as their parent it would have to wrap them.
  const isIndex =
    names.every(isPathless) || own.some((file) => file.replaceAll('/', '.').startsWith(`${names.join('.')}.`));
  const stem = [...names, ...(isIndex ? ['index'] : [])].join(isFlat ? '.' : '/');
  const file = `${folder}/${stem}.${jsxExtension(draft, folder)}`;
  const id = `/${[...names, ...(isIndex ? [''] : [])].join('/')}`.replaceAll('[.]', '.');

  const { name, imports, body } = viewOf(draft, file, request, {
    statement: declaring(request.path, 'Route.useParams()'),
  });
  const page = exportedFunction({ name, signature: '()', body }, { exportStyle: 'named', isArrow: false });
  draft.add(
    file,
    paragraphs(
      lines(`import { createFileRoute } from '${LIBRARY}';`, imports),
      `export const Route = createFileRoute('${id}')({\n  component: ${name},\n});`,
      // An exported component would not be split into a chunk of its own.
      page.replace(/^export /, ''),
    ),
  );
  draft.afterWriting = () => regenerateTree(draft);
}

async function regenerateTree({ pkg, context: { app, call }, notes, sourceFolder }: Draft): Promise<string[]> {
  const config = pkg.textMatching(/^vite\.config\./);
  const declared = /generatedRouteTree["']?:\s*["']([^"']+)/.exec(config + pkg.text('tsr.config.json'))?.[1];
  const usual = posix.relative(`/${pkg.dir.relative}`, `/${sourceFolder}`);
  const tree = declared ?? pkg.first(`./${usual}/routeTree.gen.js`) ?? `./${usual}/routeTree.gen.ts`;
  const before = pkg.text(tree);
  if (/@tanstack\/(?:router-(?:vite-)?plugin|react-start)/.test(config)) {
    const command = { program: 'node', args: ['--input-type=module', '-e', RESOLVE_CONFIG], cwd: pkg.dir };
    await app.runner.run(command, call, { timeoutMs: TREE_TIMEOUT_MS, unlisted: true });
  }
  if (pkg.text(tree) !== before) return [posix.join(pkg.dir.relative, tree)];
  notes.push('The route tree was not regenerated. Start the dev server or run tsr generate; until then types fail.');
  return [];
}

function addCodeRoute(draft: Draft, request: PageRequest, routes: FoundRoute[]): void {
  const route = `/${request.path.visible.map(segmentOf).join('/')}`;
  const declaration = (name: string, root: string, component: string, create = 'createRoute'): string =>
    `const ${name} = ${create}({\n  getParentRoute: () => ${root},\n  path: '${route}',\n  component: ${component},\n});`;
  const variable = `${camelCase(request.path.name)}Route`;
  const trees = draft.neighbours.mentioning(/\.addChildren\(/).flatMap((source) =>
    findAll(source.program, 'CallExpression').flatMap(({ callee, arguments: [list] }) => {
      const root =
        callee.type === 'MemberExpression' && keyOf(callee) === 'addChildren' ? nameOf(callee.object) : undefined;
      const last = list?.type === 'ArrayExpression' ? list.elements.at(-1) : undefined;
      return root && last && /root/i.test(root) ? [{ source, root, last }] : [];
    }),
  );
  const [tree] = trees;
  const statement = tree && ancestorsOf(tree.last).find(({ parent }) => parent?.type === 'Program');
  if (!tree || !statement || trees.length > 1) {
    const snippet = `${declaration(variable, 'rootRoute', `${request.path.name}Page`)}\n// and add ${variable} to rootRoute.addChildren([…])`;
    throw draft.notUnderstood('No routes folder was found, and no single rootRoute.addChildren([…]).', snippet);
  }
  const parameters = {
    import: `import { useParams } from '${LIBRARY}';`,
    statement: declaring(request.path, `useParams({ from: '${route}' })`),
  };
  const component = pageComponent(
    draft,
    request,
    parameters,
    routes.flatMap(({ handler }) => handler ?? []),
  );
  const edit = draft.edit(tree.source);
  const name = edit.freeName(variable);
  const code = declaration(
    name,
    tree.root,
    importComponent(draft, tree.source, component),
    edit.importName('createRoute', LIBRARY),
  );
  edit.place('before', statement, code, { apart: true });
  edit.addItem('after', tree.last, name);
}

/** TanStack Router, with routes in files or in code. */
async function planTanStackRoute(draft: Draft, request: PageRequest): Promise<string> {
  const { routes, layouts = [] } = await draft.routes(tanStackRoutes);
  const [base = '/'] = layouts.map((layout) => layout.path).toSorted((a, b) => a.length - b.length);
  const route = request.path.under(base);
  route.assertFree(routes);
  const folder = draft.inPackage(routesFolder(draft.survey)).replace(/\/$/, '');
  if (/virtualRouteConfig/.test(draft.pkg.textMatching(/^vite\.config\./))) {
    throw new ToolError(
      'This project lists its routes in a virtualRouteConfig. Nothing was changed. Add the route there.',
    );
  }
  if (draft.neighbours.files.some((file) => file.startsWith(`${folder}/__root.`))) addFileRoute(draft, folder, request);
  else addCodeRoute(draft, request, routes);
  return route.text;
}

export default draftedPage(planTanStackRoute);

import path from 'node:path';
import type { Node } from 'oxc-parser';
import { SCRIPT_FILE } from '../../core/file-kinds.ts';
import { entriesOf, statOf } from '../../core/files.ts';
import { oneLine } from '../../core/text.ts';
import type { Declaration, FoundRoute, Layout, Reading } from '../../project/abilities/routes.ts';
import { appScripts, type Script } from '../../project/app-scripts.ts';
import type { Package } from '../../project/package.ts';
import { Evaluator, type Library } from '../../source/syntax/evaluation/evaluator.ts';
import {
  Closure,
  field,
  originOf,
  Unknown,
  unwrap,
  type Site,
  type Struct,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { expandedExports } from '../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';
import { Sources } from '../../source/syntax/sources.ts';
import { findAll, keyOf, nameOf } from '../../source/syntax/walk.ts';

export const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

const MAX_ROUTES = 20_000;
const MAX_FOLDER_DEPTH = 24;

export interface Location {
  file: string;
  line: number;
}

/** In a chain of calls, a call is where its method's name is. */
function anchorOf(node: Node): Node {
  return node.type === 'CallExpression' && node.callee.type === 'MemberExpression' ? node.callee.property : node;
}

export function locationOf({ source, node }: Site): Location {
  const { file, line } = source.placeAt(anchorOf(node).start);
  return { file, line };
}

/** Where an object literal has this key, else the site itself. */
export function siteOfKey(site: Site, key: string): Site {
  const property = site.node.type === 'ObjectExpression' && site.node.properties.find((item) => keyOf(item) === key);
  return property ? { ...site, node: property } : site;
}

/** One reader's pass over a JavaScript package: its files, their values, and what has been found in them. */
export class Survey {
  readonly evaluator: Evaluator;
  library?: Library;
  readonly declarations: Declaration[] = [];
  readonly servers: Struct[] = [];
  private scripts?: Script[];
  private readonly routes: FoundRoute[] = [];
  private readonly layouts: Layout[] = [];
  private readonly unread: string[] = [];

  private constructor(
    readonly pkg: Package,
    readonly sources: Sources,
  ) {
    this.evaluator = new Evaluator(sources, pkg.dir, (...call) => this.library?.(...call));
  }

  static async open(pkg: Package): Promise<Survey> {
    return new Survey(pkg, await Sources.open(pkg.workspace));
  }

  static async of(pkg: Package, find: (survey: Survey) => void): Promise<Reading> {
    const survey = await Survey.open(pkg);
    find(survey);
    for (const source of survey.sources.broken()) {
      const { line } = source.placeAt(source.error?.offset ?? 0);
      survey.unread.push(`${source.path.relative}:${line} has a syntax error: ${source.error?.message}`);
    }
    if (survey.evaluator.isExhausted) survey.unread.push(`${pkg.dir.relative}: too much code to follow to its end`);
    const { routes, layouts, unread, declarations, servers } = survey;
    return { routes, layouts, unread, declarations, servers };
  }

  add(route: FoundRoute): void {
    if (this.routes.length >= MAX_ROUTES) throw new Error(`There are over ${MAX_ROUTES} routes.`);
    this.routes.push(route);
  }

  addPage(page: Omit<FoundRoute, 'kind' | 'methods'>): void {
    const { path: routePath, ...rest } = page;
    this.add({ path: routePath, methods: ['GET'], kind: 'page', ...rest });
  }

  addLayout(layout: Layout): void {
    this.layouts.push(layout);
  }

  remark(sentence: string): void {
    this.unread.push(sentence);
  }

  /** Records what could not be read, quoting the code. */
  cannotRead(site: Site, problem: string): void {
    const { file, line } = locationOf(site);
    const code = site.source.text.slice(anchorOf(site.node).start, site.node.end);
    this.unread.push(`${file}:${line} ${problem}: ${oneLine(code, 70)}`);
  }

  /** The text of a value, if it is known or has a default. Otherwise says so, unless the value is absent. */
  text(value: Value, what: string, site?: Site): string | undefined {
    if (typeof value === 'string') return value;
    if (!(value instanceof Unknown)) return undefined;
    const { fallback } = value.clues;
    const problem =
      fallback === undefined ? 'is known only at run time' : `is taken at its default, ${fallback || '/'}`;
    this.cannotRead(site ?? value.site, `${what} ${problem}`);
    return fallback;
  }

  /** From the workspace, for a path from the package. */
  relative(name: string): string {
    return path.posix.join(this.pkg.dir.relative, name);
  }

  source(name: string): SourceFile | undefined {
    const file = this.pkg.workspace.find(name, this.pkg.dir);
    return file && this.sources.read(file);
  }

  /** Every file under a folder of the package, from that folder. Routers do not heed ignore files. */
  filesUnder(folder: string, depth = 0): string[] {
    const found = depth < MAX_FOLDER_DEPTH ? this.pkg.workspace.find(folder, this.pkg.dir) : undefined;
    return (found ? entriesOf(found.absolute) : []).flatMap((entry) => {
      if (entry.name === 'node_modules') return [];
      if (entry.isDirectory())
        return this.filesUnder(`${folder}/${entry.name}`, depth + 1).map((file) => `${entry.name}/${file}`);
      return entry.isFile() || statOf(path.join(entry.parentPath, entry.name))?.isFile() ? [entry.name] : [];
    });
  }

  /** The app's own scripts whose text matches. */
  scriptsMatching(pattern: RegExp): SourceFile[] {
    this.scripts ??= appScripts(this.pkg);
    return this.scripts.filter(({ text }) => pattern.test(text)).flatMap(({ name }) => this.source(name) ?? []);
  }

  /** Where the app calls a library's exports, under whatever name it imports them. The default export is named ''. */
  callSites(library: RegExp, exported: RegExp): (Site & { name: string })[] {
    const mention = new RegExp(`^(?=[^]*['"]${library.source.slice(1, -1)}['"])[^]*${exported.source.slice(1, -1)}`);
    return this.scriptsMatching(mention).flatMap((source) =>
      [...findAll(source.program, 'CallExpression'), ...findAll(source.program, 'NewExpression')].flatMap((node) => {
        const isPlain =
          nameOf(node.callee) !== undefined || /^require\([^()]*\)[.\w]*$/.test(source.textOf(node.callee));
        const callee = isPlain
          ? this.evaluator.evaluate(node.callee, this.evaluator.modules.scopeOf(source))
          : undefined;
        const [from = '', ...names] = originOf(callee)?.split('.') ?? [];
        return library.test(from) && exported.test(names.join('.')) ? { source, node, name: names.join('.') } : [];
      }),
    );
  }

  /** The same calls, with their arguments. */
  callsTo(library: RegExp, exported: RegExp): { site: Site; name: string; args: Value[] }[] {
    return this.callSites(library, exported).map(({ name, ...site }) => {
      const nodes = 'arguments' in site.node ? site.node.arguments : [];
      return { site, name, args: nodes.map((node) => this.evaluator.valueAt({ ...site, node })) };
    });
  }

  /** A setting in the package's `<tool>.config.*`, by its keys, through wrappers such as `defineConfig`. */
  setting(tool: string, ...keys: string[]): Value {
    const name = this.pkg.first(...['ts', 'js', 'mjs', 'mts', 'cjs'].map((extension) => `${tool}.config.${extension}`));
    const source = name && this.source(name);
    if (!source || source.error) return undefined;
    let config = unwrap(this.evaluator.modules.exported(source, 'default'));
    if (config instanceof Closure) {
      config = unwrap(this.evaluator.call(config, [new Unknown(config.site), new Unknown(config.site)], config.site));
    }
    if (config instanceof Unknown && keys.some((key) => source.text.includes(key))) {
      this.cannotRead(config.site, 'defaults are assumed, as this config is known only at run time');
    }
    return keys.reduce(field, config);
  }

  /** Where a file has its default export, else its first line. */
  locate(name: string): Location {
    const source = SCRIPT_FILE.test(name) ? this.source(name) : undefined;
    const node = source && expandedExports(source, this.sources).find((binding) => binding.name === 'default')?.node;
    return source && node ? locationOf({ source, node }) : { file: this.relative(name), line: 1 };
  }

  /** Adds the route of a file that exports a function for each method, as Next's and SvelteKit's do. */
  addHandlerFile(routePath: string, name: string): void {
    const source = this.source(name);
    const exported = source ? expandedExports(source, this.sources) : [];
    const handlers = exported.filter((binding) => [...HTTP_METHODS, 'fallback'].includes(binding.name));
    const methods = [...new Set(handlers.map((handler) => (handler.name === 'fallback' ? 'ALL' : handler.name)))];
    const [first] = handlers;
    const location = source && first ? locationOf({ source, node: first.node }) : this.locate(name);
    this.add({ path: routePath, methods, kind: 'api', ...location });
    const foreign = exported.find((binding) => binding.name === '*');
    if (source && foreign) this.cannotRead({ source, node: foreign.node }, 'a library may add methods');
  }
}

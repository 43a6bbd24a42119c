import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { BUNDLED, SCRIPT_FILE, type FileKinds } from '../../core/file-kinds.ts';
import { statOf, textOf } from '../../core/files.ts';
import { isObject, stringEntries, strings, tryParseJson } from '../../core/json.ts';
import { askServer, SCRIPT_HEADERS, type HttpReply } from '../../core/local-http.ts';
import { withoutBom } from '../../core/text.ts';
import { decodeDataUrl, mapUrlIn } from '../../errors/source-maps/scripts.ts';
import { isLibrary, pathIn } from '../../errors/source-maps/source-paths.ts';
import type { BuildCheck, BuildState } from '../../project/abilities/build-check.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import { Revisions, type Edits } from '../../source/revisions/revisions.ts';
import { number, object } from '../../workflows/checks/reading/report-json.ts';
import { viteBuildError } from './log.ts';
import { SyntaxCheck, type ComponentCompiler } from './syntax-check.ts';
import { OWN_MODULES, withoutFilePrefix, viteFilePath } from './urls.ts';

interface Module {
  file: string;
  /** The file's change time when it was last asked for. */
  changedAt?: number;
  imports: string[];
  error?: Diagnostic;
  wasDeleted?: boolean;
}

const MAX_MODULES = 3000;
const AT_ONCE = 8;
const REQUEST_TIMEOUT_MS = 20_000;
/** How long after an edit Vite's watcher may still not know of it, and its cache answer with the old code. */
const WATCHER_LAG_MS = { verifiable: 3000, blind: 200 };
const IMPORT =
  /(?:\bfrom ?|\bimport ?\(? ?|<script[^>]{0,200} src=|<link[^>]{0,200} href=)["']((?:\.{0,2}\/)[^"'\n]{1,500})["']/g;

function importsIn(code: string, url: string, kinds: FileKinds): string[] {
  const body = code.replace(/\n\/\/# sourceMappingURL=.*/, '').replace(/^\s*(?:\/\/|\/?\*).*/gm, '');
  const urls = [...body.matchAll(IMPORT)].map(([, specifier = '']) => new URL(specifier, url));
  for (const each of urls) each.search = each.search.replace(/(?<=[?&])t=\d+&?/, '').replace(/[?&]$/, '');
  const isOwn = ({ origin, pathname, search }: URL): boolean =>
    origin === new URL(url).origin &&
    // Vite marks so the import of any other file, which a plugin may compile.
    (kinds.is(pathname, ...BUNDLED) || search === '?import') &&
    !isLibrary(pathname) &&
    !OWN_MODULES.test(pathname);
  return urls.filter(isOwn).map(({ href }) => href);
}

/** Whether Vite compiled the file as it is now, by the source in its map. Undefined without one. */
function isCompiledFrom(code: string, file: string): boolean | undefined {
  const reference = mapUrlIn(code);
  const map = reference?.startsWith('data:') ? tryParseJson(decodeDataUrl(reference)) : undefined;
  const [source, ...others] = isObject(map) ? strings(map.sourcesContent) : [];
  return source === undefined || others.length > 0 ? undefined : withoutBom(source) === textOf(file);
}

/**
 * Vite compiles a module only when asked, so with no browser open a syntax error leaves no trace. This asks: it walks
 * the imports from the entry page once, and from then on asks again only for files that changed or were broken.
 */
export class ViteBuildCheck implements BuildCheck {
  private modules = new Map<string, Module>();
  /** Modules that are checked although no import from the entry page is known to lead to them. */
  private readonly extraRoots = new Set<string>();
  private readonly edits: () => Promise<Edits>;
  private readonly syntax: SyntaxCheck;
  private readonly serverOnly: RegExp[];

  constructor(
    private readonly server: LiveServer,
    private readonly app: App,
    compiler?: ComponentCompiler,
  ) {
    this.syntax = new SyntaxCheck(server, compiler);
    this.serverOnly = server.pkg.frameworks.flatMap(({ serverOnly }) => serverOnly ?? []);
    const unserved = this.serverOnly.length > 0 ? /\.(?:test|spec|d)\.\w+$/ : /\.(?:test|spec|server|d)\.\w+$/;
    const isServed = (file: string): boolean => /^(?:src|app|resources)\//.test(file) && !unserved.test(file);
    this.edits = app.use(Revisions).follow(server.pkg.dir, isServed);
  }

  async check(suspects: Diagnostic[]): Promise<BuildState | undefined> {
    const { pkg } = this.server;
    const hasEntryPage = pkg.has('index.html');
    // Behind Laravel or a meta-framework the entries are not ours to know, so whatever is edited is checked.
    const { files: edits, at } = hasEntryPage ? { files: [], at: 0 } : await this.edits();
    const blamed = suspects.flatMap(({ file = '\0' }) => this.app.workspace.find(file)?.absolute ?? []);
    const isKnown = (file: string): boolean => [...this.modules.values()].some((module) => module.file === file);
    const edited = edits.map((name) => path.join(pkg.dir.absolute, name));
    const isOnlyParsed = (file: string): boolean =>
      this.syntax.compiles(file) ||
      (this.serverOnly.length > 0 && SCRIPT_FILE.test(file) && (!blamed.includes(file) || this.isServerOnly(file)));
    const parsed = [...blamed, ...edited].filter((file) => !isKnown(file) && isOnlyParsed(file));
    const logged = suspects.filter(({ file = '\0' }) => parsed.includes(this.app.workspace.find(file)?.absolute ?? ''));
    const unparsable = await this.syntax.errorsWith(parsed, logged, edited.length > 0);
    if (!unparsable) return undefined;
    for (const file of [...blamed, ...edited]) {
      if (isKnown(file) || parsed.includes(file)) continue;
      if (pkg.workspace.kinds.is(file, ...BUNDLED)) this.extraRoots.add(this.urlOf(file));
      else if (blamed.includes(file) && !file.endsWith('.html')) this.extraRoots.add(`${this.urlOf(file)}?import`);
    }

    const reached = new Map<string, Module>();
    const queued = new Set([...(hasEntryPage ? [this.base] : []), ...this.extraRoots]);
    const queue = [...queued];
    let editedAt = parsed.length > 0 ? at : 0;
    // Vite and the page may have the old code of an edited file that is new to us.
    const wasServed = (url: string): boolean => this.modules.has(url) || edited.includes(this.fileOf(url));
    while (queue.length > 0) {
      const batch = queue.splice(0, AT_ONCE);
      const visited = await Promise.all(batch.map((address) => this.visit(address, wasServed(address))));
      for (const [index, module] of visited.entries()) {
        if (!module) return undefined;
        const address = batch[index] ?? '';
        const isEdited = wasServed(address) && this.modules.get(address)?.changedAt !== module.changedAt;
        if (isEdited) editedAt = Math.max(editedAt, module.changedAt ?? Date.now());
        reached.set(address, module);
        for (const next of module.imports)
          if (!queued.has(next) && queued.size < MAX_MODULES && queued.add(next)) queue.push(next);
      }
    }
    this.modules = reached;
    const errors = [...reached.values()].flatMap((module) => module.error ?? this.brokenImports(module));
    return {
      editedAt,
      errors: [...errors, ...unparsable.filter(({ file }) => !errors.some((one) => one.file === file))],
    };
  }

  private isServerOnly(file: string): boolean {
    const relative = path.relative(this.server.pkg.dir.absolute, file).split(path.sep).join('/');
    return this.serverOnly.some((pattern) => pattern.test(relative));
  }

  /** Undefined when the server does not answer. */
  private async visit(url: string, wasServed: boolean): Promise<Module | undefined> {
    const file = this.fileOf(url);
    const changedAt = statOf(file)?.ctimeMs;
    const known = this.modules.get(url);
    if (known && !known.error && known.changedAt === changedAt) return known;
    if (changedAt === undefined) return { file, imports: [], wasDeleted: known !== undefined };

    const reply = await this.compile(url, file, wasServed ? changedAt : 0);
    if (!reply) return undefined;
    if (reply.status !== 500)
      return {
        file,
        changedAt,
        imports: reply.status === 200 ? importsIn(reply.body, url, this.app.workspace.kinds) : [],
      };
    return { file, changedAt, imports: known?.imports ?? [], error: await this.errorIn(reply.body, file) };
  }

  private async compile(url: string, file: string, changedAt: number): Promise<HttpReply | undefined> {
    const headers = SCRIPT_FILE.test(file) ? SCRIPT_HEADERS : { accept: file.endsWith('.html') ? 'text/html' : '*/*' };
    for (; ; await sleep(25)) {
      const age = Date.now() - changedAt;
      const reply = await askServer(url, { timeoutMs: REQUEST_TIMEOUT_MS, headers });
      if (reply?.status !== 200) return reply;
      // The map of what a plugin made of another kind of file need not hold that file.
      const isCurrent = url.endsWith('?import') ? undefined : isCompiledFrom(reply.body, file);
      if (isCurrent || age < 0 || age > (isCurrent === false ? WATCHER_LAG_MS.verifiable : WATCHER_LAG_MS.blind))
        return reply;
    }
  }

  /** Vite's error page holds the error as JSON, for its overlay. */
  private errorIn(page: string, file: string): Promise<Diagnostic> {
    const error = tryParseJson(/(?:const error = |new ErrorOverlay\()(\{.*\})/.exec(page)?.[1] ?? '');
    const { message = 'Vite could not compile this file.' } = stringEntries(error);
    const loc = object(object(error).loc);
    const [line, column] = [loc.line, loc.column].map(number);
    const { file: named = file } = stringEntries(loc);
    // Svelte gives only the file's name.
    const location = named === path.basename(file) ? file : named;
    const logged = viteBuildError(message, { location, line, column: column === undefined ? undefined : column + 1 });
    return this.server.diagnose(logged);
  }

  /** After a file is deleted, Vite goes on serving its importers from its cache. */
  private brokenImports({ file, imports }: Module): Diagnostic[] {
    const deleted = imports.map((url) => this.modules.get(url)).filter((module) => module?.wasDeleted);
    return deleted.map((module) => {
      const [importer, missing = ''] = [file, module?.file ?? ''].map(
        (each) => this.app.workspace.find(each)?.relative,
      );
      const name = missing.replace(/(?:\/index)?\.\w+$/, '').replace(/^.*\//, '');
      const lines = (textOf(file) ?? '').split('\n');
      const index = lines.findIndex((line) => /\b(?:from|import|src|href)\b/.test(line) && line.includes(`/${name}`));
      const place = index < 0 ? {} : { line: index + 1, excerpt: lines[index]?.trim() };
      return {
        source: 'build',
        severity: 'error',
        message: `Imports ${missing}, which is gone`,
        file: importer,
        ...place,
      };
    });
  }

  private fileOf(url: string): string {
    const name = pathIn(withoutFilePrefix(url));
    return path.resolve(
      this.server.pkg.dir.absolute,
      path.isAbsolute(name) ? name : pathIn(url.replace(this.base, 'http://base/')),
    );
  }

  private urlOf(file: string): string {
    const relative = path.relative(this.server.pkg.dir.absolute, file).split(path.sep).join('/');
    return this.base + (relative.startsWith('../') ? viteFilePath(file) : encodeURI(relative));
  }

  private get base(): string {
    return this.server.url.replace(/\/?$/, '/');
  }
}

import path from 'node:path';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { isEvaluated } from '../../core/bundlers.ts';
import { placeText, type Diagnostic, type Place } from '../../core/diagnostic.ts';
import { SCRIPT_FILE } from '../../core/file-kinds.ts';
import { statOf, textOf } from '../../core/files.ts';
import type { Frame } from '../../core/frame.ts';
import { isLocalHost } from '../../core/local-hosts.ts';
import { clip } from '../../core/text.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import type { ErrorFacts, Script } from '../../project/abilities/errors.ts';
import { Frameworks } from '../../project/framework.ts';
import { Project } from '../../project/project.ts';
import { maskFileText } from '../../source/files/masking.ts';
import { InlineScripts } from './inline-scripts.ts';
import { KnownTexts } from './known-texts.ts';
import { Scripts } from './scripts.ts';
import { siblingPlace } from './sibling-place.ts';
import { isLibrary, isServed, pathIn } from './source-paths.ts';

export type Trace = Partial<Place> & Pick<Diagnostic, 'callers' | 'unmapped'>;

/** A position in some text that may be one of the user's files. */
interface Position extends Frame {
  /** That text as it was when the code was built or served, if known. */
  content?: string;
}

const CALLERS_SHOWN = 2;
const SERVED_FOLDERS = ['.', 'public', 'src', 'app', 'www', 'site', 'docs', 'static'];

const excerptOf = (line = ''): string | undefined => clip(line.trim(), 200) || undefined;

/** Without what a compiler may change as it prints code anew. */
const bare = (line: string): string => line.replace(/[\s'"`;]/g, '');

/** Where a line of one text stands in another: the nearest line that reads the same. */
function relocate(
  line: number,
  from: string,
  to: string[],
  mayBePart: boolean,
  isReprinted: boolean,
): number | undefined {
  const wanted = from.split('\n', line)[line - 1]?.trim();
  if (!wanted) return undefined;
  const nearest = (fits: (text: string) => boolean): number | undefined =>
    to
      .flatMap((text, index) => (fits(text) ? [index + 1] : []))
      .toSorted((a, b) => Math.abs(a - line) - Math.abs(b - line))[0];
  // Of a document, only the scripts may be known, without the tags on their first and last lines.
  const isInScriptTag = (text: string): boolean => mayBePart && /<\/?script\b/i.test(text) && text.includes(wanted);
  const same = nearest((text) => text.trim() === wanted || isInScriptTag(text));
  return same ?? (isReprinted ? nearest((text) => bare(text) === bare(wanted)) : undefined);
}

/** Traces stack frames, from the browser, a server or a check, back to lines of the user's original source. */
export class SourceLocator {
  private readonly scripts: Scripts;
  private readonly inlineScripts: InlineScripts;
  private readonly texts = new KnownTexts();
  private readonly servers = new BoundedMap<string, WorkspacePath | undefined>(100);
  /** By origin, for a dev server that serves its folder below a base path: `shop/`. */
  private readonly basePaths = new BoundedMap<string, string>(100);

  constructor(private readonly app: App) {
    this.scripts = app.use(Scripts);
    this.inlineScripts = new InlineScripts(app.workspace);
  }

  private get facts(): ErrorFacts[] {
    return this.app.use(Frameworks).errors;
  }

  /** Scripts are fetched only from this machine and from origins named here. `folder` is the package behind it. */
  addOrigin(url: string, folder?: WorkspacePath): void {
    const { origin, pathname } = new URL(url);
    if (folder) this.basePaths.set(origin, pathname.replace(/\/?$/, '/').slice(1));
    this.servers.set(origin, folder ?? this.servers.get(origin));
  }

  /** A page has just loaded this script. */
  noteLoaded(url: string): void {
    if (this.facts.some((facts) => facts.changesInPlace?.(url)) && this.mayFetch(url)) this.scripts.pin(url);
  }

  /** A stack in the terms of the project's source, without the callers that tell nothing. */
  inSource(frames: Frame[]): Frame[] {
    const { facts } = this;
    const isEntryPoint = ({ location }: Frame): boolean =>
      !isServed(location) && facts.some(({ entryPoints }) => entryPoints?.test(location));
    return frames
      .map((printed) => facts.reduce((frame, each) => each.inSource?.(frame) ?? frame, printed))
      .filter((frame, index) => index === 0 || !isEntryPoint(frame));
  }

  /** The first frame that is the user's, and the next few. `base` is the folder that relative paths start from. */
  async trace(stack: Frame[], base?: WorkspacePath, callersShown = CALLERS_SHOWN): Promise<Trace> {
    const frames = this.inSource(stack);
    const places = new Map<string, Place>();
    for (const frame of frames) {
      const place = await this.locate(frame, base);
      if (place && !places.has(`${place.file}:${place.line}`)) places.set(`${place.file}:${place.line}`, place);
      if (places.size > callersShown) break;
    }
    const [first, ...callers] = places.values();
    if (first)
      return callers.length > 0
        ? { ...first, callers: callers.map((caller) => ({ ...caller, excerpt: undefined })) }
        : first;
    const top = frames.find(({ location }) => !/^(?:node:|<)/.test(location));
    if (!top) return {};
    const shown = top.location.replace(/\?.*$/s, '').replace(/^.*(?=node_modules\/)/, '');
    return { unmapped: clip(placeText({ file: shown, line: top.line }), 160) };
  }

  /** Undefined for a frame in a library, or one that cannot be traced. */
  async locate(frame: Frame, base?: WorkspacePath): Promise<Place | undefined> {
    if (this.isForeign(frame.location)) return undefined;
    const { column = 1, location } = frame;
    const onDisk = isServed(location) ? undefined : await this.fileOf(frame, base);
    const { script, line } = await this.scriptBehind(frame, onDisk, base);
    if (!script?.map || !line) {
      // Without its map, the line of a compiled module would be a wrong one.
      if (onDisk) return this.placeIn(onDisk, isEvaluated(location) ? { location, function: frame.function } : frame);
      // Served without a map: it is the user's file only if that very line is in it.
      const file = script && (await this.fileOf({ ...frame, content: script.text }, base));
      if (file) return this.placeIn(file, { ...frame, content: script.text }, true);
      const inTemplate = script && this.inTemplate(frame, script);
      if (inTemplate) return inTemplate;
      return this.inSibling(isEvaluated(location) ? { location, function: frame.function } : frame);
    }

    const { originalPositionFor, sourceContentFor, LEAST_UPPER_BOUND } = await import('@jridgewell/trace-mapping');
    const needle = { line, column: column - 1 };
    const nearest = originalPositionFor(script.map, needle);
    const found = nearest.source ? nearest : originalPositionFor(script.map, { ...needle, bias: LEAST_UPPER_BOUND });
    // Some of a template's compiled code has no mapping, but its file is plain to see.
    const isComponent = this.app.workspace.kinds.is(location.replace(/\?.*/s, ''), 'component');
    const component = !found.source && isComponent ? await this.fileOf(frame, base) : undefined;
    if (component) return this.placeIn(component, { location });
    if (!found.source || this.isForeign(found.source)) return undefined;
    const content = sourceContentFor(script.map, found.source) ?? undefined;
    const position = { ...frame, location: found.source, line: found.line, column: found.column + 1, content };
    const file =
      onDisk && isEvaluated(location) ? onDisk : await this.fileOf(position, base ?? this.folderServing(location));
    return file ? this.placeIn(file, position) : this.inSibling(position);
  }

  private inTemplate({ location, line, function: name }: Frame, { text }: Script): Place | undefined {
    const isPage = isServed(location) && !SCRIPT_FILE.test(location.replace(/[?#].*/s, ''));
    const found = isPage && line ? this.inlineScripts.find(text, line) : undefined;
    return found && this.placeIn(found.file, { location, line: found.line, function: name });
  }

  private inSibling({ content, ...frame }: Position): Place | undefined {
    const place = siblingPlace(this.app.workspace, this.nameOf(frame.location), frame);
    return place && { ...place, excerpt: excerptOf(content?.split('\n')[(frame.line ?? 0) - 1]) };
  }

  private nameOf(location: string): string {
    return pathIn(this.facts.reduce((text, facts) => facts.plainLocation?.(text) ?? text, location));
  }

  /**
   * Places what one run of a tool names in the source itself, where no map applies. A relative path starts at `cwd`,
   * or else at the only one of `others` that has such a file.
   */
  forOutput(cwd: WorkspacePath, others: WorkspacePath[] = []): (frame: Frame) => Place | undefined {
    const found = new Map<string, { file: string; lines: string[] } | undefined>();
    const find = (location: string): WorkspacePath | undefined => {
      const name = location.startsWith('file://') ? pathIn(location) : location;
      const under = (folders: WorkspacePath[]): WorkspacePath[] =>
        folders.flatMap((folder) => this.existing(name, folder)).filter((file) => this.isOwn(file));
      const [near] = under([cwd, this.app.workspace.root]);
      const elsewhere = near ? [near] : under(others);
      return elsewhere.length === 1 ? elsewhere[0] : undefined;
    };
    return ({ location, line, column }) => {
      if (!found.has(location)) {
        const file = find(location);
        found.set(location, file && { file: file.relative, lines: this.shownLines(file) });
      }
      const source = found.get(location);
      if (!source) return this.inSibling({ location: path.resolve(cwd.absolute, pathIn(location)), line, column });
      if (!line) return { file: source.file };
      return { file: source.file, line, column: column || undefined, excerpt: excerptOf(source.lines[line - 1]) };
    };
  }

  /** The workspace file that a path, a URL or a bundler's name for a source stands for. */
  async fileOf({ location, content }: Position, base?: WorkspacePath): Promise<WorkspacePath | undefined> {
    const { workspace } = this.app;
    const name = this.nameOf(location);
    if (path.isAbsolute(name)) return this.existing(name)[0];

    const inside = isServed(location) ? SERVED_FOLDERS : ['.'];
    const under = (folders: (WorkspacePath | undefined)[], tail: string): WorkspacePath[] =>
      folders.flatMap((folder) =>
        folder ? inside.flatMap((served) => this.existing(`${served}/${tail}`, folder)) : [],
      );
    const isTheSame = (file: WorkspacePath): boolean => content !== undefined && textOf(file.absolute) === content;
    const known = [this.folderServing(location), base, ...this.servers.values(), workspace.root];
    const basePath = isServed(location) && URL.canParse(location) && this.basePaths.get(new URL(location).origin);
    const likely = under(known, basePath && name.startsWith(basePath) ? name.slice(basePath.length) : name);
    const exact = content === undefined ? likely[0] : likely.find(isTheSame);
    if (exact) return exact;

    const packages = await this.app
      .use(Project)
      .packages()
      .catch(() => []);
    const all = [...known, ...packages.map((pkg) => pkg.dir)];
    // A base path such as /shop/ is no folder, so shorter tails count too, if the content agrees.
    const tails = name.split('/').map((_, index, parts) => parts.slice(index).join('/'));
    const sameContent = content === undefined ? undefined : tails.flatMap((tail) => under(all, tail)).find(isTheSame);
    return sameContent ?? likely[0] ?? under(all, name)[0];
  }

  private existing(name: string, folder = this.app.workspace.root): WorkspacePath[] {
    const file = statOf(path.resolve(folder.absolute, name))?.isFile() && this.app.workspace.find(name, folder);
    return file ? [file] : [];
  }

  isOwn({ relative }: WorkspacePath): boolean {
    const { foreignFolders } = this.app.workspace.kinds;
    return !relative.split('/').some((name) => foreignFolders.has(name) || name === 'site-packages');
  }

  private shownLines(file: WorkspacePath, text = textOf(file.absolute) ?? ''): string[] {
    return maskFileText(this.app.workspace, file, text).split('\n');
  }

  /** The script that holds a frame, and its line there. */
  private async scriptBehind(
    frame: Frame,
    file?: WorkspacePath,
    base?: WorkspacePath,
  ): Promise<{ script?: Script; line?: number }> {
    const { location, line } = frame;
    if (!file && !this.mayFetch(location)) return {};
    const packages = (): string[] => {
      const folders = [base, ...this.servers.values(), file && this.app.use(Project).owning(file.relative).dir];
      return [...new Set(folders.flatMap((folder) => folder?.absolute ?? []))];
    };
    for (const facts of this.facts) {
      // Only a server's frames come with the folder that it runs in.
      const module = await facts.moduleAt?.(frame, { app: this.app, packages, side: base ? 'server' : 'browser' });
      if (module) return module;
    }
    if (isEvaluated(location)) return {};
    return { script: await (file ? this.scripts.asRun(file.absolute) : this.scripts.asLoaded(location)), line };
  }

  private placeIn(file: WorkspacePath, position: Position, mustMatch = false): Place | undefined {
    if (!this.isOwn(file) || this.app.workspace.isSensitive(file)) return undefined;
    const { line, column, content, function: name } = position;
    const text = textOf(file.absolute) ?? '';
    const lines = this.shownLines(file, text);
    // The map of a component's script may lead only to the script as its compiler has taken it out.
    const isReprinted =
      this.app.workspace.kinds.is(file.relative, 'component') &&
      content !== undefined &&
      !/^\s*(?:<|---)/m.test(content);
    const now =
      line && content !== undefined && content !== text ? relocate(line, content, lines, mustMatch, isReprinted) : line;
    if (isReprinted && !mustMatch && content !== text)
      return { file: file.relative, line: now, function: name, excerpt: excerptOf(now ? lines[now - 1] : undefined) };
    const isScript = this.app.workspace.kinds.is(file.relative, 'script', 'component');
    const compared = this.texts.compare(file, content, text);
    // A template's output never reads as the template does.
    const ran = compared === 'earlier' || isScript || !mustMatch ? compared : undefined;
    if (line && !now && mustMatch && !ran) return undefined;
    // A line that has been edited away is shown as it ran.
    const excerpt = now ? lines[now - 1] : line ? content?.split('\n')[line - 1] : undefined;
    return {
      file: file.relative,
      line: now ?? line,
      column,
      function: this.facts.some(({ generatedNames }) => generatedNames?.test(name ?? '')) ? undefined : name,
      excerpt: excerptOf(excerpt),
      ...(ran && { ran }),
    };
  }

  /** By the part of the path below the workspace, which may itself lie in a folder called `vendor`. */
  isForeign(location: string): boolean {
    const inside = location.replace(this.app.workspace.root.absolute, '');
    return isLibrary(inside) || this.facts.some(({ libraryUrls }) => libraryUrls?.test(inside));
  }

  private folderServing(location: string): WorkspacePath | undefined {
    return isServed(location) && URL.canParse(location) ? this.servers.get(new URL(location).origin) : undefined;
  }

  /** The script or the document that a page ran from this address. */
  scriptAt(location: string): Promise<Script | undefined> | undefined {
    return this.mayFetch(location) ? this.scripts.asLoaded(location) : undefined;
  }

  mayFetch(location: string): boolean {
    if (!isServed(location) || !URL.canParse(location)) return false;
    const { hostname, origin } = new URL(location);
    return isLocalHost(hostname) || this.servers.has(origin);
  }
}

import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { SCRIPT_FILE } from '../../../core/file-kinds.ts';
import { statOf } from '../../../core/files.ts';
import { indent, lines, withoutBom } from '../../../core/text.ts';
import type { ReadContext, Reading, RouteReader } from '../../../project/abilities/routes.ts';
import { Folder } from '../../../project/folder.ts';
import type { Package } from '../../../project/package.ts';
import type { ChangeSet } from '../../../source/edits/change-set.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { Survey } from '../../routes/survey.ts';
import { formatterOf } from './formatter.ts';
import { Neighbours } from './neighbours.ts';
import { SourceEdit } from './source-edit.ts';
import { Specifiers } from './specifiers.ts';
import { restyled, styleAt, type Style } from './style.ts';

const { posix } = path;
const SOURCE_FOLDERS = ['src', 'resources/js'];

/** A generator's work on one JavaScript package, until it is staged. All paths are relative to the workspace. */
export class Draft {
  readonly notes: string[] = [];
  readonly neighbours: Neighbours;
  readonly specifiers: Specifiers;
  /** Runs a framework's own generator once the files are written, and gives the files that it changed. */
  afterWriting?: () => Promise<string[]>;
  private unread: string[] = [];
  private readonly created = new Map<string, string>();
  private readonly edits = new Map<string, SourceEdit>();

  private constructor(
    readonly pkg: Package,
    readonly survey: Survey,
    readonly context: ReadContext,
  ) {
    this.neighbours = new Neighbours(pkg, survey.sources);
    this.specifiers = new Specifiers(survey.sources, this.neighbours, pkg);
  }

  static async open(pkg: Package, context: ReadContext): Promise<Draft> {
    return new Draft(pkg, await Survey.open(pkg), context);
  }

  /** Where the package keeps its source. */
  get sourceFolder(): string {
    const { pkg } = this;
    const decided = pkg.leaders.map((framework) => framework.sourceFolder?.(pkg)).find(Boolean);
    return this.inPackage(decided ?? pkg.first(...SOURCE_FOLDERS) ?? (pkg.has('components') ? '.' : 'src'));
  }

  inPackage(name: string): string {
    return posix.join(this.pkg.dir.relative, name);
  }

  exists(file: string): boolean {
    return statOf(this.pkg.workspace.resolve(file).absolute) !== undefined;
  }

  /** The first of these packages that the package, or a monorepo root above it, depends on. */
  dependency(...names: string[]): string | undefined {
    const root = this.pkg.workspace.root;
    const rootManifest = this.pkg.dir.relative === '.' ? undefined : new Folder(this.pkg.workspace, root);
    return names.find((name) => this.pkg.npmDependency(name) ?? rootManifest?.npmDependency(name));
  }

  /** The major version of a dependency. One that cannot be told, such as `latest`, counts as the newest. */
  major(name: string): number {
    return Number(/\d+/.exec(this.pkg.npmDependency(name) ?? '')?.[0] ?? Infinity);
  }

  /** Whether the scripts near a folder are TypeScript. */
  isTyped(folder: string): boolean {
    const opinion = ({ path: { relative } }: SourceFile): boolean | undefined =>
      /\.config\.\w+$/.test(relative) ? undefined : /\.[cm]?tsx?$/.test(relative);
    return this.neighbours.usual(folder, SCRIPT_FILE, opinion) ?? this.pkg.has('tsconfig.json');
  }

  style(file: string): Style {
    return styleAt(this.neighbours, posix.dirname(file));
  }

  /** A new script, given in our templates' style. */
  add(file: string, code: string): void {
    this.addText(file, restyled(`${code}\n`, this.style(file)));
  }

  addText(file: string, text: string): void {
    this.created.set(file, text);
  }

  edit(source: SourceFile): SourceEdit {
    const file = source.path.relative;
    if (source.error) throw syntaxError(source);
    const edit = this.edits.get(file) ?? new SourceEdit(source, styleAt(this.neighbours, posix.dirname(file), source));
    this.edits.set(file, edit);
    return edit;
  }

  async routes(reader: RouteReader): Promise<Reading> {
    const reading = await reader.read(this.pkg, this.context);
    this.unread = reading.unread ?? [];
    return reading;
  }

  /** The error for code that cannot be edited safely: nothing is changed, and the caller gets what to add. */
  notUnderstood(problem: string, snippet: string): ToolError {
    const code = indent(restyled(snippet, this.style(`${this.sourceFolder}/index`)));
    return new ToolError(lines(`${problem} Nothing was changed. Add this by hand:`, code, this.unread.slice(0, 3)));
  }

  /**
   * Formats and stages the files. One that is already as it would be written is left alone, so that a call can be
   * repeated to add a test; any other that exists is refused.
   */
  async stage(changes: ChangeSet): Promise<void> {
    const format = formatterOf(this.context.app, this.pkg, this.context.call);
    const unchanged: string[] = [];
    const { kinds } = this.pkg.workspace;
    const codeFirst = [...this.created].toSorted(([a], [b]) => Number(!kinds.isModule(a)) - Number(!kinds.isModule(b)));
    for (const [file, draft] of codeFirst) {
      const text = (await format?.(file, draft)) ?? draft;
      if (changes.exists(file) && changes.text(file) === text) unchanged.push(file);
      else changes.create(file, text);
    }
    if (unchanged.length === this.created.size && this.edits.size === 0) {
      throw new ToolError(`${unchanged[0]} already exists and is not overwritten. Edit it, or choose another name.`);
    }
    for (const [file, { source, text: edited }] of this.edits) {
      const { error } = this.survey.sources.parse(source.path, edited);
      if (error)
        throw new ToolError(`The addition to ${file} would not parse (${error.message}). Nothing was changed.`);
      // Formatting a file that was not formatted would change lines that are not ours.
      const wasFormatted = (await format?.(file, source.text)) === source.text;
      const text = (wasFormatted ? await format?.(file, edited) : undefined) ?? edited;
      const onDisk = changes.text(file);
      if (withoutBom(onDisk) !== source.text)
        throw new ToolError(`${file} changed while this call ran. Nothing was written; repeat the call.`);
      changes.write(file, withoutBom(onDisk) === onDisk ? text : `\uFEFF${text}`);
    }
  }
}

function syntaxError(source: SourceFile): ToolError {
  const { file, line } = source.placeAt(source.error?.offset ?? 0);
  return new ToolError(`${file}:${line} has a syntax error: ${source.error?.message}. Repair it first.`);
}

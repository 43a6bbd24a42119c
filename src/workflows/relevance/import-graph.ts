import { basename, dirname, join, relative } from 'node:path/posix';
import { BUNDLED } from '../../core/file-kinds.ts';
import { titleOf } from '../../core/file-roles.ts';
import type { Workspace } from '../../core/workspace.ts';
import { ImportResolver } from '../../source/syntax/import-resolver.ts';
import { definedNames, indexOfName } from './symbols.ts';

const WEB_IMPORT =
  /(?:\b(?:from|import|require|mock|use)\s{0,3}\(?\s{0,20}|\b(?:src|href)=)['"]([^'"\n?]{1,200})['"?]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from +([\w.]+) +import +(\([^)]{0,2000}\)|.+)|import +([\w.]+))/gm;
const BARREL = /(?:^|\/)(?:index\.[cm]?[jt]sx?|__init__\.py|mod\.rs)$/;
/** Files whose neighbours use them by name, with no import: one namespace or package, or autoloading. */
const USED_WITHOUT_IMPORT = /\.(?:php|rb|go)$/;

function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);
}

/** Which of the workspace's files import which. Edges are worked out as they are asked for. */
export class ImportGraph {
  private readonly edges = new Map<string, string[]>();
  private readonly byName = new Map<string, string[]>();
  private readonly phpClasses = new Map<string, string[]>();
  private readonly resolver: ImportResolver;
  private readonly phpView: RegExp;
  private reversed?: Map<string, string[]>;

  constructor(
    private readonly workspace: Workspace,
    private readonly texts: Map<string, string>,
  ) {
    this.phpView = new RegExp(
      String.raw`(?<!\w)(?:extend|${workspace.kinds.viewCalls})\(\s{0,20}['"]([\w./-]+)['"]`,
      'g',
    );
    const extensions = ['.json', '.scss', '.css'];
    this.resolver = new ImportResolver(workspace, { among: texts.keys(), extensions });
    for (const file of texts.keys()) {
      append(this.byName, basename(file), file);
      const namespace = file.endsWith('.php') && /\bnamespace ([\w\\]+);/.exec(texts.get(file) ?? '')?.[1];
      if (namespace) append(this.phpClasses, `${namespace}\\${titleOf(file)}`, file);
    }
  }

  importsOf(file: string): string[] {
    const imports = this.edges.get(file) ?? [...new Set(this.read(file))].filter((other) => other !== file);
    this.edges.set(file, imports);
    return imports;
  }

  /** The files that use this one: directly, through an index file that passes it on, or by name where no import is needed. */
  dependantsOf(file: string): string[] {
    const text = this.texts.get(file) ?? '';
    const names = [
      titleOf(file),
      ...definedNames(text).filter((name) => (this.isWebFile(file) ? isExported(text, name) : name.length > 3)),
    ];
    const mentions = (other: string, wanted = names): boolean =>
      wanted.some((name) => indexOfName(this.texts.get(other) ?? '', name) >= 0);
    const users = new Set(this.importersOf(file));
    const barrels = new Set([...users].filter((other) => BARREL.test(other)));
    for (const barrel of barrels) {
      for (const other of this.importersOf(barrel)) {
        if (mentions(other)) users.add(other);
        if (BARREL.test(other)) barrels.add(other);
      }
    }
    for (const { other, wanted } of this.implicitUsers(file, names)) if (mentions(other, wanted)) users.add(other);
    users.delete(file);
    return [...users];
  }

  private implicitUsers(file: string, names: string[]): { other: string; wanted: string[] }[] {
    const automatic = this.workspace.kinds.autoImported.find((ending) => file.endsWith(ending));
    const extension = automatic ?? USED_WITHOUT_IMPORT.exec(file)?.[0];
    if (!extension) return [];
    const className = titleOf(file).replace(/(?:^|[_-])(\w)/g, (_match, letter: string) => letter.toUpperCase());
    const isGlobal = extension === '.rb' || (automatic !== undefined && this.importersOf(file).length === 0);
    const wanted = extension === '.go' ? names.slice(1) : [className];
    return [...this.texts.keys()]
      .filter((other) => other.endsWith(extension) && (isGlobal || dirname(other) === dirname(file)))
      .map((other) => ({ other, wanted }));
  }

  private importersOf(file: string): string[] {
    if (!this.reversed) {
      this.reversed = new Map();
      for (const from of this.texts.keys()) for (const to of this.importsOf(from)) append(this.reversed, to, from);
    }
    return this.reversed.get(file) ?? [];
  }

  private isWebFile(file: string): boolean {
    return file.endsWith('.html') || (this.workspace.kinds.is(file, ...BUNDLED) && !file.endsWith('.json'));
  }

  private read(file: string): string[] {
    const text = this.texts.get(file) ?? '';
    if (this.isWebFile(file))
      return captured(text, WEB_IMPORT).flatMap((name) => this.resolver.resolve(name, file) ?? []);
    if (file.endsWith('.php')) return this.phpImports(text, file);
    if (file.endsWith('.py')) return this.pythonImports(text, file);
    if (file.endsWith('.go')) return this.goImports(text);
    if (file.endsWith('.rs')) {
      const modules = captured(text, /\b(?:mod |(?:crate|super)::)([a-z_\d]+(?:::[a-z_\d]+)*)/g);
      return modules.flatMap((module) => {
        const whole = module.replaceAll('::', '/');
        return this.nearest(
          [whole, dirname(whole)].flatMap((name) => [`${name}.rs`, `${name}/mod.rs`]),
          file,
        );
      });
    }
    const required = captured(text, /\brequire_relative ['"]([\w./-]+)['"]/g);
    return required.flatMap((name) => this.first([join(dirname(file), `${name}.rb`)]));
  }

  private phpImports(text: string, from: string): string[] {
    const classes = captured(text, /(?<![\w\\])\\?([A-Z]\w*(?:\\[A-Z]\w*)+)/g).flatMap(
      (name) => this.phpClasses.get(name) ?? [],
    );
    const views = captured(text, this.phpView).flatMap((view) =>
      this.nearest(this.workspace.kinds.viewFiles(view), from),
    );
    const included = captured(text, /\b(?:require|include)(?:_once)?\b[^'"\n]{0,30}['"]([\w./-]+\.php)['"]/g);
    return [...classes, ...views, ...included.flatMap((name) => this.first([join(dirname(from), name)]))];
  }

  private pythonImports(text: string, from: string): string[] {
    const modules = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, parent, names = '', plain = '']) => {
      if (!parent) return [plain];
      return [parent, ...(names.match(/\w+/g) ?? []).map((name) => parent.replace(/(?<!\.)$/, '.') + name)];
    });
    const templates = captured(text, /['"]([\w/-]+\.html)['"]/g).flatMap((name) => this.nearest([name], from));
    const imports = modules.flatMap((module) => {
      const dots = /^\.*/.exec(module)?.[0].length ?? 0;
      const name = module.slice(dots).replaceAll('.', '/');
      const endings = (base: string): string[] => [`${base}.py`, `${base}/__init__.py`];
      if (dots > 0) return this.first(endings(join(dirname(from), '../'.repeat(dots - 1), name)));
      // A lone name such as `json` is ours only beside the importer or at a source root.
      if (name.includes('/')) return this.nearest(endings(name), from);
      return this.first([join(dirname(from), name), name, `src/${name}`].flatMap(endings));
    });
    return [...imports, ...templates];
  }

  /** Go imports a folder; of its files, those count that define a name which the importer uses. */
  private goImports(text: string): string[] {
    const folders = (this.byName.get('go.mod') ?? []).flatMap((manifest) => {
      const module = /^module (\S+)/m.exec(this.texts.get(manifest) ?? '')?.[1];
      const own = captured(text, /"([\w./-]+)"\r?$/gm).filter((name) => name.startsWith(`${module}/`));
      return own.map((name) => join(dirname(manifest), name.slice(module?.length)));
    });
    if (folders.length === 0) return [];
    const used = new Set(captured(text, /\.([A-Z]\w*)/g));
    return [...this.texts.keys()]
      .filter((file) => /(?<!_test)\.go$/.test(file) && folders.includes(dirname(file)))
      .filter((file) => definedNames(this.texts.get(file) ?? '').some((name) => used.has(name)));
  }

  private first(candidates: string[]): string[] {
    const found = candidates.find((candidate) => this.texts.has(candidate));
    return found ? [found] : [];
  }

  /** The file that ends in one of these paths; of several, the one closest to the importer. */
  private nearest(endings: string[], from: string): string[] {
    const steps = (file: string): number => relative(`/${from}`, `/${file}`).split('/').length;
    return endings
      .flatMap((ending) =>
        (this.byName.get(basename(ending)) ?? []).filter((file) => `/${file}`.endsWith(`/${ending}`)),
      )
      .toSorted((a, b) => steps(a) - steps(b))
      .slice(0, 1);
  }
}

function isExported(text: string, name: string): boolean {
  return (text.match(/^export (?:\{[^}]{0,2000}|[^=(\n]*)/gm) ?? []).some((line) => indexOfName(line, name) >= 0);
}

function append(map: Map<string, string[]>, key: string, value: string): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

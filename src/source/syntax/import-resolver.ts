import { isBuiltin } from 'node:module';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { statOf, textOf } from '../../core/files.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { destinationOf, isInside, type Workspace } from '../../core/workspace.ts';
import { aliasesOf, expandAliases, targetsOf, type Alias } from './path-alias.ts';
import { tsconfigsIn } from './tsconfig.ts';

/** What bundler configs usually define. */
const CONVENTIONS = { '@/*': ['src/*', 'app/*', '*'], '~/*': ['src/*', 'app/*', '*'], '/*': ['*', 'public/*'] };
/** Node has deprecated these modules, and projects have folders of the same names. */
const SHADOWED = /^(?:constants|domain)$/;

export interface ResolverOptions {
  /** Tried after what the project declares. A relative target starts at the importer's package. */
  aliases?: Alias[];
  /** The only files to be found, relative to the workspace. It spares the disk, and finds packages that are not linked. */
  among?: Iterable<string>;
  /** What an import may leave out, besides the extensions of scripts. */
  extensions?: string[];
}

function manifestIn(folder: string): JsonObject | undefined {
  const value: unknown = parse(textOf(path.join(folder, 'package.json')) ?? '');
  return isObject(value) ? value : undefined;
}

function remembered<Value>(memory: Map<string, Value>, key: string, find: () => Value): Value {
  if (!memory.has(key)) memory.set(key, find());
  return memory.get(key) as Value;
}

/** Finds the workspace's file behind an import: relative, aliased, or in a package of the monorepo. It serves one call. */
export class ImportResolver {
  private readonly root: string;
  private readonly endings: string[];
  private readonly among?: Set<string>;
  private readonly members = new Map<unknown, string>();
  private readonly aliases = new Map<string, Alias[]>();
  private readonly homes = new Map<string, string | undefined>();
  private readonly entries = new Map<string, Alias[]>();
  private readonly files = new Map<string, string | undefined>();

  constructor(
    private readonly workspace: Workspace,
    private readonly options: ResolverOptions = {},
  ) {
    this.root = workspace.root.absolute;
    const extensions = [...workspace.kinds.endings('script', 'component'), '.d.ts', ...(options.extensions ?? [])];
    this.endings = [...extensions, ...extensions.map((extension) => `/index${extension}`)];
    this.among = options.among && new Set(options.among);
    for (const file of this.among ?? []) {
      const folder = file.endsWith('/package.json') && path.join(this.root, file, '..');
      if (folder) this.members.set(manifestIn(folder)?.name, folder);
    }
  }

  /** `from` and the result are relative to the workspace. Undefined for a library. */
  resolve(specifier: string, from: string): string | undefined {
    if (isBuiltin(specifier) && !SHADOWED.test(specifier)) return undefined;
    const folder = path.join(this.root, from, '..');
    if (/^\.\.?(?:\/|$)/.test(specifier)) return this.firstFile([path.resolve(folder, specifier)]);
    const aliased = expandAliases(specifier, this.aliasesAt(folder));
    if (path.isAbsolute(specifier)) return this.firstFile([specifier, ...aliased]);
    return this.firstFile(aliased) ?? this.firstFile(this.inPackage(specifier, folder));
  }

  private firstFile(bases: string[]): string | undefined {
    for (const base of bases) {
      const file = remembered(this.files, base, () => this.fileAt(base));
      if (file) return file;
    }
    return undefined;
  }

  private fileAt(base: string): string | undefined {
    const name = path.relative(this.root, base).replaceAll(path.sep, '/');
    if (name.includes('node_modules')) return undefined;
    // TypeScript sources are imported by the name of their output.
    const stem = name.replace(/\.[cm]?jsx?$/, '');
    const candidates = [
      name,
      ...this.endings.map((end) => (end[0] === '.' ? stem + end : name ? name + end : end.slice(1))),
    ];
    if (this.among) return candidates.find((candidate) => this.among?.has(candidate));
    const found = candidates.find((candidate) => statOf(path.resolve(this.root, candidate))?.isFile());
    return found && this.workspace.find(found)?.relative;
  }

  private aliasesAt(folder: string): Alias[] {
    return remembered(this.aliases, folder, () => {
      const isTop = folder === this.root || !isInside(this.root, folder);
      const manifest = manifestIn(folder);
      const given = [...(this.options.aliases ?? []), ...this.workspace.kinds.aliases].map(([pattern, targets]) => ({
        [pattern]: targets,
      }));
      const tables = manifest || isTop ? [manifest?.imports, ...given, CONVENTIONS] : [];
      return [
        ...tsconfigsIn(folder).flatMap(({ aliases }) => aliases),
        ...tables.flatMap((table) => aliasesOf(table, folder)),
        ...(isTop ? [] : this.aliasesAt(path.dirname(folder))),
      ];
    });
  }

  private inPackage(specifier: string, folder: string): string[] {
    const [, name = specifier, rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const home = this.members.get(name) ?? this.linked(name, folder);
    if (!home) return [];
    const entries = remembered(this.entries, home, () => {
      const { exports, module, main } = manifestIn(home) ?? {};
      const usual = { '.': [...targetsOf([exports, module, main]), 'src', '.'], './*': ['*', 'src/*'] };
      return [...aliasesOf(exports, home), ...aliasesOf(usual, home)];
    });
    return expandAliases(`.${rest}`, entries);
  }

  /** The folder that node_modules links to for a package. */
  private linked(name: string, folder: string): string | undefined {
    return remembered(this.homes, `${folder}\0${name}`, () => {
      const link = path.join(folder, 'node_modules', name);
      if (statOf(link)) return destinationOf(link) === link ? undefined : destinationOf(link);
      return folder === this.root || !isInside(this.root, folder) ? undefined : this.linked(name, path.dirname(folder));
    });
  }
}

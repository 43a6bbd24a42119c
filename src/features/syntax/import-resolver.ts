import { isBuiltin } from 'node:module';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { statOf, textOf } from '../../core/files.ts';
import { isObject, strings, type JsonObject } from '../../core/json.ts';
import { destinationOf, isInside, type Workspace, type WorkspacePath } from '../../core/workspace.ts';
import { expandAliases, type Alias } from './path-alias.ts';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.vue', '.svelte', '.d.ts'];
const MAX_CONFIG_DEPTH = 5;

function jsonAt(file: string): JsonObject | undefined {
  const value: unknown = parse(textOf(file) ?? '', [], { allowTrailingComma: true });
  return isObject(value) ? value : undefined;
}

/** Every path in an `exports` or `imports` entry, whatever its conditions. */
function targetsOf(entry: unknown): string[] {
  if (typeof entry === 'string') return [entry];
  return typeof entry === 'object' && entry !== null ? Object.values(entry).flatMap(targetsOf) : [];
}

function aliasesOf(table: unknown, base: string): Alias[] {
  return Object.entries(isObject(table) ? table : {})
    .map(([pattern, entry]): Alias => [pattern, targetsOf(entry).map((target) => path.resolve(base, target))])
    .toSorted(([a], [b]) => b.length - a.length);
}

/** The `paths` and `baseUrl` of a tsconfig, and of those it extends or refers to. */
function tsconfigAliases(file: string, depth = 0): Alias[] {
  const config = depth < MAX_CONFIG_DEPTH ? (jsonAt(file) ?? jsonAt(`${file}.json`)) : undefined;
  if (!config) return [];
  const folder = path.dirname(file);
  const { baseUrl, paths } = isObject(config.compilerOptions) ? config.compilerOptions : ({} as JsonObject);
  const base = path.resolve(folder, typeof baseUrl === 'string' ? baseUrl : '.');
  const others = [...strings([config.extends].flat()), ...targetsOf(config.references)];
  return [
    ...aliasesOf(paths, base),
    ...(typeof baseUrl === 'string' ? aliasesOf({ '*': '*' }, base) : []),
    ...others.flatMap((other) => tsconfigAliases(path.resolve(folder, other), depth + 1)),
  ];
}

/** What bundler configs and frameworks usually define, tried after what the project declares. */
const CONVENTIONS = { '@/*': ['src/*', 'app/*', '*'], '~/*': ['src/*', 'app/*', '*'], '$lib/*': 'src/lib/*' };

/** Finds the workspace's file behind an import: relative, aliased, or in a linked package of the monorepo. */
export class ImportResolver {
  private readonly aliases = new Map<string, Alias[]>();

  constructor(private readonly workspace: Workspace) {}

  resolve(specifier: string, from: WorkspacePath): WorkspacePath | undefined {
    if (isBuiltin(specifier)) return undefined;
    const folder = path.dirname(from.absolute);
    if (specifier.startsWith('.') || path.isAbsolute(specifier))
      return this.firstFile([path.resolve(folder, specifier)]);
    return (
      this.firstFile(expandAliases(specifier, this.aliasesAt(folder))) ?? this.firstFile(this.linked(specifier, folder))
    );
  }

  private firstFile(bases: string[]): WorkspacePath | undefined {
    const found = bases
      .filter((base) => !path.relative(this.workspace.root.absolute, base).includes('node_modules'))
      .flatMap((base) => [
        base,
        // TypeScript sources are imported by the name of their output.
        ...EXTENSIONS.map((extension) => base.replace(/\.[cm]?jsx?$/, '') + extension),
        ...EXTENSIONS.map((extension) => path.join(base, `index${extension}`)),
      ])
      .find((candidate) => statOf(candidate)?.isFile());
    return found === undefined ? undefined : this.workspace.find(found);
  }

  private aliasesAt(folder: string): Alias[] {
    if (!isInside(this.workspace.root.absolute, folder)) return [];
    let aliases = this.aliases.get(folder);
    if (!aliases) {
      const manifest = jsonAt(path.join(folder, 'package.json'));
      const above = path.dirname(folder);
      aliases = [
        ...['tsconfig.json', 'jsconfig.json'].flatMap((name) => tsconfigAliases(path.join(folder, name))),
        ...(manifest ? [...aliasesOf(manifest.imports, folder), ...aliasesOf(CONVENTIONS, folder)] : []),
        ...(above === folder ? [] : this.aliasesAt(above)),
      ];
      this.aliases.set(folder, aliases);
    }
    return aliases;
  }

  /** Where an import leads in a package that node_modules links to. */
  private linked(specifier: string, folder: string): string[] {
    if (!isInside(this.workspace.root.absolute, folder)) return [];
    const [, name = specifier, rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const link = path.join(folder, 'node_modules', name);
    if (!statOf(link)) return path.dirname(folder) === folder ? [] : this.linked(specifier, path.dirname(folder));
    const home = destinationOf(link);
    if (home === link) return [];
    const { exports, module, main } = jsonAt(path.join(home, 'package.json')) ?? {};
    const exported = expandAliases(`.${rest}`, aliasesOf(exports, home));
    const entries = rest ? [`.${rest}`, `src${rest}`] : [...targetsOf([exports, module, main]), 'src', '.'];
    return [...exported, ...entries.map((entry) => path.resolve(home, entry))];
  }
}

import { dirname, join } from 'node:path/posix';
import { parse } from 'jsonc-parser';
import { isObject, strings, type JsonObject } from '../../core/json.ts';
import { expandAliases, type Alias } from '../syntax/path-alias.ts';

const MAX_CONFIG_DEPTH = 4;

/** What bundlers and frameworks set up without a tsconfig that we can read. */
const CONVENTIONS: Alias[] = [
  ['@/*', ['src/*', 'resources/js/*', 'app/*', '*']],
  ['~/*', ['src/*', 'app/*', '*']],
  ['~~/*', ['*']],
  ['$lib/*', ['src/lib/*']],
  ['$lib', ['src/lib']],
  ['/*', ['*', 'public/*']],
];

/** Where a JavaScript import that is not relative may lead: tsconfig paths, conventions, and the monorepo's packages. */
export class ModuleAliases {
  private readonly byFolder = new Map<string, Alias[]>();
  private readonly packages: Alias[];

  constructor(private readonly texts: Map<string, string>) {
    this.packages = [...texts.keys()]
      .filter((file) => file.endsWith('/package.json'))
      .flatMap((file): Alias[] => {
        const [{ name }, folder] = [this.json(file), dirname(file)];
        if (typeof name !== 'string') return [];
        return [
          [name, [`${folder}/src`, folder]],
          [`${name}/*`, [`${folder}/src/*`, `${folder}/*`]],
        ];
      });
  }

  candidates(specifier: string, from: string): string[] {
    return expandAliases(specifier, this.inForce(dirname(from)));
  }

  private inForce(folder: string): Alias[] {
    const known = this.byFolder.get(folder);
    if (known) return known;
    const isPackage = folder === '.' || this.texts.has(join(folder, 'package.json'));
    const conventions = (isPackage ? CONVENTIONS : []).map(([pattern, targets]): Alias => [
      pattern,
      targets.map((target) => join(folder, target)),
    ]);
    const own = ['tsconfig.json', 'jsconfig.json'].flatMap((name) => this.declaredIn(join(folder, name)));
    const aliases = [...own, ...conventions, ...(folder === '.' ? this.packages : this.inForce(dirname(folder)))];
    this.byFolder.set(folder, aliases);
    return aliases;
  }

  private declaredIn(file: string, seen = new Set<string>(), depth = 0): Alias[] {
    if (depth > MAX_CONFIG_DEPTH || !this.texts.has(file) || seen.has(file)) return [];
    seen.add(file);
    const config = this.json(file);
    const { baseUrl, paths } = isObject(config.compilerOptions) ? config.compilerOptions : ({} as JsonObject);
    const base = join(dirname(file), typeof baseUrl === 'string' ? baseUrl : '.');
    const own = Object.entries({ ...(isObject(paths) && paths), ...(baseUrl !== undefined && { '*': ['*'] }) }).map(
      ([pattern, targets]): Alias => [pattern, strings(targets).map((target) => join(base, target))],
    );
    const references: unknown[] = Array.isArray(config.references) ? config.references : [];
    const related = strings([config.extends, references.filter(isObject).map((reference) => reference.path)].flat());
    const files = related.map((name) => join(dirname(file), name.endsWith('.json') ? name : `${name}.json`));
    return [...own, ...files.flatMap((other) => this.declaredIn(other, seen, depth + 1))];
  }

  private json(file: string): JsonObject {
    const value: unknown = parse(this.texts.get(file) ?? '');
    return isObject(value) ? value : {};
  }
}

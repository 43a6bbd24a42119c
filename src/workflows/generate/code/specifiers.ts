import path from 'node:path';
import { SCRIPT_FILE } from '../../../core/file-kinds.ts';
import type { Package } from '../../../project/package.ts';
import { importsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import type { Sources } from '../../../source/syntax/sources.ts';
import { tsconfigsIn } from '../../../source/syntax/tsconfig.ts';
import { findAll, nameOf, stringOf } from '../../../source/syntax/walk.ts';
import { commonest, type Neighbours } from './neighbours.ts';

const { posix } = path;
const EXTENSION = /\.[cm]?[jt]sx?$/;

interface OwnImport {
  specifier: string;
  file: string;
  /** Whether the file lies outside the importer's folder. */
  isOutside: boolean;
}

/** Spells an import of the project's own file as the project does: its alias, and its habit with extensions. */
export class Specifiers {
  constructor(
    private readonly sources: Sources,
    private readonly neighbours: Neighbours,
    private readonly pkg: Package,
  ) {}

  /** Both paths are relative to the workspace, and neither need exist yet. */
  of(target: string, importer: string, options: { relative?: boolean } = {}): string {
    const folder = posix.dirname(importer);
    const relative = posix.relative(`/${folder}`, `/${target}`);
    const isOutside = relative.startsWith('../');
    const usual = this.usual(importer, (item) => (item.isOutside === isOutside ? aliasOf(item) : undefined));
    const alias = usual ?? (isOutside ? declaredAlias(this.pkg) : undefined);
    const [prefix = '', base = ''] = alias ? alias.split(' ') : [];
    const isAliased = alias && !options.relative && relative.includes('/') && target.startsWith(base);
    const spelled = isAliased ? prefix + target.slice(base.length) : relative.replace(/^(?!\.\.\/)/, './');
    if (!EXTENSION.test(target)) return spelled;

    const habit = this.usual(importer, extensionHabit) ?? this.habitWithoutExample(importer);
    if (habit === 'own') return spelled;
    if (habit === 'compiled') return spelled.replace(/\.([cm]?)tsx?$/, '.$1js');
    return spelled.replace(EXTENSION, '').replace(/(?<=\w)\/index$/, '');
  }

  private usual<Value>(importer: string, opinion: (item: OwnImport) => Value | undefined): Value | undefined {
    const ofFile = (source: SourceFile): Value | undefined =>
      commonest(
        this.ownImports(source)
          .map(opinion)
          .filter((vote) => vote !== undefined),
      );
    const own = this.neighbours.read(importer);
    return (own && ofFile(own)) ?? this.neighbours.usual(posix.dirname(importer), this.neighbours.code, ofFile);
  }

  private ownImports(source: SourceFile): OwnImport[] {
    const required = findAll(source.program, 'CallExpression')
      .filter(({ callee }) => nameOf(callee) === 'require')
      .flatMap(({ arguments: [first] }) => stringOf(first) ?? []);
    return [...importsOf(source).map(({ specifier }) => specifier), ...required].flatMap((specifier) => {
      const file = this.sources.resolve(specifier, source.path)?.relative;
      if (!file || !SCRIPT_FILE.test(file)) return [];
      const isOutside = posix.relative(posix.dirname(`/${source.path.relative}`), `/${file}`).startsWith('../');
      return { specifier, file, isOutside };
    });
  }

  /** Bundlers need no extension; Node does. */
  private habitWithoutExample(importer: string): 'none' | 'compiled' {
    const source = this.neighbours.read(importer);
    const servers = this.pkg.frameworks.filter(({ target }) => target === 'backend').map(({ name }) => name);
    const isServer = source && importsOf(source).some(({ specifier }) => servers.includes(specifier));
    return isServer ? 'compiled' : 'none';
  }
}

function extensionHabit({ specifier, file }: OwnImport): 'none' | 'own' | 'compiled' {
  if (!EXTENSION.test(specifier)) return 'none';
  return posix.extname(specifier) === posix.extname(file) ? 'own' : 'compiled';
}

/** For a project that has an alias and no import that shows it yet: `@/ src/`. */
function declaredAlias(pkg: Package): string | undefined {
  if (!pkg.frameworks.some(({ readsTsconfigPaths }) => readsTsconfigPaths)) return undefined;
  const aliases = tsconfigsIn(pkg.dir.absolute).flatMap((config) => config.aliases);
  const [pattern, [target = ''] = []] = aliases.find(([one]) => /^[@~]\/\*$/.test(one)) ?? [];
  const base = path.basename(target) === '*' ? pkg.workspace.find(path.dirname(target)) : undefined;
  return base && `${pattern?.slice(0, -1)} ${posix.join(base.relative, '*').slice(0, -1)}`;
}

/** `@/ src/`: a prefix and the folder that it stands for. Empty for a relative import; a neighbour's tells nothing. */
function aliasOf({ specifier, file }: OwnImport): string | undefined {
  if (specifier.startsWith('.')) return /^\.\/[^/]+$/.test(specifier) ? undefined : '';
  const [, prefix, rest] = /^([@~#$]\w*\/)(.+)$/.exec(specifier.replace(EXTENSION, '')) ?? [];
  const start = rest ? `/${file}`.lastIndexOf(`/${rest}`) : -1;
  return start < 0 ? undefined : `${prefix} ${file.slice(0, start)}`;
}

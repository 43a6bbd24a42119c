import path from 'node:path';
import { importsOf } from '../../syntax/module-shape.ts';
import type { SourceFile } from '../../syntax/source-file.ts';
import { SCRIPT_FILE, type Sources } from '../../syntax/sources.ts';
import { findAll, nameOf, stringOf } from '../../syntax/walk.ts';
import { CODE_FILE, commonest, type Neighbours } from './neighbours.ts';

const { posix } = path;
const EXTENSION = /\.[cm]?[jt]sx?$/;

interface OwnImport {
  specifier: string;
  file: string;
}

/** Spells an import of the project's own file as the project does: its alias, and its habit with extensions. */
export class Specifiers {
  constructor(
    private readonly sources: Sources,
    private readonly neighbours: Neighbours,
  ) {}

  /** Both paths are relative to the workspace, and neither need exist yet. */
  of(target: string, importer: string, options: { relative?: boolean } = {}): string {
    const folder = posix.dirname(importer);
    const relative = posix.relative(`/${folder}`, `/${target}`);
    const alias = this.usual(importer, (item) => aliasOf(item, relative.startsWith('../')));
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
    return (own && ofFile(own)) ?? this.neighbours.usual(posix.dirname(importer), CODE_FILE, ofFile);
  }

  private ownImports(source: SourceFile): OwnImport[] {
    const required = findAll(source.program, 'CallExpression')
      .filter(({ callee }) => nameOf(callee) === 'require')
      .flatMap(({ arguments: [first] }) => stringOf(first) ?? []);
    return [...importsOf(source).map(({ specifier }) => specifier), ...required].flatMap((specifier) => {
      const file = this.sources.resolve(specifier, source.path)?.relative;
      return file && SCRIPT_FILE.test(file) ? { specifier, file } : [];
    });
  }

  /** Bundlers need no extension; Node does. */
  private habitWithoutExample(importer: string): 'none' | 'compiled' {
    const source = this.neighbours.read(importer);
    const isServer = source && importsOf(source).some(({ specifier }) => /^(?:express|fastify)$/.test(specifier));
    return isServer ? 'compiled' : 'none';
  }
}

function extensionHabit({ specifier, file }: OwnImport): 'none' | 'own' | 'compiled' {
  if (!EXTENSION.test(specifier)) return 'none';
  return posix.extname(specifier) === posix.extname(file) ? 'own' : 'compiled';
}

/** `@/ src/`: a prefix and the folder it stands for. Empty for a relative import that goes the same way as the new one. */
function aliasOf({ specifier, file }: OwnImport, leavesFolder: boolean): string | undefined {
  if (specifier.startsWith('../')) return '';
  if (specifier.startsWith('.')) return leavesFolder || specifier.lastIndexOf('/') === 1 ? undefined : '';
  const [, prefix, rest] = /^([@~#$]\w*\/)(.+)$/.exec(specifier.replace(EXTENSION, '')) ?? [];
  const start = rest ? `/${file}`.lastIndexOf(`/${rest}`) : -1;
  return start < 0 ? undefined : `${prefix} ${file.slice(0, start)}`;
}

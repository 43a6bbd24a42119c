import type { parseSync } from 'oxc-parser';
import { textOf } from '../../core/files.ts';
import type { Workspace, WorkspacePath } from '../../core/workspace.ts';
import { ImportResolver } from './import-resolver.ts';
import { SourceFile } from './source-file.ts';
import { childrenOf, walk } from './walk.ts';

const MAX_SOURCE_BYTES = 2 * 1024 * 1024;

/** The `<script>` blocks of a component, with all else blanked so that offsets and lines stay true. */
function scriptBlocks(text: string): string {
  let code = '';
  for (const match of text.matchAll(/(<script\b(?:"[^"]*"|[^>"])*>)([^]*?)<\/script>/g)) {
    const [, tag = '', script = ''] = match;
    code += text.slice(code.length, match.index + tag.length).replace(/[^\n]/g, ' ') + script;
  }
  return code;
}

/** JSX is allowed in any JavaScript file, as most bundlers allow it. */
function languageOf(name: string): 'jsx' | 'ts' | 'tsx' | 'dts' {
  if (/\.d\.[cm]?ts$/.test(name)) return 'dts';
  if (name.endsWith('.tsx')) return 'tsx';
  return /\.[cm]?ts$/.test(name) ? 'ts' : 'jsx';
}

/** Parses files and follows their imports. It remembers what it has read, so it serves one call. */
export class Sources {
  private readonly files = new Map<string, SourceFile | undefined>();
  private readonly resolver: ImportResolver;

  private constructor(
    readonly workspace: Workspace,
    private readonly parser: typeof parseSync,
  ) {
    this.resolver = new ImportResolver(workspace);
  }

  /** Loads the parser, which is too large to load at start-up. */
  static async open(workspace: Workspace): Promise<Sources> {
    return new Sources(workspace, (await import('oxc-parser')).parseSync);
  }

  /** Undefined if the file is missing, too large, or holds no JavaScript or TypeScript. */
  read(file: WorkspacePath): SourceFile | undefined {
    if (!this.files.has(file.absolute)) {
      const isCode = this.workspace.kinds.is(file.relative, 'script', 'component');
      const text = isCode ? textOf(file.absolute, MAX_SOURCE_BYTES) : undefined;
      this.files.set(file.absolute, text === undefined ? undefined : this.parse(file, text));
    }
    return this.files.get(file.absolute);
  }

  /** Parses text that need not be on disk; the path gives its language. */
  parse(file: WorkspacePath, text: string): SourceFile {
    const isComponent = this.workspace.kinds.is(file.relative, 'component');
    const code = isComponent ? scriptBlocks(text) : text;
    const lang = isComponent ? 'ts' : languageOf(file.relative);
    const options = { lang, sourceType: 'unambiguous', preserveParens: false } as const;
    const { program, comments, errors } = this.parser(file.absolute, code, options);
    for (const node of walk(program)) for (const child of childrenOf(node)) Object.assign(child, { parent: node });
    const [first] = errors;
    const error = first && { message: first.message, offset: first.labels[0]?.start ?? 0 };
    return new SourceFile(file, text, { program, comments, error });
  }

  /** The workspace's file that an import names. Undefined for a library. */
  resolve(specifier: string, from: WorkspacePath): WorkspacePath | undefined {
    const file = this.resolver.resolve(specifier, from.relative);
    return file === undefined ? undefined : this.workspace.find(file);
  }

  imported(specifier: string, from: SourceFile): SourceFile | undefined {
    const file = this.resolve(specifier, from.path);
    return file && this.read(file);
  }

  /** The files read so far that have a syntax error. */
  broken(): SourceFile[] {
    return [...this.files.values()].filter((source): source is SourceFile => source?.error !== undefined);
  }
}

import type { Diagnostic } from '../../core/diagnostic.ts';
import { SCRIPT_FILE } from '../../core/file-kinds.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';

/** For components that are compiled only for the server. */
export interface ComponentCompiler {
  ending: string;
  /** Paths are absolute. Undefined if it could not be run. */
  errorsIn(files: string[]): Promise<LoggedError[] | undefined>;
}

export function syntaxErrorOf(source: SourceFile | undefined): LoggedError[] {
  if (!source?.error) return [];
  const { line, column } = source.placeAt(source.error.offset);
  return [
    { source: 'build', message: source.error.message, frames: [{ location: source.path.absolute, line, column }] },
  ];
}

/**
 * Parses the files that may run only on the server. Vite cannot be asked for those: it would compile them for a browser,
 * bundle their dependencies for it, and refuse some that are sound.
 */
export class SyntaxCheck {
  private due: string[] = [];
  private logged: Diagnostic[] = [];

  constructor(
    private readonly server: LiveServer,
    private readonly compiler?: ComponentCompiler,
  ) {}

  compiles(file: string): boolean {
    return this.compiler !== undefined && file.endsWith(this.compiler.ending);
  }

  /**
   * The errors of these files, and of those that were broken before. What the server has `logged` of them need not be
   * one of syntax, so it stands until the next edit.
   */
  async errorsWith(files: string[], logged: Diagnostic[], isEdited: boolean): Promise<Diagnostic[] | undefined> {
    const byFile = new Map((isEdited ? [] : [...this.logged, ...logged]).map((error) => [error.file, error]));
    this.logged = [...byFile.values()];
    this.due = [...new Set([...this.due, ...files])];
    const components = this.due.filter((file) => this.compiles(file));
    const compiled = components.length > 0 ? await this.compiler?.errorsIn(components) : [];
    if (!compiled) return undefined;
    const found = [...compiled, ...(await this.parse(this.due.filter((file) => SCRIPT_FILE.test(file))))];
    this.due = found.flatMap(({ frames }) => frames[0]?.location ?? []);
    const errors = await Promise.all(found.map((error) => this.server.diagnose(error)));
    return [...errors, ...this.logged.filter(({ file }) => !errors.some((error) => error.file === file))];
  }

  private async parse(files: string[]): Promise<LoggedError[]> {
    if (files.length === 0) return [];
    const { workspace } = this.server.pkg;
    const { Sources } = await import('../../source/syntax/sources.ts');
    const sources = await Sources.open(workspace);
    return files.flatMap((name) => workspace.find(name) ?? []).flatMap((file) => syntaxErrorOf(sources.read(file)));
  }
}

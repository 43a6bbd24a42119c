import type { Comment, Node, Program } from 'oxc-parser';
import type { Place } from '../../core/diagnostic.ts';
import type { WorkspacePath } from '../../core/workspace.ts';

export interface Syntax {
  /** Every node has its `parent`. Offsets count UTF-16 units of the text. */
  program: Program;
  comments: Comment[];
  /** The first syntax error. With one, the program may be empty. */
  error?: { message: string; offset: number };
}

/** A parsed file of the workspace. */
export class SourceFile {
  readonly program: Program;
  readonly comments: Comment[];
  readonly error: Syntax['error'];
  private lineStarts?: number[];

  constructor(
    readonly path: WorkspacePath,
    readonly text: string,
    syntax: Syntax,
  ) {
    ({ program: this.program, comments: this.comments, error: this.error } = syntax);
  }

  textOf(node: Node): string {
    return this.text.slice(node.start, node.end);
  }

  placeAt(offset: number): Required<Omit<Place, 'function' | 'ran' | 'values'>> {
    const starts = (this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)]);
    const index = starts.findLastIndex((start) => start <= offset);
    const start = starts[index] ?? 0;
    const excerpt = this.text.slice(start, starts[index + 1]).trimEnd();
    return { file: this.path.relative, line: index + 1, column: offset - start + 1, excerpt };
  }

  /** Whether the file begins with a directive such as `use client`. */
  hasDirective(directive: string): boolean {
    return this.program.body.some((statement) => 'directive' in statement && statement.directive === directive);
  }
}

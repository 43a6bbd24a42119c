import { textOf } from '../../core/files.ts';
import { writtenFiles } from '../../core/source-files.ts';
import type { Workspace, WorkspacePath } from '../../core/workspace.ts';

// A server's template gives no source map, and its page's address names no file. But a script in it is sent much as written.

const MOST = { files: 3000, bytes: 1_000_000, lineLength: 500 };
/** So many lines on either side are compared. A template's own directives may stand between them. */
const AROUND = { sent: 3, written: 6 };
const LEAST_WRITTEN = 8;
/** The frames of one reply share one reading. */
const FRESH_MS = 300;
const SLOT = /\{\{.*?\}\}\}?|\{!!.*?!!\}|\{%.*?%\}|<%.*?%>|<\?.*?\?>|@(?:json|js)\(.*\)/;

interface Template {
  file: WorkspacePath;
  lines: string[];
}

const codeOf = (line: string): string => line.replace(/^.*<script\b[^>]*>|<\/script>.*$/g, '').trim();

/** Whether a line of a template can have become this one. */
function gives(written: string, sent: string): boolean {
  if (written === sent) return true;
  const [first = '', ...pieces] = written.length > MOST.lineLength ? [] : written.split(SLOT);
  if (pieces.length === 0 || (first + pieces.join('')).length < LEAST_WRITTEN) return false;
  const after = (from: number, piece: string): number =>
    from < 0 || !sent.includes(piece, from) ? -1 : sent.indexOf(piece, from) + piece.length;
  return sent.startsWith(first) && sent.endsWith(pieces.at(-1) ?? '') && pieces.reduce(after, first.length) >= 0;
}

const around = (lines: string[], index: number, reach: number): string[] =>
  [...lines.slice(Math.max(0, index - reach), index), ...lines.slice(index + 1, index + 1 + reach)].filter(Boolean);

/** Finds the line of a template that a line of a page's inline script came from. */
export class InlineScripts {
  private read = { at: -Infinity, templates: [] as Template[] };

  constructor(private readonly workspace: Workspace) {}

  /** Undefined unless one line fits better than all others, and most of its neighbours fit too. */
  find(page: string, line: number): { file: WorkspacePath; line: number } | undefined {
    const from = Math.max(0, line - 1 - AROUND.sent);
    const near = page.split('\n', line + AROUND.sent).slice(from);
    const whole = near[line - 1 - from] ?? '';
    // Scripts that share a line may come from several templates.
    if (whole.length > MOST.lineLength || whole.split('<script').length > 2) return undefined;
    const sent = near.map((text) => codeOf(text.slice(0, MOST.lineLength)));
    const wanted = sent[line - 1 - from];
    if (!wanted) return undefined;
    // The markup around a script may come from another template.
    const neighbours = around(sent, line - 1 - from, AROUND.sent).filter((text) => !text.startsWith('<'));
    const fits = this.templates().flatMap(({ file, lines }) =>
      lines.flatMap((written, index) => {
        if (!gives(written, wanted)) return [];
        const beside = around(lines, index, AROUND.written);
        const score = neighbours.filter((text) => beside.some((other) => gives(other, text))).length;
        return { file, line: index + 1, score };
      }),
    );
    const [best, next] = fits.toSorted((a, b) => b.score - a.score);
    return best && best.score !== next?.score && 2 * best.score >= neighbours.length ? best : undefined;
  }

  private templates(): Template[] {
    const { workspace } = this;
    if (performance.now() - this.read.at < FRESH_MS) return this.read.templates;
    const templates = writtenFiles(workspace)
      .filter((name) => workspace.kinds.is(name, 'template', 'component') || name.endsWith('.php'))
      .toSorted((a, b) => Number(/views|templates/i.test(b)) - Number(/views|templates/i.test(a)))
      .slice(0, MOST.files)
      .flatMap((name) => workspace.find(name) ?? [])
      .map((file) => ({ file, text: textOf(file.absolute, MOST.bytes) ?? '' }))
      .filter(({ text }) => /<script\b/i.test(text))
      .map(({ file, text }) => ({
        file,
        lines: text.split('\n').map((one) => codeOf(one.slice(0, 2 * MOST.lineLength))),
      }));
    this.read = { at: performance.now(), templates };
    return templates;
  }
}

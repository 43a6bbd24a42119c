import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { counted, lines } from '../../core/text.ts';
import { maskFileText } from '../../source/files/masking.ts';
import { excerptsOf, linesOf, type Excerpt } from './excerpts.ts';

export interface WantedFile {
  path: string;
  /** The lines to show first. */
  lines?: number[];
  reasons?: string[];
}

export interface FileView {
  path: string;
  reasons: string[];
  totalLines?: number;
  excerpts: Excerpt[];
  /** Why nothing of it can be shown. */
  problem?: string;
}

const MAX_BYTES = 2_000_000;
/** An excerpt shorter than this tells less than the file's name does. */
const SMALLEST_SHARE = 300;

/** A file's text as it may be shown. Throws a ToolError that says why it may not. */
export function shownText(app: App, name: string, allowSensitive = false): string {
  const file = app.workspace.readable(name, allowSensitive);
  const stats = statOf(file.absolute);
  if (!stats) throw new ToolError('It does not exist. Find it with taskDescription or search_code.');
  if (stats.isDirectory()) throw new ToolError('It is a folder. List it with list_dir.');
  if (stats.size > MAX_BYTES) {
    throw new ToolError(
      `It is too big (${counted(stats.size, 'byte')}). Use search_code, or read_file with startLine.`,
    );
  }
  const text = textOf(file.absolute);
  if (text === undefined) throw new ToolError('It cannot be read as a file.');
  if (text.includes('\0')) throw new ToolError(`It is binary (${counted(stats.size, 'byte')}).`);
  return maskFileText(app.workspace, file, text);
}

/** Shares `budget` characters among files, the first getting most. What a short file leaves goes to the others. */
export function viewFiles(app: App, wanted: WantedFile[], budget: number, allowSensitive = false): FileView[] {
  const opened = wanted.map(({ path, lines: focus = [], reasons = [] }, rank) => {
    const view: FileView = { path, reasons, excerpts: [] };
    let text = '';
    try {
      text = shownText(app, path, allowSensitive);
      view.totalLines = text === '' ? 0 : linesOf(text).length;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      view.problem = error.message;
    }
    return { view, text, focus, weight: 1 / (rank + 2) };
  });
  const leastNeedyFirst = opened
    .filter(({ text }) => text !== '')
    .sort((a, b) => a.text.length / a.weight - b.text.length / b.weight);
  let left = budget - opened.reduce((sum, { view }) => sum + viewText(view).length + 1, 0);
  let weights = leastNeedyFirst.reduce((sum, { weight }) => sum + weight, 0);
  for (const { view, text, focus, weight } of leastNeedyFirst) {
    const share = (left * weight) / weights;
    const before = viewText(view).length;
    if (share >= Math.min(SMALLEST_SHARE, text.length)) view.excerpts = excerptsOf(text, focus, share);
    left -= viewText(view).length - before;
    weights -= weight;
  }
  return opened.map(({ view }) => view);
}

/** Code is shown without line numbers, so that it can be copied into an edit as it stands. */
export function viewText({ path, reasons, totalLines = 0, excerpts, problem }: FileView): string {
  if (problem) return `== ${path}: not shown. ${problem}`;
  const [first] = excerpts;
  const isWhole = first?.startLine === 1 && first.endLine === totalLines;
  return lines(
    `== ${path} (${[counted(totalLines, 'line'), ...reasons].join('; ')})`,
    excerpts.map(({ startLine, endLine, text }) => (isWhole ? text : `-- ${startLine}-${endLine}\n${text}`)),
  );
}

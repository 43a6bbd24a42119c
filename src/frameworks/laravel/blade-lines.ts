import { statOf, textOf } from '../../core/files.ts';

const COMPILED_VIEW = /[\\/][\da-f]{32,40}\.php$/;
const SOURCE_MARK = /\/\*\*PATH (.+) ENDPATH\*\*\/ \?>\s*$/;
const MAX_CELLS = 4_000_000;

function wordsOf(line: string): string[] {
  return line.match(/\$?[\p{L}\p{N}_]+/gu) ?? [];
}

/** How much of a template's line shows in a compiled line; 0 if less than half does. */
function likeness(source: string[], compiled: Set<string>): number {
  let shared = 0;
  for (const word of source) if (compiled.has(word)) shared++;
  return shared > 0 && shared * 2 >= source.length ? (shared * shared) / source.length : 0;
}

/** The pairing of lines, in order, with the greatest total likeness: for each compiled line, its source line if any. */
function align(source: string[][], compiled: Set<string>[]): (number | undefined)[] {
  const width = source.length + 1;
  const totals = new Float64Array((compiled.length + 1) * width);
  const best = (row: number, column: number): number => totals[row * width + column] ?? 0;
  const paired = (row: number, column: number): number => {
    const score = likeness(source[column] ?? [], compiled[row] ?? new Set());
    return score && score + best(row + 1, column + 1);
  };
  for (let row = compiled.length - 1; row >= 0; row--) {
    for (let column = source.length - 1; column >= 0; column--) {
      totals[row * width + column] = Math.max(paired(row, column), best(row + 1, column), best(row, column + 1));
    }
  }
  const pairs: (number | undefined)[] = compiled.map(() => undefined);
  for (let row = 0, column = 0; row < compiled.length && column < source.length;) {
    if (paired(row, column) > 0 && paired(row, column) === best(row, column)) pairs[row++] = column++;
    else if (best(row + 1, column) >= best(row, column + 1)) row++;
    else column++;
  }
  return pairs;
}

/**
 * The line of a Blade template that a line of its compiled copy came from. Blade keeps no map, and comments and
 * components shift the lines, but the words of each expression survive compiling.
 */
export function bladeLine(template: string, compiledText: string, line: number): number | undefined {
  const withoutComments = template.replace(/\{\{--[^]*?--\}\}/g, (comment) => comment.replace(/[^\n]/g, ''));
  const source = withoutComments.split('\n').map(wordsOf);
  const compiled = compiledText
    .replace(SOURCE_MARK, '')
    .split('\n')
    .map((text) => new Set(wordsOf(text)));
  if (source.length * compiled.length > MAX_CELLS) return undefined;
  const pairs = align(source, compiled);
  const row = Math.min(line, compiled.length) - 1;
  const own = pairs[row];
  if (own !== undefined) return own + 1;

  // Code that Blade wrote itself belongs to one of the lines around it.
  const from = pairs.slice(0, row).findLast((column) => column !== undefined);
  const to = pairs.slice(row).find((column) => column !== undefined) ?? source.length - 1;
  const near = source.slice(from ?? 0, to + 1).map((words, index) => ({
    column: (from ?? 0) + index,
    isBlank: words.length === 0,
    score: likeness(words, compiled[row] ?? new Set()),
  }));
  const likest = near.filter(({ score }) => score > 0).toSorted((a, b) => b.score - a.score)[0];
  const unpaired = near.find(({ column, isBlank }) => !isBlank && !pairs.includes(column));
  return ((likest ?? unpaired)?.column ?? from ?? 0) + 1;
}

/** A view that was compiled in a container names its template by the container's path. */
function onThisMachine(template: string, compiledFile: string): string | undefined {
  const app = compiledFile.replace(/[\\/]storage[\\/]framework[\\/].*/, '');
  const endings = template.split('/').map((_, index, parts) => [app, ...parts.slice(index)].join('/'));
  return [template, ...endings].find(statOf);
}

/** For a place in a compiled view, the place in its Blade file. */
export function bladePlace(file: string, line: number): { file: string; line?: number } | undefined {
  const compiled = COMPILED_VIEW.test(file) ? textOf(file) : undefined;
  const marked = compiled && SOURCE_MARK.exec(compiled.slice(-4200))?.[1];
  const source = marked && onThisMachine(marked, file);
  const template = source && textOf(source);
  return compiled && source && template ? { file: source, line: bladeLine(template, compiled, line) } : undefined;
}

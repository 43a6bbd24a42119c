/** The unit of search: a heading or a declaration, and the text under it. */
export interface Section {
  file: string;
  /** The line of the first line of `text`. */
  line: number;
  /** The headings above it, ending in its own. */
  trail: string[];
  /** Noise is blanked and not removed, so that lines keep their numbers. */
  text: string;
  anchor?: string;
  /** Multiplies its score. 1 if absent. */
  weight?: number;
}

export interface Heading {
  /** Where the heading's text begins, as an index of the lines. */
  body: number;
  /** Where the section before it ends. */
  start: number;
  level: number;
  title: string;
  anchor?: string;
}

/** Cuts a file's lines at its headings. What comes before the first one is a section too, if it says anything. */
export function cutAtHeadings(file: string, lines: string[], headings: Heading[]): Section[] {
  const open: Heading[] = [];
  const sections = headings.map((heading, index): Section => {
    while ((open.at(-1)?.level ?? -Infinity) >= heading.level) open.pop();
    open.push(heading);
    const text = lines.slice(heading.body, headings[index + 1]?.start).join('\n');
    return { file, line: heading.body + 1, trail: open.map(({ title }) => title), text, anchor: heading.anchor };
  });
  const preamble = lines.slice(0, headings[0]?.start).join('\n');
  return preamble.trim() ? [{ file, line: 1, trail: [], text: preamble }, ...sections] : sections;
}

export function slugOf(title: string): string {
  return (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('-');
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

const MAX_LINE_CHARS = 3000;

/** Over-long lines are cut, which also bounds the work of every pattern that reads a line. */
export function linesOf(text: string): string[] {
  return text.split(/\r?\n/).map((line) => line.slice(0, MAX_LINE_CHARS).trimEnd());
}

import path from 'node:path';
import { cutAtHeadings, indentOf, linesOf, slugOf, type Heading, type Section } from '../section.ts';

const RULE = /^([#*=\-^"~+])\1{2,}$/;
const API_ENTRY = /^\s*\.\. php:(?:static)?(method|function|class|interface|trait):: +(([\w\\:]+).*)$/;
const HIDDEN_DIRECTIVE = /^\s*\.\. (?:toctree|contents|image|raw)::/;
const INCLUDE = /^[ \t]*\.\. literalinclude:: +(\S+)((?:\r?\n[ \t]+:[\w-]+:.*)*)/gm;
const API_LEVEL = 100;

/** The lines indented under a directive. */
function blockUnder(lines: string[], index: number): string[] {
  const depth = indentOf(lines[index] ?? '');
  let end = index + 1;
  while (end < lines.length && (!lines[end] || indentOf(lines[end] ?? '') > depth)) end++;
  return lines.slice(index + 1, end);
}

function prose(line: string): string {
  return line
    .replace(/^\s*\.\. (?:_.*:|php:namespace::.*|code-block::.*)$/, '')
    .replace(/\.\. (note|important|warning|deprecated|versionadded)::/, '$1:')
    .replace(/:[\w:]{1,20}:`([^`<]*)(?:<[^`]*>)?`/g, (_role, label: string) => label.trim())
    .replace(/^\s+:(param|returns|rtype)\b.*/, (field) => field.trim().replace(/\s+/g, ' '))
    .replaceAll('``', '`');
}

export function rstSections(file: string, text: string): Section[] {
  const lines = linesOf(text);
  const headings: Heading[] = [];
  // reStructuredText ranks headings by the order in which their styles first appear.
  const styles: string[] = [];
  for (const [index, raw] of lines.entries()) {
    if (HIDDEN_DIRECTIVE.test(raw)) lines.fill('', index, index + 1 + blockUnder(lines, index).length);
    else lines[index] = prose(raw);
    const [, kind, signature, name] = API_ENTRY.exec(raw) ?? [];
    const above = lines[index - 1]?.trim() ?? '';
    if (signature && name) {
      const isCallable = kind === 'method' || kind === 'function';
      lines[index] = signature;
      const [level, title] = isCallable ? [API_LEVEL + 1, `${name}()`] : [API_LEVEL, name];
      headings.push({ start: index, body: index, level, title, anchor: headings.at(-1)?.anchor });
    } else if (RULE.test(raw) && above && !RULE.test(above)) {
      const hasOverline = lines[index - 2] === raw;
      const style = `${raw[0]}${hasOverline}`;
      if (!styles.includes(style)) styles.push(style);
      const start = index - (hasOverline ? 2 : 1);
      const title = above.replaceAll('`', '');
      headings.push({ start, body: index + 1, level: styles.indexOf(style), title, anchor: slugOf(title) });
    }
  }
  return cutAtHeadings(file, lines, headings);
}

/** A reference is relative to its file, or with a leading slash to the root of the docs. */
function resolve(file: string, reference: string): string {
  return path.posix.join(reference.startsWith('/') ? '.' : path.posix.dirname(file), reference);
}

/** The pages that a page's tables of contents name. */
export function toctreePages(file: string, text: string): string[] {
  const lines = linesOf(text);
  return lines
    .flatMap((line, index) => (/^\s*\.\. toctree::/.test(line) ? blockUnder(lines, index) : []))
    .map((entry) => /<([^<>]+)>$/.exec(entry)?.[1] ?? entry.trim())
    .filter((entry) => /^[\w./-]+$/.test(entry) && entry !== 'self')
    .map((entry) => resolve(file, `${entry.replace(/\.rst$/, '')}.rst`));
}

export function includedFiles(file: string, text: string): string[] {
  return [...text.matchAll(INCLUDE)].map(([, reference = '']) => resolve(file, reference));
}

/** The lines that an option such as `:lines: 2-4,9-` selects. */
function selectLines(code: string, options: string): string {
  const ranges = /:lines:(.+)/.exec(options)?.[1]?.split(',') ?? ['1-'];
  const lines = linesOf(code);
  const selected = ranges.flatMap((range) => {
    const [from, to = from] = range.trim().split('-');
    return lines.slice(Number(from || 1) - 1, to ? Number(to) : undefined);
  });
  return selected
    .join('\n')
    .replace(/^<\?php\s/, '')
    .replace(/^\n+/, '')
    .trimEnd();
}

/** Puts each included example where its directive stands. */
export function withIncludes(file: string, text: string, read: (file: string) => string | undefined): string {
  return text.replace(INCLUDE, (_directive, reference: string, options: string) => {
    const code = read(resolve(file, reference));
    if (code === undefined) return `(example ${reference} is not downloaded)`;
    return ['```' + path.posix.extname(reference).slice(1), selectLines(code, options), '```'].join('\n');
  });
}

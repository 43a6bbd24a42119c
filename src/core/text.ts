import { distance } from 'fastest-levenshtein';

/** The first `length` UTF-16 units, never ending in half of a surrogate pair. */
export function head(text: string, length: number): string {
  const splitsPair = /[\uD800-\uDBFF]/.test(text.charAt(length - 1));
  return text.slice(0, splitsPair ? length - 1 : length);
}

/** At most `length` characters, ending in an ellipsis where something was left out. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length - 1)}…`;
}

export function oneLine(text: string, length: number): string {
  return clip(text.replace(/\s+/g, ' ').trim(), length);
}

/** `1 file`, `1,200 files`. */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  return `${Math.round(ms / 3_600_000)} h`;
}

export function indent(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

/** Joins lines, leaving out the empty and absent ones, so that a reply can be written as a list of conditions. */
export function lines(...parts: (string | false | undefined | readonly string[])[]): string {
  return parts.flat().filter(Boolean).join('\n');
}

/** The first few items, and a count of the rest. */
export function listed(items: readonly string[], most = 12): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** The first few items as lines, and a line that counts the rest. */
export function firstLines(items: readonly string[], most: number, hint = ''): string {
  return lines(items.slice(0, most), items.length > most && `and ${items.length - most} more${hint}`);
}

/** ` (×3)`, or nothing for what happened once. */
export function times(count: number): string {
  return count > 1 ? ` (×${count})` : '';
}

/** ` Did you mean x?` for the nearest name, or nothing when none is near. */
export function didYouMean(given: string, names: readonly string[]): string {
  const word = given.slice(0, 100).toLowerCase();
  const gap = (name: string): number => distance(word, name.toLowerCase());
  const isNear = (name: string): boolean =>
    gap(name) <= Math.max(2, word.length / 2) || (word.length > 2 && name.toLowerCase().includes(word));
  const nearest = names.filter(isNear).toSorted((a, b) => gap(a) - gap(b))[0];
  return nearest ? ` Did you mean ${nearest}?` : '';
}

export function withoutBom(text: string): string {
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

/** The source of a regular expression that matches this very text. */
export function literalPattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

/** The same name, or one that begins as a pattern like `lint:*` does. */
export function fitsName(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.replace(/\*+$/, '')) : name === pattern;
}

/** Both count from 1. */
export function positionAt(text: string, offset: number): { line: number; column: number } {
  let [line, lineStart] = [1, 0];
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) {
    line += 1;
    lineStart = at + 1;
  }
  return { line, column: offset - lineStart + 1 };
}

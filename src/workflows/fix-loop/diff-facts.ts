import { definedNames } from '../relevance/symbols.ts';
import type { TextChange } from './evasions.ts';

/** What one file's part of a diff says. `before` and `after` hold only the lines of its hunks. */
export interface DiffFacts extends TextChange {
  added: string[];
  removed: string[];
  /** Definitions that were there before and have a changed line under them. */
  changed: string[];
}

function factsOf(section: string): DiffFacts[] {
  const start = section.search(/^@@/m);
  if (start < 0) return [];
  const header = section.slice(0, start);
  const path = (/^\+\+\+ b\/(.*?)\t?$/m.exec(header) ?? /^--- a\/(.*?)\t?$/m.exec(header))?.[1];
  const lines = section.slice(start).split('\n');
  const side = (sign: string): string =>
    lines.flatMap((line) => (line.startsWith(sign) || line.startsWith(' ') ? line.slice(1) : [])).join('\n');
  const [before, after] = [side('-'), side('+')];
  const [old, now] = [definedNames(before), definedNames(after)];

  const touched = new Set<string>();
  let enclosing: string | undefined;
  for (const line of lines) {
    const isHeading = line.startsWith('@@');
    const code = isHeading ? line.replace(/^@@.*?@@ ?/, '') : line.slice(1);
    // A line at the margin that defines nothing, such as a closing brace or an import, ends the definition above it.
    enclosing = definedNames(code)[0] ?? (isHeading || /^[^\s{)]/.test(code) ? undefined : enclosing);
    if (enclosing && /^[-+]\s*\S/.test(line)) touched.add(enclosing);
  }
  const added = now.filter((name) => !old.includes(name));
  const removed = old.filter((name) => !now.includes(name));
  const changed = [...touched].filter((name) => !added.includes(name) && !removed.includes(name));
  return path === undefined ? [] : [{ path, before, after, added, removed, changed }];
}

export function diffFacts(diff: string): Map<string, DiffFacts> {
  return new Map(
    diff
      .split(/^(?=diff --git )/m)
      .flatMap(factsOf)
      .map((facts) => [facts.path, facts]),
  );
}

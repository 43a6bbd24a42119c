/** Selector text, as both the page's rules and the user's source files are read. */

/** Splits at each separator that is outside brackets and quotes. */
export function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[()[\]{},;]/gs)) {
    if ('([{'.includes(token)) depth += 1;
    else if (')]}'.includes(token)) depth -= 1;
    else if (token === separator && depth === 0) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

const MAX_SELECTORS = 200;
const PARENT = /(?<!\\)&/g;

/** The selectors that a list stands for when it is nested in a rule with these selectors. */
export function nestSelectors(list: string, parents: string[]): string[] {
  const own = splitOutside(list, ',');
  if (parents.length === 0) return own;
  const under = (parent: string): string[] =>
    own.map((selector) =>
      selector.search(PARENT) < 0 ? `${parent} ${selector}` : selector.replace(PARENT, () => parent),
    );
  return parents.flatMap(under).slice(0, MAX_SELECTORS);
}

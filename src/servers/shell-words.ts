import type { Package } from '../project/package.ts';

type Variables = Record<string, string | undefined>;

const TOKEN =
  /(?<=^|\s)#.*|\d?[<>]+&? *[^\s;&|]*|([;&|()]+)|((?:\$\([^)]*\)|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s;&|()<>"'])+)/g;
const PART = /"((?:[^"\\]|\\.)*)"|'([^']*)'|([^"']+)/g;
const VARIABLE = /\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})/g;
const MAKE_ASSIGNMENT = /^(?:([\w./ -]+): +)?(export +)?(\w+) *(\?|:*)= *(.*?) *(?:#.*)?$/gm;
const MAX_NESTING = 5;

/** The words of each simple command on a line, still quoted. Unlike `parseScript`, it gives up on nothing. */
export function shellCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [, separator, word] of line.matchAll(TOKEN)) {
    if (separator) commands.push([]);
    if (word) commands.at(-1)?.push(word);
  }
  return commands.filter((words) => words.length > 0);
}

/** Text with its `$NAME`, `${NAME}` and `${NAME:-fallback}` filled in. */
export function withVariables(text: string, variables: Variables): string {
  return text.replace(
    VARIABLE,
    (_, bare?: string, braced?: string, fallback?: string) => variables[bare ?? braced ?? ''] || (fallback ?? ''),
  );
}

/** A word as the program gets it. */
export function expanded(word: string, variables: Variables): string {
  return word.replace(
    PART,
    (_, double?: string, single?: string, bare?: string) =>
      single ?? withVariables(double?.replaceAll('\\"', '"') ?? bare ?? '', variables),
  );
}

/** The Makefile's plain variables: those that recipes inherit, and a way to fill them into one. */
export function makeVariables(
  pkg: Package,
  target: string,
  given: Variables,
): { exported: Variables; expand(recipe: string): string } {
  const text = pkg.text(pkg.first('GNUmakefile', 'makefile') ?? 'Makefile') ?? '';
  const values: Variables = { ...process.env, MAKE: 'make', CURDIR: pkg.dir.absolute };
  const fill = (recipe: string, depth = 0): string =>
    recipe.replace(/(?<!\$)\$[({](\w+)[)}]/g, (_, name: string) =>
      depth > MAX_NESTING ? '' : fill(given[name] ?? values[name] ?? '', depth + 1),
    );
  const exported: Variables = {};
  for (const [, targets, isExported, name = '', operator, value] of text.matchAll(MAKE_ASSIGNMENT)) {
    if (targets && !targets.split(' ').includes(target)) continue;
    if (operator !== '?' || values[name] === undefined) values[name] = value;
    if (isExported) exported[name] = fill(values[name] ?? '');
  }
  return {
    exported,
    expand: (recipe) =>
      fill(recipe)
        .replaceAll('$$', '$')
        .replace(/^[@+-]+/gm, ''),
  };
}

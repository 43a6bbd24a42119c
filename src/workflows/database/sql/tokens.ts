export type Dialect = 'sqlite' | 'postgres' | 'mysql';

export interface Token {
  /** A `name` is quoted, so it is no keyword. `disguised` is what the engine runs though it does not look so. */
  kind: 'word' | 'name' | 'text' | 'number' | 'param' | 'sign' | 'disguised';
  /** Without its quotes, and but for a text in lower case. */
  value: string;
  start: number;
  end: number;
}

/** A token, or what a pair of brackets holds. */
export type Part = Token | Part[];

type Patterns = Partial<Record<Token['kind'] | 'space', RegExp>>;

const WORD = /[a-z_\u0080-\uffff][\w$\u0080-\uffff]*/;
const NUMBER = /\d+(?:\.\d*)?(?:e[+-]?\d+)?/;

/** As each engine reads a statement under the settings of our sessions. The first that matches wins. */
const PATTERNS: Record<Dialect, Patterns> = {
  sqlite: {
    space: /[ \t-\r]+|--[^\n]*|\/\*[^]*?(?:\*\/|$)/,
    text: /'(?:[^']|'')*'?/,
    name: /"(?:[^"]|"")*"?|`(?:[^`]|``)*`?|\[[^\]]*\]?/,
    param: /\?\d*|[$:@]\w+/,
    number: NUMBER,
    word: WORD,
  },
  postgres: {
    disguised: /u&"/,
    space: /[ \t-\r]+|--[^\n\r]*/,
    // An E'…' goes on in the quotes that open a later line.
    text: /e'(?:[^'\\]|\\[^]|''|'[ \t\f\v]*(?:--[^\n\r]*)?[\n\r](?:[ \t-\r]|--[^\n\r]*[\n\r])*')*'?|'(?:[^']|'')*'?/,
    name: /"(?:[^"]|"")*"?/,
    param: /\$\d+|\?/,
    number: NUMBER,
    word: WORD,
  },
  mysql: {
    disguised: /\/\*m?!/,
    space: /[ \t-\r]+|(?:#|--(?![!-~\u0080-\uffff]))[^\n]*|\/\*[^]*?(?:\*\/|$)/,
    text: /'(?:[^'\\]|\\[^]|'')*'?|"(?:[^"\\]|\\[^]|"")*"?/,
    name: /`(?:[^`]|``)*`?/,
    param: /\?|\$\d+\b/,
    number: /\d+(?![\w$])/,
    word: /[\w$\u0080-\uffff]+/,
  },
};

/** As the engines fold a name: ASCII alone. */
export const folded = (name: string): string => name.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());

/** Where PostgreSQL's nested comment, or its text in dollar quotes, ends. */
function endOfBlock(sql: string, start: number): number | undefined {
  const opening = /\/\*|\$(?:[a-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/iy;
  opening.lastIndex = start;
  const [mark] = opening.exec(sql) ?? [];
  if (!mark) return undefined;
  if (mark !== '/*') {
    const closing = sql.indexOf(mark, start + mark.length);
    return closing < 0 ? sql.length : closing + mark.length;
  }
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  do depth += marks.exec(sql)?.[0] === '/*' ? 1 : -1;
  while (depth > 0 && marks.lastIndex > 0);
  return marks.lastIndex || sql.length;
}

export function tokensOf(sql: string, dialect: Dialect): Token[] {
  const groups = Object.entries(PATTERNS[dialect]).map(([kind, { source }]) => `(?<${kind}>${source})`);
  const pattern = new RegExp(`${groups.join('|')}|(?<sign>[^])`, 'iy');
  const tokens: Token[] = [];
  for (let start = 0, end = 0; start < sql.length; start = end) {
    const blockEnd = dialect === 'postgres' ? endOfBlock(sql, start) : undefined;
    pattern.lastIndex = start;
    const match = blockEnd === undefined ? pattern.exec(sql) : null;
    end = blockEnd ?? pattern.lastIndex;
    const found = Object.entries(match?.groups ?? {}).find(([, text]) => text !== undefined)?.[0];
    if (found === 'space' || (!found && sql[start] === '/')) continue;
    // SQLite and MySQL take a text for a name where only a name can stand.
    const isName = found === 'text' && dialect !== 'postgres' && is(tokens.at(-1), '.', 'as', 'from', 'join');
    const kind = (isName ? 'name' : (found ?? 'text')) as Token['kind'];
    const written = sql.slice(start, end);
    const quote = written.charAt(0);
    const value = kind === 'name' || kind === 'text' ? written.slice(1, -1).replaceAll(quote + quote, quote) : written;
    tokens.push({ kind, value: kind === 'text' ? value : folded(value), start, end });
  }
  return tokens;
}

/** Whether it is one of these keywords or signs. */
export function is(part: Part | undefined, ...values: string[]): boolean {
  if (!part || Array.isArray(part)) return false;
  return (part.kind === 'word' || part.kind === 'sign') && values.includes(part.value);
}

/** The name that it may be. */
export function nameOf(part: Part | undefined): string | undefined {
  return part && !Array.isArray(part) && (part.kind === 'word' || part.kind === 'name') ? part.value : undefined;
}

export function nested(tokens: Token[]): Part[] {
  const root: Part[] = [];
  const open = [root];
  for (const token of tokens) {
    const group: Part[] | undefined = is(token, '(', '[') ? [] : undefined;
    if (is(token, ')', ']') && open.length > 1) open.pop();
    else open.at(-1)?.push(group ?? token);
    if (group) open.push(group);
  }
  return root;
}

export function splitAt(parts: Part[], ...separators: string[]): Part[][] {
  const pieces: Part[][] = [[]];
  for (const part of parts) {
    if (is(part, ...separators)) pieces.push([]);
    else pieces.at(-1)?.push(part);
  }
  return pieces;
}

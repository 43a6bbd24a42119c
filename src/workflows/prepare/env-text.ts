import { literalPattern } from '../../core/text.ts';

const MARKS = /\*{3}|\.{3}$|…|<[^<>@]*>|\[[A-Z_-]+\]|x{4}|X{3}|@(?:host(?:name)?|HOST(?:NAME)?)[:/]/;
const WORDS = /(?:^|[^a-z\d])(?:your|change.?(?:me|this|it)|replace.?(?:me|this|with)|placeholder|todo)(?![a-z\d])/i;

/** Stands for a value that someone is yet to supply: `sk_test_***`, `<your key>`, `user:password@host/db`. */
export function isPlaceholder(value: string): boolean {
  return MARKS.test(value) || WORDS.test(value);
}

/** The text with this variable set where it last stands, else at the end. `value` must need no quotes. */
export function withVariable(text: string, key: string, value: string): string {
  const label = String.raw`^[ \t]*(?:export[ \t]+)?${literalPattern(key)}[ \t]*=(?:[ \t]*(?=[^\s#]))?`;
  const entry = new RegExp(String.raw`(${label})(?:"[^"\n]*"|'[^'\n]*'|(?:(?![ \t]+#)[^\r\n])*)`, 'gm');
  const last = [...text.matchAll(entry)].at(-1);
  if (last) return text.slice(0, last.index) + (last[1] ?? '') + value + text.slice(last.index + last[0].length);
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  return `${text}${text === '' || text.endsWith('\n') ? '' : end}${key}=${value}${end}`;
}

import { decoded } from '../files/byte-text.ts';
import { unquoteName } from './git-names.ts';

export const NO_FILE = '/dev/null';

/** The name in a `---`, `+++` or `rename` line, without the time that `diff -u` puts after a tab. */
export function nameIn(text: string): string {
  return decoded(unquoteName(text.split('\t', 1)[0] ?? ''));
}

/** The two names of a `diff --git` line. Unquoted names may hold spaces; unless renamed, they are equally long. */
export function namesInGitLine(text: string): [string, string] {
  const middle = (text.length - 1) / 2;
  const quoted = text.startsWith('"') ? text.indexOf('" ') + 1 : text.indexOf(' "');
  const gap =
    text[middle] === ' ' ? middle : quoted > 0 ? quoted : Math.max(text.indexOf(' b/'), 0) || text.indexOf(' ');
  return gap < 0 ? [nameIn(text), nameIn(text)] : [nameIn(text.slice(0, gap)), nameIn(text.slice(gap + 1))];
}

/** Takes off `a/` and `b/`, or the prefixes of git's `diff.mnemonicPrefix`. Two equal names have no prefix. */
export function withoutPrefixes(oldName: string, newName: string): [string, string] {
  if (oldName === newName) return [oldName, newName];
  const isMnemonic = /^[ciwo]\//.test(oldName) && /^[ciwo]\//.test(newName) && oldName.slice(1) === newName.slice(1);
  return isMnemonic ? [oldName.slice(2), newName.slice(2)] : [oldName.replace(/^a\//, ''), newName.replace(/^b\//, '')];
}

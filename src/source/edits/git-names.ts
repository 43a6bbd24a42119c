import { createHash } from 'node:crypto';
import { toByteText } from '../files/byte-text.ts';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** A path as a diff's header spells it, in byte text. */
export function quoteName(name: string): string {
  const bytes = toByteText(name);
  const escaped = bytes.replace(/["\\]|[^ -~\x80-\xff]/g, (character) =>
    character === '"' || character === '\\'
      ? `\\${character}`
      : `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === bytes ? bytes : `"${escaped}"`;
}

/** Undoes git's C-style quoting, from byte text to byte text. */
export function unquoteName(spelled: string): string {
  if (!spelled.startsWith('"') || !spelled.endsWith('"')) return spelled;
  return spelled
    .slice(1, -1)
    .replace(/\\([0-3][0-7]{2}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}

/** The name that git gives a content. */
export function blobHash(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

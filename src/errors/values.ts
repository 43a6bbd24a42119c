import type { Place } from '../core/diagnostic.ts';
import { isCredentialName } from '../core/secrets/names.ts';
import { MASK, SECRET_FIELD } from '../core/secrets/patterns.ts';
import { literalPattern, oneLine } from '../core/text.ts';

const MOST_VALUES = 5;
const LONGEST_VALUE = 100;
const SHORTEST_SESSION_ID = 20;
/** `password: "…"`, `'token' => '…'` or `secret=…` inside the text of an object. */
const FIELD = /([\w-]+)(["']?\s*(?:=>|[:=])\s*)("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\d+)/g;
/** What a line declares holds nothing yet. */
const DECLARED = /\b(?:const|let|var) +(?:[\w$]+|\{[^{}=]*\}|\[[^[\]=]*\])/g;
const NOTHING = /^(?:null|undefined|None|nil|true|false|ƒ|""|'')$/i;

/** Whether a variable, field or column of this name holds a credential. */
export function holdsSecret(name: string): boolean {
  return isCredentialName(name) || SECRET_FIELD.test(name) || /pass(?:word|wd)|^pwd$/i.test(name);
}

/** A session's id logs its holder in. An app may have sessions of another kind, with short ids. */
export function isSessionId(name: string, value: string): boolean {
  return /^(?:sess(?:ion)?_?(?:id|key)|sid)$/i.test(name) && value.length >= SHORTEST_SESSION_ID;
}

/** A value's text, cut to size and masked by its own name and by those of its fields. That it is empty stays visible. */
export function shownValue(name: string, value: string, length = LONGEST_VALUE): string {
  const lastName = name.match(/[a-z_][\w-]*/gi)?.at(-1) ?? '';
  const isSecret = (key: string, held: string): boolean =>
    (holdsSecret(key) && !NOTHING.test(held)) || isSessionId(key, held);
  if (isSecret(lastName, value)) return MASK;
  const masked = value.replace(FIELD, (whole, field: string, sign: string, held: string) =>
    isSecret(field, held) ? `${field}${sign}${MASK}` : whole,
  );
  return oneLine(masked, length);
}

export function shownValues(values: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, shownValue(name, value)]));
}

/** The place with the values of the names that its line holds. A bundle's line has more, and other, names than the source's. */
export function withValues<Placed extends Partial<Place>>(place: Placed, values: Record<string, string> = {}): Placed {
  const code = (place.excerpt ?? '').replace(/[?!](?=\.|->)|&(?=\.)/g, '').replace(DECLARED, '');
  const isInLine = (name: string): boolean =>
    new RegExp(`(?<![\\w$]|[^.]\\.)${literalPattern(name)}(?![\\w$])`).test(code);
  const own = Object.entries(values).filter(([name]) => name && isInLine(name));
  return own.length > 0 ? { ...place, values: shownValues(Object.fromEntries(own.slice(0, MOST_VALUES))) } : place;
}

import { isCredentialName, isPublicName, maySuggestSecret } from './names.ts';
import { isPath, isReference, isStock, looksGenerated, wordsIn } from './plain-values.ts';

/**
 * Where a value is hidden.
 * - `distinctive`: everywhere, since nothing else is spelled like it.
 * - `public`: everywhere but in source code, where it may stand.
 * - `weak`: a password that is a plain word, or short. In output as a word of its own; in source only as a password.
 * - `shared`: a weak one that also names something, such as the database. Only as a password.
 * - `stock`: a default, a placeholder or a name. Only as a password, and only in output.
 */
export type Strength = 'distinctive' | 'public' | 'weak' | 'shared' | 'stock';

export interface Secret {
  value: string;
  strength: Strength;
}

export interface Variable {
  key: string;
  value: string;
}

export const SHORTEST_DISTINCTIVE = 8;
const SHORTEST_PASSPHRASE = 16;
const URL_START = /^(?:jdbc:)?[a-z][a-z\d+.-]{0,30}:\/\//i;
/** Whoever has such an address may use it. */
const KEY_IN_PATH = /hook|dsn|rpc|mcp|ping|heartbeat|slack|discord|telegram|secret|token|private/i;

function strengthOf(value: string, isCredential: boolean): Strength {
  if (isStock(value) || isPath(value)) return 'stock';
  const words = wordsIn(value);
  if (!words && value.length >= SHORTEST_DISTINCTIVE)
    return isCredential || !/^\d{1,12}$/.test(value) ? 'distinctive' : 'stock';
  const isPhrase = words && words.length >= 3 && value.length >= SHORTEST_PASSPHRASE && !value.includes('/');
  if (isPhrase && (isCredential || /secret/i.test(value))) return 'distinctive';
  // No code has a `supersecret` by chance, as it may a `clientSecret`.
  if (isCredential && /^[a-z-]{10,}$/.test(value) && /secret|passw/.test(value)) return 'distinctive';
  const isName =
    words && words.length > 1 && !/-.*-/.test(value) && /^(?:token|key|id|header)$/i.test(words.at(-1) ?? '');
  return isCredential && !isName ? 'weak' : 'stock';
}

export function asPassword(value: string): Secret {
  return { value, strength: strengthOf(value, true) };
}

function percentDecoded(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? text;
}

/** The secrets inside a URL or a connection string, as they are written there. */
export function secretParts({ key, value }: Variable): Secret[] {
  const generated = (parts: string[], shortest?: number): Secret[] =>
    parts.filter((part) => looksGenerated(part, shortest)).map(asPassword);
  const parts = [...value.matchAll(/(?:^|[?&; ])([\w.-]{1,40})=([^&;\s]+)/g)]
    .filter(([, name = '']) => maySuggestSecret(name) || name === 'code')
    .map(([, name = '', part = '']) => ({ value: part, strength: strengthOf(part, isCredentialName(name)) }));
  for (const [, rest = ''] of value.matchAll(/:\/\/((?:(?!:\/\/)\S){1,2000})/g)) {
    // People leave a password's slashes and at signs as they are, but `host:8080/@me` has none.
    const [, user = '', password] = /^([^:/@]*)(?::(?!\d*\/)(.+))?@/.exec(rest) ?? [];
    if (!password) parts.push(...generated([user]));
    else parts.push(password === user && wordsIn(user) ? { value: password, strength: 'stock' } : asPassword(password));
    const [place = ''] = rest.split(/[?#]/);
    if (KEY_IN_PATH.test(`${key} ${place}`)) parts.push(...generated(place.split('/').slice(1), 12));
  }
  return parts.filter((part) => !isReference(part.value));
}

function secretsOf({ key, value }: Variable): Secret[] {
  const parts = secretParts({ key, value }).flatMap((part) => [part, { ...part, value: percentDecoded(part.value) }]);
  if (!maySuggestSecret(key) || URL_START.test(value) || isReference(value)) return parts;
  const isCredential = isCredentialName(key);
  const whole = [value, value.replace(/^(?:base64:|hex2bin:|(?:Bearer|Basic|Token) )/i, '')];
  // The lines of a key, the members of a list, the password of `user:password`.
  const pieces = value.split(/\r?\n|\\n|:\/\/[^"]*|[,:"]/).map((piece) => piece.trim());
  // The short strings of a service account's JSON are its names.
  const shortest = value.startsWith('{') ? 24 : 12;
  return [
    ...parts,
    ...whole.map((each) => ({ value: each, strength: strengthOf(each, isCredential) })),
    ...pieces.filter((piece) => looksGenerated(piece, shortest)).map(asPassword),
  ];
}

/** The secrets among some variables: the values of secret-named keys, and the passwords and keys inside URLs. */
export function secretsAmong(variables: Variable[]): Secret[] {
  const names = new Set(variables.filter(({ key }) => !maySuggestSecret(key)).map(({ value }) => value));
  return variables.flatMap((variable) =>
    secretsOf(variable).flatMap(({ value, strength }): Secret[] => {
      if (isPublicName(variable.key))
        return strength === 'distinctive' && !wordsIn(value) ? [{ value, strength: 'public' }] : [];
      const isShared = names.has(value) && strength !== 'stock' && wordsIn(value) !== undefined;
      return value ? [{ value, strength: isShared ? 'shared' : strength }] : [];
    }),
  );
}

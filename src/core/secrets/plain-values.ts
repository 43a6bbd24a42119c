// What a value's looks say: whether ordinary code and paths could hold the same text by chance.

const DEFAULT =
  /^(?:(?:pass(?:word|wd)?|secret|admin|root|test(?:ing)?|user(?:name)?|dev|demo|guest)(?:123\d{0,3})?|pwd?|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbitmq|minio(?:admin)?|docker|sail|app|default|local(?:host)?|development|production|authorization|bearer|token|null|none|undefined|true|false|123456\d{0,4}|-----.*-----)$/i;
const PLACEHOLDER =
  /(?:^|[^a-z])(?:your|change.?(?:me|this|it)|replace|placeholder|example|dummy|todo|insert)(?![a-z])|^\W*$|^<.*>$|^\[.*\]$/i;
const REFERENCE = /\$\{\{[^{}]*\}\}|\$\{[^{}]*\}|\$\([^()]*\)|\$[A-Z_][A-Z\d_]*\b|%[\w():]+%|\{\{[^{}]*\}\}/g;
const PATH = /^(?:\.{1,2}|~|[A-Z]:)[/\\]|^[\w./\\ -]+\.(?:json|pem|key|p8|p12|pfx|crt|pub|txt|ya?ml|[jt]s|php)$/;
const PIECE = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+/gu;
const LONGEST_PLAIN = 200;

/** Its words, if it is made of words as names and paths are: `accessToken`, `x-api-key`, `app/state_v2`. */
export function wordsIn(value: string): string[] | undefined {
  if (value.length > LONGEST_PLAIN || /[^\p{L}\d _.:/@-]|^ | $|[ /] | \/|(\p{L})\1{3}/u.test(value)) return undefined;
  const pieces = value.match(PIECE) ?? [];
  const isWord = (piece: string): boolean => piece.length <= 15 && !/[b-df-hj-np-tv-xz]{5}|\d{3}/i.test(piece);
  const words = pieces.filter((piece) => !/\d/.test(piece));
  // Random letters fall into pieces of one or two.
  const fewestLetters = 3 * words.length - value.split(/[ _.:/@-]+/).length;
  const isPlain = pieces.every(isWord) && pieces.length - words.length <= 1 && words.join('').length >= fewestLetters;
  return isPlain && words.length > 0 ? words : undefined;
}

export function isPath(value: string): boolean {
  return value.length <= LONGEST_PLAIN && PATH.test(value);
}

/** Only says where the value comes from: `${TOKEN}`, `Bearer ${input:key}`, `$(pass show db)`. */
export function isReference(value: string): boolean {
  const rest = value.replace(REFERENCE, '');
  return rest !== value && /^(?:Bearer|Basic)?[\W_]*$/.test(rest);
}

/** A well-known default or a placeholder, which protects nothing: `postgres`, `your-api-key-here`, `sk_test_xxxxxxxx`. */
export function isStock(value: string): boolean {
  if (value.length > LONGEST_PLAIN) return false;
  if (DEFAULT.test(value) || /^[\w-]{0,12}(?:[_-]|^)(?:x{4,}|0{8,})$/i.test(value)) return true;
  const bare = value.replace(/^[!<[]|[!>\]]$/g, '');
  return PLACEHOLDER.test(value) && (wordsIn(bare) !== undefined || /^[*.…]*$/.test(bare));
}

/** One run of characters that no person chose. */
export function looksGenerated(value: string, shortest = 16): boolean {
  return (
    value.length >= shortest && /^[\w+/=.~:-]+$/.test(value) && !wordsIn(value) && !isPath(value) && !isStock(value)
  );
}

/** A key by its looks alone: a long run in which letters and digits keep changing places. A UUID has none. */
export function looksRandom(value: string): boolean {
  if (!/^[\w+/=.-]+$/.test(value) || isPath(value)) return false;
  const isRandom = (run: string): boolean =>
    (run.length >= 32 || (/[a-z]/.test(run) && /[A-Z]/.test(run))) &&
    /\d/.test(run) &&
    (run.match(PIECE)?.length ?? 0) >= run.length / 3.5;
  return value.split(/[^A-Za-z\d]/).some((run) => run.length >= 20 && isRandom(run));
}

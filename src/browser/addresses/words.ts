import { CHANGING, COMMANDS, DESTRUCTIVE, FOREIGN_COMMANDS, NOT_VERBS, THINGS, VIEWS } from './vocabulary.ts';

/** How surely a word is an order to do something. */
export const FORCE = { none: 0, command: 1, changing: 2, destructive: 3 } as const;

const TWO_WORD_VERBS = /\b(log|sign) (in|out|off|up)\b/g;
const VERB_ENDING = /^.{3,}(?:ify|i[sz]e|ate|ieren)$/;
const NOUN_ENDING = /^.{2,}(?:[^sui]s|tion|sion|ment|ness|ity|[ae]nce|[aeo]ry|ship|ing|ung|ungen)$/;
const OBJECTS = /^(?:all|as\w+|now|read|unread|seen|done|paid|db|everything|do|bulk|mass|force)$/;

/** `deleteUser`, `delete_user` and `Delete user` all give `delete` and `user`. */
export function wordsOf(text: string): string[] {
  const spaced = text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replace(/[^\p{L}\p{M}]+/gu, ' ');
  return spaced.replace(TWO_WORD_VERBS, '$1$2').split(' ').filter(Boolean);
}

function listedForce(word: string): number {
  if (DESTRUCTIVE.has(word)) return FORCE.destructive;
  if (CHANGING.has(word)) return FORCE.changing;
  return COMMANDS.has(word) ? FORCE.command : FORCE.none;
}

export function isKnownNoun(word: string): boolean {
  return [word, word.replace(/s$/, '')].some((form) => THINGS.has(form) || VIEWS.has(form));
}

/** Also of `unpublish`, and of words that are run together: `deleteuser`, `cacheclear`. */
export function forceOf(word: string): number {
  if (FOREIGN_COMMANDS.test(word)) return FORCE.destructive;
  const listed = listedForce(word);
  if (listed || isKnownNoun(word) || NOT_VERBS.has(word)) return listed;
  const stem = /^(?:un|re|de|dis)(.{3,})/.exec(word)?.[1];
  if (stem && listedForce(stem)) return FORCE.changing;
  const isObject = (part: string): boolean => isKnownNoun(part) || OBJECTS.test(part);
  for (let cut = 2; cut <= word.length - 2; cut++) {
    const [first, second] = [word.slice(0, cut), word.slice(cut)];
    const force = (isObject(second) && listedForce(first)) || (isObject(first) && listedForce(second));
    if (force) return force;
    if (cut > 4 && second.length > 3 && DESTRUCTIVE.has(first)) return FORCE.destructive;
  }
  return VERB_ENDING.test(word) ? FORCE.command : FORCE.none;
}

export function strongestOf(words: string[]): number {
  return Math.max(FORCE.none, ...words.map(forceOf));
}

export function isNoun(word: string): boolean {
  return isKnownNoun(word) || (NOUN_ENDING.test(word) && !forceOf(word));
}

export function isPlural(word: string): boolean {
  return /[^sui]s$/.test(word) && !forceOf(word);
}

import { isCredentialName, maySuggestSecret } from '../core/secrets/names.ts';
import { isStock, looksGenerated, looksRandom, wordsIn } from '../core/secrets/plain-values.ts';
import type { Redactor } from '../core/secrets/redactor.ts';
import type { Field } from '../protocol/dom.ts';

const SHORTEST_KEY = 4;

/** "Your API key (optional) *" and `settings[api_key]` as variables would be named. */
function asVariable(name: string): string {
  const words = name.replace(/\([^()]*\)/g, '').match(/[\p{L}\d]+/gu) ?? [];
  return words.join('_');
}

function isKeyFor(name: string, value: string): boolean {
  if (!maySuggestSecret(name) || isStock(value)) return false;
  // A token may also be a coin.
  const takesAnyText = isCredentialName(name) && !(/token$/i.test(name) && wordsIn(value));
  return takesAnyText ? value.length >= SHORTEST_KEY : looksGenerated(value);
}

/** Whether a text that goes into a field is a secret, by the field or by its own looks. If so it is masked from now on. */
export function learnTyped(redactor: Redactor, text: string, field?: Pick<Field, 'isPassword' | 'names'>): boolean {
  const value = text.trim();
  const names = field?.names.map(asVariable) ?? [];
  const isMasked = (): boolean => redactor.masker('source').text(value) !== value;
  // Of an address only the key in it is secret.
  if (!field?.isPassword && /^[a-z][\w+]*:\/\/\S+$/.test(value)) {
    redactor.learnAmong([{ key: names.join('_'), value }]);
    return isMasked();
  }
  const isKey = names.some((name) => isKeyFor(name, value)) || looksRandom(value);
  const isSecret = field?.isPassword || isKey || (looksGenerated(value) && isMasked());
  if (isSecret) redactor.learn(value);
  return isSecret;
}

import { secretParts, secretsAmong } from './known-secrets.ts';
import { isPublicName, isSecretName } from './names.ts';
import { MASK, maskUrlPasswords } from './patterns.ts';
import { wordsIn } from './plain-values.ts';
import { ValueMask } from './value-mask.ts';

// Wider than dotenv: CodeIgniter's keys have dots, and its lines have spaces around the equals sign.
const LABEL = String.raw`[ \t]*(?:#+[ \t]*)?(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*`;
const QUOTED = String.raw`"((?:[^"\\]|\\[^]){0,100000})"|'((?:[^'\\]|\\[^]){0,100000})'(?=[ \t]*(?:#|$))|'([^']*)'|\x60([^\x60]*)\x60`;
/** A shell joins what follows a closing quote to the value: `'it'\''s'`. */
const ENTRY = new RegExp(String.raw`^(${LABEL})(?:(?:${QUOTED})(?:[^\s#][^\r\n]*)?|([^\r\n]*))`, 'gm');

interface EnvEntry {
  key: string;
  /** Without its quotes, and with its escapes as they are. */
  value: string;
  written: string;
  active: boolean;
}

/** The entries of an env file, commented-out ones too: an old secret is still a secret. */
export function envEntries(text: string): EnvEntry[] {
  return [...text.matchAll(ENTRY)].map(([entry, label = '', key = '', double, escaped, single, backtick, bare]) => {
    const value =
      double ?? escaped ?? single ?? backtick ?? (label.slice(-1) + bare).replace(/\s#.*/, '').slice(1).trim();
    return {
      key,
      value,
      written: bare === undefined ? entry.slice(label.length) : value,
      active: !label.includes('#'),
    };
  });
}

/** What an env file sets a variable to. */
export function envFileValue(text: string | undefined, name: string): string | undefined {
  return envEntries(text ?? '').findLast(({ key, active }) => active && key === name)?.value;
}

function maskEntry(entry: string, label: string, key: string): string {
  const { value = '' } = envEntries(entry)[0] ?? {};
  if (entry === label || (isPublicName(key) && wordsIn(value))) return entry;
  const parts = secretParts({ key, value });
  const isSecret =
    isSecretName(key) ||
    (parts.length === 0 && secretsAmong([{ key, value }]).some(({ strength }) => strength !== 'stock'));
  if (isSecret) return label + MASK + entry.replace(/[^\n]/g, '');
  // An unclosed quote takes in the entries below it.
  const [first = '', ...below] = entry.slice(label.length).split('\n');
  return (
    label +
    maskUrlPasswords(new ValueMask(parts, 'output').apply([first, ...below.map(maskEnvFile)].join('\n')), 'output')
  );
}

/** Masks the value of every secret-named key, however short, and the secrets inside the others. Lines keep their numbers. */
export function maskEnvFile(text: string): string {
  return text.replace(ENTRY, maskEntry);
}

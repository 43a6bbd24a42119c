import { isSecretName, MASK } from './patterns.ts';

// Wider than dotenv: CodeIgniter's keys have dots, and its lines have spaces around the equals sign.
const ENTRY =
  /^([ \t]*(?:#[ \t]*)?(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*)(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|([^\r\n]*))/gm;

/** The entries of an env file, commented-out ones too: an old secret is still a secret. */
export function envEntries(text: string): { key: string; value: string; active: boolean }[] {
  return [...text.matchAll(ENTRY)].map(([, label = '', key = '', double, single, backtick, bare = '']) => ({
    key,
    value: double ?? single ?? backtick ?? bare.replace(/\s#.*$/, '').trim(),
    active: !label.includes('#'),
  }));
}

/** What an env file sets a variable to. */
export function envFileValue(text: string | undefined, name: string): string | undefined {
  return envEntries(text ?? '').findLast(({ key, active }) => active && key === name)?.value;
}

/** Masks the value of every secret-named key, however short. Lines keep their numbers. */
export function maskEnvFile(text: string): string {
  return text.replace(ENTRY, (entry, label: string, key: string) =>
    isSecretName(key) && entry !== label ? label + MASK + entry.replace(/[^\n]/g, '') : entry,
  );
}

import { envEntries } from './env-file.ts';
import type { Variable } from './known-secrets.ts';

// Which library loads an env file is not known, and they disagree: on escapes, on where a comment starts, on `$`. So a
// value is read in each of their ways.

const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v' };
const VARIABLE = /\\\$|\$\{(\w+)(?::?-([^{}]*))?\}|\$([A-Za-z_]\w*)/g;
const SHELL_PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/g;
const LONGEST_VALUE = 20_000;

function unquotings(value: string, written: string): string[] {
  const unescape = (escapes: RegExp): string =>
    value.replace(escapes, (_, letter: string) => CONTROLS[letter] ?? letter);
  const asShell = written.replace(
    SHELL_PIECE,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([$"\\`])/g, '$1') ?? escaped ?? '',
  );
  return [
    value,
    unescape(/\\([nr])/g), // Node
    unescape(/\\([nrtfv"'\\$])/g), // PHP, Python
    unescape(/\\(.)/g), // Ruby
    value.replaceAll('$$', '$'), // Compose
    asShell, // direnv, Symfony
    written, // docker run --env-file
    ...(/^["'`]/.test(written) ? [] : [value.replace(/#.*/, '')]),
  ];
}

/** Every value that a program may get from an env file. */
export function envReadings(text: string): Variable[] {
  const known = new Map<string, string>();
  // Line by line too, since to some loaders a quote never spans lines.
  const entries = envEntries(text).flatMap((entry) => [
    entry,
    ...entry.written
      .split('\n')
      .slice(1)
      .flatMap(envEntries)
      .filter(({ value }) => /[^="']/.test(value)),
  ]);
  for (const { key, value, active } of entries) if (active) known.set(key, value);
  const expanded = (value: string): string => {
    let room = LONGEST_VALUE;
    return value.replace(VARIABLE, (_, braced?: string, fallback?: string, bare?: string) => {
      const name = braced ?? bare;
      const found = name === undefined ? '$' : known.get(name) || process.env[name] || fallback || '';
      return (room -= found.length) < 0 ? '' : found;
    });
  };
  return entries.flatMap(({ key, value, written, active }) => {
    // A comment may be prose: `# Password: at least 8 letters`.
    if (!active && written === value && /\s/.test(value)) return [];
    if (written.length > LONGEST_VALUE) return [{ key, value }];
    // With its quotes it is another value only where something follows the closing one.
    const plain = unquotings(value, written).filter((each) => each !== written || written.slice(1, -1) !== value);
    const readings = new Set([value, ...plain.flatMap((each) => [each, expanded(each)])]);
    if (active) known.set(key, expanded(value));
    return [...readings].map((reading) => ({ key, value: reading }));
  });
}

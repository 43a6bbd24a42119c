import path from 'node:path';
import { isObject } from '../../core/json.ts';

/** A pattern with at most one `*`, as in a tsconfig's `paths`, and the paths that it stands for. */
export type Alias = [pattern: string, targets: string[]];

/** Every path in an entry of `paths`, `exports` or `imports`, whatever its conditions. */
export function targetsOf(entry: unknown): string[] {
  if (typeof entry === 'string') return [entry];
  return typeof entry === 'object' && entry !== null ? Object.values(entry).flatMap(targetsOf) : [];
}

/** A table of patterns and paths from `base`: exact names first, then by the longest prefix, as TypeScript tries them. */
export function aliasesOf(table: unknown, base: string): Alias[] {
  const rank = ([pattern]: Alias): number => (pattern.includes('*') ? pattern.indexOf('*') : Number.MAX_SAFE_INTEGER);
  return Object.entries(isObject(table) ? table : {})
    .map(([pattern, entry]): Alias => [pattern, targetsOf(entry).map((target) => path.resolve(base, target))])
    .toSorted((a, b) => rank(b) - rank(a));
}

export function expandAliases(specifier: string, aliases: Alias[]): string[] {
  return aliases.flatMap(([pattern, targets]) => {
    const [before = '', after] = pattern.split('*');
    if (after === undefined) return specifier === pattern ? targets : [];
    if (!specifier.startsWith(before) || !specifier.endsWith(after)) return [];
    const rest = specifier.slice(before.length, specifier.length - after.length);
    return targets.map((target) => target.replace('*', () => rest));
  });
}

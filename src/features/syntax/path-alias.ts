/** A pattern with at most one `*`, as in a tsconfig's `paths`, and the paths that it stands for. */
export type Alias = [pattern: string, targets: string[]];

export function expandAliases(specifier: string, aliases: Alias[]): string[] {
  return aliases.flatMap(([pattern, targets]) => {
    const [before = '', after] = pattern.split('*');
    if (after === undefined) return specifier === pattern ? targets : [];
    if (!specifier.startsWith(before) || !specifier.endsWith(after)) return [];
    const rest = specifier.slice(before.length, specifier.length - after.length);
    return targets.map((target) => target.replace('*', () => rest));
  });
}

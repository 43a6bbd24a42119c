/**
 * The folders of a new route, for routers that have folders which show in no URL: `(shop)`, `_signed-in`. Those carry
 * layouts and guards, so the route joins the ones that its section is in, or else `fallback`.
 */
export function withinSection(
  names: string[],
  existing: string[][],
  isPathless: (folder: string) => boolean,
  fallback: string[],
): string[] {
  let best = { folders: fallback, depth: 0 };
  for (const folders of existing) {
    let depth = 0;
    for (const [index, folder] of folders.entries()) {
      if (isPathless(folder)) continue;
      if (folder !== names[depth++]) break;
      if (depth > best.depth) best = { folders: folders.slice(0, index + 1), depth };
    }
  }
  return [...best.folders, ...names.slice(best.depth)];
}

import type { Draft } from './draft.ts';

/**
 * The segments of a route file's name, for routers that nest `users.$id` in `users`. A route in the way that has no
 * `<Outlet>` would be shown in place of the new one, so its segment gets the `_` that opts out of nesting.
 */
export function unnested(draft: Draft, folder: string, segments: string[]): string[] {
  const routeOf = (file: string): string =>
    file
      .slice(folder.length + 1)
      .replace(/(?:[./]route)?(?:\.lazy)?\.\w+$/, '')
      .replaceAll('/', '.');
  const files = draft.neighbours.files.filter((file) => file.startsWith(`${folder}/`) && /\.[jt]sx?$/.test(file));
  const names: string[] = [];
  for (const [index, segment] of segments.entries()) {
    const id = [...names, segment].join('.');
    const parent = files.find((file) => routeOf(file) === id);
    const text = (parent && draft.neighbours.read(parent)?.text) ?? '';
    // A layout's outlet may be in another file.
    const isLayout =
      segment.startsWith('_') || /\bOutlet\b/.test(text) || files.some((file) => routeOf(file).startsWith(`${id}.`));
    const hides = index < segments.length - 1 && !isLayout && /\bcomponent\b|export default/.test(text);
    names.push(hides ? `${segment}_` : segment);
  }
  return names;
}

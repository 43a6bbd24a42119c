import type { Declaration } from '../../project/abilities/routes.ts';
import { ancestorsOf } from '../../source/syntax/walk.ts';
import type { Side } from '../../workflows/generate/code/source-edit.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';

export interface Place {
  side: Side;
  /** The entry that the new one goes beside. */
  beside: Declaration;
  /** The entry to take the spelling from. */
  example: Declaration;
  /** The entries of the same list. */
  siblings: Declaration[];
  /** What is left of the path below the list's parent. */
  rest: UrlPath;
  /** The file of the layout that the list is in. */
  layout?: string;
}

const LISTS = ['ArrayExpression', 'JSXElement', 'JSXFragment'];

/** The user's path, below the router's base path if it has one. */
export function belowBase(path: UrlPath, declarations: Declaration[]): UrlPath {
  const [base = '/'] = declarations.map(({ parent }) => parent).toSorted((a, b) => a.length - b.length);
  return path.under(base);
}

/** The list where a path belongs: under the deepest parent, among the routes most like it, or else with the home page. */
export function placeAmong(declarations: Declaration[], path: UrlPath): Place | undefined {
  const lists = new Map<unknown, Declaration[]>();
  for (const entry of declarations) {
    const list = entry.site.node.parent;
    if (list && LISTS.includes(list.type) && path.after(entry.parent))
      lists.set(list, [...(lists.get(list) ?? []), entry]);
  }
  const merits = (entries: Declaration[]): number[] => {
    const pages = entries.filter(({ hasChildren }) => !hasChildren);
    return [
      entries[0]?.parent.split('/').filter(Boolean).length ?? 0,
      Math.max(0, ...pages.map((entry) => path.shared(entry.path))),
      Number(pages.some((entry) => entry.path === entry.parent)),
      pages.length,
    ];
  };
  const [best] = [...lists.values()]
    .map((entries) => ({ entries, merits: merits(entries) }))
    .toSorted((a, b) => b.merits.map((merit, index) => merit - (a.merits[index] ?? 0)).find(Boolean) ?? 0);
  const siblings = best?.entries ?? [];
  const last = siblings.at(-1);
  const rest = last && path.after(last.parent);
  if (!last || !rest) return undefined;

  const hiding = siblings.find((entry) => !entry.hasChildren && path.isHiddenBy(entry.path));
  const isPlain = (entry: Declaration): boolean =>
    !entry.hasChildren && entry.path !== entry.parent && !entry.path.endsWith('*');
  const around = ancestorsOf(last.site.node);
  const layout = around.map((node) => declarations.find(({ site }) => site.node === node)?.handler).find(Boolean);
  const example = siblings.findLast(isPlain) ?? siblings.find(({ hasChildren }) => !hasChildren) ?? last;
  return { side: hiding ? 'before' : 'after', beside: hiding ?? last, example, siblings, rest, layout };
}

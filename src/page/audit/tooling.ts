import { FOREIGN, closest } from '../dom/tree.ts';

/** The debug bars of CodeIgniter, Laravel, Symfony and Django, and TanStack's panels. */
const DEBUG_BARS =
  '#toolbarContainer,.phpdebugbar,.sf-toolbar,#djDebugRoot,.tsqd-parent-container,.TanStackRouterDevtools';

/** What shows only in development, our own HUD included, and so is never audited. */
export const TOOLING = `${FOREIGN},${DEBUG_BARS}`;

export function isTooling(element: Element): boolean {
  return element.matches(TOOLING);
}

export function isInTooling(element: Element): boolean {
  return closest(element, isTooling) !== undefined;
}

import type { Point } from '../../protocol/dom.ts';
import { isInOurUi, lineage, parentOf, rootOf } from '../dom/tree.ts';

export interface Edges {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const widthOf = ({ left, right }: Edges): number => right - left;
export const heightOf = ({ top, bottom }: Edges): number => bottom - top;
export const hasArea = (box: Edges): boolean => widthOf(box) > 0 && heightOf(box) > 0;
export const middleOf = (box: Edges): Point => ({ x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 });

export function intersection(a: Edges, b: Edges): Edges {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** The ancestors whose overflow applies to the element, nearest first. A positioned element escapes some. */
export function* containersOf(element: Element): Generator<Element> {
  let { position } = getComputedStyle(element);
  for (const ancestor of lineage(parentOf(element))) {
    if (ancestor.matches('html,body')) return;
    const style = getComputedStyle(ancestor);
    const holdsAll =
      style.transform !== 'none' || style.filter !== 'none' || /paint|strict|content/.test(style.contain);
    if (!holdsAll && (position === 'fixed' || (position === 'absolute' && style.position === 'static'))) continue;
    yield ancestor;
    ({ position } = style);
  }
}

/** What an element lets be seen of its content: unbounded on an axis where its overflow is visible. */
export function windowOf(element: Element): Edges {
  const { overflowX, overflowY, display } = getComputedStyle(element);
  const box = element.getBoundingClientRect();
  const clips = (overflow: string): boolean => overflow !== 'visible' && display !== 'inline' && display !== 'contents';
  return {
    left: clips(overflowX) ? box.left : -Infinity,
    right: clips(overflowX) ? box.right : Infinity,
    top: clips(overflowY) ? box.top : -Infinity,
    bottom: clips(overflowY) ? box.bottom : Infinity,
  };
}

/** The elements at a point, topmost first, as the tree that holds `element` sees them. */
export function stackAt(element: Element, { x, y }: Point): Element[] {
  return rootOf(element)
    .elementsFromPoint(x, y)
    .filter((hit) => !isInOurUi(hit));
}

import { formatCount } from './text.ts';

export type Axis = 'down' | 'across';

/** Not an ARIA role: an element that has none, and scrolls. */
export const PANE = 'pane';
/** A snapshot has the whole of their text, or the page scrolls in their place. */
const NO_PANES = 'html,body,pre,code,input,select,textarea';

export function rangeOf(element: Element, axis: Axis): number {
  return axis === 'down' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
}

/** From where it starts, which is the right in Arabic and the bottom in a chat. */
export function positionOf(element: Element, axis: Axis): number {
  return Math.abs(Math.round(axis === 'down' ? element.scrollTop : element.scrollLeft));
}

export function scrollsAlong(element: Element, axis: Axis, style = getComputedStyle(element)): boolean {
  return /auto|scroll/.test(axis === 'down' ? style.overflowY : style.overflowX) && rangeOf(element, axis) > 1;
}

export function isPane(element: Element): boolean {
  return paneNote(element) !== undefined;
}

/** `scrolled 0 of 2,000 px down` */
export function paneNote(element: Element, style = getComputedStyle(element)): string | undefined {
  if (style.overflow === 'visible' || element.matches(NO_PANES)) return undefined;
  const ways = (['down', 'across'] as const)
    .filter((axis) => scrollsAlong(element, axis, style))
    .map((axis) => `${formatCount(positionOf(element, axis))} of ${formatCount(rangeOf(element, axis))} px ${axis}`);
  return ways.length > 0 ? `scrolled ${ways.join(', ')}` : undefined;
}

import { closest, devOverlayAround, focusedElement, frameAround, isInPage, isTag, parentOf, queryAll } from './tree.ts';

const NEVER_DRAWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'title', 'desc', 'defs', 'datalist']);
const MODAL = 'dialog:modal,[aria-modal="true"]';

/** Whether this element's own style takes it, and all inside it, off the page. */
export function hidesSubtree(element: Element, style: CSSStyleDeclaration): boolean {
  if (NEVER_DRAWN.has(element.localName) || style.display === 'none') return true;
  return style.overflowY === 'hidden' && style.maxHeight === '0px';
}

export function isInvisible(style: CSSStyleDeclaration): boolean {
  return style.visibility === 'hidden' || style.visibility === 'collapse';
}

export function isVisible(element: Element): boolean {
  if (!isInPage(element)) return false;
  const frame = frameAround(element);
  if (frame && !isVisible(frame)) return false;
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // These have no box of their own, and show wherever their parent does.
  const style = getComputedStyle(element);
  const isBoxless = style.display === 'contents' || (element.matches('option,optgroup') && style.display !== 'none');
  const parent = isBoxless && !isInvisible(style) ? parentOf(element) : null;
  return parent !== null && isVisible(parent);
}

/** Visible, and not withheld from assistive technology: what a snapshot shows. */
export function isExposed(element: Element): boolean {
  return isVisible(element) && !element.closest('[aria-hidden="true"]');
}

/** The element that hides this one, and how. */
export function hiddenBy(element: Element): { culprit: Element; how: string } | undefined {
  let child: Element | undefined;
  for (let current: Element | null = element; current; child = current, current = parentOf(current)) {
    const style = getComputedStyle(current);
    if (hidesSubtree(current, style)) return { culprit: current, how: howHidden(current, style) };
    if (child && isTag(current, 'details') && !current.open && child.localName !== 'summary') {
      return { culprit: current, how: 'a closed <details>' };
    }
  }
  if (!isInvisible(getComputedStyle(element))) return undefined;
  const inherits = (candidate: Element): boolean => {
    const parent = parentOf(candidate);
    return parent !== null && isInvisible(getComputedStyle(parent));
  };
  return { culprit: closest(element, (candidate) => !inherits(candidate)) ?? element, how: 'visibility: hidden' };
}

function howHidden(element: Element, style: CSSStyleDeclaration): string {
  if (element.hasAttribute('hidden')) return 'the hidden attribute';
  if (isTag(element, 'dialog') && !element.open) return 'a closed <dialog>';
  return style.maxHeight === '0px' && style.display !== 'none' ? 'max-height: 0' : 'display: none';
}

/** The modal dialog on top. Focus finds one inside a shadow root without a search of the page. */
export function openModal(): Element | undefined {
  const isOpen = (element: Element): boolean =>
    element.matches(MODAL) && isExposed(element) && !devOverlayAround(element);
  return closest(focusedElement(), isOpen) ?? queryAll(MODAL, [document]).findLast(isOpen);
}

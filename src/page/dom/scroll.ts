import { hiddenError } from './aim.ts';
import { findElement } from './find.ts';
import { PageError } from './page-error.ts';
import { mention } from './refs.ts';
import { quote } from './text.ts';
import { closest, frameDocument, pageScroller } from './tree.ts';
import { isVisible, openModal } from './visibility.ts';

/** A step leaves a little of the last screen in view. */
const STEP = 0.9;

export function scrolls(element: Element): boolean {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

/** What the wheel would move. Many apps keep the document still and scroll a pane in the middle of it. */
function scrollerFor(element: Element | undefined): Element {
  if (element) {
    const inner = frameDocument(element);
    return inner ? pageScroller(inner) : (closest(element, scrolls) ?? pageScroller(element.ownerDocument));
  }
  const page = pageScroller();
  if (page.scrollHeight > page.clientHeight + 1 && !openModal()) return page;
  return closest(document.elementFromPoint(innerWidth / 2, innerHeight / 2), scrolls) ?? page;
}

function destination({ scrollTop, scrollHeight, clientHeight }: Element, amount: string): number {
  if (amount === 'top') return -scrollHeight;
  if (amount === 'bottom') return scrollHeight;
  if (amount === 'up') return scrollTop - clientHeight * STEP;
  if (amount === 'down') return scrollTop + clientHeight * STEP;
  if (/^[+-]?\d+(\.\d+)?(px)?$/.test(amount)) return scrollTop + parseFloat(amount);
  throw new PageError(`Cannot scroll by ${quote(amount)}. Use top, bottom, up, down or a number of pixels.`);
}

export function scroll(selector: string | undefined, amount: string | undefined): string {
  const element = selector ? findElement(selector) : undefined;
  if (element && !isVisible(element)) throw hiddenError(element);
  if (element && !amount) {
    element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    return `scrolled ${mention(element)} into view`;
  }
  const scroller = scrollerFor(element);
  scroller.scrollTo({ top: destination(scroller, amount?.trim().toLowerCase() || 'down'), behavior: 'instant' });
  const name = scroller === pageScroller() ? 'the page' : mention(scroller);
  const range = scroller.scrollHeight - scroller.clientHeight;
  const position = Math.round(scroller.scrollTop);
  if (range <= 0) return `${name} has nothing to scroll`;
  return `scrolled ${name} to ${position >= range - 1 ? `the bottom (${range} px)` : `${position} of ${range} px`}`;
}

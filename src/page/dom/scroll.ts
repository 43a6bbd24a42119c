import { parseScroll, SCROLL_AMOUNTS } from '../../protocol/scrolling.ts';
import { hiddenError } from './aim.ts';
import { findElement } from './find.ts';
import { cssHint, nameOf } from './names.ts';
import { PageError } from './page-error.ts';
import { positionOf, rangeOf, scrollsAlong, type Axis } from './panes.ts';
import { mention, refOf } from './refs.ts';
import { ariaRole } from './roles.ts';
import { quote } from './text.ts';
import { closest, frameDocument, pageRoot, pageScroller, queryAll, scopesUnder } from './tree.ts';
import { isVisible, openModal } from './visibility.ts';

const MOST_SEARCHED = 5000;

function largestPaneIn(root: Element, axis: Axis): Element | undefined {
  const area = (pane: Element): number => pane.clientWidth * pane.clientHeight;
  const panes = queryAll('*', scopesUnder(root))
    .slice(0, MOST_SEARCHED)
    .filter((element) => scrollsAlong(element, axis) && isVisible(element));
  return panes.toSorted((a, b) => area(b) - area(a))[0];
}

/** What the wheel would move. Many apps keep the document still and scroll a pane in the middle of it. */
function scrollerFor(element: Element | undefined, axis: Axis): Element {
  const scrolls = (candidate: Element): boolean => scrollsAlong(candidate, axis);
  const inner = element && frameDocument(element);
  const page = pageScroller(inner ?? element?.ownerDocument);
  if (inner) return page;
  if (element)
    return closest(element, scrolls) ?? (rangeOf(page, axis) > 1 ? page : (largestPaneIn(element, axis) ?? page));
  const modal = openModal();
  if (rangeOf(page, axis) > 1 && !modal) return page;
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  return closest(middle, scrolls) ?? largestPaneIn(modal ?? pageRoot(), axis) ?? page;
}

/** A pane's text is whatever it happens to show, and so no name for it. */
function nameOfScroller(scroller: Element): string {
  if (scroller === pageScroller()) return 'the page';
  return ariaRole(scroller) || nameOf(scroller, undefined)
    ? mention(scroller)
    : `${cssHint(scroller)} ${refOf(scroller)}`;
}

export function scroll(selector: string | undefined, amount: string | undefined): string {
  const element = selector ? findElement(selector) : undefined;
  if (element && !isVisible(element)) throw hiddenError(element);
  if (element && !amount) {
    element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    return `scrolled ${mention(element)} into view`;
  }
  const wanted = parseScroll(amount);
  if (!wanted) throw new PageError(`Cannot scroll by ${quote(amount ?? '')}. Use ${SCROLL_AMOUNTS}.`);
  const axis = wanted.isAcross ? 'across' : 'down';
  const scroller = scrollerFor(element, axis);
  const [name, range] = [nameOfScroller(scroller), rangeOf(scroller, axis)];
  if (range <= 0) return `${name} has nothing to scroll${wanted.isAcross ? ' sideways' : ''}`;
  const pixels = wanted.pixels(wanted.isAcross ? scroller.clientWidth : scroller.clientHeight);
  scroller.scrollBy({ [wanted.isAcross ? 'left' : 'top']: pixels, behavior: 'instant' });
  const position = positionOf(scroller, axis);
  if (wanted.isAcross) return `scrolled ${name} to ${position} of ${range} px across`;
  return `scrolled ${name} to ${scroller.scrollTop >= range - 1 ? `the bottom (${range} px)` : `${position} of ${range} px`}`;
}

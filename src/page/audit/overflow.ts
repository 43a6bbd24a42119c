import type { AuditFault } from '../../protocol/audit.ts';
import { childrenOf, isElement, isText, pageScroller } from '../dom/tree.ts';
import type { Cascade } from '../inspect/css/cascade.ts';
import { containersOf, hasArea, type Edges } from '../inspect/geometry.ts';
import { subjectOf } from '../inspect/provenance.ts';
import { causeOfWidth } from './overflow-cause.ts';
import { isTooling } from './tooling.ts';

const MAX_CULPRITS = 5;
const TRIALS_MS = 8000;
/** Rounding alone can make this much. */
const SLACK = 1;

const clipsAcross = (element: Element): boolean => getComputedStyle(element).overflowX !== 'visible';

/** Under phone emulation `innerWidth` grows with the content; `clientWidth` does not. */
export function pageWidth(): number {
  return pageScroller().clientWidth;
}

/** How far a box reaches past the edge towards which the page can scroll. */
function beyond({ left, right }: Edges): number {
  const isRtl = getComputedStyle(document.body ?? pageScroller()).direction === 'rtl';
  return isRtl ? -(left + scrollX) : right + scrollX - pageWidth();
}

function ownTextBeyond(element: Element): number {
  const range = document.createRange();
  const reaches = [...childrenOf(element)].filter(isText).map((text) => {
    range.selectNodeContents(text);
    return text.data.trim() ? beyond(range.getBoundingClientRect()) : 0;
  });
  return reaches.reduce((most, reach) => Math.max(most, reach), 0);
}

/** How far the element and what spills out of it reach past the edge. */
function excessOf(element: Element): number {
  const box = element.getBoundingClientRect();
  const spill = clipsAcross(element) ? 0 : element.scrollWidth - element.clientWidth;
  return beyond({ top: 0, bottom: 0, left: box.left - spill, right: box.right + spill });
}

/** The outermost elements that reach past the edge, in their own box or with their own text. */
function* culpritsUnder(parent: Element): Generator<Element> {
  for (const child of childrenOf(parent)) {
    if (!isElement(child) || isTooling(child) || child.ownerDocument !== document) continue;
    const { display, position } = getComputedStyle(child);
    if (display === 'none' || position === 'fixed') continue;
    const box = child.getBoundingClientRect();
    const sticksOut =
      (hasArea(box) && beyond(box) > SLACK) || (excessOf(child) > SLACK && ownTextBeyond(child) > SLACK);
    if (!sticksOut) yield* culpritsUnder(child);
    else if (![...containersOf(child)].some(clipsAcross)) yield child;
  }
}

/** With no element to show for it, the overflow is that of a `::before` or `::after` of the innermost one that spills. */
function innermostSpilling(parent: Element): Element {
  const child = [...parent.children].find(
    (each) => !isTooling(each) && getComputedStyle(each).position !== 'fixed' && excessOf(each) > SLACK,
  );
  return child ? innermostSpilling(child) : parent;
}

function isScrollingLocked(): boolean {
  const root = getComputedStyle(document.documentElement).overflowX;
  return /hidden|clip/.test(root === 'visible' && document.body ? getComputedStyle(document.body).overflowX : root);
}

/** What makes the page scroll sideways. */
export function overflowFaults(cascade: Cascade): AuditFault[] {
  const width = pageScroller().scrollWidth;
  if (width - pageWidth() <= SLACK || isScrollingLocked()) return [];
  const all = [...culpritsUnder(document.documentElement)].map((element) => ({ element, excess: excessOf(element) }));
  const worst = all.sort((a, b) => b.excess - a.excess).slice(0, MAX_CULPRITS);
  if (worst.length === 0) {
    const element = subjectOf(innermostSpilling(document.documentElement));
    return [
      {
        code: 'overflow',
        message: `the page overflows by ${width - pageWidth()} px`,
        element,
        advice: 'no element sticks out: look at the ::before and ::after of this one',
      },
    ];
  }
  const deadline = performance.now() + TRIALS_MS;
  const blamed = new Set<unknown>();
  return worst.flatMap(({ element, excess }) => {
    const { culprit, setters, advice } = causeOfWidth(element, () => excessOf(element), cascade, deadline);
    // One rule often pushes out a whole row of elements.
    const cause = setters[0]?.match.rule ?? culprit;
    if (blamed.has(cause)) return [];
    blamed.add(cause);
    const message = `the page overflows by ${Math.round(excess)} px`;
    return [{ code: 'overflow', message, element: subjectOf(culprit), rules: cascade.blame(setters, culprit), advice }];
  });
}

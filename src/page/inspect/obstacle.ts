import type { Fault } from '../../protocol/inspection.ts';
import { labelsOf } from '../dom/names.ts';
import { closest, contains, devOverlayAround, pageScroller } from '../dom/tree.ts';
import { hiddenBy } from '../dom/visibility.ts';
import type { Cascade } from './css/cascade.ts';
import { containersOf, hasArea, intersection, middleOf, stackAt, windowOf } from './geometry.ts';
import { hintOf } from './host.ts';
import { subjectOf } from './provenance.ts';
import { keepingScroll } from './scrolling.ts';
import { layerOf, placement, stackingFault } from './stacking.ts';

function hiddenFault(element: Element, cascade: Cascade): Fault | undefined {
  const fault = (culprit: Element, how: string, properties: string[]): Fault => ({
    code: 'hidden',
    message: `hidden by ${how}${culprit === element ? '' : ` on ${hintOf(culprit)}`}`,
    element: culprit === element ? undefined : subjectOf(culprit),
    rules: cascade.blame(properties.map((property) => cascade.winner(culprit, property))),
  });
  const hidden = hiddenBy(element);
  if (hidden) return fault(hidden.culprit, hidden.how, /^[a-z-]+(?=:)/.exec(hidden.how)?.slice() ?? []);
  const clear = closest(element, (candidate) => getComputedStyle(candidate).opacity === '0');
  if (clear) return fault(clear, 'opacity: 0', ['opacity']);
  const style = getComputedStyle(element);
  if (style.display === 'contents') return undefined;
  const box = element.getBoundingClientRect();
  if (!hasArea(box)) {
    const showsContent = element.hasChildNodes() && style.overflow === 'visible' && style.transform === 'none';
    return showsContent ? undefined : fault(element, 'having no size', [box.width ? 'height' : 'width', 'transform']);
  }
  for (const container of containersOf(element)) {
    const { overflow } = getComputedStyle(container);
    if (/auto|scroll/.test(overflow)) return undefined;
    if (!hasArea(intersection(box, windowOf(container))))
      return fault(container, `overflow: ${overflow}`, ['overflow', 'height', 'max-height']);
  }
  return undefined;
}

/** Undefined if the element is on top; null if it is outside the viewport. */
function coverOf(element: Element): Element | null | undefined {
  const { clientWidth, clientHeight } = pageScroller(element.ownerDocument);
  const [first = element.getBoundingClientRect()] = element.getClientRects();
  const shown = intersection(first, { left: 0, top: 0, right: clientWidth, bottom: clientHeight });
  if (!hasArea(shown)) return hasArea(first) ? null : undefined;
  const [top] = stackAt(element, middleOf(shown));
  const isOwn = top && [element, ...labelsOf(element)].some((surface) => contains(surface, top));
  return isOwn ? undefined : top;
}

function coveredFault(element: Element, cascade: Cascade): Fault | undefined {
  if (getComputedStyle(element).pointerEvents === 'none') {
    const rules = cascade.blame(cascade.origins(element, 'pointer-events').slice(0, 1), element);
    return { code: 'unclickable', message: 'ignores the mouse', rules };
  }
  if (element.closest('[inert]')) return { code: 'unclickable', message: 'is inert, so it ignores the mouse' };
  if (coverOf(element) === undefined) return undefined;
  const cover = keepingScroll(element, () => {
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    return coverOf(element);
  });
  if (cover === null) {
    const rules = placement(element, element.ownerDocument.head, cascade);
    return { code: 'hidden', message: 'outside the viewport, and scrolling does not bring it in', rules };
  }
  if (!cover || cover === element.closest('svg')) return undefined;
  if (devOverlayAround(cover)) return { code: 'covered', message: "covered by the framework's dev overlay" };
  if (contains(cover, element))
    return { code: 'covered', message: `clipped or painted over by its ancestor ${hintOf(cover)}` };
  const layer = layerOf(cover, element);
  const why = stackingFault(element, cover, cascade) ?? { rules: placement(layer, element, cascade) };
  return { code: 'covered', message: `covered by ${hintOf(layer)}`, element: subjectOf(layer), ...why };
}

/** Why an element cannot be seen or clicked, if it cannot. */
export function obstacleOf(element: Element, cascade: Cascade): Fault | undefined {
  return hiddenFault(element, cascade) ?? coveredFault(element, cascade);
}

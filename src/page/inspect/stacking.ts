import type { Fault } from '../../protocol/inspection.ts';
import { closest, contains, lineage, parentOf } from '../dom/tree.ts';
import type { Cascade } from './css/cascade.ts';
import { hintOf } from './host.ts';

/** The value of each property that does not start a stacking context. */
const NEUTRAL = {
  transform: 'none',
  translate: 'none',
  scale: 'none',
  rotate: 'none',
  opacity: '1',
  filter: 'none',
  'backdrop-filter': 'none',
  perspective: 'none',
  'clip-path': 'none',
  'mix-blend-mode': 'normal',
  isolation: 'auto',
};

const zIndexOf = (element: Element): number => Number(getComputedStyle(element).zIndex);

function takesZIndex(element: Element): boolean {
  const parent = parentOf(element);
  return (
    getComputedStyle(element).position !== 'static' ||
    (parent !== null && /flex|grid/.test(getComputedStyle(parent).display))
  );
}

/** The property by which an element starts a stacking context, if it does. */
function contextProperty(element: Element): string | undefined {
  const style = getComputedStyle(element);
  if (style.zIndex !== 'auto' && takesZIndex(element)) return 'z-index';
  if (/fixed|sticky/.test(style.position)) return 'position';
  if (/transform|opacity|filter/.test(style.willChange)) return 'will-change';
  if (/layout|paint|strict|content/.test(style.contain)) return 'contain';
  return Object.entries(NEUTRAL).find(
    ([property, value]) => (style.getPropertyValue(property) || value) !== value,
  )?.[0];
}

/** The element and those of its ancestors that do not also hold `other`, innermost first. */
function apartFrom(element: Element, other: Element): Element[] {
  return [...lineage(element)].filter((ancestor) => !contains(ancestor, other));
}

/** The layer that was put on top says more than the word inside it that happened to be hit. */
export function layerOf(cover: Element, covered: Element): Element {
  const isLayer = (candidate: Element): boolean =>
    !contains(candidate, covered) && /fixed|sticky|absolute/.test(getComputedStyle(candidate).position);
  return closest(cover, isLayer) ?? cover;
}

/** A z-index that should lift the element above its cover and does not, and why. */
export function stackingFault(
  element: Element,
  cover: Element,
  cascade: Cascade,
): Pick<Fault, 'advice' | 'rules'> | undefined {
  const chain = apartFrom(element, cover);
  const above = apartFrom(cover, element).findLast(contextProperty);
  const lifted = chain.find((candidate) => zIndexOf(candidate) > ((above && zIndexOf(above)) || 0));
  if (!lifted) return undefined;
  const own = cascade.winner(lifted, 'z-index');
  const subject = `z-index: ${zIndexOf(lifted)} on ${hintOf(lifted)}`;
  if (!takesZIndex(lifted))
    return { advice: `${subject} has no effect with position: static`, rules: cascade.blame([own]) };
  const trap = chain.findLast(contextProperty);
  const property = trap && contextProperty(trap);
  if (!property || trap === lifted) return undefined;
  return {
    advice: `${subject} counts only inside ${hintOf(trap)}, whose ${property} starts a stacking context`,
    rules: cascade.blame([cascade.winner(trap, property), own]),
  };
}

/** The declarations that take an element, or one around it, out of its place in the flow and towards `other`. */
export function placement(element: Element, other: Element, cascade: Cascade): NonNullable<Fault['rules']> {
  for (const current of apartFrom(element, other)) {
    const style = getComputedStyle(current);
    const moved = [
      ...(/fixed|sticky|absolute/.test(style.position) ? ['position', 'z-index', 'inset'] : []),
      ...['top', 'left'].filter((side) => style.position === 'relative' && parseFloat(style.getPropertyValue(side))),
      ...['top', 'right', 'bottom', 'left']
        .map((side) => `margin-${side}`)
        .filter((side) => parseFloat(style.getPropertyValue(side)) < 0),
      ...['transform', 'translate'].filter((property) => style.getPropertyValue(property) !== 'none'),
      ...(current.scrollHeight > current.clientHeight + 4 && style.overflowY === 'visible'
        ? ['height', 'max-height']
        : []),
      ...(current.scrollWidth > current.clientWidth + 4 && style.overflowX === 'visible'
        ? ['width', 'max-width', 'white-space']
        : []),
    ];
    const rules = cascade.blame(moved.map((property) => cascade.winner(current, property)));
    if (rules.length > 0) return rules;
  }
  return [];
}

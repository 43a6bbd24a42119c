import type { Box } from '../../protocol/commands.ts';
import type { Target } from '../../protocol/dom.ts';
import { cssHint } from '../dom/names.ts';
import { ariaRole, WIDGETS } from '../dom/roles.ts';
import { closest, contains, isInForeign, isText, queryAll } from '../dom/tree.ts';
import { isVisible } from '../dom/visibility.ts';
import { targetOf } from '../inspect/host.ts';

const MOST_MEASURED = 30_000;
const MOST_NAMED = 3;
/** Shadows, outlines and descenders reach this far beyond an element's box. */
const SLACK = 6;

interface Measured {
  element: Element;
  rect: DOMRect;
}

const areaOf = ({ rect }: Measured): number => rect.width * rect.height;

function holds(outer: Box, inner: Box): boolean {
  const fits = (start: 'x' | 'y', size: 'width' | 'height'): boolean =>
    inner[start] >= outer[start] - SLACK && inner[start] + inner[size] <= outer[start] + outer[size] + SLACK;
  return fits('x', 'width') && fits('y', 'height');
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** The text of a button, or a path of an icon, stands for the whole. */
function wholeOf(element: Element): Element {
  return closest(element, (each) => WIDGETS.has(ariaRole(each) ?? '')) ?? element.closest('svg') ?? element;
}

function hasContent(element: Element): boolean {
  if (element.matches('img,svg,canvas,video,iframe,input,select,textarea,button')) return true;
  return [...element.childNodes].some((node) => isText(node) && node.data.trim() !== '');
}

/** The smallest element around the box. If that is a mere wrapper far larger than the box, the content in the box. */
function accountFor(box: Box, measured: Measured[]): Element[] {
  const touched = measured.filter(({ element, rect }) => overlap(rect, box) && isVisible(element));
  // Of two of one size the inner, which comes later, is the likelier.
  const around = touched
    .filter(({ rect }) => holds(rect, box))
    .toReversed()
    .sort((a, b) => areaOf(a) - areaOf(b))[0];
  if (around && (hasContent(around.element) || holds(box, around.rect))) return [wholeOf(around.element)];
  const content = touched.filter(
    ({ element }) => hasContent(element) && (!around || contains(around.element, element)),
  );
  const named = [...new Set(content.slice(0, 50).map(({ element }) => wholeOf(element)))].slice(0, MOST_NAMED);
  return named.length > 0 || !around ? named : [wholeOf(around.element)];
}

export function elementsUnder(boxes: Box[]): Target[][] {
  const measured = queryAll('*')
    .slice(0, MOST_MEASURED)
    .filter((element) => element.ownerDocument === document && !isInForeign(element))
    .map((element) => ({ element, rect: element.getBoundingClientRect() }));
  return boxes.map((box) => accountFor(box, measured).map(targetOf));
}

export function pathOf(element: Element): string {
  const hint = cssHint(element);
  const parent = element.parentElement;
  // Not by class: a class may be generated, or be the very thing that changes.
  const isStable = /[#[]/.test(hint) && queryAll(hint).length === 1;
  if (isStable) return hint;
  const tag = CSS.escape(element.localName);
  if (!parent || element === document.body) return tag;
  const twins = [...parent.children].filter(({ localName }) => localName === element.localName);
  return `${pathOf(parent)} > ${tag}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : ''}`;
}

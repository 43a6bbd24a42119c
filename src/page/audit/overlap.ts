import type { AuditFault } from '../../protocol/audit.ts';
import type { Point } from '../../protocol/dom.ts';
import { labelOf, labelsOf } from '../dom/names.ts';
import { closest, contains, lineage, pageRoot } from '../dom/tree.ts';
import type { Cascade } from '../inspect/css/cascade.ts';
import {
  hasArea,
  heightOf,
  intersection,
  middleOf,
  stackAt,
  widthOf,
  windowOf,
  type Edges,
} from '../inspect/geometry.ts';
import { hintOf, refOf } from '../inspect/host.ts';
import { subjectOf } from '../inspect/provenance.ts';
import { keepingScroll } from '../inspect/scrolling.ts';
import { layerOf, placement, stackingFault } from '../inspect/stacking.ts';
import { clippersOf } from './clipped.ts';
import type { Piece } from './content.ts';
import { isInTooling } from './tooling.ts';

/** These are there to lie over the page. */
const POPUP =
  'dialog,[popover],[role=dialog],[role=alertdialog],[role=menu],[role=listbox],[role=tooltip],[role=alert],[role=status]';
const LEAST_OVERLAP = 4;
const TIME_MS = 4000;

const isPinned = (element: Element): boolean => /fixed|sticky/.test(getComputedStyle(element).position);

function isOpaque(element: Element): boolean {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  const alpha = Number(/(?:^rgba\(.*,|\/)\s*([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1);
  const paints = alpha > 0.8 || backgroundImage.startsWith('url') || element.matches('img,video,iframe');
  return paints && [...lineage(element)].every((box) => Number(getComputedStyle(box).opacity) > 0.8);
}

/** What is drawn above the element at a point of the viewport as it was scrolled at `origin`. */
function above(element: Element, point: Point, origin: Point): Element[] {
  const look = (): Element[] => {
    const stack = stackAt(element, { x: point.x + origin.x - scrollX, y: point.y + origin.y - scrollY });
    const own = stack.findIndex((hit) => contains(element, hit));
    return stack.slice(0, Math.max(own, 0)).filter((hit) => !contains(hit, element) && !isInTooling(hit));
  };
  const y = point.y + origin.y - scrollY;
  const isFixed = closest(element, isPinned) !== undefined;
  // What a bar covers only at this scroll position is not covered, so it is looked at in the middle of the screen.
  const needsScroll = !isFixed && (y < 0 || y >= innerHeight || look().length > 0);
  if (isFixed) scrollTo({ left: origin.x, top: origin.y, behavior: 'instant' });
  if (needsScroll) scrollBy({ top: y - innerHeight / 2, behavior: 'instant' });
  return look();
}

/** Only the parts that the boxes around it let be seen. */
function shownPart({ element, boxes, ...rest }: Piece): Piece {
  const views = clippersOf(element).map(windowOf);
  return { element, ...rest, boxes: boxes.map((box) => views.reduce(intersection, box)).filter(hasArea) };
}

function coverOf({ element, boxes, isControl }: Piece, origin: Point): Element | undefined {
  const [box] = boxes;
  if (!box) return undefined;
  const labels = labelsOf(element);
  const covers = above(element, middleOf(box), origin).filter((hit) => !labels.some((label) => contains(label, hit)));
  // A link that is stretched over its card is meant to take the clicks.
  const cover = isControl
    ? covers.find((hit) => isOpaque(hit) || !hit.closest('a,label,input,select'))
    : covers.find(isOpaque);
  return cover && !closest(cover, (candidate) => candidate.matches(POPUP) && !contains(candidate, element))
    ? cover
    : undefined;
}

function coveredFault(element: Element, cover: Element, cascade: Cascade): AuditFault {
  const layer = layerOf(cover, element);
  const stacking = stackingFault(element, cover, cascade);
  const rules = [...placement(layer, element, cascade), ...placement(element, layer, cascade)].slice(0, 2);
  return {
    code: stacking ? 'stacking' : 'overlap',
    message: `covered by ${hintOf(layer)}`,
    element: subjectOf(element),
    rules,
    ...stacking,
  };
}

/** Pairs of texts whose lines run into each other, each with a point that they share. */
function* collisions(pieces: Piece[]): Generator<[Element, Element, Point]> {
  const lines = pieces.flatMap(({ element, boxes, isControl }) =>
    isControl ? [] : boxes.map((box) => ({ element, box })),
  );
  let open: { element: Element; box: Edges }[] = [];
  for (const line of lines.sort((a, b) => a.box.top - b.box.top)) {
    open = open.filter(({ box }) => box.bottom > line.box.top);
    for (const { element, box } of open) {
      const shared = intersection(box, line.box);
      const isDeep = widthOf(shared) >= LEAST_OVERLAP && heightOf(shared) >= LEAST_OVERLAP;
      if (isDeep && element !== line.element && closest(element, isPinned) === closest(line.element, isPinned)) {
        yield [line.element, element, middleOf(shared)];
      }
    }
    open.push(line);
  }
}

/** Text and controls that something lies over. `complete` is false if time ran out. */
export function overlapFaults(
  all: Piece[],
  cascade: Cascade,
  most: number,
): { faults: AuditFault[]; complete: boolean } {
  const pieces = all.map(shownPart);
  const origin = { x: scrollX, y: scrollY };
  const deadline = performance.now() + TIME_MS;
  const faults: AuditFault[] = [];
  const told = new Set<Element>();
  const hasRoom = (): boolean => faults.length < most && performance.now() < deadline;
  keepingScroll(pageRoot(), () => {
    for (const piece of pieces) {
      const cover = hasRoom() ? coverOf(piece, origin) : undefined;
      if (!cover) continue;
      const layer = layerOf(cover, piece.element);
      if (!told.has(layer)) faults.push(coveredFault(piece.element, cover, cascade));
      told.add(layer).add(piece.element);
    }
    for (const [one, other, point] of collisions(pieces)) {
      if (!hasRoom()) break;
      if (told.has(one) || told.has(other) || one.textContent === other.textContent) continue;
      if ([...above(one, point, origin), ...above(other, point, origin)].some(isOpaque)) continue;
      told.add(one).add(other);
      const rules = [...placement(one, other, cascade), ...placement(other, one, cascade)].slice(0, 2);
      faults.push({
        code: 'overlap',
        message: `text overlaps ${labelOf(other)} ${refOf(other)}`,
        element: subjectOf(one),
        rules,
      });
    }
  });
  return { faults, complete: performance.now() < deadline };
}

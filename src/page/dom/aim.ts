import type { Point, PointerTarget } from '../../protocol/dom.ts';
import { findElement } from './find.ts';
import { cssHint, labelsOf } from './names.ts';
import { PageError } from './page-error.ts';
import { isPane } from './panes.ts';
import { drawnBox, outOf, project, viewOf } from './projection.ts';
import { mention, refOf, targetOf } from './refs.ts';
import { ariaRole, DIALOGS } from './roles.ts';
import { isDisabled } from './states.ts';
import { nextFrame } from './timing.ts';
import { closest, contains, devOverlayAround, frameDocument, isInOurUi, isInPage, lineage, type Root } from './tree.ts';
import { hiddenBy, isVisible, openModal } from './visibility.ts';

/** How long an element may keep moving, or a cover keep fading, before we go on. */
const PATIENCE_MS = 1000;
/** Where to try on each box, as fractions of its size: the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.1, 0.5],
  [0.9, 0.5],
  [0.1, 0.15],
  [0.9, 0.15],
  [0.1, 0.85],
  [0.9, 0.85],
] as const;
const CONTROL = 'a[href],button,input,select,textarea,[role=button]';

type Probe = { point: Point } | { point?: undefined; cover?: Element };

export async function aim(selector: string, options?: { allowDisabled?: boolean }): Promise<PointerTarget> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const element = findElement(selector);
    const isLate = (): boolean => performance.now() > deadline;
    while ((await isMoving(element)) && !isLate());
    // A re-render replaced the element meanwhile: the selector may name its successor.
    if (!isInPage(element) && !isLate()) continue;
    const surfaces = [element, ...labelsOf(element)].filter(
      (surface) => isVisible(surface) && boxesOf(surface).length > 0,
    );
    if (surfaces.length === 0) throw hiddenError(element);
    if (!options?.allowDisabled) assertEnabled(element);
    const probe = reach(surfaces, options?.allowDisabled);
    if (probe.point) return { ...targetOf(element), ...probe.point };
    if (isLate() || ![element, probe.cover ?? element].some(isAnimating)) throw unreachableError(element, probe.cover);
  }
}

/** Where a point of a frame that the script cannot enter lies out here. That it is covered is an error. */
export function aimThrough(ref: string, inner: Point): Point {
  const frame = findElement(ref);
  const point = project(viewOf(frame).multiply(outOf(frame)), inner);
  const hit = elementAt(point);
  if (hit !== frame) throw unreachableError(frame, hit);
  return point;
}

/** Finds the target again once a drag is on, when a preview may cover it or it may ignore the mouse. */
export function aimDrop(ref: string): Point {
  const element = findElement(ref);
  const { point } = probeSurfaces([element], true);
  if (point) return point;
  const isInPane = (pane: Element): boolean => {
    const [{ x, y, width, height }, around] = [drawnBox(element), drawnBox(pane)];
    const [across, down] = [x + width / 2, y + height / 2];
    return across >= around.left && across <= around.right && down >= around.top && down <= around.bottom;
  };
  if (pointsOn(element).next().done || ![...lineage(element)].filter(isPane).every(isInPane))
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  const [middle] = pointsOn(element);
  if (!middle) throw hiddenError(element);
  return middle;
}

export function assertEnabled(element: Element): void {
  if (!isDisabled(element)) return;
  const by = element.hasAttribute('disabled') ? element : element.closest('fieldset:disabled,[aria-disabled="true"]');
  throw new PageError(`${mention(element)} is disabled${by && by !== element ? ` by ${mention(by)}` : ''}.`);
}

export function hiddenError(element: Element): PageError {
  const hidden = hiddenBy(element);
  if (!hidden) return new PageError(`${mention(element)} is hidden: it takes up no space on the page.`);
  const where = hidden.culprit === element ? '' : ` on ${cssHint(hidden.culprit)} ${refOf(hidden.culprit)}`;
  return new PageError(`${mention(element)} is hidden by ${hidden.how}${where}. Do what reveals it first.`);
}

async function isMoving(element: Element): Promise<boolean> {
  const place = (): string => JSON.stringify(element.getBoundingClientRect());
  const before = place();
  await nextFrame();
  // An animation that has only just begun has not moved anything yet.
  return (
    place() !== before || animationsOn(element).some((animation) => animation.pending || animation.currentTime === 0)
  );
}

/** The animations of the element and its ancestors that will come to an end. */
function animationsOn(element: Element): Animation[] {
  const all = [...lineage(element)].flatMap((ancestor) => ancestor.getAnimations());
  return all.filter(
    (animation) => animation.playState === 'running' && animation.effect?.getComputedTiming().endTime !== Infinity,
  );
}

function isAnimating(element: Element): boolean {
  return animationsOn(element).length > 0;
}

/** One box a line for a link that wraps; the boxes of the content for an element that has none. */
function boxesOf(element: Element): DOMRect[] {
  const hasArea = (box: DOMRect): boolean => box.width > 0 && box.height > 0;
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].filter(hasArea).slice(0, 10);
}

export function elementAt(point: Point, root: Root = document): Element | undefined {
  const top = root.elementFromPoint(point.x, point.y);
  const hit = top && isInOurUi(top) ? root.elementsFromPoint(point.x, point.y).find((under) => !isInOurUi(under)) : top;
  if (!hit) return undefined;
  if (hit.shadowRoot && hit.shadowRoot !== root) return elementAt(point, hit.shadowRoot) ?? hit;
  const inner = frameDocument(hit);
  if (!inner) return hit;
  return elementAt(project(outOf(hit).inverse(), point), inner) ?? hit;
}

/** Spots on the part of the element that is inside the viewport. */
function* pointsOn(element: Element): Generator<Point> {
  for (const box of boxesOf(element).map((own) => drawnBox(element, own))) {
    const left = Math.max(0, box.left);
    const top = Math.max(0, box.top);
    const width = Math.min(innerWidth, box.right) - left;
    const height = Math.min(innerHeight, box.bottom) - top;
    if (width > 0 && height > 0) for (const [x, y] of SPOTS) yield { x: left + width * x, y: top + height * y };
  }
}

function probeSurfaces(surfaces: Element[], isHover: boolean | undefined): Probe {
  let cover: Element | undefined;
  let onInnerControl: Point | undefined;
  for (const surface of surfaces) {
    for (const point of pointsOn(surface)) {
      const hit = elementAt(point);
      if (!hit) continue;
      // Slotted text is reported as its host, and a disabled button often lets the mouse through to its parent.
      const isHost = hit.shadowRoot !== null && contains(hit, surface) && surface.querySelector('slot') !== null;
      if (isHost || (isHover && isDisabled(surface) && contains(hit, surface))) return { point };
      const owner = surfaces.find((candidate) => contains(candidate, hit));
      if (!owner) cover ??= hit;
      else if (!isOnInnerControl(hit, owner, surfaces)) return { point };
      else if (owner === surfaces[0]) onInnerControl ??= point;
    }
  }
  return onInnerControl ? { point: onInnerControl } : { cover };
}

/** A click on the link inside a label, or on the button in the middle of a row, would do something else. */
function isOnInnerControl(hit: Element, owner: Element, surfaces: Element[]): boolean {
  const control = hit.closest(CONTROL);
  return control !== null && !surfaces.includes(control) && owner.contains(control);
}

/** Tries the page as it stands, then other scroll positions, which get the element out from under a sticky bar. */
function reach(surfaces: Element[], isHover: boolean | undefined): Probe {
  let probe = probeSurfaces(surfaces, isHover);
  let cover: Element | undefined;
  for (const block of ['center', 'end', 'start'] as const) {
    for (const surface of surfaces) {
      if (probe.point) return probe;
      surface.scrollIntoView({ block, inline: block, behavior: 'instant' });
      probe = probeSurfaces(surfaces, isHover);
      if (!probe.point) cover ??= probe.cover;
    }
  }
  if (probe.point) return probe;
  surfaces[0]?.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  return { cover };
}

function unreachableError(element: Element, cover: Element | undefined): PageError {
  const fail = (why: string): PageError => new PageError(`${mention(element)} ${why}.`);
  if (!cover) return fail('is outside the viewport, and scrolling does not bring it in');
  const overlay = devOverlayAround(cover);
  if (overlay)
    return fail(`is covered by the framework's dev overlay (${cssHint(overlay)}). Fix the error that it reports`);
  const modal = openModal();
  if (modal && !contains(modal, element)) return fail(`is covered by the modal ${mention(modal)}. Close that first`);
  if (element.closest('[inert]')) return fail('is inert, so it ignores the mouse');
  if (getComputedStyle(element).pointerEvents === 'none')
    return fail('has pointer-events: none, so it ignores the mouse');
  if (contains(cover, element)) {
    const hidden = hiddenBy(element);
    return hidden
      ? hiddenError(element)
      : fail(`is clipped or painted over: the mouse lands on its ancestor ${cssHint(cover)} ${refOf(cover)}`);
  }
  // The layer that was put on top says more than the word inside it that happened to be hit.
  const isLayer = (candidate: Element): boolean =>
    !contains(candidate, element) &&
    (DIALOGS.has(ariaRole(candidate) ?? '') || /fixed|sticky|absolute/.test(getComputedStyle(candidate).position));
  return fail(`is covered by ${mention(closest(cover, isLayer) ?? cover)}`);
}

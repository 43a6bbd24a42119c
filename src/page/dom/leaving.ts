// What an animation is taking off the page is still drawn, but no longer there for the person who looks at it.
import { closest } from './tree.ts';

export const DIALOG = 'dialog,[role=dialog],[role=alertdialog]';
/** How the browser and component libraries mark a dialog that only stays for its exit, which may be a slide. */
const CLOSED = `dialog:not([open],:popover-open),:is(${DIALOG}):is([data-state=closed],[data-ending-style],[data-exiting],[data-leave])`;
/** A dialog, its backdrop, and guards of the focus. */
const MOST_WRAPPED = 5;

/** Whether it is on its last stretch, and that leads to no opacity. One animation may bring a toast, hold it and take it. */
export function fadesOut({ effect }: Animation): boolean {
  const { progress, localTime, delay = 0, endTime } = effect?.getComputedTiming() ?? {};
  if (typeof progress !== 'number' || Number(localTime) < delay || endTime === Infinity) return false;
  const frames = (effect as KeyframeEffect).getKeyframes().filter(({ opacity }) => opacity !== undefined);
  const isReversed = effect?.getTiming().direction === 'reverse';
  const [last, before] = isReversed ? frames : frames.toReversed();
  if (Number(last?.opacity) !== 0 || last?.computedOffset !== (isReversed ? 0 : 1)) return false;
  return !before || (isReversed ? progress <= before.computedOffset : progress >= before.computedOffset);
}

export function isLeaving(element: Element, style = getComputedStyle(element)): boolean {
  if (style.opacity === '1' && !element.matches(DIALOG)) return false;
  const animations = element.getAnimations();
  return animations.some(fadesOut) || (animations.length > 0 && element.matches(CLOSED));
}

/** Whether it lies in something that is leaving, or only wraps such a thing, as a portal does its dialog. */
export function isInLeaving(element: Element): boolean {
  let core = element;
  while (core.childElementCount <= MOST_WRAPPED) {
    const { length } = core.textContent.trim();
    const inner = [...core.children].find((child) => length > 0 && child.textContent.trim().length === length);
    if (!inner) break;
    core = inner;
  }
  return closest(core, (ancestor) => isLeaving(ancestor)) !== undefined;
}

// A mouse made of events. The page can tell it from a person's by `isTrusted`.
import type { Point } from '../../../protocol/dom.ts';
import type { TabCommands } from '../../../protocol/user-tab.ts';
import { elementAt } from '../../dom/aim.ts';
import { giveFocus } from '../../dom/input-events.ts';
import { project, viewOf } from '../../dom/projection.ts';
import { nextTask } from '../../dom/timing.ts';
import { closest, contains, focusedElement, isInPage, isTag, lineage, pageRoot } from '../../dom/tree.ts';
import { notifyOfWindow } from '../dialogs.ts';
import { notify, type TabHost } from '../host.ts';

type ClickOptions = Parameters<TabCommands['click']>[1];

const BUTTONS = {
  left: { button: 0, buttons: 1 },
  middle: { button: 1, buttons: 4 },
  right: { button: 2, buttons: 2 },
};
export const FOCUSABLE =
  'a[href],button,input,select,textarea,summary,[tabindex],[contenteditable]:not([contenteditable=false])';

let hovered: Element | null = null;

export function under(point: Point): Element {
  return elementAt(point) ?? pageRoot();
}

/** What every mouse event on this element at this point has in common. */
export function mouseInit(target: Element, point: Point): MouseEventInit {
  const { x, y } = project(viewOf(target).inverse(), point);
  const view = target.ownerDocument.defaultView;
  return { bubbles: true, cancelable: true, composed: true, view, clientX: x, clientY: y };
}

function firePointer(target: Element, type: string, point: Point, init: MouseEventInit): boolean {
  const pointer = { pointerType: 'mouse', pointerId: 1, isPrimary: true, pressure: init.buttons ? 0.5 : 0 };
  return target.dispatchEvent(new PointerEvent(type, { ...mouseInit(target, point), ...pointer, ...init }));
}

function fireMouse(target: Element, type: string, point: Point, init: MouseEventInit): boolean {
  return target.dispatchEvent(new MouseEvent(type, { ...mouseInit(target, point), ...init }));
}

function fireBoth(target: Element, kind: string, point: Point, init: MouseEventInit): void {
  firePointer(target, `pointer${kind}`, point, init);
  fireMouse(target, `mouse${kind}`, point, init);
}

export function moveTo(point: Point, buttons = 0): void {
  const [from, to] = [hovered && isInPage(hovered) ? hovered : null, under(point)];
  hovered = to;
  if (from !== to) {
    const crossing = { buttons, bubbles: false, cancelable: false, composed: false };
    if (from) fireBoth(from, 'out', point, { buttons, relatedTarget: to });
    for (const left of lineage(from))
      if (!contains(left, to)) fireBoth(left, 'leave', point, { ...crossing, relatedTarget: to });
    fireBoth(to, 'over', point, { buttons, relatedTarget: from });
    for (const entered of [...lineage(to)].reverse())
      if (!from || !contains(entered, from)) fireBoth(entered, 'enter', point, { ...crossing, relatedTarget: from });
  }
  fireBoth(to, 'move', point, { buttons });
}

/** Gives whether mouse events follow the pointer's, which a handler of `pointerdown` can prevent. */
export function pressButton(target: Element, point: Point, init: MouseEventInit): boolean {
  const asMouse = firePointer(target, 'pointerdown', point, { ...init, detail: 0 });
  if (asMouse && fireMouse(target, 'mousedown', point, init)) {
    const focusable = closest(target, (element) => element.matches(FOCUSABLE));
    if (focusable) giveFocus(focusable);
    else (focusedElement() as HTMLElement | null)?.blur();
  }
  return asMouse;
}

export function releaseButton(target: Element, point: Point, init: MouseEventInit, asMouse = true): void {
  firePointer(target, 'pointerup', point, { ...init, buttons: 0, detail: 0 });
  if (asMouse) fireMouse(target, 'mouseup', point, { ...init, buttons: 0 });
}

export async function click(point: Point, { button = 'left', double }: ClickOptions, host: TabHost): Promise<void> {
  moveTo(point);
  for (const detail of double ? [1, 2] : [1]) {
    // Between a person's events the app gets to render, and what is under the pointer may change.
    await nextTask();
    const init = { ...BUTTONS[button], detail };
    const pressed = under(point);
    const asMouse = pressButton(pressed, point, init);
    if (button === 'right') firePointer(pressed, 'contextmenu', point, init);
    await nextTask();
    const released = under(point);
    releaseButton(released, point, init, asMouse);
    const target = isInPage(pressed) ? closest(pressed, (element) => contains(element, released)) : released;
    if (!target) continue;
    const proceeds = firePointer(target, button === 'left' ? 'click' : 'auxclick', point, { ...init, buttons: 0 });
    if (proceeds && button === 'left') reportLimits(target, host);
    if (detail === 2 && button === 'left') fireMouse(target, 'dblclick', point, { ...init, buttons: 0 });
  }
}

/** What a browser does only for a person's own click, or out of the page's sight. */
function reportLimits(target: Element, host: TabHost): void {
  const link = target.closest<HTMLAnchorElement>('a[href]');
  if (link?.hasAttribute('download'))
    notify(host, 'download', `a download of ${link.href} was left to the user's browser`);
  else if (link?.target === '_blank') notifyOfWindow(host, link.href);
  else if (isTag(target, 'select'))
    notify(host, 'limit', "a select does not open in a user's tab; browser_fill chooses");
  else if (target.matches('input[type=file]'))
    notify(host, 'limit', "a file chooser does not open in a user's tab; an upload step picks files");
}

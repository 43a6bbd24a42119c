import type { Point, PointerTarget } from '../../../protocol/dom.ts';
import { DRAG_STEPS, justPast } from '../../../protocol/dragging.ts';
import { aimDrop } from '../../dom/aim.ts';
import { nextTask } from '../../dom/timing.ts';
import { closest } from '../../dom/tree.ts';
import { requestFrame, within } from '../../natives.ts';
import type { Activity } from '../../settle/activity.ts';
import { restInDrag } from '../../settle/dragging.ts';
import { mouseInit, moveTo, pressButton, releaseButton, under } from './mouse.ts';

const FRAME_WAIT_MS = 100;
const HELD = { button: 0, buttons: 1 };

/** One that the drag has replaced is taken to be where it was. */
function placeOf(onto: PointerTarget): Point {
  try {
    return aimDrop(onto.ref);
  } catch {
    return onto;
  }
}

/** By the browser's drag and drop if the element is draggable, and else by pointer events. */
export async function drag(from: Point, onto: PointerTarget, activity: Activity): Promise<void> {
  moveTo(from);
  const grabbed = under(from);
  pressButton(grabbed, from, HELD);
  await restInDrag(activity, 'pressed');
  const source = closest(grabbed, (element) => (element as HTMLElement).draggable);
  const dataTransfer = new DataTransfer();
  const fire = (target: Element, type: string, at: Point): boolean =>
    target.dispatchEvent(new DragEvent(type, { ...mouseInit(target, at), dataTransfer }));
  const isNative = source !== undefined && fire(source, 'dragstart', from);

  let [point, over, accepts] = [from, undefined as Element | undefined, false];
  async function travel(to: Point, steps: number): Promise<void> {
    const start = point;
    for (let step = 1; step <= steps; step++) {
      point = { x: start.x + ((to.x - start.x) * step) / steps, y: start.y + ((to.y - start.y) * step) / steps };
      if (!isNative) moveTo(point, HELD.buttons);
      else {
        const [left, entered] = [over, (over = under(point))];
        fire(source as Element, 'drag', point);
        if (entered !== left) fire(entered, 'dragenter', point);
        if (left && entered !== left) fire(left, 'dragleave', point);
        accepts = !fire(entered, 'dragover', point);
      }
      await (document.hidden ? nextTask() : within(FRAME_WAIT_MS, requestFrame));
    }
  }

  try {
    await travel({ x: from.x + DRAG_STEPS, y: from.y + DRAG_STEPS }, 2);
    await restInDrag(activity, 'moved');
    const end = justPast(from, placeOf(onto));
    await travel(end, DRAG_STEPS);
    await restInDrag(activity, 'moved');
    await travel(end, 1);
    if (over && accepts) fire(over, 'drop', point);
  } finally {
    if (isNative) fire(source, 'dragend', point);
    else releaseButton(under(point), point, HELD);
  }
  await restInDrag(activity, 'released');
}

import type { Point } from './dom.ts';

/** Libraries tell a drag from a click by the moves in between. */
export const DRAG_STEPS = 8;

/** Where a person's hand would rest for a moment. */
export type DragStage = 'pressed' | 'moved' | 'released';

/** A sortable list makes room only once the pointer is past an item's middle. */
export function justPast(from: Point, to: Point): Point {
  return { x: to.x + Math.sign(Math.round(to.x - from.x)), y: to.y + Math.sign(Math.round(to.y - from.y)) };
}

export function takesNoFiles(label: string): string {
  return `${label} opened no file chooser, and took no dropped file. Name the file input, the control that opens it, or the drop area.`;
}

// A frame may be moved, scaled, zoomed or turned, so its points are not those of the page around it.
import type { Box } from '../../protocol/commands.ts';
import type { Point } from '../../protocol/dom.ts';
import { frameAround, lineage } from './tree.ts';

/** The upright box around what becomes of this one. */
export function projectBox(matrix: DOMMatrix, { x, y, width, height }: Box): DOMRect {
  const corners = [x, x + width].flatMap((across) =>
    [y, y + height].map((down) => project(matrix, { x: across, y: down })),
  );
  const [xs, ys] = [corners.map((corner) => corner.x), corners.map((corner) => corner.y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(left, top, Math.max(...xs) - left, Math.max(...ys) - top);
}

export function project(matrix: DOMMatrix, point: Point): Point {
  const { x, y } = matrix.transformPoint({ x: point.x, y: point.y });
  return { x, y };
}

/** How the element and its ancestors are turned, skewed and scaled, wherever that leaves it. */
function distortionOf(element: Element): DOMMatrix {
  const total = new DOMMatrix();
  for (const ancestor of lineage(element)) {
    if (ancestor.ownerDocument !== element.ownerDocument) break;
    const { rotate, scale, transform } = getComputedStyle(ancestor);
    const [across = 1, down = across] = scale === 'none' ? [] : scale.split(' ').map(Number);
    const degrees = Number(/^(\S+)deg$/.exec(rotate)?.[1] ?? 0);
    const { a, b, c, d } = new DOMMatrix(transform);
    total.preMultiplySelf(new DOMMatrix().rotate(degrees).scale(across, down).multiply({ a, b, c, d }));
  }
  return total;
}

/** From a frame's viewport to that of the document which holds it. */
export function outOf(frame: Element): DOMMatrix {
  const { offsetWidth: width, offsetHeight: height } = frame as HTMLElement;
  const distortion = distortionOf(frame);
  const [drawn, reckoned] = [frame.getBoundingClientRect(), projectBox(distortion, { x: 0, y: 0, width, height })];
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  // Where it is drawn also tells of `zoom`.
  return new DOMMatrix()
    .translate(drawn.x, drawn.y)
    .scale(drawn.width / reckoned.width || 1, drawn.height / reckoned.height || 1)
    .translate(-reckoned.x, -reckoned.y)
    .multiply(distortion)
    .translate(frame.clientLeft + parseFloat(paddingLeft), frame.clientTop + parseFloat(paddingTop));
}

/** From the viewport of the element's frame to the script's own. */
export function viewOf(element: Element): DOMMatrix {
  const frame = frameAround(element);
  return frame ? viewOf(frame).multiply(outOf(frame)) : new DOMMatrix();
}

/** In the script's own viewport. */
export function drawnBox(element: Element, box: Box = element.getBoundingClientRect()): DOMRect {
  return projectBox(viewOf(element), box);
}

import type { AuditFault } from '../../protocol/audit.ts';
import { contains, lineage } from '../dom/tree.ts';
import type { Cascade } from '../inspect/css/cascade.ts';
import { containersOf, hasArea, intersection, windowOf, type Edges } from '../inspect/geometry.ts';
import { hintOf } from '../inspect/host.ts';
import { subjectOf } from '../inspect/provenance.ts';
import type { Piece } from './content.ts';
import { pageWidth } from './overflow.ts';

const SLACK = 3;

/** The boxes that can cut the element's text, nearest first. */
export function clippersOf(element: Element): Element[] {
  return [element, ...containersOf(element)].filter(
    (box) => !box.matches('html,body') && getComputedStyle(box).overflow !== 'visible',
  );
}

/** An ellipsis or a fade tells the reader that there is more, and a carousel or ticker brings the rest in. */
function isIntended(element: Element, clipper: Element): boolean {
  return [...lineage(element)]
    .filter((box) => contains(clipper, box))
    .some((box) => {
      const { textOverflow, webkitLineClamp, maskImage, transform, translate, textIndent } = getComputedStyle(box);
      const moves = box !== clipper && (transform !== 'none' || translate !== 'none');
      return (
        textOverflow !== 'clip' ||
        webkitLineClamp !== 'none' ||
        maskImage !== 'none' ||
        moves ||
        parseFloat(textIndent) < -99
      );
    });
}

/** How many pixels are cut off across and down. Text that is wholly out of sight was put away, not cut. */
function lossOf(lines: Edges[], view: Edges): { across: number; down: number } | undefined {
  if (!lines.some((line) => hasArea(intersection(line, view)))) return undefined;
  const across = Math.max(...lines.map((line) => Math.max(line.right - view.right, view.left - line.left)));
  const down = Math.max(...lines.map((line) => Math.max(line.bottom - view.bottom, view.top - line.top)));
  return across > SLACK || down > SLACK ? { across, down } : undefined;
}

/** With sideways scrolling switched off for the page, what overflows is lost instead. */
function lockedPage(): Element | undefined {
  return [document.documentElement, document.body].find(
    (box) => box && /hidden|clip/.test(getComputedStyle(box).overflowX),
  );
}

export function clippedFaults(pieces: Piece[], cascade: Cascade, most: number): AuditFault[] {
  const faults = new Map<Element, AuditFault>();
  const page = lockedPage();
  for (const { element, boxes, isControl } of pieces) {
    if (isControl || faults.size >= most) continue;
    for (const clipper of [...clippersOf(element), ...(page ? [page] : [])]) {
      const { overflowX, overflowY } = getComputedStyle(clipper);
      const view =
        clipper === page ? { left: 0, right: pageWidth(), top: -Infinity, bottom: Infinity } : windowOf(clipper);
      const loss = lossOf(boxes, view);
      const isAcross = loss !== undefined && loss.across > SLACK;
      const scrolls = (overflow: string): boolean => /auto|scroll/.test(overflow);
      if (loss && !scrolls(isAcross ? overflowX : overflowY) && !faults.has(clipper) && !isIntended(element, clipper)) {
        const sizes = isAcross ? ['width', 'max-width'] : ['height', 'max-height'];
        const sized = [...lineage(element)].filter((box) => contains(clipper, box) && (isAcross || box === clipper));
        const setters = [
          cascade.winner(clipper, isAcross ? 'overflow-x' : 'overflow-y'),
          ...sized
            .flatMap((box) => sizes.map((size) => cascade.winner(box, size)))
            .filter((setter) => /\d(?:px|r?em|ch)/.test(setter?.declaration.value ?? '')),
          isAcross ? cascade.origins(element, 'text-wrap-mode')[0] : undefined,
        ];
        faults.set(clipper, {
          code: 'clipped',
          message: `text is cut off by ${Math.round(isAcross ? loss.across : loss.down)} px at the ${isAcross ? 'side' : 'bottom'}${clipper === element ? '' : ` of ${hintOf(clipper)}`}`,
          element: subjectOf(element),
          rules: cascade.blame(setters).slice(0, 3),
        });
      }
      // What lies in a box that scrolls can be brought into view.
      if (loss || scrolls(overflowX) || scrolls(overflowY)) break;
    }
  }
  return [...faults.values()];
}

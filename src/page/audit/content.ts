import { childrenOf, isElement, isText, pageRoot } from '../dom/tree.ts';
import { hidesSubtree, isInvisible, openModal } from '../dom/visibility.ts';
import { hasArea, heightOf, widthOf, type Edges } from '../inspect/geometry.ts';
import { isTooling } from './tooling.ts';

/** Something that a person is meant to read or use. */
export interface Piece {
  element: Element;
  isControl: boolean;
  /** A box for each line of its own text, or for a control its own, in the viewport as it is scrolled now. */
  boxes: Edges[];
}

const MAX_PIECES = 2000;
const MAX_LINES = 30;
const CONTROL = 'button,input,select,textarea,[role=button]';
const DRAWN_OTHERWISE = 'svg,iframe,video,canvas,math';

/** Meant not to be seen, or only by a screen reader. */
function isUnseen(element: Element, style: CSSStyleDeclaration): boolean {
  if (hidesSubtree(element, style) || style.opacity === '0' || element.matches('[aria-hidden=true],[inert]'))
    return true;
  if (style.clip !== 'auto' || style.clipPath !== 'none' || style.contentVisibility === 'hidden') return true;
  const box = element.getBoundingClientRect();
  return style.overflow !== 'visible' && style.display !== 'contents' && (box.width <= 1 || box.height <= 1);
}

/** A line's box is taller than its letters, so the boxes of lines that are set tight overlap. */
function inkOf(line: DOMRect, fontSize: number): Edges {
  const margin = Math.max(0, (line.height - 0.7 * fontSize) / 2);
  return line.height > 2 * fontSize
    ? line
    : { left: line.left, right: line.right, top: line.top + margin, bottom: line.bottom - margin };
}

function linesOf(element: Element, style: CSSStyleDeclaration): Edges[] {
  const range = document.createRange();
  const lines = [...childrenOf(element)].filter(isText).flatMap((text) => {
    const start = text.data.search(/\S/);
    if (start < 0) return [];
    range.setStart(text, start);
    range.setEnd(text, text.data.trimEnd().length);
    return [...range.getClientRects()].filter(hasArea);
  });
  return lines.slice(0, MAX_LINES).map((line) => inkOf(line, parseFloat(style.fontSize)));
}

/** The page's texts and controls; while a modal is open, only its own. `cut` if there are too many to look at. */
export function visibleContent(): { pieces: Piece[]; cut: boolean } {
  const pieces: Piece[] = [];
  function visit(element: Element): void {
    const style = getComputedStyle(element);
    if (isTooling(element) || element.matches(DRAWN_OTHERWISE) || isUnseen(element, style)) return;
    if (!isInvisible(style)) {
      const lines = element.matches('select,textarea') ? [] : linesOf(element, style);
      if (lines.length > 0) pieces.push({ element, isControl: false, boxes: lines });
      const box = element.matches(CONTROL) ? element.getBoundingClientRect() : undefined;
      if (box && widthOf(box) > 4 && heightOf(box) > 4) pieces.push({ element, isControl: true, boxes: [box] });
    }
    for (const child of childrenOf(element)) if (isElement(child) && pieces.length < MAX_PIECES) visit(child);
  }
  visit(openModal() ?? pageRoot());
  return { pieces, cut: pieces.length >= MAX_PIECES };
}

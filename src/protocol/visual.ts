import type { Box } from './commands.ts';
import type { Point, Target } from './dom.ts';

/** The page's half of a visual comparison. */
export interface VisualMethods {
  /** CSS that names the same element after the page has loaded anew. */
  pathOf(ref: string): string;
  /** Hides what is no part of the design, and scrolls if asked to. Gives where the page is scrolled to. */
  freeze(options: { ignore: string[]; scroll?: Point }): Point;
  /** Waits for images, and brings animations to rest. More of both may turn up, so it can be repeated. */
  holdStill(): Promise<void>;
  /** Undoes `freeze` and lets endless animations go on. */
  thaw(): void;
  /** Device pixels in a CSS pixel, and how far a phone has zoomed out. */
  scale(): { pixelRatio: number; zoom: number };
  /** For each box of the viewport, the elements that best account for it. */
  elementsUnder(boxes: Box[]): Target[][];
}

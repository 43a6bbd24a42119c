import type { Point } from '../../protocol/dom.ts';
import type { VisualMethods } from '../../protocol/visual.ts';
import { findAll } from '../dom/find.ts';
import { nextFrame, until } from '../dom/timing.ts';
import { FOREIGN, queryAll, scopesUnder, type Root } from '../dom/tree.ts';
import { isVisible } from '../dom/visibility.ts';

const IMAGE_WAIT_MS = 5000;
const CSS = `* { caret-color: transparent !important } ${FOREIGN} { display: none !important }`;

const undo: (() => void)[] = [];

function addSheet(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(CSS);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  undo.push(() => (document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet)));
}

/** By an animation, which leaves the app's own attributes alone. */
function hide(element: Element): void {
  const hiding = element.animate({ opacity: [0, 0] }, { fill: 'both' });
  undo.push(() => hiding.cancel());
}

export function freeze({ ignore, scroll }: Parameters<VisualMethods['freeze']>[0]): Point {
  thaw();
  const before = { left: scrollX, top: scrollY };
  ignore.flatMap(findAll).forEach(hide);
  addSheet();
  undo.push(() => scrollTo({ ...before, behavior: 'instant' }));
  if (scroll) scrollTo({ left: scroll.x, top: scroll.y, behavior: 'instant' });
  return { x: scrollX, y: scrollY };
}

/** One that ends is taken to its end; an endless one is held at its start. */
async function rest(animation: Animation): Promise<void> {
  // An animation that follows the scroll position is at rest already.
  if (animation.playState !== 'running' || typeof animation.currentTime !== 'number') return;
  const timing = animation.effect?.getComputedTiming();
  if (timing?.endTime !== Infinity && animation.playbackRate !== 0) return animation.finish();
  animation.pause();
  undo.push(() => animation.playState === 'paused' && animation.play());
  // The compositor keeps the pose that it had reached, unless the page draws one that differs from its own last.
  animation.currentTime = (timing?.delay ?? 0) + (Number(timing?.duration) || 0) / 3;
  await nextFrame();
  await nextFrame();
  animation.currentTime = 0;
}

function restDrawing(drawing: SVGSVGElement): void {
  if (drawing.animationsPaused()) return;
  drawing.pauseAnimations();
  drawing.setCurrentTime(0);
  undo.push(() => drawing.unpauseAnimations());
}

export async function holdStill(): Promise<void> {
  // What was scrolled or resized a moment ago starts its transitions in the next frame.
  await nextFrame();
  const images = (queryAll('img') as HTMLImageElement[]).filter((image) => !image.complete && isVisible(image));
  for (const image of images.filter(({ loading }) => loading === 'lazy')) {
    image.loading = 'eager';
    undo.push(() => (image.loading = 'lazy'));
  }
  await until(() => images.every((image) => image.complete), IMAGE_WAIT_MS);
  await Promise.all((scopesUnder(document) as Root[]).flatMap((root) => root.getAnimations().map(rest)));
  (queryAll('svg:has(animate,animateTransform,animateMotion)') as SVGSVGElement[]).forEach(restDrawing);
  await nextFrame();
}

export function thaw(): void {
  for (const step of undo.splice(0).toReversed()) step();
}

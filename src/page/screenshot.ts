import type { Box } from '../protocol/commands.ts';
import { findElement } from './dom/find.ts';
import { PageError } from './dom/page-error.ts';
import { within } from './natives.ts';

const FONT_WAIT_MS = 3000;

export async function prepareScreenshot(selector: string | undefined): Promise<Box | undefined> {
  if (document.fonts.status === 'loading')
    await within(FONT_WAIT_MS, (loaded) => void document.fonts.ready.then(loaded));
  if (selector === undefined) return undefined;
  const element = findElement(selector);
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = element.getBoundingClientRect();
  if (width === 0 || height === 0) {
    throw new PageError(`${selector} takes up no space, so it has no picture. Capture its parent or the page.`);
  }
  const box = { x, y, width, height };
  let view: Window | null = element.ownerDocument.defaultView;
  while (view !== window && view?.frameElement) {
    const frame: Element = view.frameElement;
    const outer = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(frame);
    box.x += outer.x + frame.clientLeft + parseFloat(paddingLeft);
    box.y += outer.y + frame.clientTop + parseFloat(paddingTop);
    view = view.parent;
  }
  return box;
}

import type { Box } from '../protocol/commands.ts';
import { findElement } from './dom/find.ts';
import { PageError } from './dom/page-error.ts';
import { drawnBox } from './dom/projection.ts';
import { within } from './natives.ts';

const FONT_WAIT_MS = 3000;

export async function prepareScreenshot(selector: string | undefined): Promise<Box | undefined> {
  if (document.fonts.status === 'loading')
    await within(FONT_WAIT_MS, (loaded) => void document.fonts.ready.then(loaded));
  if (selector === undefined) return undefined;
  const element = findElement(selector);
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = drawnBox(element);
  if (width === 0 || height === 0) {
    throw new PageError(`${selector} takes up no space, so it has no picture. Capture its parent or the page.`);
  }
  return { x, y, width, height };
}

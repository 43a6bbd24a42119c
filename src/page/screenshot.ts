import type { Box } from '../protocol/commands.ts';
import { originOf } from './dom/aim.ts';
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
  const origin = originOf(element);
  return { x: origin.x + x, y: origin.y + y, width, height };
}

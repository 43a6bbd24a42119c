import type { CDPSession } from 'playwright-core';
import type { Box } from '../../protocol/commands.ts';
import type { Screenshot } from '../driver.ts';
import { sizeOfPng } from '../png.ts';

/** In device pixels. Beyond about this a capture fails, repeats itself or takes gigabytes. */
const MAX_SIDE = 16_000;
const MAX_PIXELS = 32_000_000;

interface Wanted {
  /** An element's box in the viewport; else the viewport, or with `fullPage` the document. */
  element?: Box;
  fullPage?: boolean;
  maxSide: number;
  pixelRatio: number;
}

/** The browser draws the smaller copy too, which is quicker and sharper than scaling the first. */
export async function captureScreenshot(
  cdp: CDPSession,
  { element, fullPage, maxSide, pixelRatio }: Wanted,
): Promise<Screenshot> {
  const {
    cssVisualViewport: view,
    cssLayoutViewport: layout,
    cssContentSize: content,
  } = await cdp.send('Page.getLayoutMetrics');
  const viewport = { x: view.pageX, y: view.pageY, width: view.clientWidth, height: view.clientHeight };
  const inDocument = element && { ...element, x: element.x + layout.pageX, y: element.y + layout.pageY };
  const whole = wholePixels(inDocument ?? (fullPage ? content : viewport));
  const width = Math.min(whole.width, Math.floor(MAX_SIDE / pixelRatio));
  const height = Math.min(whole.height, Math.floor(Math.min(MAX_SIDE, MAX_PIXELS / (width * pixelRatio)) / pixelRatio));
  const box = { ...whole, width, height };
  // A phone shows a page that is too wide zoomed out.
  const zoom = element || fullPage ? 1 : view.scale;

  async function capture(scale: number): Promise<Buffer> {
    const captureBeyondViewport = !contains(wholePixels(viewport), box);
    const { data } = await cdp.send('Page.captureScreenshot', { clip: { ...box, scale }, captureBeyondViewport });
    return Buffer.from(data, 'base64');
  }

  const original = await capture(zoom);
  const size = sizeOfPng(original);
  const longest = Math.max(size.width, size.height);
  const fitted = longest <= maxSide ? original : await capture((zoom * (maxSide - 0.01)) / longest);
  if (width === whole.width && height === whole.height) return { original, fitted };
  return { original, fitted, cut: `the top left ${width}x${height} of ${whole.width}x${whole.height} px` };
}

function wholePixels({ x, y, width, height }: Box): Box {
  const [left, top] = [Math.max(Math.round(x), 0), Math.max(Math.round(y), 0)];
  return {
    x: left,
    y: top,
    width: Math.max(Math.round(x + width) - left, 1),
    height: Math.max(Math.round(y + height) - top, 1),
  };
}

function contains(outer: Box, inner: Box): boolean {
  const fitsAcross = inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width;
  return fitsAcross && inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

// A page cannot read its own pixels. It can have the browser draw a copy of itself, inside an SVG image, on a canvas.
import type { Box } from '../../../protocol/commands.ts';
import type { Picture, TabCommands } from '../../../protocol/user-tab.ts';
import { PageError } from '../../dom/page-error.ts';
import { pageScroller } from '../../dom/tree.ts';
import { prepareScreenshot } from '../../screenshot.ts';
import { escapeXml, Markup } from './markup.ts';
import { dataUrlOf, Resources } from './resources.ts';

/** The most that every browser's canvas holds. */
const MAX_SIDE = 16_000;
const MAX_PIXELS = 16_000_000;

export const takePicture: TabCommands['picture'] = async ({ selector, fullPage, maxSide }): Promise<Picture> => {
  const element = await prepareScreenshot(selector);
  const { clientWidth, scrollWidth, scrollHeight } = pageScroller();
  const viewport = new DOMRect(scrollX, scrollY, clientWidth, innerHeight);
  const page = new DOMRect(0, 0, scrollWidth, Math.max(scrollHeight, innerHeight));
  const inPage = element && { ...element, x: element.x + scrollX, y: element.y + scrollY };
  const whole = wholePixels(inPage ?? (fullPage ? page : viewport));
  const width = Math.min(whole.width, MAX_SIDE);
  const area = { ...whole, width, height: Math.min(whole.height, MAX_SIDE, Math.floor(MAX_PIXELS / width)) };
  const fits = area.y >= scrollY - 1 && area.y + area.height <= viewport.bottom + 1 && area.width <= viewport.width;

  const resources = new Resources();
  const image = await imageOf(fits ? viewport : page, area, resources);
  const scale = maxSide / Math.max(area.width, area.height);
  return {
    original: pngOf(image, 1),
    fitted: scale < 1 ? pngOf(image, scale) : undefined,
    cut:
      area.width < whole.width || area.height < whole.height
        ? `the top left ${area.width}x${area.height} of ${whole.width}x${whole.height} px`
        : undefined,
    missing: resources.missing.size,
  };
};

function wholePixels({ x, y, width, height }: Box): Box {
  const [left, top] = [Math.max(Math.round(x), 0), Math.max(Math.round(y), 0)];
  return { x: left, y: top, width: Math.max(Math.round(width), 1), height: Math.max(Math.round(height), 1) };
}

/** `area` of the page, laid out in the viewport `view`. Both are measured from the top left of the page. */
async function imageOf(view: DOMRect, area: Box, resources: Resources): Promise<HTMLImageElement> {
  const markup = new Markup(resources, area.y + area.height - scrollY);
  const content = markup.viewport(document, view);
  const [sprites, css] = await Promise.all([
    Promise.all([...markup.sprites].map(async (url) => (await resources.fromCache(url, url))?.text())),
    Promise.all([resources.inline(markup.styles.sheet), ...[...markup.documents].map((each) => resources.fonts(each))]),
  ]);
  const definitions = sprites.map((file) => /<svg[^]*<\/svg>/.exec(file ?? '')?.[0] ?? '').join('');
  const place = `x="${view.x - area.x}" y="${view.y - area.y}" width="${view.width}" height="${view.height}"`;
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${area.width}" height="${area.height}">` +
    `<style>${escapeXml(css.join('\n'))}</style><defs>${definitions}</defs>` +
    `<foreignObject ${place}>${content}</foreignObject></svg>`;

  const image = new Image();
  const loaded = new Promise((resolve) => (image.onload = image.onerror = resolve));
  image.src = await dataUrlOf(new Blob([svg], { type: 'image/svg+xml;charset=utf-8' }));
  await loaded;
  if (image.naturalWidth > 0) return image;
  throw new PageError(
    "The user's tab could not draw its picture: its CSP must allow `img-src data:`. Take a snapshot instead.",
  );
}

function pngOf(image: HTMLImageElement, scale: number): string {
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(Math.floor(image.naturalWidth * scale), 1);
  canvas.height = Math.max(Math.floor(image.naturalHeight * scale), 1);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL('image/png').replace(/^[^,]*,/, '');
}

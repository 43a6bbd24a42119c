import pixelmatch from 'pixelmatch';
import pngjs from 'pngjs';
import { messageOf, ToolError } from '../../core/errors.ts';
import type { Box } from '../../protocol/commands.ts';
import { areasOf, type Area } from './areas.ts';

const { PNG } = pngjs;
type Image = InstanceType<typeof PNG>;

export interface Difference {
  changedPixels: number;
  totalPixels: number;
  /** Largest first. */
  areas: Area[];
  /** The baseline faded, with what differs in red. */
  diff: Buffer;
  /** The part of `diff` around the largest area, if the whole is too large to show. */
  detail?: Buffer;
}

/** Stricter than the library's default, which lets neighbouring shades of a palette pass as the same. */
const COLOR_TOLERANCE = 0.03;
const RED = Buffer.from([255, 0, 0, 255]);
const MAX_SHOWN_SIDE = 2000;
const DETAIL_MARGIN = 200;

function decode(png: Buffer): Image {
  try {
    return PNG.sync.read(png);
  } catch (error) {
    throw new ToolError(`The baseline is not a readable PNG (${messageOf(error)}). Restore it, or take it again.`);
  }
}

function cropped(image: Image, { x, y, width, height }: Box): Image {
  if (width === image.width && height === image.height) return image;
  const part = new PNG({ width, height });
  PNG.bitblt(image, part, x, y, width, height, 0, 0);
  return part;
}

// Paeth alone: trying every filter on every row takes several times as long.
const encode = (image: Image): Buffer => PNG.sync.write(image, { filterType: 4 });

function detailOf(diff: Image, { x, y }: { x: number; y: number } = { x: 0, y: 0 }): Buffer | undefined {
  if (Math.max(diff.width, diff.height) <= MAX_SHOWN_SIDE) return undefined;
  const [width, height] = [Math.min(diff.width, MAX_SHOWN_SIDE), Math.min(diff.height, MAX_SHOWN_SIDE)];
  const start = (at: number, room: number): number => Math.max(0, Math.min(at - DETAIL_MARGIN, room));
  return encode(cropped(diff, { x: start(x, diff.width - width), y: start(y, diff.height - height), width, height }));
}

/** Pictures of different sizes are laid over each other at the top left. What only one of them covers has changed. */
export function differenceOf(baselinePng: Buffer, currentPng: Buffer): Difference {
  const [before, after] = [decode(baselinePng), decode(currentPng)];
  const shared = {
    x: 0,
    y: 0,
    width: Math.min(before.width, after.width),
    height: Math.min(before.height, after.height),
  };
  const overlap = new PNG({ width: shared.width, height: shared.height });
  const [first, second] = [cropped(before, shared).data, cropped(after, shared).data];
  const changed = pixelmatch(first, second, overlap.data, shared.width, shared.height, { threshold: COLOR_TOLERANCE });

  const diff = new PNG({ width: Math.max(before.width, after.width), height: Math.max(before.height, after.height) });
  diff.data.fill(RED);
  PNG.bitblt(overlap, diff, 0, 0, shared.width, shared.height, 0, 0);
  const totalPixels = diff.width * diff.height;
  const changedPixels = changed + totalPixels - shared.width * shared.height;
  const { data } = diff;
  // The faded baseline is grey and anti-aliasing is yellow, so only a change is red without green.
  const isChanged = (pixel: number): boolean => data[pixel * 4] === 255 && data[pixel * 4 + 1] === 0;
  const areas = changedPixels > 0 ? areasOf(diff.width, diff.height, isChanged) : [];
  return { changedPixels, totalPixels, areas, diff: encode(diff), detail: detailOf(diff, areas[0]) };
}

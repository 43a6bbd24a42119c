export const SCROLL_AMOUNTS =
  'top, bottom, leftmost, rightmost, or up, down, left or right, perhaps with pixels: right 300';

/** A step leaves a little of the last screen in view. */
const STEP = 0.9;
/** More than a browser lays out. */
const ALL_THE_WAY = 100_000_000;

interface Scroll {
  isAcross: boolean;
  /** Rightwards or downwards, for a view of this length. */
  pixels(view: number): number;
}

/** A scroll step's value. A bare number goes down. */
export function parseScroll(amount = ''): Scroll | undefined {
  const [matched, end, way = end ?? 'down', number] =
    /^(?:(top|bottom|leftmost|rightmost)|(up|down|left|right)? *(?:([+-]?\d{1,9}(?:\.\d+)?) ?(?:px)?)?)$/.exec(
      amount.trim().toLowerCase(),
    ) ?? [];
  if (matched === undefined) return undefined;
  const sign = /top|up|left/.test(way) ? -1 : 1;
  return {
    isAcross: /left|right/.test(way),
    pixels: (view) => sign * (end ? ALL_THE_WAY : Number(number ?? Math.round(view * STEP))),
  };
}

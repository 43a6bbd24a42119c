import { isDeepStrictEqual } from 'node:util';
import type { Box } from '../../protocol/commands.ts';
import type { Point, Target } from '../../protocol/dom.ts';
import { parseSelector } from '../../protocol/selector.ts';
import type { VisualMethods } from '../../protocol/visual.ts';
import { unlessGone } from '../action.ts';
import type { PageDriver, Screenshot } from '../driver.ts';
import { PageModule } from '../inspection/page-module.ts';
import type { Framing } from './baselines.ts';

export interface Still extends Screenshot {
  scroll: Point;
  /** No two captures in a row were the same: something on the page keeps changing. */
  restless: boolean;
  /** The elements under areas of the picture. */
  elementsUnder(areas: Box[]): Promise<Target[][]>;
}

const MOST_CAPTURES = 5;
const RESIZE_SETTLE_MS = 3000;
const TOP = { x: 0, y: 0 };

const page = new PageModule<VisualMethods>('visual');

/** A ref dies with its document, and a baseline must outlive that. */
export async function lastingSelector(driver: PageDriver, selector: string): Promise<string> {
  if (parseSelector(selector).kind !== 'ref') return selector;
  const { ref } = await driver.call('locate', selector);
  return page.call({ driver, ref }, 'pathOf', ref);
}

async function elementsUnder(driver: PageDriver, { selector, fullPage }: Framing, areas: Box[]): Promise<Target[][]> {
  const { pixelRatio, zoom } = await page.call({ driver }, 'scale');
  const origin = (await driver.call('prepareScreenshot', selector)) ?? TOP;
  const scale = pixelRatio * (selector || fullPage ? 1 : zoom);
  const boxes = areas.map(({ x, y, width, height }) => ({
    x: origin.x + x / scale,
    y: origin.y + y / scale,
    width: width / scale,
    height: height / scale,
  }));
  return page.call({ driver }, 'elementsUnder', boxes);
}

async function captureStill(driver: PageDriver, framing: Framing): Promise<Still> {
  const { selector, fullPage, ignore } = framing;
  // Sticky headers and the like would else depend on where the page happens to be scrolled to.
  const scroll = await page.call({ driver }, 'freeze', { ignore, scroll: selector || fullPage ? TOP : framing.scroll });
  let earlier: Buffer | undefined;
  for (let captures = 1; ; captures++) {
    await page.call({ driver }, 'holdStill');
    const picture = await driver.screenshot({ selector, fullPage, maxSide: Infinity });
    const restless = !earlier?.equals(picture.original);
    if (!restless || captures === MOST_CAPTURES)
      return { ...picture, scroll, restless, elementsUnder: (areas) => elementsUnder(driver, framing, areas) };
    earlier = picture.original;
  }
}

/** Lends a picture of the page at rest. The page stays so while `use` runs, and then gets its screen and motion back. */
export async function withStill<Result>(
  driver: PageDriver,
  framing: Framing,
  use: (still: Still) => Promise<Result>,
): Promise<Result> {
  const own = driver.screen;
  const differs = own && framing.screen && !isDeepStrictEqual(own, framing.screen);
  try {
    if (differs) {
      await driver.call('beginAction');
      await driver.emulate({ screen: framing.screen });
      await driver.settle(RESIZE_SETTLE_MS);
    }
    return await use(await captureStill(driver, framing));
  } finally {
    if (differs) await unlessGone(driver.emulate({ screen: own }));
    await unlessGone(page.call({ driver }, 'thaw'));
  }
}

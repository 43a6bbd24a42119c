import { isDeepStrictEqual } from 'node:util';
import type { App } from '../../core/app.ts';
import { placeText } from '../../core/diagnostic.ts';
import type { Target } from '../../protocol/dom.ts';
import { unlessGone } from '../action.ts';
import type { PageDriver, Screen } from '../driver.ts';
import { sourceOfRef } from '../inspection/inspect-element.ts';
import { sizeOfPng, type Size } from '../png.ts';
import { joined, type Area } from './areas.ts';
import { baselineNames, saveBaseline, type Baseline, type Framing } from './baselines.ts';
import { lastingSelector, withStill, type Still } from './still.ts';

interface Capture {
  restless: boolean;
  cut?: string;
}

export interface Taken extends Capture, Size {
  path: string;
  replaced: boolean;
  viewport?: Size;
}

export interface ChangedArea extends Area {
  elements: (Target & { source?: string })[];
}

export interface Comparison extends Capture {
  ok: boolean;
  mismatchPercent: number;
  changedPixels: number;
  /** The largest, from the top down. In pixels of the picture. */
  areas: ChangedArea[];
  moreAreas: number;
  baselineSize: Size;
  currentSize: Size;
  /** Set when the baseline is of another page. */
  baselinePage?: string;
  /** Set when the tab's screen was changed to the baseline's for the picture. */
  screen?: Screen;
  /** That changed the pixel ratio, after which a page draws text a little differently than if it was loaded so. */
  rescaled: boolean;
  diffPath: string;
  currentPath: string;
}

const AREAS = { lookedAt: 40, shown: 6 };
const DIFFS_KEPT = 100;

function pageOf(driver: PageDriver): string {
  return URL.canParse(driver.url()) ? new URL(driver.url()).pathname : driver.url();
}

export async function takeBaseline(
  { store }: App,
  driver: PageDriver,
  name: string,
  wanted: Pick<Framing, 'selector' | 'fullPage' | 'ignore'>,
): Promise<Taken> {
  const framing: Framing = {
    page: pageOf(driver),
    screen: driver.screen,
    selector: wanted.selector && (await lastingSelector(driver, wanted.selector)),
    fullPage: wanted.fullPage,
    ignore: await Promise.all(wanted.ignore.map((selector) => lastingSelector(driver, selector))),
  };
  const replaced = baselineNames(store).includes(name);
  return withStill(driver, framing, async ({ original: png, scroll, restless, cut }) => {
    const path = await saveBaseline(store, name, { png, framing: { ...framing, scroll } });
    return { path, ...sizeOfPng(png), viewport: driver.screen?.viewport, replaced, restless, cut };
  });
}

async function withSources(app: App, driver: PageDriver, targets: Target[]): Promise<ChangedArea['elements']> {
  const elements: ChangedArea['elements'] = [];
  for (const target of targets) {
    const { source } = (await unlessGone(sourceOfRef(app, driver, target.ref))) ?? {};
    elements.push({ ...target, source: source && placeText({ ...source, column: undefined }) });
  }
  return elements;
}

/** Areas of the same elements count as one. */
async function nameAreas(
  app: App,
  driver: PageDriver,
  still: Still,
  all: Area[],
): Promise<Pick<Comparison, 'areas' | 'moreAreas'>> {
  const largest = all.slice(0, AREAS.lookedAt);
  const under = largest.length > 0 ? await still.elementsUnder(largest) : [];
  const distinct = new Map<string, ChangedArea>();
  for (const [index, area] of largest.entries()) {
    const elements = under[index] ?? [];
    const key = elements.map(({ ref }) => ref).join() || String(index);
    const earlier = distinct.get(key);
    distinct.set(key, { ...(earlier ? joined(earlier, area) : area), elements });
  }
  const areas = [...distinct.values()].slice(0, AREAS.shown).sort((a, b) => a.y - b.y || a.x - b.x);
  for (const area of areas) area.elements = await withSources(app, driver, area.elements);
  return { areas, moreAreas: all.length - largest.length + distinct.size - areas.length };
}

/** `show` is given the diff, or the telling part of it, if anything differs. */
export async function compare(
  app: App,
  driver: PageDriver,
  { name, png, framing }: Baseline & { name: string },
  { threshold, show }: { threshold: number; show: (png: Buffer) => void },
): Promise<Comparison> {
  const { differenceOf } = await import('./pixels.ts');
  const screen = driver.screen && !isDeepStrictEqual(driver.screen, framing.screen) ? framing.screen : undefined;
  const rescaled = screen !== undefined && screen.deviceScaleFactor !== driver.screen?.deviceScaleFactor;
  return withStill(driver, framing, async (still) => {
    const { changedPixels, totalPixels, areas: all, diff, detail } = differenceOf(png, still.original);
    const { areas, moreAreas } = await nameAreas(app, driver, still, all);

    const diffPath = (await app.store.write(`diffs/${name}.diff.png`, diff)).relative;
    const currentPath = (await app.store.write(`diffs/${name}.current.png`, still.original)).relative;
    await app.store.prune('diffs', DIFFS_KEPT);
    if (changedPixels > 0) show(detail ?? diff);
    const percent = (100 * changedPixels) / totalPixels;
    return {
      ok: percent <= threshold,
      mismatchPercent: Number(percent.toPrecision(3)),
      changedPixels,
      areas,
      moreAreas,
      baselineSize: sizeOfPng(png),
      currentSize: sizeOfPng(still.original),
      baselinePage: framing.page === pageOf(driver) ? undefined : framing.page,
      screen,
      rescaled,
      restless: still.restless,
      cut: still.cut,
      diffPath,
      currentPath,
    };
  });
}

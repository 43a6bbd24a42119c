import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { storedName, type Store } from '../../core/store.ts';
import { didYouMean, listed } from '../../core/text.ts';

const screen = z.object({
  viewport: z.object({ width: z.int(), height: z.int() }),
  deviceScaleFactor: z.number().positive().max(10),
  isMobile: z.boolean(),
  hasTouch: z.boolean(),
  userAgent: z.string(),
  colorScheme: z.enum(['light', 'dark']),
});

const framing = z.object({
  /** Without the origin, which differs from one machine to the next. */
  page: z.string().optional(),
  screen: screen.optional(),
  scroll: z.object({ x: z.number(), y: z.number() }).optional(),
  selector: z.string().optional(),
  fullPage: z.boolean().optional(),
  ignore: z.array(z.string()).default([]),
});

/** How a baseline was taken, so that a comparison can be taken alike. */
export type Framing = z.infer<typeof framing>;

export interface Baseline {
  png: Buffer;
  framing: Framing;
}

export function baselineName(given: string): string {
  return storedName(given.replace(/\.png$/i, ''));
}

export async function saveBaseline(store: Store, name: string, baseline: Baseline): Promise<string> {
  await store.writeJson(`baselines/${name}.json`, { version: 1, ...baseline.framing });
  return (await store.write(`baselines/${name}.png`, baseline.png)).relative;
}

export function baselineNames(store: Store): string[] {
  return store.list('baselines').flatMap((file) => (file.endsWith('.png') ? file.slice(0, -'.png'.length) : []));
}

/** A picture with no JSON beside it is compared with the viewport as it is. */
export async function readBaseline(store: Store, name: string): Promise<Baseline> {
  const png = await store.read(`baselines/${name}.png`);
  if (!png) {
    const names = baselineNames(store);
    const known = didYouMean(name, names) || (names.length > 0 ? ` There are: ${listed(names)}.` : '');
    throw new ToolError(
      `There is no baseline "${name}", so nothing was compared. browser_screenshot_baseline makes one.${known}`,
    );
  }
  const about = `baselines/${name}.json`;
  const parsed = framing.safeParse((await store.readJson(about, 1)) ?? {});
  if (parsed.success) return { png, framing: parsed.data };
  const field = parsed.error.issues[0]?.path.join('.');
  throw new ToolError(`${store.path(about).relative} has a wrong "${field}". Repair it, or take the baseline again.`);
}

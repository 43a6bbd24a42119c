import { z } from 'zod';
import type { Size } from '../../../browser/png.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { baselineName, readBaseline } from '../../../browser/visual/baselines.ts';
import { compare, takeBaseline, type ChangedArea, type Comparison } from '../../../browser/visual/comparison.ts';
import { counted, indent, lines } from '../../../core/text.ts';
import { flag, word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { lateText } from '../effects-text.ts';
import { selector, tabScope } from '../shared.ts';

const sizeText = ({ width, height }: Size): string => `${width}x${height}`;

function captureText({ restless, cut }: { restless: boolean; cut?: string }): string {
  return lines(
    cut && `only ${cut} fit in the picture`,
    restless && 'The page kept changing while it was captured. Take the baseline with ignore, naming what moves.',
  );
}

export const browserScreenshotBaseline = defineTool({
  name: 'browser_screenshot_baseline',
  effect: 'write',
  description: 'Save how the page or an element looks now, with its viewport, for browser_visual_diff to compare with.',
  keywords: 'visual regression golden reference snapshot approve',
  input: {
    name: word,
    selector: selector.optional(),
    fullPage: flag,
    ignore: z.array(selector).max(50).default([]).describe('Selectors of what changes by itself, such as a clock'),
    ...tabScope,
  },
  run(args, app, call) {
    const name = baselineName(args.name);
    const tab = app.use(Tabs).get(args.tab, call.caller);
    return tab.look(call, async (driver) => ({ name, ...(await takeBaseline(app, driver, name, args)) }));
  },
  text: (data) =>
    lines(
      lateText(data),
      `${data.replaced ? 'replaced' : 'saved'} ${data.path} (${sizeText(data)}${data.viewport ? `, viewport ${sizeText(data.viewport)}` : ''})`,
      captureText(data),
    ),
});

function areaText(area: ChangedArea): string {
  const named = area.elements.map(({ label, ref, source }) => [label, ref, source].filter(Boolean).join(' '));
  return `${sizeText(area)} at ${area.x},${area.y}: ${named.join('; ') || 'no element is there now'}`;
}

function comparisonText(data: Comparison, threshold: number): string {
  const { ok, mismatchPercent, changedPixels, areas, moreAreas, baselinePage, screen } = data;
  const [was, is] = [sizeText(data.baselineSize), sizeText(data.currentSize)];
  const amount = changedPixels > 0 ? ` (${counted(changedPixels, 'pixel')}; threshold ${threshold}%)` : '';
  return lines(
    `${ok ? 'PASS' : 'FAIL'}, ${mismatchPercent}% differs from the baseline${amount}`,
    was !== is && `size: ${was} in the baseline, ${is} now`,
    baselinePage && `the baseline is of another page, ${baselinePage}`,
    screen &&
      `taken on the baseline's screen (${sizeText(screen.viewport)}, ${screen.colorScheme}); the tab has its own again`,
    data.rescaled &&
      changedPixels > 0 &&
      "text may differ slightly for that; browser_navigate with the baseline's device avoids it",
    areas.length > 0 &&
      `changed:\n${indent(lines(areas.map(areaText), moreAreas > 0 && `and ${counted(moreAreas, 'smaller area')}`))}`,
    captureText(data),
    changedPixels > 0 && `diff: ${data.diffPath}; now: ${data.currentPath}`,
  );
}

export const browserVisualDiff = defineTool({
  name: 'browser_visual_diff',
  effect: 'read',
  description:
    'Compare the page with a baseline: pass or fail, a diff image, and the changed elements at their source lines.',
  keywords: 'visual regression screenshot pixel difference css style look appearance',
  input: {
    name: word,
    threshold: z.number().min(0).max(100).default(0.1).describe('Percentage of pixels that may differ. Default 0.1'),
    ...tabScope,
  },
  async run({ name: given, threshold, tab }, app, call) {
    const name = baselineName(given);
    const baseline = { name, ...(await readBaseline(app.store, name)) };
    const show = (bytes: Buffer): void => call.attach({ bytes, mimeType: 'image/png' });
    return app
      .use(Tabs)
      .get(tab, call.caller)
      .look(call, async (driver) => ({
        name,
        threshold,
        ...(await compare(app, driver, baseline, { threshold, show })),
      }));
  },
  text: (data) => lines(lateText(data), comparisonText(data, data.threshold)),
});

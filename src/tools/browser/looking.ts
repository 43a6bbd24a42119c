import { z } from 'zod';
import { sizeOfPng } from '../../browser/png.ts';
import type { Looked } from '../../browser/tab.ts';
import { Tabs } from '../../browser/tabs.ts';
import type { App } from '../../core/app.ts';
import { storedName } from '../../core/store.ts';
import { counted, lines } from '../../core/text.ts';
import { flag, word } from '../../toolkit/arguments.ts';
import { defineTool, type Alias, type ToolCall } from '../../toolkit/tool.ts';
import { lateText } from './effects-text.ts';
import { selector, TAB_SCOPE, tabScope } from './shared.ts';

/** In characters: under 2,500 tokens even for a table of numbers. */
const SNAPSHOT_BUDGET = 5000;
const MAX_IMAGE_SIDE = 2000;
const UNNAMED_KEPT = 50;

export function snapshotBudget({ settings }: App): number {
  return Math.min(SNAPSHOT_BUDGET, Math.floor(settings.maxOutputChars * 0.8));
}

const withView = (view: string): Alias => ({ map: (args) => ({ view, ...args }) });

export const browserSnapshot = defineTool({
  name: 'browser_snapshot',
  effect: 'read',
  listed: true,
  description: 'The page as roles, names, values and refs. query searches all of it.',
  keywords: 'read content text find element accessibility tree structure see',
  input: {
    query: word.optional(),
    selector: selector.optional(),
    view: z.enum(['tree', 'overview', 'forms', 'text', 'context']).default('tree'),
    cursor: word.optional(),
    ...tabScope,
  },
  unlistedInput: TAB_SCOPE,
  aliases: { snapshot: {}, find: {}, overview: withView('overview'), page_context: withView('context') },
  run({ tab, message, query, selector: target, view, cursor: from }, app, call) {
    const request = { query, selector: target, view, cursor: from, budget: snapshotBudget(app) };
    return app
      .use(Tabs)
      .get(tab, call.caller)
      .narrate(message)
      .look(call, async (driver) => {
        const { text, cursor, matches } = await driver.call('snapshot', request);
        return { snapshot: text, cursor, matches };
      });
  },
  text: (data, { query }) =>
    lines(
      lateText(data),
      data.matches !== undefined && `${counted(data.matches, 'match', 'matches')} for ${JSON.stringify(query)}`,
      data.snapshot || (data.matches === undefined && '(nothing is shown)'),
      data.cursor && `[cut; continue with cursor "${data.cursor}", or narrow with query or selector]`,
    ),
});

interface Picture {
  path: string;
  width: number;
  height: number;
  cut?: string;
  caveat?: string;
}

export function takeScreenshot(
  app: App,
  call: ToolCall,
  {
    tab: tabName,
    message,
    name,
    ...wanted
  }: { tab?: string; message?: string; name?: string; selector?: string; fullPage?: boolean },
): Promise<Looked<Picture>> {
  const stamp = `recent/${new Date().toISOString().replace(/\D/g, '')}`;
  const stem = name === undefined ? stamp : storedName(name.replace(/\.png$/i, ''));
  const tab = app.use(Tabs).get(tabName, call.caller);
  return tab.narrate(message).look(call, async (driver) => {
    const { selector: target, fullPage } = wanted;
    const { original, fitted, cut, caveat } = await driver.screenshot({
      selector: target,
      fullPage,
      maxSide: MAX_IMAGE_SIDE,
    });
    const file = await app.store.write(`screenshots/${stem}.png`, original);
    await app.store.prune('screenshots/recent', UNNAMED_KEPT);
    call.attach({ bytes: fitted, mimeType: 'image/png' });
    for (const watcher of tab.watchers) watcher.pictureTaken?.(fitted, name);
    return { path: file.relative, ...sizeOfPng(original), cut, caveat };
  });
}

export function screenshotText(data: Looked<Picture>): string {
  const notes = [`${data.width}x${data.height}`, data.cut, data.caveat].filter(Boolean);
  return lines(lateText(data), `${data.path} (${notes.join('; ')})`);
}

export const browserScreenshot = defineTool({
  name: 'browser_screenshot',
  effect: 'read',
  listed: true,
  description: 'An image of the page or of one element.',
  keywords: 'picture capture look photo',
  input: { selector: selector.optional(), fullPage: flag, name: word.optional(), ...tabScope },
  unlistedInput: TAB_SCOPE,
  aliases: { screenshot: {} },
  run: (args, app, call) => takeScreenshot(app, call, args),
  text: screenshotText,
});

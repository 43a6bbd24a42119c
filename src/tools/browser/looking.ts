import { z } from 'zod';
import { storedName } from '../../core/store.ts';
import { counted, lines } from '../../core/text.ts';
import { Tabs } from '../../features/browser/tabs.ts';
import { flag, word } from '../../toolkit/arguments.ts';
import { defineTool, type Alias } from '../../toolkit/tool.ts';
import { lateText } from './effects-text.ts';
import { selector, TAB_SCOPE, tabScope } from './shared.ts';

/** In characters: under 2,500 tokens even for a table of numbers. */
const SNAPSHOT_BUDGET = 5000;
const MAX_IMAGE_SIDE = 2000;
const UNNAMED_KEPT = 50;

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
  run({ tab, message: _, ...request }, app, call) {
    const budget = Math.min(SNAPSHOT_BUDGET, Math.floor(app.settings.maxOutputChars * 0.8));
    return app
      .use(Tabs)
      .get(tab, call.caller)
      .look(call, async (driver) => {
        const { text, cursor, matches } = await driver.call('snapshot', { ...request, budget });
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

export const browserScreenshot = defineTool({
  name: 'browser_screenshot',
  effect: 'read',
  listed: true,
  description: 'An image of the page or of one element.',
  keywords: 'picture capture look photo',
  input: { selector: selector.optional(), fullPage: flag, name: word.optional(), ...tabScope },
  unlistedInput: TAB_SCOPE,
  aliases: { screenshot: {} },
  run({ tab, name, selector: target, fullPage }, app, call) {
    const stamp = `recent/${new Date().toISOString().replace(/\D/g, '')}`;
    const stem = name === undefined ? stamp : storedName(name.replace(/\.png$/i, ''));
    return app
      .use(Tabs)
      .get(tab, call.caller)
      .look(call, async (driver) => {
        const { original, fitted, cut } = await driver.screenshot({
          selector: target,
          fullPage,
          maxSide: MAX_IMAGE_SIDE,
        });
        const file = await app.store.write(`screenshots/${stem}.png`, original);
        await app.store.prune('screenshots/recent', UNNAMED_KEPT);
        call.attach({ bytes: fitted, mimeType: 'image/png' });
        // A PNG's size stands at a fixed place in its header.
        return { path: file.relative, width: original.readUInt32BE(16), height: original.readUInt32BE(20), cut };
      });
  },
  text: (data) =>
    lines(lateText(data), `${data.path} (${data.width}x${data.height}${data.cut ? `; ${data.cut}` : ''})`),
});

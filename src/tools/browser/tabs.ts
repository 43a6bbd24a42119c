import { z } from 'zod';
import { Tabs } from '../../browser/tabs.ts';
import { ToolError } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { navigate } from './actions.ts';
import { actionText } from './effects-text.ts';
import { tabScope } from './shared.ts';

export const browserTabs = defineTool({
  name: 'browser_tabs',
  effect: 'execute',
  description: "List the server's tabs, open one with cookies of its own, or close one.",
  keywords: 'window second user session incognito popup',
  input: { action: z.enum(['list', 'open', 'close']), url: word.optional(), ...tabScope },
  async run({ action, url, tab: name, message }, app, call) {
    const tabs = app.use(Tabs);
    if (action === 'open' && url === undefined) throw new ToolError('browser_tabs open needs a url.');
    const opened =
      action === 'open' && url
        ? await navigate(app, call, { url, tab: name ?? tabs.freshName('tab'), message })
        : undefined;
    const closed = action === 'close' ? tabs.get(name, call.caller) : undefined;
    if (closed) await tabs.close(closed, call.caller);
    const all = tabs.list(call.caller).map((tab) => ({ name: tab.name, url: tab.url, open: tab.isOpen }));
    return { tab: opened?.tab, opened, closed: closed?.name, tabs: all };
  },
  text({ opened, closed, tabs }) {
    if (opened) return actionText(opened);
    const list = tabs.map(
      ({ name, url, open }) => `${name} ${url || '(no page)'}${open ? '' : ' (gone; reopens on next use)'}`,
    );
    return lines(closed && `closed ${closed}`, list.length > 0 ? list : 'No tab is open.');
  },
  failed: ({ opened }) => opened?.failure !== undefined,
});

import { z } from 'zod';
import type { ActionResult } from '../../../browser/action.ts';
import type { PageDriver } from '../../../browser/driver.ts';
import type { Effects } from '../../../browser/effects.ts';
import { isOwnBrowser } from '../../../browser/inspection/own-browser.ts';
import { loadLogin, saveLogin, type LoginSummary } from '../../../browser/inspection/storage/logins.ts';
import { readStorage, removeStorage, writeStorage } from '../../../browser/inspection/storage/storage.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { ToolError } from '../../../core/errors.ts';
import { counted, lines } from '../../../core/text.ts';
import type { StorageArea, StorageEntry } from '../../../protocol/storage.ts';
import { word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { actionText, lateText } from '../effects-text.ts';
import { tabScope, textOrJson } from '../shared.ts';

interface StorageReply {
  tab: string;
  late?: Effects;
  entries?: StorageEntry[];
  /** How many entries there are, listed or not. */
  count?: number;
  removed?: number;
  note?: string;
  login?: LoginSummary;
  opened?: ActionResult;
}

const ENTRIES_LISTED = 100;

function required<Value>(value: Value | undefined, what: string, action: string): Value {
  if (value === undefined) throw new ToolError(`browser_storage ${action} needs ${what}.`);
  return value;
}

async function use(
  driver: PageDriver,
  area: StorageArea,
  action: string,
  key?: string,
  value?: string,
): Promise<Partial<StorageReply>> {
  const note =
    area === 'cookie' && !isOwnBrowser(driver) ? "HttpOnly cookies are out of reach in a user's tab" : undefined;
  if (action === 'clear') return { removed: await removeStorage(driver, area), note };
  if (action === 'delete') return { removed: await removeStorage(driver, area, required(key, 'a key', action)), note };
  if (action === 'set')
    await writeStorage(driver, area, required(key, 'a key', action), required(value, 'a value', action));
  const entries = await readStorage(driver, area, key);
  return { entries: entries.slice(0, ENTRIES_LISTED), count: entries.length, note };
}

function entryText({ key, value, detail }: StorageEntry, area?: StorageArea): string {
  return `${key}${value || area !== 'cache' ? ` = ${value}` : ''}${detail ? ` (${area === 'cache' ? `in ${detail}` : detail})` : ''}`;
}

function loginText({ name, path, cookies, local, session, notes }: LoginSummary, action: string): string {
  const held = `${counted(cookies, 'cookie')}, ${local} local and ${session} session keys`;
  return lines(
    action === 'save' ? `saved login "${name}" to ${path}: ${held}` : `loaded login "${name}": ${held}`,
    notes,
  );
}

export const browserStorage = defineTool({
  name: 'browser_storage',
  effect: 'execute',
  description:
    "Read or change the page's local or session storage, cookies or cache. save and load keep a login under the name in key.",
  keywords: 'localStorage sessionStorage auth state sign in reuse',
  input: {
    area: z.enum(['local', 'session', 'cookie', 'cache']).optional().describe('Not needed to save or load'),
    action: z.enum(['get', 'set', 'delete', 'clear', 'save', 'load']).default('get'),
    key: word.optional(),
    value: textOrJson.optional(),
    name: word.optional().describe('Of a login; the same as key'),
    ...tabScope,
  },
  aliases: { storage: {} },
  async run({ area, action, key, value, name = key ?? 'default', tab: tabName }, app, call): Promise<StorageReply> {
    const tabs = app.use(Tabs);
    if (action === 'load') {
      const loaded = await loadLogin(app, () => tabs.getOrAdd(tabName, call.caller), name, call);
      return { tab: loaded.opened.tab, ...loaded };
    }
    const tab = tabs.get(tabName, call.caller);
    if (action === 'save') return tab.look(call, async (driver) => ({ login: await saveLogin(app, driver, name) }));
    const named = required(area, 'an area: local, session, cookie or cache', action);
    if (action === 'clear' && key !== undefined)
      throw new ToolError('clear empties the whole area. For one key, use delete.');
    return tab.look(call, (driver) => use(driver, named, action, key, value));
  },
  text: ({ late, entries, count = 0, removed, note, login, opened }, { area, action, key }) =>
    lines(
      late && lateText({ late }),
      login && loginText(login, action),
      opened && actionText(opened),
      removed !== undefined && `removed ${counted(removed, 'entry', 'entries')} from ${area} storage`,
      entries?.length === 0 &&
        (key === undefined ? `${area} storage is empty` : `${area} storage has no ${JSON.stringify(key)}`),
      entries?.map((entry) => (action === 'set' ? 'set ' : '') + entryText(entry, area)),
      count > ENTRIES_LISTED && `and ${count - ENTRIES_LISTED} more: ask for one by key`,
      note,
    ),
  failed: ({ opened }) => opened?.failure !== undefined,
});

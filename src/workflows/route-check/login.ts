import { PlaywrightDriver } from '../../browser/playwright/playwright-driver.ts';
import type { Tab } from '../../browser/tab.ts';
import type { Call } from '../../core/call.ts';
import { within } from '../../core/waiting.ts';

const READ_STORAGE = 'JSON.stringify([Object.entries(localStorage), Object.entries(sessionStorage)])';
const READ_MS = 3000;

/** Fills a page's storage once, before the app's own scripts run. */
function fillStorage(origin: string, entries: string): string {
  return `if (location.origin === ${JSON.stringify(origin)} && localStorage.length + sessionStorage.length === 0) {
    JSON.parse(${JSON.stringify(entries)}).forEach((pairs, index) => {
      for (const [key, value] of pairs) [localStorage, sessionStorage][index].setItem(key, value);
    });
  }`;
}

/**
 * Gives a new tab a copy of another's cookies and storage, so that it sees the pages behind a login and cannot
 * disturb that tab. Says whether there was anything to copy. A user's own tab is never copied.
 */
export async function copyLogin(from: Tab, to: Tab, origin: string, call: Call): Promise<boolean> {
  if (!from.isOpen || !from.url.startsWith(`${origin}/`)) return false;
  const login = await from.withDriver(call, async (driver) => {
    if (!(driver instanceof PlaywrightDriver)) return undefined;
    const reading = driver.page.evaluate<string>(READ_STORAGE).catch(() => undefined);
    return { cookies: await driver.context.cookies(), storage: await within(READ_MS, reading) };
  });
  const storage = login?.storage === '[[],[]]' ? undefined : login?.storage;
  if (!login || (login.cookies.length === 0 && !storage)) return false;
  return to.withDriver(call, async (driver) => {
    if (!(driver instanceof PlaywrightDriver)) return false;
    await driver.context.addCookies(login.cookies);
    if (storage) await driver.context.addInitScript(fillStorage(origin, storage));
    return true;
  });
}

import { z } from 'zod';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { isLocalHost } from '../../../core/local-hosts.ts';
import { isListening, portOf } from '../../../core/local-http.ts';
import { storedName } from '../../../core/store.ts';
import { listed } from '../../../core/text.ts';
import { Frameworks } from '../../../project/framework.ts';
import { matchesAny } from '../../../protocol/page-facts.ts';
import { DevServers } from '../../../servers/dev-servers.ts';
import type { ActionResult } from '../../action.ts';
import { Address } from '../../addresses/address.ts';
import type { PageDriver } from '../../driver.ts';
import type { Tab } from '../../tab.ts';
import { isOwnBrowser } from '../own-browser.ts';
import { storageModule } from './storage.ts';

const VERSION = 1;
const WHOLE = Number.MAX_SAFE_INTEGER;

const entries = z.array(z.object({ key: z.string(), value: z.string() }));
const savedLogin = z.object({
  url: z.url({ protocol: /^https?$/ }),
  cookies: z.array(
    z.object({
      name: z.string(),
      value: z.string(),
      domain: z.string(),
      path: z.string(),
      expires: z.number().optional(),
      httpOnly: z.boolean().optional(),
      secure: z.boolean().optional(),
      sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
    }),
  ),
  local: entries,
  session: entries,
});
type Login = z.infer<typeof savedLogin>;

export interface LoginSummary {
  name: string;
  path: string;
  cookies: number;
  local: number;
  session: number;
  /** What the login lacks. */
  notes: string[];
}

const fileOf = (name: string): string => `logins/${storedName(name)}.json`;

function summaryOf(
  app: App,
  name: string,
  { cookies, local, session }: Login,
  notes: (string | false)[],
): LoginSummary {
  const counts = { cookies: cookies.length, local: local.length, session: session.length };
  return {
    name,
    path: app.store.path(fileOf(name)).relative,
    ...counts,
    notes: notes.filter((note) => note !== false),
  };
}

/** Keeps the tab's cookies and its page's local and session storage, in a file that only the user can read. */
export async function saveLogin(app: App, driver: PageDriver, name: string): Promise<LoginSummary> {
  const file = fileOf(name);
  const read = (area: 'local' | 'session' | 'cookie') => storageModule.call({ driver }, 'read', area, undefined, WHOLE);
  const url = driver.url();
  const cookies = isOwnBrowser(driver)
    ? await driver.context.cookies()
    : (await read('cookie')).map(({ key, value }) => ({ name: key, value, domain: new URL(url).hostname, path: '/' }));
  const login = { url, cookies, local: await read('local'), session: await read('session') };
  if (cookies.length + login.local.length + login.session.length === 0) {
    throw new ToolError('Nothing was saved: the page has no cookie and no stored key that can be read. Log in first.');
  }
  await app.store.writeJson(file, { version: VERSION, ...login });
  const databases = (await storageModule.call({ driver }, 'databases')).filter(
    (each) => !matchesAny(app.use(Frameworks).inPage.databases, each),
  );
  return summaryOf(app, name, login, [
    !isOwnBrowser(driver) &&
      "HttpOnly cookies cannot be read in a user's tab, so a login that rests on one is not saved",
    databases.length > 0 && `IndexedDB is not saved (${listed(databases, 3)})`,
  ]);
}

async function readLogin(app: App, name: string): Promise<Login> {
  const content = await app.store.readJson(fileOf(name), VERSION);
  if (!content) {
    const saved = app.store.list('logins').map((file) => file.replace(/\.json$/, ''));
    throw new ToolError(
      `No login is saved as "${name}". ${saved.length > 0 ? `Saved: ${listed(saved)}.` : 'Log in, then use action "save".'}`,
    );
  }
  const { data } = savedLogin.safeParse(content);
  if (!data) throw new ToolError(`${app.store.path(fileOf(name)).relative} is damaged. Log in and save it again.`);
  return data;
}

/** A login may have been saved on the very address that made it, such as a magic link or an OAuth callback. */
function landingOf(saved: string): URL {
  const url = new URL(saved);
  return new Address(url.pathname + url.search).mayAct ? new URL(url.origin) : url;
}

/** The page that the login was saved on, or the same page on the port that the dev server has now. */
async function pageFor(app: App, saved: URL, tab: Tab, call: Call): Promise<string> {
  if (!isLocalHost(saved.hostname) || (await isListening(portOf(saved.href)))) return saved.href;
  const now = tab.url || (await app.use(DevServers).baseUrl(call.caller));
  return now && new URL(now).hostname === saved.hostname
    ? new URL(now).origin + saved.href.slice(saved.origin.length)
    : saved.href;
}

/** Puts a saved login in the place of the tab's own, and opens the page that it was saved on. */
export async function loadLogin(
  app: App,
  open: () => Tab,
  name: string,
  call: Call,
): Promise<{ login: LoginSummary; opened: ActionResult }> {
  const login = await readLogin(app, name);
  const tab = open();
  const url = await pageFor(app, landingOf(login.url), tab, call);
  const { origin, hostname } = new URL(url);
  const isOwn = await tab.withDriver(call, async (driver) => {
    if (!isOwnBrowser(driver)) return false;
    await driver.context.clearCookies();
    await driver.context.addCookies(login.cookies);
    return true;
  });
  const isThere = (): boolean => tab.isOpen && tab.url.startsWith(`${origin}/`);
  if (!isOwn && !isThere()) throw new ToolError(`The login "${name}" is for ${origin}. Navigate there first.`);
  const navigate = (): Promise<ActionResult> => tab.act([{ action: 'navigate', value: url }], call);
  await tab.withDriver(call, async (driver) => {
    if (!isOwnBrowser(driver)) return writeStores(driver, login, hostname);
    // Storage can be written only from its origin, and the app itself might send a stranger elsewhere.
    const blank = `${origin}/__webdev-login`;
    const isBlank = (address: URL): boolean => address.href === blank;
    await driver.page.route(isBlank, (route) => route.fulfill({ contentType: 'text/html', body: '' }));
    await driver.navigate(blank, 10_000).finally(() => driver.page.unroute(isBlank));
    await writeStores(driver, login);
  });
  const expired = login.cookies
    .filter(({ expires = -1 }) => expires > 0 && expires * 1000 < Date.now())
    .map((cookie) => cookie.name);
  const notes = [
    expired.length > 0 && `expired since: ${listed(expired)}`,
    !isOwn &&
      login.cookies.some(({ httpOnly }) => httpOnly) &&
      "HttpOnly cookies cannot be set in a user's tab, and were left out",
  ];
  return { login: summaryOf(app, name, login, notes), opened: await navigate() };
}

/** With `cookieHost`, also the cookies of that host which a page may set. */
async function writeStores(driver: PageDriver, login: Login, cookieHost?: string): Promise<void> {
  for (const area of ['local', 'session'] as const) {
    await storageModule.call({ driver }, 'remove', area, undefined);
    await storageModule.call({ driver }, 'write', area, login[area]);
  }
  const cookies = login.cookies.filter(({ domain, httpOnly }) => domain === cookieHost && !httpOnly);
  await storageModule.call(
    { driver },
    'write',
    'cookie',
    cookies.map(({ name, value }) => ({ key: name, value })),
  );
}

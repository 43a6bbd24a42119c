import type { Cookie } from 'playwright-core';
import type { PageDriver } from '../driver.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import type { Tab } from '../tab.ts';

const SAME_SITE = { strict: 'Strict', none: 'None' } as const;
const MOST_KEPT = 200;
/** Of the tabs that have no page, so that calling an API needs no browser. */
const jars = new WeakMap<Tab, Cookie[]>();

function cookieIn(header: string, url: URL): Cookie {
  const [[name = '', value = ''] = [], ...rest] = header
    .split(';')
    .map((part) => part.split(/=(.*)/s, 2).map((word) => word.trim()));
  const attributes = new Map(rest.map(([key = '', given = '']) => [key.toLowerCase(), given]));
  const maxAge = Number.parseInt(attributes.get('max-age') ?? '');
  const until = Number.isNaN(maxAge) ? Date.parse(attributes.get('expires') ?? '') / 1000 : Date.now() / 1000 + maxAge;
  const domain = attributes.get('domain')?.replace(/^\./, '');
  return {
    name,
    value,
    domain:
      domain?.includes('.') && `.${url.hostname}`.endsWith(`.${domain}`) && !/^[\d.]+$/.test(domain)
        ? `.${domain}`
        : url.hostname,
    path: attributes.get('path') || url.pathname.replace(/\/[^/]*$/, '') || '/',
    expires: Number.isNaN(until) ? -1 : Math.max(1, Math.floor(until)),
    httpOnly: attributes.has('httponly'),
    secure: attributes.has('secure'),
    sameSite: SAME_SITE[attributes.get('samesite')?.toLowerCase() as keyof typeof SAME_SITE] ?? 'Lax',
  };
}

function isFor({ domain, path, expires }: Cookie, { hostname, pathname }: URL): boolean {
  const isOfHost = domain === hostname || (domain.startsWith('.') && `.${hostname}`.endsWith(domain));
  return (
    isOfHost && `${pathname}/`.startsWith(path.replace(/\/?$/, '/')) && (expires < 0 || expires > Date.now() / 1000)
  );
}

/** A tab's cookies: its browser's, or while it has no page, those that its direct requests were given. */
export class TabCookies {
  constructor(
    private readonly tab: Tab,
    private readonly driver: PageDriver | undefined,
  ) {}

  async sentTo(url: URL): Promise<Cookie[]> {
    const { driver, tab } = this;
    const all = driver && isOwnBrowser(driver) ? await driver.context.cookies() : (jars.get(tab) ?? []);
    return all.filter((cookie) => isFor(cookie, url));
  }

  async take(headers: string[], url: URL): Promise<void> {
    const { driver, tab } = this;
    for (const cookie of headers.map((header) => cookieIn(header, url))) {
      const isOther = ({ name, domain, path }: Cookie): boolean =>
        name !== cookie.name || domain !== cookie.domain || path !== cookie.path;
      // The browser refuses some, as it would in a page.
      if (driver && isOwnBrowser(driver)) await driver.context.addCookies([cookie]).catch(() => {});
      else jars.set(tab, [...(jars.get(tab) ?? []).filter(isOther), cookie].slice(-MOST_KEPT));
    }
  }
}

import { quietly } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';
import type { PageDriver } from '../driver.ts';
import type { Tab } from '../tab.ts';

/** The cookie in which a framework offers its CSRF token, and the header in which it wants that back. */
const TOKEN_COOKIES: [RegExp, string][] = [
  [/^xsrf-token$/i, 'x-xsrf-token'],
  [/^csrftoken$/i, 'x-csrftoken'],
];
const TOKEN_IN_PAGE = `[document.querySelector('meta[name*="csrf" i]:not([name*="param" i], [name*="header" i])')?.content ??
  document.querySelector('input[name*="csrf" i], input[name="_token"], input[name="authenticity_token"]')?.value ?? '']`;
/** What a page's own code sets to say who is calling. */
const LOGIN_HEADER = /^(?:authorization|x-(?:api-key|auth-token|access-token|[cx]srf-?token))$/;

async function csrfHeaders(cookies: [string, string][], page: PageDriver | undefined): Promise<Record<string, string>> {
  // A cookie is renewed with each reply, while a token in the page may be from before the login.
  for (const [pattern, header] of TOKEN_COOKIES) {
    const value = cookies.find(([name]) => pattern.test(name))?.[1];
    if (value) return { [header]: quietly(() => decodeURIComponent(value)) ?? value };
  }
  const found = tryParseJson((await page?.evaluate(TOKEN_IN_PAGE, 4000))?.text ?? '');
  const token: unknown = (Array.isArray(found) && found[0]) || cookies.find(([name]) => /^csrf/i.test(name))?.[1];
  return typeof token === 'string' ? { 'x-csrf-token': token } : {};
}

/** The headers with which the tab's own page would call this address: its bearer token, and for a write its CSRF token. */
export async function loginHeaders(
  tab: Tab,
  driver: PageDriver | undefined,
  { origin }: URL,
  method: string,
  cookies: [string, string][],
): Promise<Record<string, string>> {
  // The page's latest call, so that a token from before a logout is not sent again.
  const latest = tab.log
    .requests()
    .findLast(
      ({ url, resource, direct, tooling, method: used }) =>
        resource === 'fetch' && !direct && !tooling && used !== 'OPTIONS' && url.startsWith(`${origin}/`),
    );
  const own = Object.entries(latest?.requestHeaders ?? {}).filter(([name]) => LOGIN_HEADER.test(name));
  const page = tab.url.startsWith(`${origin}/`) ? driver : undefined;
  const csrf = /^(?:GET|HEAD|OPTIONS)$/.test(method) ? {} : await csrfHeaders(cookies, page);
  const kept = Object.keys(csrf).length > 0 ? own.filter(([name]) => !/[cx]srf/.test(name)) : own;
  return { ...Object.fromEntries(kept), ...csrf };
}

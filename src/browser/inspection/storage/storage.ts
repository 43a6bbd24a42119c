import type { Cookie } from 'playwright-core';
import { ToolError } from '../../../core/errors.ts';
import { isSecretName } from '../../../core/secrets/names.ts';
import { MASK } from '../../../core/secrets/patterns.ts';
import { clip } from '../../../core/text.ts';
import type { StorageArea, StorageEntry, StorageMethods } from '../../../protocol/storage.ts';
import type { PageDriver } from '../../driver.ts';
import type { PlaywrightDriver } from '../../playwright/playwright-driver.ts';
import { isOwnBrowser } from '../own-browser.ts';
import { PageModule } from '../page-module.ts';

export const storageModule = new PageModule<StorageMethods>('storage');

const LONGEST = { listed: 200, alone: 8000 };
const COOKIE_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const LOGIN_NAME = /sess|sid\b|auth|jwt|remember|[cx]srf/i;

/** The cookies of the page's host, whatever their path, the HttpOnly ones included. */
async function cookiesOf(driver: PlaywrightDriver, name?: string): Promise<Cookie[]> {
  const { hostname } = new URL(driver.url());
  const isOfHost = ({ domain }: Cookie): boolean =>
    domain === hostname || (domain.startsWith('.') && `.${hostname}`.endsWith(domain));
  return (await driver.context.cookies()).filter((cookie) => isOfHost(cookie) && (name ?? cookie.name) === cookie.name);
}

function cookieEntry({ name, value, path, httpOnly, secure, expires }: Cookie, longest: number): StorageEntry {
  const until = expires > 0 && `until ${new Date(expires * 1000).toISOString().slice(0, 16)}Z`;
  const detail = [path !== '/' && `path ${path}`, httpOnly && 'HttpOnly', secure && 'Secure', until]
    .filter(Boolean)
    .join(', ');
  return { key: name, value: httpOnly ? MASK : clip(value, longest), detail: detail || undefined };
}

/** What would let a reader log in is masked. */
export async function readStorage(driver: PageDriver, area: StorageArea, key?: string): Promise<StorageEntry[]> {
  const longest = key === undefined ? LONGEST.listed : LONGEST.alone;
  const entries =
    area === 'cookie' && isOwnBrowser(driver)
      ? (await cookiesOf(driver, key)).map((cookie) => cookieEntry(cookie, longest))
      : await storageModule.call({ driver }, 'read', area, key, longest);
  const isSecret = ({ key: name, value }: StorageEntry): boolean =>
    area !== 'cache' && value.length >= 8 && (isSecretName(name) || (LOGIN_NAME.test(name) && !/^[[{]/.test(value)));
  return entries.map((entry) => (isSecret(entry) ? { ...entry, value: MASK } : entry));
}

export async function writeStorage(driver: PageDriver, area: StorageArea, key: string, value: string): Promise<void> {
  if (value.includes(MASK))
    throw new ToolError(`The value holds ${MASK}, which stands for a secret. Give the real text.`);
  if (area === 'cookie' && (!COOKIE_NAME.test(key) || /[;\p{Cc}]/u.test(value) || key.length + value.length > 4096)) {
    throw new ToolError(
      'That is no cookie: its name is one word, and its value has no ";" and at most 4 KB. URL-encode the value.',
    );
  }
  if (area !== 'cookie' || !isOwnBrowser(driver))
    return storageModule.call({ driver }, 'write', area, [{ key, value }]);
  const [existing] = await cookiesOf(driver, key);
  const fresh = {
    name: key,
    domain: new URL(driver.url()).hostname,
    path: '/',
    secure: /^__(?:Host|Secure)-/.test(key),
  };
  await driver.context.addCookies([{ ...(existing ?? fresh), value }]);
}

/** One key, or all of the area. Gives how many entries went. */
export async function removeStorage(driver: PageDriver, area: StorageArea, key?: string): Promise<number> {
  if (area !== 'cookie' || !isOwnBrowser(driver)) return storageModule.call({ driver }, 'remove', area, key);
  const cookies = await cookiesOf(driver, key);
  for (const { name, domain, path } of cookies) await driver.context.clearCookies({ name, domain, path });
  return cookies.length;
}

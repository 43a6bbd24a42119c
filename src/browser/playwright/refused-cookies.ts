import { isLocalUrl } from '../../core/local-hosts.ts';
import type { ConsoleEvent, RequestEvent } from '../../protocol/events.ts';
import { labelOf } from './navigation.ts';

export interface RefusedCookie {
  blockedReasons: string[];
  cookieLine: string;
}

const REASONS: [RegExp, string][] = [
  [/SameSiteNoneInsecure/, 'SameSite=None needs Secure'],
  [/OverwriteSecure/, 'a page without HTTPS may not replace a Secure cookie'],
  [/SecureOnly/, 'it is Secure, and the connection is not HTTPS'],
  [/SameSite/, 'the request is cross-site, which needs SameSite=None; Secure'],
  [/InvalidDomain/, 'its Domain does not cover this host'],
  [/InvalidPrefix/, 'its prefix needs Secure, and __Host- also Path=/ and no Domain'],
  [/ExceedsMaxSize/, 'its name and value are over 4096 bytes'],
  [/DisallowedCharacter/, 'it holds a forbidden character'],
  [/SyntaxError|NoCookieContent/, 'it is malformed'],
  [/ThirdParty|UserPreferences/, 'the browser blocks third-party cookies'],
];
const ATTRIBUTE = /^(?:(?:domain|path|samesite)=.{0,100}|secure|httponly|partitioned)$/i;

const siteOf = (url: string): string => (URL.canParse(url) ? new URL(url).hostname.split('.').slice(-2).join('.') : '');

/** Another site's cookies, a tracker's above all, are not the app's to mend. */
const isOfApp = (url: string, pageUrl: string): boolean => isLocalUrl(url) || siteOf(url) === siteOf(pageUrl);

/** Names the cookie and its attributes, and never its value. */
export function refusalOf(
  { blockedReasons, cookieLine }: RefusedCookie,
  { method, url, resource, stack }: RequestEvent,
  pageUrl: string,
): ConsoleEvent | undefined {
  const isFirstPage = resource === 'document' && !pageUrl.startsWith('http');
  if (!isFirstPage && !isOfApp(url, pageUrl)) return undefined;
  const [pair = '', ...rest] = cookieLine.split(';').map((part) => part.trim());
  const name = pair.slice(0, Math.max(pair.indexOf('='), 0)).slice(0, 100);
  const attributes = rest.filter((part) => ATTRIBUTE.test(part)).join('; ');
  const from = labelOf(method, url.replace(/\?.*/s, ''), isFirstPage ? url : pageUrl);
  const reasons = new Set(blockedReasons.map((code) => REASONS.find(([pattern]) => pattern.test(code))?.[1] ?? code));
  const text = `The browser refused the cookie "${name}"${attributes && ` (${attributes})`} from ${from}: ${[...reasons].join('; ')}`;
  return { type: 'console', time: Date.now(), level: 'error', text, stack, count: 1 };
}

import { isLocalUrl } from '../../core/local-hosts.ts';
import type { ConsoleEvent, RequestEvent } from '../../protocol/events.ts';
import { labelOf } from './navigation.ts';
import type { Session } from './session.ts';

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

function refusal(subject: string, codes: string[], stack?: string): ConsoleEvent {
  const reasons = new Set(codes.map((code) => REASONS.find(([pattern]) => pattern.test(code))?.[1] ?? code));
  const text = `The browser refused ${subject}: ${[...reasons].join('; ')}`;
  return { type: 'console', time: Date.now(), level: 'error', text, stack, count: 1 };
}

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
  return refusal(`the cookie "${name}"${attributes && ` (${attributes})`} from ${from}`, blockedReasons, stack);
}

/** Of a cookie that a script sets, the browser tells only some refusals, chiefly those for SameSite. */
export function watchScriptCookies(session: Session, pageUrl: () => string): Promise<unknown> {
  session.cdp.on('Audits.issueAdded', ({ issue }) => {
    const details = issue.details.cookieIssueDetails;
    if (details?.operation !== 'SetCookie' || details.request?.requestId) return;
    const { cookie, rawCookieLine, cookieExclusionReasons: codes, cookieUrl = '' } = details;
    const name = cookie?.name ?? /^([^=;]{0,100})=/.exec(rawCookieLine ?? '')?.[1] ?? '';
    // Analytics scripts find the site's domain by trying each, and expect refusals.
    const meant = codes.filter((code) => !code.includes('InvalidDomain'));
    if (meant.length > 0 && isOfApp(cookieUrl, pageUrl()))
      session.emit(refusal(`the cookie "${name}" from a script`, meant));
  });
  return session.cdp.send('Audits.enable');
}

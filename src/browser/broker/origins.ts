import type { IncomingHttpHeaders } from 'node:http';
import { isLocalHost } from '../../core/local-hosts.ts';
import { isListening, portOf } from '../../core/local-http.ts';

/** Whether a page of this origin may connect. An entry of `listed` is a whole origin, or a host name on any port. */
export function isAllowedOrigin(origin: string | undefined, listed: Iterable<string>): boolean {
  if (origin === undefined || !/^https?:\/\//.test(origin) || !URL.canParse(origin)) return false;
  const url = new URL(origin);
  const spellings = [url.origin, `${url.origin}/`, url.host, url.hostname];
  return isLocalHost(url.hostname) || [...listed].some((entry) => spellings.includes(entry.toLowerCase()));
}

/** Whether a socket comes from a page of the address that it was opened at. No page can set these headers on one. */
export function isOwnPage({ origin = '', host, 'x-forwarded-host': forwarded }: IncomingHttpHeaders): boolean {
  return URL.canParse(origin) && [host, forwarded].includes(new URL(origin).host);
}

/** Whether the URL is on this machine's loopback, and nothing listens there. */
export async function isDown(url: string): Promise<boolean> {
  return ['localhost', '127.0.0.1', '[::1]'].includes(new URL(url).hostname) && !(await isListening(portOf(url)));
}

import { isLocalHost } from '../../core/local-hosts.ts';
import { portOf } from '../../core/local-http.ts';

/** The app behind a proxy. */
export interface Upstream {
  url: URL;
  /**
   * Whether it is shown the browser's own Host, so that the links it builds lead back to the proxy. An app that is
   * found by its name, or that expects https, is shown its own.
   */
  keepsHost: boolean;
  /** The proxy's host name. Cookies ignore ports, so under the app's own name the user stays logged in. */
  publicName: string;
}

const LOOPBACK_NAME = /^(?:localhost|127\.0\.0\.1|\[::1\])$/;

/** Whether a browser that is given this name comes to 127.0.0.1, where the proxy listens. */
async function leadsHere(hostname: string): Promise<boolean> {
  if (!hostname.endsWith('.test')) return isLocalHost(hostname) && /^127\.0\.0\.1$|localhost$/.test(hostname);
  const { lookup } = await import('node:dns/promises');
  const found = await lookup(hostname, { family: 4 }).catch(() => undefined);
  return found?.address === '127.0.0.1';
}

export async function upstreamAt(url: URL): Promise<Upstream> {
  const isHere = await leadsHere(url.hostname);
  return {
    url: new URL(url.origin),
    keepsHost: url.protocol === 'http:' && (isHere || LOOPBACK_NAME.test(url.hostname)),
    publicName: isHere ? url.hostname : 'localhost',
  };
}

/** The same origin, however loopback is spelled. */
export function isSameServer(a: URL, b: URL): boolean {
  const isSameName = a.hostname === b.hostname || (LOOPBACK_NAME.test(a.hostname) && LOOPBACK_NAME.test(b.hostname));
  return isSameName && a.protocol === b.protocol && portOf(a.href) === portOf(b.href);
}

/** An absolute URL of `from`, moved to the origin `to`. Any other text stays as it is. */
export function moved(text: string, from: URL, to: string): string {
  const start = /^(?:https?:)?\/\/[^/?#\\@]+(?=[/?#]|$)/i.exec(text)?.[0];
  const isOwn = start && URL.canParse(start, from.href) && isSameServer(new URL(start, from), from);
  return isOwn ? to + text.slice(start.length) : text;
}

import type { IncomingMessage } from 'node:http';
import { OWN_USER_AGENT } from '../../core/local-http.ts';
import { moved, type Upstream } from './addresses.ts';

/** By lower-case name. A repeated header is a list, which keeps Set-Cookie lines apart. */
export type Headers = Record<string, string | string[] | undefined>;

const HOP_BY_HOP = ['connection', 'keep-alive', 'proxy-connection', 'te', 'trailer', 'transfer-encoding', 'upgrade'];
/** Node has answered Expect already, and what a client says about forwarding is not passed on as ours. */
const NOT_SENT = new Set([...HOP_BY_HOP, 'expect', 'host', 'forwarded']);
const NOT_RETURNED = new Set([...HOP_BY_HOP, 'content-length']);
const OUR_FORWARDING = /^x-forwarded-(?:host|port|proto)$/;
const HOLDS_URL = new Set(['location', 'content-location']);

export function firstOf(value: Headers[string]): string {
  return (Array.isArray(value) ? value[0] : value) ?? '';
}

/** This server reads scripts for their source maps. That is no traffic of the app's, and no page load. */
export function isOwnRequest({ headers }: IncomingMessage): boolean {
  return headers['user-agent'] === OWN_USER_AGENT;
}

/** Whether the browser will show the reply as a page or a frame. Without Fetch Metadata, whether it may. */
export function wantsDocument({ headers }: IncomingMessage): boolean {
  const destination = headers['sec-fetch-dest'];
  // A navigation that a service worker passes on has lost its destination, but not this header.
  if (destination === 'empty') return headers['upgrade-insecure-requests'] !== undefined;
  return destination ? /^(?:document|i?frame)$/.test(destination) : headers.accept?.startsWith('text/html') === true;
}

function sentValue(name: string, value: string, request: IncomingMessage, { url, keepsHost }: Upstream): string {
  // Node 20 cannot decode zstd.
  if (name === 'accept-encoding' && wantsDocument(request))
    return value.match(/\b(?:gzip|deflate|br)\b[^,]*/g)?.join(', ') ?? 'identity';
  if (keepsHost || (name !== 'origin' && name !== 'referer')) return value;
  // Only the proxy's own origin becomes the app's: any other must stay as foreign as it is.
  const own = `http://${request.headers.host}`;
  return `${value}/`.startsWith(`${own}/`) ? url.origin + value.slice(own.length) : value;
}

/** The request's headers for the app, as names and values in turn. Host, Origin and X-Forwarded-Host agree. */
export function sentHeaders(request: IncomingMessage, upstream: Upstream): string[] {
  const { url, keepsHost } = upstream;
  const { headers } = request;
  const host = (keepsHost && headers.host) || url.host;
  const sent = ['host', host, 'x-forwarded-host', host, 'x-forwarded-proto', url.protocol.slice(0, -1)];
  for (const name in headers) {
    if (NOT_SENT.has(name) || OUR_FORWARDING.test(name)) continue;
    sent.push(name, sentValue(name, String(headers[name]), request, upstream));
  }
  return sent;
}

/** A browser drops a cookie for a domain that the proxy's name is not in; without one, it belongs to the proxy. */
function ownCookie(cookie: string, appName: string, proxyHost: string): string {
  return cookie.replace(/;\s*domain=\.?([^;\s]*)\s*(?=;|$)/i, (attribute, domain: string) => {
    const covers = (name: string): boolean => `.${name}`.endsWith(`.${domain.toLowerCase()}`);
    return covers(appName) && !covers(proxyHost.replace(/:\d+$/, '')) ? '' : attribute;
  });
}

/** The app's headers for the browser, which asked for `host`. */
export function returnedHeaders(headers: Headers, { url }: Upstream, host: string, urlHeaders: string[]): Headers {
  const returned: Headers = {};
  for (const name in headers) {
    if (NOT_RETURNED.has(name)) continue;
    const value = headers[name] ?? '';
    if (HOLDS_URL.has(name) || urlHeaders.includes(name)) returned[name] = moved(firstOf(value), url, `http://${host}`);
    else if (name === 'set-cookie') returned[name] = [value].flat().map((line) => ownCookie(line, url.hostname, host));
    else returned[name] = value;
  }
  // Last, because Node re-encodes a Content-Disposition that comes after it.
  if (headers['content-length'] && !headers['transfer-encoding'])
    returned['content-length'] = headers['content-length'];
  return returned;
}

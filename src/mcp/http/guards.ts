import { createHash, timingSafeEqual } from 'node:crypto';
import { isJsonContentType, PARSE_ERROR } from '@modelcontextprotocol/server';
import express, { type RequestHandler } from 'express';
import { messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { clip, counted } from '../../core/text.ts';
import { Refusal } from './refusal.ts';

/** The host name in a URL, a Host header or an address, as URLs spell it. Empty if there is none. */
export function hostnameOf(text: string): string {
  const authority = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text) ? `[${text}]` : text;
  return URL.parse(authority.includes('://') ? authority : `http://${authority}`)?.hostname ?? '';
}

/** Narrower than a local host: whoever answers for `*.test` on this network could point it anywhere. */
export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])$/.test(hostname);
}

/** Stops DNS rebinding, and other sites' pages. */
export function knownHostsOnly(allowedHosts: string[]): RequestHandler {
  const allowed = new Set(allowedHosts.map(hostnameOf).filter(Boolean));
  return (request, _response, next) => {
    const { host = '', origin } = request.headers;
    for (const [header, value] of Object.entries({ Host: host, Origin: origin })) {
      if (value === undefined || isLoopback(hostnameOf(value)) || allowed.has(hostnameOf(value))) continue;
      const remedy = 'If that name is yours, start the server with it in --allowed-hosts.';
      throw new Refusal(403, `The ${header} ${JSON.stringify(clip(value, 100))} is not allowed. ${remedy}`);
    }
    next();
  };
}

/** A page's plain GET carries no Origin, and could use up the sessions. Browsers do say where it comes from. */
export const noOtherPages: RequestHandler = (request, _response, next) => {
  const site = request.get('sec-fetch-site');
  if (site === 'cross-site' || site === 'same-site') throw new Refusal(403, 'A web page may not act as an MCP client.');
  next();
};

/** Hashed first, because the constant-time comparison needs equal lengths. */
function isSame(given: string, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}

/**
 * Demands the token, if there is one. A browser cannot send a bearer token, so for pages it may also be the password
 * of Basic authentication. Browsers repeat that by themselves, which is why it never opens the MCP endpoints.
 */
export function tokenHoldersOnly(token: string | undefined, scheme: 'Bearer' | 'Basic'): RequestHandler {
  return (request, _response, next) => {
    const [, used = '', credentials = ''] = /^(\w+) +(.*)$/.exec(request.headers.authorization ?? '') ?? [];
    const password = (): string =>
      Buffer.from(credentials, 'base64')
        .toString()
        .replace(/^[^:]*:/, '');
    const given = /^bearer$/i.test(used) ? credentials : scheme === 'Basic' && /^basic$/i.test(used) ? password() : '';
    if (token === undefined || isSame(given, token)) return next();
    const how = scheme === 'Basic' ? 'Give it as the password.' : 'Send it as "Authorization: Bearer <token>".';
    const message = `${given ? 'That is not' : 'This needs'} the server's token (MCP_HTTP_TOKEN). ${how}`;
    throw new Refusal(401, message, { headers: { 'WWW-Authenticate': `${scheme} realm="web-dev-mcp"` } });
  };
}

/** Reads a POST's JSON. No other content type passes, since a page can send those without asking first. */
export function jsonBody(maxBytes: number): RequestHandler {
  const parse = express.json({ limit: maxBytes, type: () => true });
  const refusalOf = (error: unknown): Refusal =>
    isObject(error) && error.type === 'entity.too.large'
      ? new Refusal(413, `The request is over ${counted(maxBytes, 'byte')}. Send less, or raise --max-body-bytes.`)
      : new Refusal(400, `The request is not JSON: ${clip(messageOf(error), 200)}`, { code: PARSE_ERROR });
  return (request, response, next) => {
    if (request.method !== 'POST') return next();
    if (!isJsonContentType(request.get('content-type'))) {
      throw new Refusal(415, 'The Content-Type must be application/json.');
    }
    parse(request, response, (error?: unknown) => next(error ? refusalOf(error) : undefined));
  };
}

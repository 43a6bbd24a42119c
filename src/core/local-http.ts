import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { connect, createServer, type AddressInfo, type LookupFunction } from 'node:net';
import { CHECK_HEADER } from './check-header.ts';
import { isLocalHost } from './local-hosts.ts';

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface HttpRequest {
  timeoutMs: number;
  method?: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** The body is cut here. With 0 the reply comes as soon as its headers have. */
  maxBytes?: number;
  /** For a stream that stays open: the body ends once it holds this text. */
  until?: string;
  signal?: AbortSignal;
}

/** Tells our own requests from the app's traffic. */
export const OWN_USER_AGENT = 'web-dev-mcp';

/** As a browser asks for a script. Nitro takes any other request from Vite, for a page. */
export const SCRIPT_HEADERS = { accept: '*/*', 'sec-fetch-dest': 'script' };

const DEFAULT_MAX_BYTES = 64 * 1024 * 1024;
const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

/** A dev server may listen on either loopback address alone, whatever the hosts file says `localhost` is. */
const bothLoopbacks: LookupFunction = (_host, _options, done) => done(null, LOOPBACK);

/** Socket options that reach a dev server as a browser would, its self-signed certificate accepted. */
export function localConnection(hostname: string): { lookup?: LookupFunction; rejectUnauthorized: boolean } {
  const isLocalhost = hostname === 'localhost' || hostname.endsWith('.localhost');
  return { rejectUnauthorized: !isLocalHost(hostname), ...(isLocalhost && { lookup: bothLoopbacks }) };
}

async function bodyOf(response: IncomingMessage, maxBytes: number, until?: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  if (maxBytes === 0) response.destroy();
  else {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) >= maxBytes || (until && chunk.includes(until))) break;
    }
  }
  return Buffer.concat(chunks).toString('utf8', 0, maxBytes);
}

/** Sends one request to a dev server, and gives the reply as soon as its headers are in. Redirects are not followed. */
export async function openRequest(address: string, options: HttpRequest): Promise<IncomingMessage> {
  const url = new URL(address);
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const signal = AbortSignal.any([AbortSignal.timeout(options.timeoutMs), ...(options.signal ? [options.signal] : [])]);
  const { method, headers, body } = options;
  return new Promise((resolve, reject) => {
    // No keep-alive: an open connection would hold up a dev server's restart.
    request(url, { method, headers, signal, agent: false, ...localConnection(url.hostname) }, resolve)
      .on('error', reject)
      .end(body);
  });
}

/** The whole reply as text. Undefined when none comes. */
export async function askServer(address: string, options: HttpRequest): Promise<HttpReply | undefined> {
  try {
    const response = await openRequest(address, { ...options, headers: { ...options.headers, [CHECK_HEADER]: '1' } });
    const body = await bodyOf(response, options.maxBytes ?? DEFAULT_MAX_BYTES, options.until);
    return { status: response.statusCode ?? 0, headers: response.headers, body };
  } catch {
    return undefined;
  }
}

export function portOf(url: string): number {
  const { port, protocol } = new URL(url);
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: 'localhost', port, lookup: bothLoopbacks, timeout: 1000 });
    const answer = (listening: boolean) => (): void => {
      socket.destroy();
      resolve(listening);
    };
    socket.on('connect', answer(true)).on('error', answer(false)).on('timeout', answer(false));
  });
}

/** The first free port among the twenty from `usual`, else one that the system picks. */
export async function freePort(usual?: number): Promise<number> {
  const nearby = usual ? Array.from({ length: 20 }, (_, offset) => usual + offset) : [];
  for (const port of nearby) if (port < 65_536 && !(await isListening(port))) return port;
  return new Promise((resolve, reject) => {
    const server = createServer().on('error', reject);
    server.listen(0, '127.0.0.1', () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

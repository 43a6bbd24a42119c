// For a remote browser with no way back to this machine: its requests for local hosts are made from here instead.
import type { IncomingMessage } from 'node:http';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { BrowserContext, Page, WebSocketRoute } from 'playwright-core';
import { WebSocket } from 'ws';
import { codeOf } from '../../core/errors.ts';
import { isLocalHost, isLocalUrl } from '../../core/local-hosts.ts';
import { localConnection, openRequest } from '../../core/local-http.ts';
import { ignore } from './session.ts';

interface Paused {
  url: string;
  method: string;
  headers: Record<string, string>;
  postDataEntries?: { bytes?: string }[];
}

interface Answer {
  responseCode: number;
  responseHeaders: { name: string; value: string }[];
  body: string;
}

const MAX_BODY_BYTES = 64 * 1024 * 1024;
const TIMEOUT_MS = 5 * 60_000;
const MAX_UNSENT = 1000;
/** The body is handed over whole and decoded. */
const OF_THE_TRANSFER = /^(?:content-encoding|content-length|transfer-encoding|connection|keep-alive)$/;

async function wholeBody(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BODY_BYTES) throw new Error('too large to relay');
    chunks.push(chunk);
  }
  const encoding = response.headers['content-encoding'];
  const body = Buffer.concat(chunks);
  if (size === 0 || !encoding || encoding === 'identity') return body;
  const limit = { maxOutputLength: MAX_BODY_BYTES };
  return encoding === 'br' ? brotliDecompressSync(body, limit) : unzipSync(body, limit);
}

async function answerTo({ url, method, headers, postDataEntries }: Paused, signal: AbortSignal): Promise<Answer> {
  const body = postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
  const response = await openRequest(url, { method, headers, body, signal, timeoutMs: TIMEOUT_MS });
  const responseHeaders = Object.entries(response.headersDistinct)
    .filter(([name]) => !OF_THE_TRANSFER.test(name))
    .flatMap(([name, values = []]) => values.map((value) => ({ name, value })));
  return {
    responseCode: response.statusCode ?? 502,
    responseHeaders,
    body: (await wholeBody(response)).toString('base64'),
  };
}

/** Not Playwright's `route`, which is not asked about the request that follows a redirect. */
export async function relayRequests(page: Page): Promise<void> {
  const cdp = await page.context().newCDPSession(page);
  const closed = new AbortController();
  page.once('close', () => closed.abort());
  async function relay(requestId: string, request: Paused): Promise<unknown> {
    if (!isLocalUrl(request.url)) return cdp.send('Fetch.continueRequest', { requestId });
    try {
      return await cdp.send('Fetch.fulfillRequest', { requestId, ...(await answerTo(request, closed.signal)) });
    } catch (error) {
      const errorReason = codeOf(error) === 'ECONNREFUSED' ? 'ConnectionRefused' : 'Failed';
      return cdp.send('Fetch.failRequest', { requestId, errorReason });
    }
  }
  cdp.on('Fetch.requestPaused', ({ requestId, request }) => void relay(requestId, request).catch(ignore));
  await cdp.send('Fetch.enable');
}

async function relaySocket(route: WebSocketRoute, context: BrowserContext): Promise<void> {
  const url = new URL(route.url());
  const unsent: (string | Buffer)[] = [];
  route.onMessage((message) => unsent.length < MAX_UNSENT && unsent.push(message));
  const asHttp = url.href.replace(/^ws/, 'http');
  const cookie = (await context.cookies(asHttp)).map(({ name, value }) => `${name}=${value}`).join('; ');
  // Playwright does not say which page opened the socket, and servers judge by the origin.
  const origin = context
    .pages()
    .map((page) => new URL(page.url()).origin)
    .at(0);
  const socket = new WebSocket(url, route.protocols(), {
    ...localConnection(url.hostname),
    origin,
    headers: cookie ? { cookie } : {},
  });
  const end = (): void => socket.terminate();
  context.once('close', end);
  route.onClose(end);
  socket.on('open', () => {
    for (const message of unsent) socket.send(message);
    route.onMessage((message) => socket.send(message));
  });
  socket.on('message', (data: Buffer, isBinary) => route.send(isBinary ? data : data.toString()));
  socket.on('error', ignore).on('close', (code, reason) => {
    context.off('close', end);
    route.close({ code, reason: reason.toString() }).catch(ignore);
  });
}

/** Hot updates come over these. */
export async function relaySockets(context: BrowserContext): Promise<void> {
  await context.routeWebSocket(
    ({ hostname }) => isLocalHost(hostname),
    (route) => relaySocket(route, context).catch(ignore),
  );
}

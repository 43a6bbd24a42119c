import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser } from 'playwright-core';
import { messageOf, ToolError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import { isLocalUrl } from '../../core/local-hosts.ts';
import { askServer } from '../../core/local-http.ts';
import { oneLine } from '../../core/text.ts';
import { FLAGS } from './launch.ts';
import { ignore } from './session.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const PROBE_TIMEOUT_MS = 15_000;
/** The hosts that a Playwright server is asked to tunnel back to this machine. */
const LOCAL_HOSTS = '<loopback>,*.localhost,*.test';

/** Playwright would ask an http endpoint for its socket through `HTTP_PROXY`, even one on this machine. */
async function socketOf(endpoint: string): Promise<string> {
  if (!/^http/i.test(endpoint) || !isLocalUrl(endpoint)) return endpoint;
  const socket = endpoint.replace(/^http/i, 'ws');
  for (const [path, field] of [
    ['json/version/', 'webSocketDebuggerUrl'],
    ['json', 'wsEndpointPath'],
  ] as const) {
    const url = new URL(endpoint);
    url.pathname = url.pathname.replace(/\/?$/, `/${path}`);
    const about = tryParseJson((await askServer(url.href, { timeoutMs: PROBE_TIMEOUT_MS }))?.body ?? '');
    const found = isObject(about) && about[field];
    if (typeof found === 'string') return new URL(found + (found.includes('?') ? '' : url.search), socket).href;
  }
  return socket;
}

/** Connects to a Playwright server or a CDP endpoint. Only trying tells a WebSocket of one kind from the other. */
export async function connect(endpoint: string): Promise<Browser> {
  if (!/^(?:https?|wss?):\/\//i.test(endpoint) || !URL.canParse(endpoint))
    throw new ToolError(
      '--browser-endpoint must be a ws:// or http:// URL, such as ws://browsers:3000/ or http://localhost:9222.',
    );
  const { chromium } = await import('playwright-core');
  const socket = await socketOf(endpoint);
  const timeout = CONNECT_TIMEOUT_MS;
  const headers = { 'x-playwright-launch-options': JSON.stringify({ args: FLAGS }) };
  const asPlaywright = (): Promise<Browser> =>
    chromium.connect(socket, { timeout, headers, exposeNetwork: LOCAL_HOSTS });
  const asCdp = (): Promise<Browser> => chromium.connectOverCDP(socket, { timeout });
  const { origin } = new URL(endpoint);
  const { protocol, pathname } = new URL(socket);
  const isLikelyCdp = protocol.startsWith('http') || pathname.includes('/devtools/');
  const [first, second] = isLikelyCdp ? [asCdp, asPlaywright] : [asPlaywright, asCdp];
  try {
    return await first();
  } catch (error) {
    const browser = await second().catch(ignore);
    if (browser) return browser;
    // The path or the query of an endpoint is often its password.
    const said = messageOf(error)
      .split('Call log:')[0]
      ?.replace(/(?:https?|wss?):\/\/\S+|[╔╗╚╝║═]+/g, '');
    throw new ToolError(
      `The browser at ${origin} cannot be used: ${oneLine(said ?? '', 400)}. Start it, or correct --browser-endpoint.`,
    );
  }
}

/** Whether `localhost` means this machine to the browser: because it runs here, or through Playwright's tunnel. */
export async function reachesUs(browser: Browser): Promise<boolean> {
  const path = `/${randomUUID()}`;
  let reached = false;
  const server = createServer((request, response) => {
    reached ||= request.url === path;
    response.end();
  });
  const context = await browser.newContext();
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const page = await context.newPage();
    await page
      .goto(`http://localhost:${port}${path}`, { waitUntil: 'commit', timeout: PROBE_TIMEOUT_MS })
      .catch(ignore);
    return reached;
  } finally {
    server.close().closeAllConnections();
    await context.close().catch(ignore);
  }
}

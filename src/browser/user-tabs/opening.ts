import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { isLocalHost } from '../../core/local-hosts.ts';
import { askServer } from '../../core/local-http.ts';
import { SCRIPT_PATH } from '../../protocol/reports.ts';
import { searchCode } from '../../source/files/search.ts';
import { isDown } from '../broker/origins.ts';
import { isSameServer } from '../proxy/addresses.ts';
import { Proxies } from '../proxy/proxies.ts';

const BRIDGE_IMPORT = { query: `from ['"]web-dev-mcp/bridge['"]`, regex: true, glob: '*.{js,jsx,ts,tsx}', limit: 1 };

async function isProxied(url: string, { signal }: Call): Promise<boolean> {
  const reply = await askServer(new URL(SCRIPT_PATH, url).href, { timeoutMs: 10_000, signal });
  return reply?.status === 200 && reply.body.includes('web-dev-mcp-hud');
}

/** Where the page at `url` is served with our script: there, if the app has the bridge, and else behind a proxy. */
export async function claimableUrl(app: App, url: string, call: Call): Promise<string> {
  const { hostname, origin } = new URL(url);
  if (await isDown(url))
    throw new ToolError(`Nothing is listening at ${origin}. Call start_dev_server, or check the port.`);
  const { matches } = await searchCode(app, BRIDGE_IMPORT, call);
  if (matches.length > 0 || (isLocalHost(hostname) && (await isProxied(url, call)))) return url;
  return app.use(Proxies).urlFor(url, call);
}

/** Whether a tab at `tabUrl` shows the app at `url`, directly or through one of our proxies. */
export function showsApp(app: App, tabUrl: string, url: string): boolean {
  const [shown, wanted] = [new URL(tabUrl), new URL(url)];
  const proxy = app
    .use(Proxies)
    .all()
    .find(({ origin }) => isSameServer(new URL(origin), shown));
  return isSameServer(shown, wanted) || (proxy !== undefined && isSameServer(proxy.upstream.url, wanted));
}

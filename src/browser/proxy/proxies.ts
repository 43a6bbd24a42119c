import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { freePort, isListening, portOf } from '../../core/local-http.ts';
import { Registry } from '../../core/registry.ts';
import { didYouMean, listed } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { resolveUrl } from '../urls.ts';
import { isSameServer, upstreamAt } from './addresses.ts';
import type { ReverseProxy } from './proxy.ts';

export interface ProxyRequest {
  /** Default: the dev server. */
  targetUrl?: string;
  port?: number;
  proxyId?: string;
}

export interface StartedProxy {
  proxy: ReverseProxy;
  /** The target URL behind the proxy. */
  url: string;
  wasRunning: boolean;
  warning?: string;
}

const MAX_PROXIES = 8;
/** 5173 is proxied at 15173. A steady port keeps the page's storage, and the user's bookmark, from one run to the next. */
const PORT_OFFSET = 10_000;

function behind({ origin }: ReverseProxy, { pathname, search, hash }: URL): string {
  return origin + (pathname + search + hash).replace(/^\/$/, '');
}

export class Proxies {
  private readonly registry: Registry<ReverseProxy>;
  private readonly starts = new Queue();
  private made = 0;

  constructor(private readonly app: App) {
    this.registry = new Registry({
      noun: 'proxies',
      capacity: MAX_PROXIES,
      whenFull: 'Stop one with proxy {action: "stop"}.',
      idleMs: app.settings.processIdleMs,
      lifetimeMs: app.settings.processLifetimeMs,
      dispose: (proxy) => proxy.close(),
    });
  }

  /** Gives the proxy that the target has already, or that the target is, unless another port or id is asked for. */
  async start(request: ProxyRequest, call: Call): Promise<StartedProxy> {
    const target = await this.targetOf(request.targetUrl, call);
    return this.starts.run(async () => {
      const { port, proxyId } = request;
      for (const { id, listener } of this.all()) if (listener.state === 'failed') await this.registry.end(id);
      const app = this.all().find(({ origin }) => isSameServer(new URL(origin), target))?.upstream.url ?? target;
      const running = this.all().find(
        ({ id, upstream, listener }) =>
          upstream.url.origin === app.origin && (port || listener.port) === listener.port && (proxyId ?? id) === id,
      );
      const proxy = running ? this.get(running.id) : await this.launch(app, request);
      return {
        proxy,
        url: behind(proxy, target),
        wasRunning: running !== undefined,
        warning: await proxy.gateway.start(),
      };
    });
  }

  /** The same URL behind a proxy, which is started if need be. */
  async urlFor(targetUrl: string, call: Call): Promise<string> {
    return (await this.start({ targetUrl }, call)).url;
  }

  /** The named proxy, or the only one. */
  get(proxyId: string | undefined): ReverseProxy {
    const ids = this.registry.ids();
    const proxy = this.registry.get(proxyId ?? (ids.length === 1 ? String(ids[0]) : ''));
    if (proxy) return proxy;
    if (ids.length === 0) throw new ToolError('No proxy is running. Start one with proxy {action: "start"}.');
    const cause =
      proxyId === undefined
        ? 'Several proxies are running.'
        : `There is no proxy "${proxyId}".${didYouMean(proxyId, ids)}`;
    const known = this.all().map(({ id, upstream }) => `${id} (${upstream.url.origin})`);
    throw new ToolError(`${cause} Give a proxyId: ${listed(known)}.`);
  }

  all(): ReverseProxy[] {
    return this.registry.items();
  }

  stop({ id }: ReverseProxy): Promise<void> {
    return this.registry.end(id);
  }

  dispose(): Promise<void> {
    return this.registry.endAll();
  }

  private async targetOf(given: string | undefined, call: Call): Promise<URL> {
    const named = given?.trim().replace(/^:?(?=\d+$)/, 'localhost:');
    const server = named?.includes('://') ? undefined : await this.app.use(DevServers).baseUrl(call.caller);
    const address = named === undefined ? server : resolveUrl(named, server);
    if (!address) throw new ToolError('No dev server is running. Call start_dev_server, or give targetUrl.');
    const target = new URL(address);
    if (target.username || target.password)
      throw new ToolError('targetUrl may not hold a user name or password. The browser will ask for them.');
    if (/^(?:0\.0\.0\.0|\[::\])$/.test(target.hostname)) target.hostname = 'localhost';
    return target;
  }

  private async launch(target: URL, { port, proxyId }: ProxyRequest): Promise<ReverseProxy> {
    this.registry.assertRoom();
    const ids = this.registry.ids();
    if (proxyId !== undefined && ids.includes(proxyId))
      throw new ToolError(`The id ${proxyId} is taken. Stop that proxy, or choose another id.`);
    const [upstream, appPort] = [await upstreamAt(target), portOf(target.href)];
    if (port && isSameServer(new URL(`http://${upstream.publicName}:${port}`), target))
      throw new ToolError(`Port ${port} is the target's own. Choose another, or leave port out.`);
    if (port && (await isListening(port)))
      throw new ToolError(`Port ${port} is in use. Choose another, or leave port out.`);

    let id = proxyId;
    while (id === undefined || ids.includes(id)) id = `proxy${++this.made}`;
    const { ReverseProxy } = await import('./proxy.ts');
    const proxy: ReverseProxy = new ReverseProxy(this.app, id, upstream, () => void this.registry.get(proxy.id));
    try {
      if (port) await proxy.listener.listen(port);
      else await proxy.listener.listen(await freePort(appPort + PORT_OFFSET)).catch(() => proxy.listener.listen(0));
    } catch (error) {
      await proxy.close();
      throw new ToolError(`The proxy could not listen (${(error as Error).message}). Choose another port.`);
    }
    return this.registry.add(id, proxy);
  }
}

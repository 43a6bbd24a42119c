import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import Pool from 'undici/lib/dispatcher/pool.js';
import type { App } from '../../core/app.ts';
import { localConnection } from '../../core/local-http.ts';
import { isAsset } from '../../errors/source-maps/loaded-texts.ts';
import { Frameworks } from '../../project/framework.ts';
import { RESERVED_PREFIX } from '../../protocol/reports.ts';
import { refuseUpgrade } from '../broker/sockets.ts';
import type { Upstream } from './addresses.ts';
import { Exchange, type Forwarder } from './exchange.ts';
import { TabGateway } from './gateway.ts';
import { Guard } from './guard.ts';
import { isOwnRequest } from './headers.ts';
import { Listener } from './listener.ts';
import { PROBE_PATH } from './outage.ts';
import { PageSessions } from './page-sessions.ts';
import { PassedTexts } from './passed-texts.ts';
import { ProxyObserver } from './proxy-observer.ts';
import { endRequest, TrafficLog, type HttpEntry } from './traffic-log.ts';
import { outageOf, tunnel } from './tunnel.ts';

/** Cookies of every app on localhost add up. */
const MAX_HEADER_BYTES = 256 * 1024;
/** An idle connection would hold up a dev server's restart. */
const KEEP_ALIVE_MS = 4000;

/** A reverse proxy for one app: it logs the traffic, and puts the page script into every document. */
export class ReverseProxy implements Forwarder {
  readonly log = new TrafficLog();
  readonly sessions = new PageSessions();
  readonly listener = new Listener(() => this.makeServer());
  readonly startedAt = Date.now();
  readonly pool: Pool;
  readonly texts: PassedTexts;
  readonly urlHeaders: string[];
  readonly gateway: TabGateway;
  readonly observer: ProxyObserver;
  private readonly guard: Guard;

  /** `onUse` is called at each page load. */
  constructor(
    app: App,
    readonly id: string,
    readonly upstream: Upstream,
    private readonly onUse: () => void,
  ) {
    this.urlHeaders = app.use(Frameworks).inPage.urlHeaders;
    this.guard = new Guard(app.settings.tabOrigins);
    this.texts = new PassedTexts(
      upstream.url.origin,
      (port) => port === this.listener.port,
      (url) => isAsset(url, app.use(Frameworks).all),
    );
    this.pool = new Pool(upstream.url, {
      connect: localConnection(upstream.url.hostname),
      // The app may stand at a breakpoint, or keep a stream open, for as long as the browser cares to wait.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: KEEP_ALIVE_MS,
      maxHeaderSize: MAX_HEADER_BYTES,
    });
    this.gateway = new TabGateway(app, (pageId, report) => this.observer.receive(pageId, report));
    this.observer = new ProxyObserver(app, this);
  }

  get origin(): string {
    return `http://${this.upstream.publicName}:${this.listener.port}`;
  }

  /** Why the app accepts no connection now, if it does not. */
  outage(): Promise<string | undefined> {
    return outageOf(this.upstream);
  }

  beginPage(document: HttpEntry, obstacle?: string): string {
    const session = Object.assign(this.sessions.begin(document.url), { document, obstacle, time: document.time });
    if (!String(document.messages?.request.headers['sec-fetch-dest']).endsWith('frame')) this.sessions.latest = session;
    this.onUse();
    return (document.sessionId = session.id);
  }

  ended(entry: HttpEntry, request: IncomingMessage): void {
    endRequest(entry);
    if (!isOwnRequest(request)) this.observer.requestEnded(entry);
  }

  async close(): Promise<void> {
    this.observer.close();
    this.gateway.close();
    this.listener.close();
    await this.pool.destroy();
  }

  private makeServer(): Server {
    const options = { maxHeaderSize: MAX_HEADER_BYTES, requestTimeout: 0 };
    const server = createServer(options, (request, response) => this.serve(request, response));
    return server.on('upgrade', (request, socket, early) => this.upgrade(request, socket, early));
  }

  private serve(request: IncomingMessage, response: ServerResponse): void {
    const refusal = this.guard.refusal(request);
    if (refusal) response.writeHead(403, { 'content-type': 'text/plain' }).end(refusal);
    else if (!request.url?.startsWith(RESERVED_PREFIX))
      new Exchange(this, request, response, this.record(request)).send();
    else if (request.url === PROBE_PATH) void this.outage().then((cause) => response.end(cause ? 'down' : 'up'));
    else this.gateway.serve(request, response);
  }

  private upgrade(request: IncomingMessage, socket: Duplex, early: Buffer): void {
    socket.on('error', () => socket.destroy());
    if (this.guard.refusal(request)) return refuseUpgrade(socket, 403);
    if (request.url?.startsWith(RESERVED_PREFIX)) return this.gateway.upgrade(request, socket, early);
    const entry = this.record(request);
    // A hot-reload client knocks every second while its server restarts, which is no error of the app.
    socket.on('close', () => endRequest(entry));
    tunnel(this.upstream, request, socket, early, entry);
  }

  /** A request is logged as it arrives, so that an open stream shows. */
  private record(request: IncomingMessage): HttpEntry {
    const entry = this.log.entryFor(request);
    if (isOwnRequest(request)) return entry;
    this.log.add(entry);
    const { referer, host, 'sec-fetch-site': site, 'sec-fetch-mode': mode } = request.headers;
    if (mode === 'navigate' || (referer === undefined && site !== 'same-origin')) return entry;
    const own = `http://${host}`;
    if (referer === undefined || referer.startsWith(`${own}/`))
      this.sessions.addResource(entry, referer?.slice(own.length) ?? '');
    return entry;
  }
}

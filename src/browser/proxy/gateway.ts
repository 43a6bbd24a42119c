import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { distFile } from '../../core/dist.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { PING_PATH, TAB_PATH } from '../../protocol/broker.ts';
import type { Evaluated } from '../../protocol/commands.ts';
import { REPORTS_PATH, SCRIPT_PATH, type PageReport, type ProxyToPage } from '../../protocol/reports.ts';
import type { CommandReply } from '../../protocol/runtime.ts';
import type { Agent } from '../broker/agent.ts';
import { Agents } from '../broker/agents.ts';
import { isOwnPage } from '../broker/origins.ts';
import { pageToProxy } from '../broker/schemas.ts';
import { Signal } from '../broker/signal.ts';
import { onJson, refuseUpgrade, sendJson } from '../broker/sockets.ts';
import { ANSWER_MS, NAVIGATED, NO_RESULT } from '../retries.ts';

export interface ConnectedPage {
  pageId: string;
  url: string;
}

const MAX_REPORT_BYTES = 4 * 1024 * 1024;
const MAX_PAGES = 200;
/** A page that has only just been opened may not have connected yet. */
const CONNECT_WAIT_MS = 2000;

/** The reserved paths of one proxy: the page script, each page's reports, and its way to the broker. */
export class TabGateway {
  private readonly script = readFileSync(distFile('tab.js'));
  private readonly etag = `"${createHash('sha1').update(this.script).digest('hex')}"`;
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_REPORT_BYTES });
  /** The page that was loaded or turned to last is at the end. */
  private readonly connected = new Map<WebSocket, ConnectedPage>();
  private readonly tunnels = new Set<Duplex>();
  private readonly awaited = new Map<number, { socket: WebSocket; reply?: CommandReply }>();
  private readonly changes = new Signal();
  /** Holds no tab; it keeps a broker running for the proxy's pages. */
  private readonly keeper: Agent;
  private lastId = 0;

  constructor(
    private readonly app: App,
    private readonly onReport: (pageId: string, report: PageReport) => void,
  ) {
    this.keeper = app.use(Agents).add();
  }

  /** Gives a warning if there is no broker. Reports and `exec` work without one. */
  start(): Promise<string | undefined> {
    return this.keeper.connect().then(
      () => undefined,
      (error: unknown) => `Its tabs cannot be claimed. ${messageOf(error)}`,
    );
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    if (request.url === PING_PATH) return void response.writeHead(204, { 'cache-control': 'no-store' }).end();
    if (request.url !== SCRIPT_PATH) return void response.writeHead(404).end();
    const headers = { 'content-type': 'text/javascript; charset=utf-8', 'cache-control': 'no-cache', etag: this.etag };
    if (request.headers['if-none-match'] === this.etag) response.writeHead(304, headers).end();
    else response.writeHead(200, { ...headers, 'content-length': this.script.length }).end(this.script);
  }

  /** A page that gets a socket is sent `exec`, and is believed about the app's errors. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    if (!isOwnPage(request.headers)) refuseUpgrade(socket, 403);
    else if (request.url === TAB_PATH) this.tunnel(request, socket, head);
    else if (request.url !== REPORTS_PATH) refuseUpgrade(socket, 404);
    else if (this.sockets.clients.size >= MAX_PAGES) refuseUpgrade(socket, 503);
    else this.sockets.handleUpgrade(request, socket, head, (page) => this.listenTo(page));
  }

  /** The most recently loaded or focused first. */
  pages(): ConnectedPage[] {
    return [...this.connected.values()].toReversed();
  }

  async exec(code: string, call: Call, pageId?: string): Promise<Evaluated & ConnectedPage> {
    const find = (): [WebSocket, ConnectedPage] | undefined =>
      [...this.connected].findLast(([, page]) => pageId === undefined || page.pageId === pageId);
    const [socket, page] = (await this.changes.until(find, CONNECT_WAIT_MS, call.signal)) ?? [];
    if (!socket || !page) {
      const which = pageId === undefined ? 'No page of this proxy is open' : 'That page is no longer open';
      throw new ToolError(`${which}. Open the proxy's URL in a browser, or with browser_navigate.`);
    }
    const id = ++this.lastId;
    const answer: { socket: WebSocket; reply?: CommandReply } = { socket };
    const budget = Math.floor(this.app.settings.maxOutputChars * 0.6);
    const agentId = this.app.use(Agents).of(call.caller).id;
    const message: ProxyToPage = { id, agentId, request: { name: 'evaluate', args: [code, budget], lastRef: 0 } };
    this.awaited.set(id, answer);
    sendJson(socket, message);
    await this.changes.until(() => answer.reply ?? !this.connected.has(socket), ANSWER_MS, call.signal);
    this.awaited.delete(id);
    call.signal.throwIfAborted();
    if (answer.reply?.error) throw new ToolError(answer.reply.error.message);
    if (answer.reply) return { ...(answer.reply.value as Evaluated), ...page };
    if (!this.connected.has(socket)) return { ...NAVIGATED, ...page };
    throw new ToolError(NO_RESULT);
  }

  close(): void {
    for (const socket of this.sockets.clients) socket.terminate();
    for (const tunnel of this.tunnels) tunnel.destroy();
    this.app.use(Agents).remove(this.keeper);
  }

  private listenTo(socket: WebSocket): void {
    onJson(socket, (json) => {
      const message = pageToProxy.safeParse(json).data;
      const page = this.connected.get(socket);
      if (message?.type === 'here') {
        this.connected.delete(socket);
        this.connected.set(socket, { pageId: message.pageId, url: message.url });
      } else if (message?.type === 'reply') {
        const answer = this.awaited.get(message.id);
        if (answer?.socket === socket) answer.reply = message.reply;
      } else if (message && page) this.onReport(page.pageId, message);
      this.changes.raise();
    });
    socket.on('close', () => {
      this.connected.delete(socket);
      this.changes.raise();
    });
  }

  /** Only the handshake's own headers go on: the app's cookies are none of the broker's business. */
  private tunnel({ headers }: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { wsPort } = this.app.settings;
    const broker = connect({ host: '127.0.0.1', port: wsPort, noDelay: true });
    const kept = ['connection', 'upgrade', 'origin', 'sec-websocket-key', 'sec-websocket-version'];
    const lines = kept.map((name) => `${name}: ${String(headers[name])}\r\n`).join('');
    broker.write(`GET ${TAB_PATH} HTTP/1.1\r\nhost: 127.0.0.1:${wsPort}\r\n${lines}\r\n`);
    broker.write(head);
    socket.pipe(broker).pipe(socket);
    this.tunnels.add(socket);
    const end = (): void => {
      this.tunnels.delete(socket);
      socket.destroy();
      broker.destroy();
    };
    for (const side of [socket, broker]) side.on('error', end).on('close', end);
  }
}

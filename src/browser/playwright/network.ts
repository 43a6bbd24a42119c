import { decodeText } from '../../core/decode.ts';
import { isTextual } from '../../protocol/content-type.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { errorsInReply, graphqlOutcome } from '../../protocol/graphql.ts';
import { BODY_LIMIT, URL_LIMIT, type PageMessage } from '../../protocol/runtime.ts';
import { stackOf } from './call-frames.ts';
import { explainCors } from './cors.ts';
import { ErrorPages } from './error-pages.ts';
import type { Release } from './holds.ts';
import { labelOf } from './navigation.ts';
import { ignore, type Session } from './session.ts';
import { Streams } from './streams.ts';
import { lowerCased, WireHeaders, type Headers } from './wire-headers.ts';

type Sending = Extract<PageMessage, { type: 'sending' }>;
type Received = Extract<PageMessage, { type: 'received' }>;

interface Exchange {
  requestId: string;
  loaderId: string;
  event: RequestEvent;
  /** The page script's id for a fetch whose body it has yet to deliver. */
  fetchId?: string;
  reportedOpen?: boolean;
  release?: Release;
}

const RESOURCES: Record<string, RequestEvent['resource']> = {
  Document: 'document',
  Fetch: 'fetch',
  XHR: 'fetch',
  Script: 'script',
  Stylesheet: 'stylesheet',
  Image: 'image',
  Font: 'font',
  EventSource: 'stream',
};
const MAX_OPEN = 5000;
const MAX_EARLY = 2000;
/** The browser keeps no body that is larger, so none crosses to us only to be cut. */
const MAX_BODY_BYTES = 4_000_000;
const ASSET_WAIT_MS = 1000;
const BODY_WAIT_MS = 2000;

/** Joins the browser's account of each request with the page script's, into one event. */
export class Network {
  readonly errorPages: ErrorPages;
  private readonly wire: WireHeaders;
  private readonly streams: Streams;
  private readonly open = new Map<string, Exchange>();
  private readonly fetches = new Map<string, Exchange>();
  private announced: Sending[] = [];
  private count = 0;

  constructor(
    private readonly session: Session,
    private readonly pageUrl: () => string,
    /** Keeps the ids apart from those of the page that this popup or worker reports to. */
    idPrefix = '',
  ) {
    const nextId = (): string => `${idPrefix}r${++this.count}`;
    this.streams = new Streams(session, nextId);
    this.wire = new WireHeaders(session, pageUrl);
    this.errorPages = new ErrorPages(session);
    const { cdp } = session;
    cdp.on(
      'Network.requestWillBeSent',
      ({
        requestId,
        loaderId,
        frameId,
        request,
        type,
        initiator,
        redirectResponse,
        redirectHasExtraInfo,
        wallTime,
      }) => {
        const previous = this.open.get(requestId);
        if (previous && redirectResponse) {
          this.answered(previous, redirectResponse);
          if (!redirectHasExtraInfo) this.wire.answeredLocally(requestId, previous.event);
          this.emitEnded(previous);
          this.untrack(previous);
        }
        const favicon = type === 'Other' && request.url.endsWith('/favicon.ico');
        if (!request.url.startsWith('http') || favicon || initiator.type === 'preflight') return;
        const { method } = request;
        const url = request.url.slice(0, URL_LIMIT);
        const resource = RESOURCES[type ?? ''] ?? 'other';
        const sending = resource === 'fetch' && !previous ? this.takeAnnouncement(method, url) : undefined;
        const { lineNumber, columnNumber } = initiator;
        const tag = initiator.url && lineNumber !== undefined ? [{ url: initiator.url, lineNumber, columnNumber }] : [];
        const requestHeaders = lowerCased(request.headers);
        // A form without fields has a body too, which is empty.
        const isTextForm = resource === 'document' && !requestHeaders['content-type']?.startsWith('multipart/');
        const event: RequestEvent = {
          type: 'request',
          time: Math.round(wallTime * 1000),
          id: nextId(),
          method,
          url,
          resource,
          requestHeaders,
          responseHeaders: {},
          requestBody:
            bounded(request.postData) ??
            (request.hasPostData && !isTextForm ? '(a file or a large body, not kept)' : undefined),
          causedAt: previous?.event.causedAt ?? sending?.causedAt,
          stack: previous?.event.stack ?? sending?.stack ?? stackOf(initiator.stack?.callFrames ?? tag),
        };
        if (this.errorPages.hasAskedFor(resource, frameId)) event.tooling = true;
        const exchange: Exchange = { requestId, loaderId, event, fetchId: previous?.fetchId ?? sending?.id };
        // A worker's script ends in the worker's own session, so its end is never seen here.
        if (loaderId !== '' || resource === 'fetch' || !session.mainFrameId)
          this.track(exchange, frameId === session.mainFrameId);
      },
    );
    // A reply from the memory cache repeats the first one, and so promises headers that never come.
    cdp.on('Network.requestServedFromCache', ({ requestId }) => {
      const exchange = this.open.get(requestId);
      if (exchange) this.wire.answeredLocally(requestId, exchange.event);
    });
    cdp.on('Network.responseReceived', ({ requestId, response, hasExtraInfo, type }) => {
      const exchange = this.open.get(requestId);
      if (!exchange) return;
      this.answered(exchange, response);
      if (hasExtraInfo && !response.fromServiceWorker) this.wire.expect(requestId);
      if (response.mimeType !== 'text/event-stream') return;
      exchange.event.resource = 'stream';
      this.streams.follow(requestId, exchange.event, type === 'EventSource');
      // It may have been made known before it had an answer.
      exchange.reportedOpen = false;
      this.reportOnceOpen(exchange);
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => this.ended(this.open.get(requestId)));
    cdp.on('Network.loadingFailed', ({ requestId, errorText, canceled, corsErrorStatus, blockedReason }) => {
      const exchange = this.open.get(requestId);
      if (!exchange) return;
      const { event } = exchange;
      if (corsErrorStatus) event.failure = explainCors(corsErrorStatus);
      else if (blockedReason) event.failure = `blocked by the browser (${blockedReason})`;
      // The browser drops a script or a page that comes with an error status; the status is the news.
      else if ((event.status ?? 0) < 400) Object.assign(event, canceled ? { cancelled: true } : { failure: errorText });
      this.ended(exchange);
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === session.mainFrameId) this.abandonAllBut(frame.loaderId);
    });
  }

  async start(): Promise<void> {
    await this.session.cdp.send('Network.enable', {
      maxPostDataSize: 1_000_000,
      maxResourceBufferSize: MAX_BODY_BYTES,
      maxTotalBufferSize: 4 * MAX_BODY_BYTES,
    });
  }

  announce(sending: Sending): void {
    if (this.announced.push(sending) > MAX_EARLY) this.announced.shift();
  }

  received({ id, body, complete, errors }: Received): void {
    this.announced = this.announced.filter((sending) => sending.id !== id);
    const exchange = this.fetches.get(id);
    if (!exchange) return;
    const { event } = exchange;
    this.fetches.delete(id);
    exchange.fetchId = undefined;
    event.responseBody = body;
    Object.assign(event, graphqlOutcome(event, errors));
    if (complete) {
      // The browser calls a body that was read as a stream cancelled, even when it was read to its end.
      delete event.cancelled;
      this.report(exchange);
    } else if (event.durationMs !== undefined) this.ended(exchange);
  }

  /** Makes known the requests that have not ended, once each. */
  reportOpen(): void {
    for (const exchange of this.open.values()) this.reportOnceOpen(exchange);
  }

  private takeAnnouncement(method: string, url: string): Sending | undefined {
    const index = this.announced.findIndex((sending) => sending.method === method && sending.url === url);
    return index < 0 ? undefined : this.announced.splice(index, 1)[0];
  }

  private track(exchange: Exchange, inMainFrame: boolean): void {
    const { holds } = this.session;
    const { resource, method, url } = exchange.event;
    const label = labelOf(method, url, this.pageUrl());
    if (resource === 'script' || resource === 'stylesheet') exchange.release = holds.add(label);
    if (resource === 'image' || resource === 'font')
      exchange.release = holds.add(label, { limitMs: ASSET_WAIT_MS, minor: true });
    if (resource === 'document' && !inMainFrame) exchange.release = holds.add(label, { limitMs: BODY_WAIT_MS });
    // No script of ours runs in a worker to wait for these.
    if (resource === 'fetch' && !this.session.mainFrameId)
      exchange.release = holds.add(label, { limitMs: ASSET_WAIT_MS, minor: true });
    this.open.set(exchange.requestId, exchange);
    this.wire.started(exchange.requestId, exchange.event);
    if (exchange.fetchId) this.fetches.set(exchange.fetchId, exchange);
    const [oldest] = this.open.size > MAX_OPEN ? this.open.values() : [];
    if (!oldest) return;
    this.forget(oldest);
    this.session.emit({ type: 'dropped', time: Date.now(), count: 1 });
  }

  private answered({ event }: Exchange, response: { status: number; headers: Headers }): void {
    event.status = response.status;
    Object.assign(event.responseHeaders, lowerCased(response.headers));
  }

  private ended(exchange: Exchange | undefined): void {
    if (!exchange) return;
    const { event, requestId } = exchange;
    event.durationMs ??= Math.max(Date.now() - event.time, 0);
    if (exchange.fetchId && event.status !== undefined && !event.failure) return;
    const worthKeeping = (event.status ?? 0) >= 400 || (event.resource === 'fetch' && event.status !== undefined);
    // The page script gives up on a slow body, and a GraphQL reply is judged by the whole of it.
    const isRead = event.responseBody !== undefined && !event.operation;
    if (!worthKeeping || isRead || !isTextual(event.responseHeaders['content-type'] ?? '')) {
      return this.report(exchange);
    }
    // A page that polls is always fetching some body; only an error's is worth any amount of waiting.
    const release = this.session.holds.add('reading a response', {
      limitMs: BODY_WAIT_MS,
      minor: (event.status ?? 0) < 400,
    });
    this.forget(exchange);
    const finish = (reply?: { body: string; base64Encoded: boolean }): void => {
      clearTimeout(timer);
      const bytes = reply?.base64Encoded && Buffer.from(reply.body, 'base64');
      const body = bytes ? decodeText(bytes, event.responseHeaders['content-type']) : reply?.body;
      if (reply || !late)
        this.session.emit({
          ...event,
          responseBody: bounded(body) ?? event.responseBody,
          ...graphqlOutcome(event, errorsInReply(body)),
        });
      late = true;
      release();
    };
    let late = false;
    const timer = setTimeout(finish, BODY_WAIT_MS / 2).unref();
    void this.session.cdp.send('Network.getResponseBody', { requestId }).catch(ignore).then(finish);
  }

  private report(exchange: Exchange): void {
    this.emitEnded(exchange);
    this.forget(exchange);
  }

  private emitEnded({ event }: Exchange): void {
    this.session.emit({ ...event, durationMs: event.durationMs ?? Math.max(Date.now() - event.time, 0) });
  }

  private reportOnceOpen(exchange: Exchange): void {
    if (exchange.reportedOpen) return;
    exchange.reportedOpen = true;
    this.session.emit({ ...exchange.event });
  }

  private forget(exchange: Exchange): void {
    this.untrack(exchange);
    this.wire.ended(exchange.requestId);
  }

  private untrack(exchange: Exchange): void {
    exchange.release?.();
    this.open.delete(exchange.requestId);
    this.streams.forget(exchange.requestId);
    if (exchange.fetchId) this.fetches.delete(exchange.fetchId);
  }

  /** The browser says nothing more of a request whose document has gone. */
  private abandonAllBut(loaderId: string): void {
    this.announced = [];
    this.streams.abandonSockets();
    for (const exchange of this.open.values()) {
      if (exchange.loaderId === loaderId) continue;
      const { event } = exchange;
      if (event.durationMs === undefined && (event.status ?? 0) < 400) event.cancelled = true;
      this.report(exchange);
    }
  }
}

/** Copied, because a slice would keep the whole of a large body in memory. */
function bounded(body: string | undefined): string | undefined {
  if (body === undefined || body.length <= BODY_LIMIT) return body;
  return `${Buffer.from(body.slice(0, BODY_LIMIT)).toString()}…`;
}

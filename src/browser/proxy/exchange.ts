import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { Upstream } from './addresses.ts';
import { BodyCopy } from './body-copy.ts';
import { firstOf, isOwnRequest, returnedHeaders, sentHeaders, wantsDocument, type Headers } from './headers.ts';
import { sendHtml } from './html/inject.ts';
import { causeOf, outagePage } from './outage.ts';
import type { PassedTexts } from './passed-texts.ts';
import type { HttpEntry } from './traffic-log.ts';

/** What an exchange needs of its proxy. */
export interface Forwarder {
  readonly upstream: Upstream;
  readonly pool: Dispatcher;
  readonly texts: PassedTexts;
  readonly urlHeaders: string[];
  /** Gives the id of a new page session. `obstacle` says why the page goes without our script. */
  beginPage(document: HttpEntry, obstacle?: string): string;
  ended(entry: HttpEntry, request: IncomingMessage): void;
}

/** Replies without a whole body that a browser would show. */
const NOT_SHOWN = new Set([204, 205, 206, 301, 302, 303, 304, 307, 308]);
const CLOSED_UNDER_US = /^(?:UND_ERR_SOCKET|ECONNRESET|EPIPE)$/;

/** One request on its way to the app, and the reply on its way back. */
export class Exchange implements Dispatcher.DispatchHandler {
  private controller?: Dispatcher.DispatchController;
  /** Takes the body of a reply that may be a document. Any other is written straight to the browser. */
  private html?: Readable;
  private copy?: BodyCopy;
  private keep?: (chunk: Buffer) => void;
  private mayRetry: boolean;
  /** The app may have acted on it, whether or not it answered. */
  private wasSent = false;
  private readonly hasBody: boolean;

  constructor(
    private readonly proxy: Forwarder,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly entry: HttpEntry,
  ) {
    const { headers, method, url = '' } = request;
    this.hasBody = headers['transfer-encoding'] !== undefined || (headers['content-length'] ?? '0') !== '0';
    this.mayRetry = !this.hasBody && (method === 'GET' || method === 'HEAD') && proxy.texts.isAsset(url);
    response.on('close', () => this.closed());
  }

  send(): void {
    const { request, proxy } = this;
    const { method = 'GET', url: path = '/' } = request;
    const body = this.hasBody ? Readable.from(this.upload(), { objectMode: false }) : null;
    proxy.pool.dispatch({ method, path, headers: sentHeaders(request, proxy.upstream), body }, this);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    this.wasSent = true;
    if (this.entry.cancelled) this.abandon();
  }

  onResponseStart(controller: Dispatcher.DispatchController, status: number, given: Headers, phrase?: string): void {
    if (status < 200) return;
    const { request, response, entry, proxy } = this;
    const host = request.headers.host ?? '';
    const headers = returnedHeaders(given, proxy.upstream, host, proxy.urlHeaders);
    const statusText = phrase && /^[ -~]+$/.test(phrase) ? phrase : undefined;
    this.mayRetry = false;
    entry.status = status;
    if (!NOT_SHOWN.has(status)) this.keep = proxy.texts.keep(request, headers);
    if (entry.messages) entry.messages.response = this.copy = new BodyCopy(headers);
    if (this.mayBeDocument(status, headers)) {
      // An error reaches sendHtml through its iterator, which may not be reading yet.
      const body = (this.html = new Readable({ read: () => controller.resume() }).on('error', () => {}));
      sendHtml({ status, statusText, headers, body }, response, {
        host,
        appOrigin: proxy.upstream.url.origin,
        isPage: request.headers['sec-fetch-dest'] === 'document',
        begin: (obstacle) => proxy.beginPage(entry, obstacle),
      }).catch((error: Error) => this.fail(error));
      return;
    }
    response.writeHead(status, statusText, headers);
    // Headers leave with the first chunk, and a stream's may be long in coming.
    if (!headers['content-length']) process.nextTick(() => entry.bytes > 0 || response.flushHeaders());
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.entry.bytes += chunk.length;
    this.copy?.add(chunk);
    this.keep?.(chunk);
    if (this.html ? this.html.push(chunk) : this.response.write(chunk)) return;
    controller.pause();
    if (!this.html) this.response.once('drain', () => controller.resume());
  }

  onResponseEnd(): void {
    this.controller = undefined;
    if (this.html) this.html.push(null);
    else this.response.end();
  }

  onResponseError(_controller: unknown, error: NodeJS.ErrnoException): void {
    this.controller = undefined;
    // The app may close an idle connection just as it is used again. That looks the same as a crash in mid-request.
    if (this.mayRetry && CLOSED_UNDER_US.test(error.code ?? '')) {
      this.mayRetry = false;
      process.nextTick(() => this.send());
    } else if (this.html) this.html.destroy(error);
    else this.fail(error);
  }

  private async *upload(): AsyncGenerator<Buffer> {
    const { request, entry } = this;
    try {
      for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        entry.messages?.request.add(chunk);
        yield chunk;
      }
    } finally {
      // The app may answer without reading it all, and the browser reads no answer until it has sent it all.
      request.resume();
    }
  }

  private mayBeDocument(status: number, headers: Headers): boolean {
    const { request } = this;
    if (!/^text\/html\b/i.test(firstOf(headers['content-type']))) return false;
    const isDownload = /^attachment/i.test(firstOf(headers['content-disposition']));
    if (isDownload || NOT_SHOWN.has(status) || request.method === 'HEAD' || isOwnRequest(request)) return false;
    return request.headers['sec-fetch-dest'] === undefined || wantsDocument(request);
  }

  private fail(error: Error): void {
    const { request, response, entry, proxy } = this;
    if (entry.cancelled) return;
    entry.failure = causeOf(error);
    if (response.headersSent) return void response.destroy();
    entry.status = 502;
    const message = `The proxy got no reply from ${proxy.upstream.url.origin}: ${entry.failure}.`;
    const isPage = wantsDocument(request);
    const type = `text/${isPage ? 'html' : 'plain'}; charset=utf-8`;
    response.writeHead(502, 'Bad Gateway', { 'content-type': type, 'cache-control': 'no-store' });
    response.end(
      isPage ? outagePage(message, proxy.beginPage(entry), request.method === 'GET' && !this.wasSent) : message,
    );
  }

  private closed(): void {
    const { response, entry } = this;
    if (!response.writableEnded) {
      // A pipeline that broke has destroyed the response with its error; a browser that left has not.
      if (response.errored) entry.failure ??= causeOf(response.errored);
      entry.cancelled = entry.failure === undefined;
      this.abandon();
    }
    this.proxy.ended(entry, this.request);
  }

  private abandon(): void {
    this.mayRetry = false;
    this.controller?.abort(new Error('the browser left'));
  }
}

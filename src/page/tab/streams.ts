import facts from 'virtual:facts';
import { eventReader } from '../../protocol/event-stream.ts';
import type { RequestEvent, StreamMessage } from '../../protocol/events.ts';
import { binaryText, isToolingSocket, keepMessage, noMessages } from '../../protocol/streams.ts';
import { absolute } from '../capture/requests.ts';
import { epochTime, startTimer } from '../natives.ts';
import { framesOf } from '../stack.ts';
import { randomId, whenAtRest, type TabHost } from './host.ts';

const REPORT_EVERY_MS = 200;
const UNEXPLAINED = 'did not open (the browser does not tell a page why)';

/** The WebSockets and event streams of one document that are still open. */
export class Streams {
  readonly #open = new Set<RequestEvent>();
  readonly #grown = new Set<RequestEvent>();

  constructor(private readonly host: TabHost) {
    whenAtRest(host, () => this.#reportGrown());
    addEventListener('pagehide', () => this.#open.forEach((request) => this.#end(request)));
    this.#watchSockets();
    this.#watchEventSources();
  }

  /** A response to hand the app in this one's place. A copy that we read would keep the connection after the app hung up. */
  tap(request: RequestEvent, response: Response, body: ReadableStream<Uint8Array>): Response {
    this.#begin(request);
    const read = eventReader(({ event, data }) => this.#keep(request, { direction: 'received', event, data }));
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        read(bytes);
        controller.enqueue(bytes);
      },
    });
    body.pipeTo(writable).then(
      () => this.#end(request),
      (error: unknown) =>
        this.#end(request, error instanceof TypeError ? { failure: 'the stream broke off' } : { cancelled: true }),
    );
    const same = (['url', 'redirected', 'type', 'headers'] as const).map((name) => [name, { value: response[name] }]);
    return Object.defineProperties(new Response(readable, response), Object.fromEntries(same) as PropertyDescriptorMap);
  }

  #watchSockets(): void {
    const requests = new WeakMap<WebSocket, RequestEvent>();
    const { prototype } = WebSocket;
    const { send, close } = prototype;
    const keep = (socket: WebSocket, direction: StreamMessage['direction'], data: unknown): void => {
      const request = requests.get(socket);
      if (request) this.#keep(request, { direction, data: textOf(data) });
    };
    const giveUp = (request: RequestEvent | undefined): void => request && this.#end(request, { cancelled: true });
    window.WebSocket = observed(WebSocket, (socket, stack) => {
      const request = requestOf(socket.url, 'socket', stack);
      if (isToolingSocket(request, facts)) return;
      requests.set(socket, request);
      this.#begin(request);
      socket.addEventListener('open', () => this.#begin(Object.assign(request, { status: 101 })));
      socket.addEventListener('message', ({ data }) => keep(socket, 'received', data));
      socket.addEventListener('close', () => this.#end(request, request.status ? {} : { failure: UNEXPLAINED }));
    });
    prototype.send = function (this: WebSocket, data): void {
      send.call(this, data);
      if (this.readyState === this.OPEN) keep(this, 'sent', data);
    };
    prototype.close = function (this: WebSocket, ...args): void {
      const wasConnecting = this.readyState === this.CONNECTING;
      close.apply(this, args);
      if (wasConnecting) giveUp(requests.get(this));
    };
  }

  /** A script is given only the events that it listens for by name, so we listen for those that the app does. */
  #watchEventSources(): void {
    const watched = new WeakMap<EventSource, { hear: (event: Event) => void; closed(): void }>();
    const { prototype } = EventSource;
    const { close } = prototype;
    const listen = (source: EventSource, ...args: Parameters<EventTarget['addEventListener']>): void =>
      EventTarget.prototype.addEventListener.apply(source, args);
    window.EventSource = observed(EventSource, (source, stack) => {
      let request = requestOf(source.url, 'stream', stack);
      const hear = (event: Event): void => {
        if (event instanceof MessageEvent)
          return this.#keep(request, { direction: 'received', event: event.type, data: textOf(event.data) });
        if (event.type === 'open') return this.#begin(Object.assign(request, { status: 200 }));
        if (event.type !== 'error') return;
        this.#end(request, request.status ? {} : { failure: UNEXPLAINED });
        // It tries again by itself, which is a request of its own.
        request = requestOf(source.url, 'stream', stack);
        if (source.readyState === source.CONNECTING) this.#open.add(request);
      };
      watched.set(source, { hear, closed: () => this.#end(request, { cancelled: true }) });
      this.#begin(request);
      for (const type of ['open', 'message', 'error']) listen(source, type, hear);
    });
    prototype.addEventListener = function (this: EventSource, ...args: Parameters<EventTarget['addEventListener']>) {
      const { hear } = watched.get(this) ?? {};
      if (hear) listen(this, args[0], hear);
      listen(this, ...args);
    } as EventSource['addEventListener'];
    prototype.close = function (this: EventSource): void {
      close.call(this);
      watched.get(this)?.closed();
    };
  }

  #begin(request: RequestEvent): void {
    request.messages ??= noMessages();
    this.#open.add(request);
    this.host.report([{ ...request }]);
  }

  #keep(request: RequestEvent, message: Omit<StreamMessage, 'afterMs'>): void {
    if (!request.messages || !this.#open.has(request)) return;
    keepMessage(request.messages, { ...message, afterMs: epochTime() - request.time });
    if (this.#grown.size === 0) startTimer(() => this.#reportGrown(), REPORT_EVERY_MS);
    this.#grown.add(request);
  }

  #reportGrown(): void {
    this.host.report([...this.#grown].map((request) => ({ ...request, told: true })));
    this.#grown.clear();
  }

  #end(request: RequestEvent, outcome: Partial<RequestEvent> = {}): void {
    if (!this.#open.delete(request)) return;
    this.#grown.delete(request);
    const cancelled = outcome.cancelled || this.host.isLeaving || undefined;
    this.host.report([{ ...request, ...outcome, cancelled, durationMs: epochTime() - request.time }]);
  }
}

function observed<Class extends new (url: string) => object>(
  native: Class,
  made: (instance: InstanceType<Class>, stack: string | undefined) => void,
): Class {
  return new Proxy(native, {
    construct(target, args, newTarget) {
      const instance = Reflect.construct(target, args, newTarget) as InstanceType<Class>;
      made(instance, framesOf(new Error()));
      return instance;
    },
  });
}

function requestOf(url: string, resource: RequestEvent['resource'], stack: string | undefined): RequestEvent {
  const [time, id, headers] = [epochTime(), randomId(), { requestHeaders: {}, responseHeaders: {} }];
  return { type: 'request', time, id, method: 'GET', url: absolute(url), resource, ...headers, stack };
}

function textOf(data: unknown): string {
  if (data instanceof Blob) return binaryText(data.size);
  return data instanceof ArrayBuffer || ArrayBuffer.isView(data) ? binaryText(data.byteLength) : String(data);
}

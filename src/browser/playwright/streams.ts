import { eventReader } from '../../protocol/event-stream.ts';
import type { RequestEvent, StreamMessage } from '../../protocol/events.ts';
import { URL_LIMIT } from '../../protocol/runtime.ts';
import { binaryText, keepMessage, noMessages } from '../../protocol/streams.ts';
import { stackOf } from './call-frames.ts';
import type { Release } from './holds.ts';
import { ignore, type Session } from './session.ts';
import { lowerCased } from './wire-headers.ts';

const WAIT_MS = 1000;
const TEXT_FRAME = 1;

/** The events that have been handed out share `messages`, so they grow with it. */
function keep({ messages, time }: RequestEvent, message: Omit<StreamMessage, 'afterMs'>): void {
  if (messages) keepMessage(messages, { ...message, afterMs: Math.max(Date.now() - time, 0) });
}

/** What the browser says went wrong with a socket, as a request's outcome. */
function outcomeOf(error: string): Partial<RequestEvent> {
  if (error.includes('closed before the connection is established')) return { cancelled: true };
  const status = Number(/Unexpected response code: (\d+)/.exec(error)?.[1]);
  if (status) return status >= 400 ? { status } : { status, failure: 'not upgraded to a WebSocket' };
  return { failure: /net::\w+/.exec(error)?.[0] ?? (error || 'failed to connect') };
}

/** Reports WebSockets as requests, and keeps their messages and those of event streams. */
export class Streams {
  private readonly sockets = new Map<string, { event: RequestEvent; connected: Release }>();
  private readonly eventSources = new Map<string, RequestEvent>();
  private readonly bodies = new Map<string, (base64: string) => void>();

  constructor(
    private readonly session: Session,
    nextId: () => string,
  ) {
    const { cdp, holds } = session;
    cdp.on('Network.webSocketCreated', ({ requestId, url, initiator }) => {
      session.hearsSockets = true;
      const event: RequestEvent = {
        type: 'request',
        time: Date.now(),
        id: nextId(),
        method: 'GET',
        url: url.slice(0, URL_LIMIT),
        resource: 'socket',
        requestHeaders: {},
        responseHeaders: {},
        messages: noMessages(),
        stack: stackOf(initiator?.stack?.callFrames),
      };
      this.sockets.set(requestId, { event, connected: holds.add('a WebSocket', { limitMs: WAIT_MS, minor: true }) });
      session.emit({ ...event });
    });
    cdp.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) => {
      const { event, connected } = this.sockets.get(requestId) ?? {};
      if (!event) return;
      event.status = response.status;
      event.requestHeaders = lowerCased(response.requestHeaders ?? {});
      event.responseHeaders = lowerCased(response.headers);
      session.emit({ ...event });
      connected?.();
    });
    for (const [name, direction] of [
      ['Network.webSocketFrameSent', 'sent'],
      ['Network.webSocketFrameReceived', 'received'],
    ] as const) {
      cdp.on(name, ({ requestId, response: { opcode, payloadData } }) => {
        const { event } = this.sockets.get(requestId) ?? {};
        const data = opcode === TEXT_FRAME ? payloadData : binaryText(Buffer.byteLength(payloadData, 'base64'));
        if (event) keep(event, { direction, data });
      });
    }
    cdp.on('Network.webSocketFrameError', ({ requestId, errorMessage }) =>
      this.end(requestId, outcomeOf(errorMessage)),
    );
    cdp.on('Network.webSocketClosed', ({ requestId }) => this.end(requestId));
    cdp.on('Network.eventSourceMessageReceived', ({ requestId, eventName, data }) => {
      const event = this.eventSources.get(requestId);
      if (event) keep(event, { direction: 'received', event: eventName, data });
    });
    cdp.on('Network.dataReceived', ({ requestId, data }) => data && this.bodies.get(requestId)?.(data));
  }

  /** Call when the headers of an event stream have arrived. */
  follow(requestId: string, event: RequestEvent, isEventSource: boolean): void {
    event.messages = noMessages();
    if (isEventSource) return void this.eventSources.set(requestId, event);
    const { cdp, holds } = this.session;
    const read = eventReader(({ event: name, data }) => keep(event, { direction: 'received', event: name, data }));
    const caughtUp = cdp
      .send('Network.streamResourceContent', { requestId })
      .then(
        ({ bufferedData }) => Buffer.from(bufferedData, 'base64'),
        // It has ended already.
        async () => {
          const { body, base64Encoded } = await cdp.send('Network.getResponseBody', { requestId });
          return Buffer.from(body, base64Encoded ? 'base64' : 'utf8');
        },
      )
      .then(read, () => {
        if (event.messages) event.messages.isUnobserved = true;
      })
      .catch(ignore)
      .finally(holds.add('reading a stream', { limitMs: WAIT_MS, minor: true }));
    this.bodies.set(requestId, (base64) => void caughtUp.then(() => read(Buffer.from(base64, 'base64'))));
  }

  forget(requestId: string): void {
    this.eventSources.delete(requestId);
    this.bodies.delete(requestId);
  }

  /** The browser says nothing more of a socket whose document has gone. */
  abandonSockets(): void {
    for (const requestId of this.sockets.keys()) this.end(requestId);
  }

  private end(requestId: string, outcome: Partial<RequestEvent> = {}): void {
    const { event, connected } = this.sockets.get(requestId) ?? {};
    if (!event) return;
    this.sockets.delete(requestId);
    this.session.emit({ ...event, ...outcome, durationMs: Math.max(Date.now() - event.time, 0) });
    connected?.();
  }
}

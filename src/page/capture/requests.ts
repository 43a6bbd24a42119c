import facts from 'virtual:facts';
import { withoutFragment } from '../../protocol/addresses.ts';
import { isTextual } from '../../protocol/content-type.ts';
import { errorsInReply, type ReplyErrors } from '../../protocol/graphql.ts';
import { matchesAny } from '../../protocol/page-facts.ts';
import { BODY_LIMIT, URL_LIMIT } from '../../protocol/runtime.ts';
import { showsNothingYet } from '../dom/changes.ts';
import { noteReply } from '../dom/error-pages.ts';
import { startTimer, stopTimer } from '../natives.ts';
import { cut } from '../serialize.ts';
import type { Activity, Task } from '../settle/activity.ts';
import { framesOf } from '../stack.ts';
import type { Outbox } from './outbox.ts';

/** A body that is still arriving this long after its headers is taken for an open stream. */
const STREAM_GRACE_MS = 300;
/** Except one that renders the page, which gets this much again for as long as its action has shown nothing. */
const RENDER_STREAM_GRACE_MS = 10_000;
/** Of JSON, more is read than is kept: GraphQL's `errors` may follow a long `data`. */
const JSON_LIMIT = 4_000_000;

/** Tells the outbox where each fetch and XHR comes from, and the activity how long each lasts. */
export function captureRequests(outbox: Outbox, activity: Activity): void {
  captureFetch(outbox, activity);
  captureXhr(outbox, activity);
  const { navigation } = window as { navigation?: EventTarget };
  navigation?.addEventListener('navigate', (event) => {
    if ('downloadRequest' in event && event.downloadRequest !== null) outbox.send({ type: 'downloading' });
  });
}

function captureFetch(outbox: Outbox, activity: Activity): void {
  const nativeFetch = window.fetch.bind(window);
  const documentId = Math.random().toString(36).slice(2);
  const tasks = new WeakMap<Response, Task>();
  let count = 0;

  window.fetch = async function fetch(input, init) {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const method = (init?.method ?? request?.method ?? 'GET').toUpperCase();
    const url = absolute(request?.url ?? (input as string | URL));
    const id = `${documentId}-${++count}`;
    const task = activity.request(window, method, url, init?.body);
    outbox.send({ type: 'sending', id, method, url, causedAt: activity.causedAt, stack: framesOf(new Error()) });
    try {
      const response = await nativeFetch(input, init);
      tasks.set(response, task);
      const type = response.headers.get('content-type');
      noteReply(response.status, type);
      if (method === 'GET' && matchesAny(facts.renderStreams, type ?? '')) activity.routing.noteAsked();
      void readCopy(response).then((read) => {
        outbox.send({ type: 'received', id, ...read });
        task.finish();
      });
      return response;
    } catch (error) {
      outbox.send({ type: 'received', id, complete: false });
      task.finish();
      throw error;
    } finally {
      task.resume();
    }
  };

  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData'] as const) {
    const read = Reflect.get(Response.prototype, name) as (this: Response) => Promise<unknown>;
    Object.assign(Response.prototype, {
      async [name](this: Response): Promise<unknown> {
        const task = tasks.get(this)?.sequel();
        try {
          return await read.call(this);
          // oxlint-disable-next-line no-useless-catch -- A debugger sees a rejection only where a script makes it.
        } catch (error) {
          throw error;
        } finally {
          task?.finish();
          task?.resume();
        }
      },
    });
  }
}

/** The browser keeps no body that the app leaves unread, and an error's body is often just that. */
export async function readCopy(
  response: Response,
): Promise<{ body?: string; complete: boolean; errors?: ReplyErrors }> {
  const type = response.headers.get('content-type') ?? '';
  if (!response.body || type.includes('event-stream') || (response.ok && !isTextual(type))) return { complete: false };
  const reader = response.clone().body?.getReader();
  if (!reader) return { complete: false };
  const rendering = matchesAny(facts.renderStreams, type);
  const decoder = decoderFor(type);
  const limit = type.includes('json') ? JSON_LIMIT : BODY_LIMIT;
  let body = '';
  let stopped = false;
  const stop = (): void => {
    if (rendering && showsNothingYet()) return void (timer = startTimer(stop, RENDER_STREAM_GRACE_MS));
    stopped = true;
    reader.cancel().catch(() => undefined);
  };
  let timer = startTimer(stop, rendering ? RENDER_STREAM_GRACE_MS : STREAM_GRACE_MS);
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      if (body.length <= limit) body += decoder.decode(chunk.value, { stream: true });
    }
  } catch {
    stopped = true;
  }
  stopTimer(timer);
  if (!stopped) return { body: cut(body, BODY_LIMIT), complete: true, errors: errorsInReply(body) };
  return { body: body.length <= BODY_LIMIT ? undefined : cut(body, BODY_LIMIT), complete: false };
}

function decoderFor(contentType: string): TextDecoder {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]);
  } catch {
    return new TextDecoder();
  }
}

function captureXhr(outbox: Outbox, activity: Activity): void {
  const { prototype } = XMLHttpRequest;
  const open = Reflect.get(prototype, 'open') as (...args: unknown[]) => void;
  const send = Reflect.get(prototype, 'send');
  const opened = new WeakMap<XMLHttpRequest, { method: string; url: string; task?: Task }>();

  prototype.open = function (this: XMLHttpRequest, method: string, url: string | URL, ...rest: unknown[]): void {
    // Opening again drops the request under way, without an event.
    opened.get(this)?.task?.finish();
    open.call(this, method, url, ...rest);
    opened.set(this, { method: method.toUpperCase(), url: absolute(url) });
  };

  prototype.send = function (this: XMLHttpRequest, body): void {
    const request = opened.get(this);
    if (!request || request.task) return send.call(this, body);
    const { method, url } = request;
    const task = (request.task = activity.request(window, method, url, body));
    task.attribute(this);
    this.addEventListener('load', () => noteReply(this.status, this.getResponseHeader('content-type')), { once: true });
    this.addEventListener('loadend', () => task.finish(), { once: true });
    outbox.send({ type: 'sending', method, url, causedAt: activity.causedAt, stack: framesOf(new Error()) });
    try {
      send.call(this, body);
    } catch (error) {
      task.finish();
      throw error;
    }
  };
}

/** As the network layer will spell it. */
export function absolute(url: string | URL): string {
  try {
    return withoutFragment(new URL(url, document.baseURI).href).slice(0, URL_LIMIT);
  } catch {
    return String(url).slice(0, URL_LIMIT);
  }
}

// Our own browser tells its driver about requests. A user's tab has only what its scripts can see: no cookies, and of
// another origin's headers only those that it exposes.
import { isTextual } from '../../protocol/content-type.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { errorsInReply, graphqlOutcome, type ReplyErrors } from '../../protocol/graphql.ts';
import { BODY_LIMIT } from '../../protocol/runtime.ts';
import { absolute, readCopy } from '../capture/requests.ts';
import { epochTime } from '../natives.ts';
import { cut } from '../serialize.ts';
import { framesOf } from '../stack.ts';
import { randomId, whenAtRest, type TabHost } from './host.ts';
import { Streams } from './streams.ts';

type Outcome = Partial<RequestEvent> & { errors?: ReplyErrors };

interface Begun {
  end: (outcome: Outcome) => void;
  /** For an event stream, which goes on after its headers. Gives the response for the app. */
  follow: (outcome: Outcome, response: Response, body: ReadableStream<Uint8Array>) => Response;
}

type Begin = (method: string, url: string, headers: Headers, body: unknown) => Begun;

const UNEXPLAINED = 'failed (no connection, or CORS: the browser does not tell a page which)';
const MAX_OPEN = 200;

/** Call before the page script is installed: a request is then reported before the wait for it ends. */
export function watchRequests(host: TabHost): void {
  const streams = new Streams(host);
  const unreported = new Set<RequestEvent>();
  whenAtRest(host, () => {
    host.report([...unreported]);
    unreported.clear();
  });

  const begin: Begin = (method, url, headers, body) => {
    const request: RequestEvent = {
      type: 'request',
      time: epochTime(),
      id: randomId(),
      method: method.toUpperCase(),
      url: absolute(url),
      resource: 'fetch',
      requestHeaders: Object.fromEntries(headers),
      responseHeaders: {},
      requestBody: textOf(body),
      stack: framesOf(new Error()),
    };
    if (unreported.size < MAX_OPEN) unreported.add(request);
    const end: Begun['end'] = ({ errors, ...outcome }) => {
      unreported.delete(request);
      const cancelled = outcome.cancelled || (outcome.failure !== undefined && host.isLeaving) || undefined;
      const ended = { ...request, durationMs: epochTime() - request.time, ...outcome, cancelled };
      host.report([{ ...ended, ...graphqlOutcome(ended, errors) }]);
    };
    const follow: Begun['follow'] = (outcome, response, stream) => {
      unreported.delete(request);
      return streams.tap({ ...request, ...outcome, resource: 'stream' }, response, stream);
    };
    return { end, follow };
  };
  watchFetch(begin);
  watchXhr(begin);
}

function watchFetch(begin: Begin): void {
  const nativeFetch = window.fetch.bind(window);
  window.fetch = async function fetch(input, init) {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const url = request?.url ?? String(input as string | URL);
    const headers = new Headers(init?.headers ?? request?.headers);
    const { end, follow } = begin(init?.method ?? request?.method ?? 'GET', url, headers, init?.body);
    const sent = request && !init?.body ? bodyOf(request) : undefined;
    try {
      const response = await nativeFetch(input, init);
      const head = { status: response.status || undefined, responseHeaders: Object.fromEntries(response.headers) };
      const withSent = (requestBody: string | undefined): Outcome => ({ ...head, ...(requestBody && { requestBody }) });
      if (response.body && response.headers.get('content-type')?.includes('event-stream'))
        return follow(withSent(await sent), response, response.body);
      void Promise.all([readCopy(response), sent]).then(([{ body, errors }, requestBody]) =>
        end({ ...withSent(requestBody), responseBody: body, errors }),
      );
      return response;
    } catch (error) {
      const cancelled = (init?.signal ?? request?.signal)?.aborted;
      end({ failure: cancelled ? 'aborted' : UNEXPLAINED, cancelled });
      throw error;
    }
  };
}

/** The text in a Request, as libraries such as ky send it. */
function bodyOf(request: Request): Promise<string | undefined> | undefined {
  const type = request.headers.get('content-type');
  if (!type || !isTextual(type) || request.bodyUsed) return undefined;
  return readCopy(new Response(request.clone().body)).then(({ body }) => body);
}

function watchXhr(begin: Begin): void {
  const { prototype } = XMLHttpRequest;
  const open = Reflect.get(prototype, 'open') as (...args: unknown[]) => void;
  const { send, setRequestHeader } = prototype;
  const opened = new WeakMap<XMLHttpRequest, { method: string; url: string; headers: Headers }>();

  prototype.open = function (this: XMLHttpRequest, method: string, url: string | URL, ...rest: unknown[]): void {
    open.call(this, method, url, ...rest);
    opened.set(this, { method, url: String(url), headers: new Headers() });
  };
  prototype.setRequestHeader = function (this: XMLHttpRequest, name, value): void {
    setRequestHeader.call(this, name, value);
    opened.get(this)?.headers.append(name, value);
  };
  prototype.send = function (this: XMLHttpRequest, body): void {
    const request = opened.get(this);
    opened.delete(this);
    if (request) {
      const { end } = begin(request.method, request.url, request.headers, body);
      const listening = new AbortController();
      const finish = ({ type }: Event): void => {
        listening.abort();
        if (type === 'load') end(replyOf(this));
        else end({ failure: type === 'error' ? UNEXPLAINED : 'aborted', cancelled: type !== 'error' });
      };
      // Capturing puts this ahead of the app's handlers, which may open the request anew.
      for (const type of ['load', 'error', 'abort', 'timeout'])
        this.addEventListener(type, finish, { capture: true, signal: listening.signal });
    }
    send.call(this, body);
  };
}

function replyOf(xhr: XMLHttpRequest): Outcome {
  const lines = xhr.getAllResponseHeaders().matchAll(/^([^:\r\n]+): (.*)$/gm);
  const body: unknown = xhr.responseType === 'json' ? JSON.stringify(xhr.response) : xhr.response;
  const isKept =
    typeof body === 'string' && (xhr.status >= 400 || isTextual(xhr.getResponseHeader('content-type') ?? ''));
  return {
    status: xhr.status || undefined,
    responseHeaders: Object.fromEntries([...lines].map(([, name = '', value = '']) => [name, value])),
    responseBody: isKept ? cut(body, BODY_LIMIT) : undefined,
    errors: isKept ? errorsInReply(body) : undefined,
  };
}

function textOf(body: unknown): string | undefined {
  if (typeof body === 'string' || body instanceof URLSearchParams) return cut(String(body), BODY_LIMIT);
  if (!(body instanceof FormData)) return undefined;
  const fields = [...body].map(([name, value]) => [name, typeof value === 'string' ? value : `(file ${value.name})`]);
  return cut(String(new URLSearchParams(fields)), BODY_LIMIT);
}

import type { EventEmitter } from 'node:events';
import { ServerResponse, type IncomingMessage } from 'node:http';
import type { Server } from 'node:net';
import type { Frame } from '../../../core/frame.ts';
import { isHeard, refreshOrders } from './channel.ts';
import { epochTime } from './clock.ts';
import { escaping, settleErrors } from './exceptions.ts';
import { callSites, framesAt, framesHere, mayBeOwn } from './frames.ts';
import { before, isObject, safely, type Method } from './patch.ts';
import { inStory, Story, storyListeners, storyOf } from './story.ts';

const TOOLING =
  /^\/(?:_next\/(?!data\/)|__nextjs|_nuxt\/|__nuxt_(?:devtools|vite_node)|_nitro\/|@(?:vite|fs|id|react-refresh)\b|__vite|__open-in-editor|__webpack|node_modules\/|\.well-known\/appspecific\/)/;
const ASSET_NAME = /^[^?]*\.(?:[cm]?[jt]sx?|vue|svelte|s?css|map|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf)(?:\?|$)/;
const ASSET_USE = /^(?:script|style|image|font|worker|manifest)$/;
/** What routers call the functions that pass a request on. */
const PASSING_ON = /^(?:next|dispatch|handle(?:_?request|_?error)?)$/i;
/** How long a response may stay open before its story so far is written. */
const OPEN_MS = 100;
/** The same for one that has not begun, as when a handler forgets to answer. */
const UNANSWERED_MS = 2000;

/** Adds to a header wherever `writeHead` will take it from: its last argument, or else the response. */
function headersOf(
  response: ServerResponse,
  args: unknown[],
): { get(name: string): unknown; add(name: string, value: string): void } {
  const at = args.findIndex(isObject);
  const given = args[at] as object | undefined;
  const flat: unknown[] = !Array.isArray(given)
    ? Object.entries(given ?? {}).flat()
    : Array.isArray(given[0])
      ? given.flat()
      : [...(given as unknown[])];
  const indexOf = (name: string): number =>
    flat.findLastIndex((key, index) => index % 2 === 0 && String(key).toLowerCase() === name.toLowerCase());
  const get = (name: string): unknown => (indexOf(name) < 0 ? response.getHeader(name) : flat[indexOf(name) + 1]);
  const add = (name: string, value: string): void => {
    const joined = [(get(name) ?? []) as string | string[], value].flat().join(', ');
    if (!given) return void response.setHeader(name, joined);
    if (indexOf(name) < 0) flat.push(name, joined);
    else flat[indexOf(name) + 1] = joined;
    const pairs = flat.flatMap((key, index) => (index % 2 === 0 ? [[key, flat[index + 1]]] : []));
    args[at] = !Array.isArray(given) ? Object.fromEntries(pairs) : Array.isArray(given[0]) ? pairs : flat;
  };
  return { get, add };
}

function nameStory(response: ServerResponse, args: unknown[]): void {
  const story = storyOf(response);
  if (!story?.isTold || response.headersSent) return;
  const headers = headersOf(response, args);
  headers.add('Server-Timing', `wdm;desc=${story.id}`);
  const exposed = String(headers.get('Access-Control-Expose-Headers') as string);
  if (headers.get('Access-Control-Allow-Origin') && !/\bserver-timing\b/i.test(exposed))
    headers.add('Access-Control-Expose-Headers', 'Server-Timing');
  if (story.endedAt !== undefined) return;
  const timer = setTimeout(() => story.flush({ status: response.statusCode, ms: epochTime() - story.time }), OPEN_MS);
  response.once('close', () => clearTimeout(timer));
  timer.unref();
}

/**
 * Below a router's own frame there is only middleware that has let the request through. A method of the response, such
 * as a logger's `send`, passes on every answer.
 */
function answeringFrames(): Frame[] {
  const sites = callSites().filter((site) => site.getTypeName() !== 'ServerResponse');
  const isRouters = (site: NodeJS.CallSite): boolean =>
    !mayBeOwn(site.getScriptNameOrSourceURL()) && PASSING_ON.test(site.getFunctionName() ?? '');
  const end = sites.findIndex(isRouters);
  return safely(() => framesAt(end < 0 ? sites : sites.slice(0, end))) ?? [];
}

function finish(story: Story | undefined, status: number): void {
  if (!story || story.endedAt !== undefined) return;
  settleErrors(story, status);
  // Without a framework, the outermost of the user's functions that ends the response is the handler.
  if (story.isTold) story.handler ??= framesHere().reverse();
  if (story.isTold && status >= 400 && story.answer?.status !== status)
    story.answer = { status, frames: answeringFrames() };
  // Some frameworks answer first, and log the reason next.
  if (status >= 500) process.nextTick(() => safely(() => story.end(status)));
  else story.end(status);
}

function watchResponses(prototype: object): void {
  before(prototype, 'writeHead', nameStory);
  before<ServerResponse>(prototype, 'end', (response) => finish(storyOf(response), response.statusCode));
}

/** Catches nothing, which would move the place that Node prints for a crash. */
function listenersIn(story: Story | undefined, emit: () => unknown): unknown {
  let hasThrown = true;
  try {
    const result = inStory(story, emit);
    hasThrown = false;
    return result;
  } finally {
    escaping.story = hasThrown ? story : undefined;
  }
}

/** Its events come from the socket, which is older than the request. */
function keepContext(emitter: EventEmitter, story: Story): void {
  const own = Object.getOwnPropertyDescriptor(emitter, 'emit')?.value as Method | undefined;
  const value: Method = function (...args) {
    const emit = own ?? (Object.getPrototypeOf(emitter) as { emit: Method }).emit;
    return listenersIn(story, () => emit.apply(this, args));
  };
  Object.defineProperty(emitter, 'emit', { value, configurable: true, writable: true });
}

function begin(request: IncomingMessage, response: ServerResponse): Story | undefined {
  if (storyOf(request)) return storyOf(request);
  refreshOrders();
  if (!isHeard()) return undefined;
  const { method = 'GET', url = '/', headers } = request;
  const story = new Story(request, response, TOOLING.test(url));
  story.isQuiet = method === 'GET' && (ASSET_NAME.test(url) || ASSET_USE.test(String(headers['sec-fetch-dest'])));
  for (const message of [request, response]) keepContext(message, story);
  const unanswered = setTimeout(() => safely(() => story.flush()), UNANSWERED_MS).unref();
  response.once('close', () => {
    clearTimeout(unanswered);
    // 499 is what servers log for a client that left first.
    safely(() => finish(story, response.headersSent ? response.statusCode : 499));
  });
  if (!story.isTooling)
    for (const listener of storyListeners.begin) safely(() => inStory(story, () => listener(story)));
  return story;
}

export function watchRequests(server: Server): void {
  watchResponses(ServerResponse.prototype);
  if ('updateSettings' in server)
    watchResponses((require('node:http2') as typeof import('node:http2')).Http2ServerResponse.prototype);
  const own = Object.getOwnPropertyDescriptor(server, 'emit')?.value as Method | undefined;
  const value: Method = function (...args) {
    // Looked up each time: a tracer may wrap the class's method later.
    const emit = own ?? (Object.getPrototypeOf(server) as { emit: Method }).emit;
    if (args[0] !== 'request' && args[0] !== 'checkContinue') return emit.apply(this, args);
    const story = safely(() => begin(args[1] as IncomingMessage, args[2] as ServerResponse));
    return listenersIn(story, () => emit.apply(this, args));
  };
  Object.defineProperty(server, 'emit', { value, configurable: true, writable: true });
}

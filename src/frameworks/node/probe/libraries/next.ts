import { readFileSync } from 'node:fs';
import { framesHere, mayBeOwn } from '../frames.ts';
import { fromOrigin, originHere } from '../origins.ts';
import { after, isObject, wrap, type Fields, type Method } from '../patch.ts';
import { currentStory, storyListeners, type Story } from '../story.ts';
import { easeManifests } from './next-manifests.ts';

/** In development, its file is the source. */
type Route = Partial<Record<'kind' | 'page' | 'filename', string>>;

const REQUEST_META = Symbol.for('NextInternalRequestMeta');

/** Next puts a `fetch` of its own before ours, again after each edit. By the time that calls on, the user's stack is gone. */
function followFetch(): void {
  const held: { fetch: unknown } = { fetch };
  const fromCaller = (original: Method): Method =>
    function (...args) {
      return fromOrigin(originHere(), () => original.apply(this, args));
    };
  const set = (value: unknown): void => {
    held.fetch = value;
    if (isObject(value) && value.__nextPatched) wrap(held, 'fetch', fromCaller);
  };
  Object.defineProperty(globalThis, 'fetch', { get: () => held.fetch, set, configurable: true, enumerable: true });
}

/** A route's handler returns its response, so it is off the stack by the time that is sent. */
function followResponses(): void {
  after(Response, 'json', (response) => {
    const [story, { status }] = [currentStory(), response as Response];
    if (story && status >= 400) story.answer = { status, frames: framesHere() };
  });
}

/** For a failed request whose stacks show no handler. A Server Action is not the work of the page that it is sent to. */
function placeHandler(story: Story): void {
  const { request, method, answer, handler = [] } = story;
  if (!answer || 'next-action' in request.headers) return;
  const meta = Reflect.get(request, REQUEST_META) as { match?: { definition?: Route } } | undefined;
  const { kind, page, filename: location = '' } = meta?.match?.definition ?? {};
  if (!mayBeOwn(location) || page?.startsWith('/_')) return;
  const declaration = new RegExp(`^export\\b[^(=]*\\b${kind === 'APP_ROUTE' ? method : 'default'}\\b`);
  const lines = readFileSync(location, 'utf8').split('\n');
  const line = 1 + lines.findIndex((text) => declaration.test(text));
  if (line > 0) story.handler = [...handler, { location, line }];
}

/** `module` is the loader of manifests, which every server of Next's has. */
export function watchNext(module: Fields): void {
  easeManifests(module);
  followFetch();
  followResponses();
  storyListeners.write.add(placeHandler);
}

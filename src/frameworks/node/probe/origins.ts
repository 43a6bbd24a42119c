import type { Frame } from '../../../core/frame.ts';
import { isAwake } from './channel.ts';
import { callSites, framesAt, framesOf, mayBeOwn } from './frames.ts';
import { isObject, safely, wrap, type Method } from './patch.ts';
import { contexts, currentStory, inStory, type Origin } from './story.ts';

/** What Next calls for a request to a route. */
const ROUTE_HANDLER = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE)$/;

const blamed = new WeakMap<object, Origin>();

export function newOrigin(): Origin {
  return { sites: safely(callSites) ?? [] };
}

/** The origin of the library's work that is going on, or else this stack. */
export function originHere(): Origin {
  return contexts.getStore()?.origin ?? newOrigin();
}

export function framesFrom(origin: Origin): Frame[] {
  origin.frames ??= [
    ...framesOf(origin.madeAt).filter(({ location }) => mayBeOwn(location)),
    ...(safely(() => framesAt(origin.sites)) ?? []),
  ];
  const story = currentStory();
  const handler = origin.frames.findLast((frame) => ROUTE_HANDLER.test(frame.function ?? ''));
  if (story && handler && handler.function === story.method) story.handler ??= [handler];
  return origin.frames;
}

export function fromOrigin<Result>(origin: Origin, work: () => Result): Result {
  return contexts.run({ story: contexts.getStore()?.story, origin }, work);
}

/** The callback in this request's context, whichever request's socket or turn in a queue ends up calling it. */
export function bound(callback: Method, origin?: Origin): Method {
  const story = contexts.getStore()?.story;
  return function (...args) {
    return contexts.run({ story, origin }, () => callback.apply(this, args));
  };
}

/** An error that a library made far from the user's code belongs at the line that asked for the work. */
export function blame(error: unknown, origin: Origin): void {
  if (isObject(error)) blamed.set(error, origin);
}

export function blamedFrames(error: unknown): Frame[] {
  const origin = isObject(error) && blamed.get(error);
  return origin ? framesFrom(origin) : [];
}

/** For a pool's method that hands a connection to a callback. */
export function followPool(prototype: unknown, name: string): void {
  wrap(
    prototype,
    name,
    (original) =>
      function (...args) {
        const [callback] = args;
        if (!isAwake() || typeof callback !== 'function') return original.apply(this, args);
        const origin = originHere();
        const take = bound(
          function (...results) {
            blame(results[0], origin);
            return (callback as Method).apply(this, results);
          },
          isPoolsOwn(origin) ? origin : contexts.getStore()?.origin,
        );
        // A socket that is opened for this request outlives it.
        return inStory(undefined, () => original.call(this, take, ...args.slice(1)));
      },
  );
}

/** A callback of the user's makes its own calls, from its own lines. */
function isPoolsOwn({ sites }: Origin): boolean {
  return sites.slice(0, 6).some((site) => /^(?:query|execute)$/.test(site.getFunctionName() ?? ''));
}

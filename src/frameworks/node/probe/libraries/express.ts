import { holdError } from '../exceptions.ts';
import { callSites } from '../frames.ts';
import { framesFrom } from '../origins.ts';
import { after, before, isObject, safely, type Fields, type Method } from '../patch.ts';
import { storyListeners, storyOf, type Origin } from '../story.ts';

const routes = new WeakMap<object, Origin>();

/** Express also steers with these two. */
function hold(error: unknown, request: unknown): void {
  const story = storyOf(request);
  if (story && error && error !== 'route' && error !== 'router') holdError(error, story);
}

export function watchExpressLayers({ prototype }: Fields): void {
  for (const name of ['handle_error', 'handleError'])
    before(prototype, name, (_, [error, request]) => hold(error, request));
}

/** Express 4 keeps a router's methods on the function itself. */
export function watchExpressRouter(router: Fields): void {
  const methods = 'route' in router ? router : router.prototype;
  after(methods, 'route', (route) => isObject(route) && routes.set(route, { sites: callSites(8) }));
  // An error that no handler takes leaves through the callback.
  before(methods, 'handle', (_, args) => {
    const [request, , leave] = args;
    const story = storyOf(request);
    if (!story || typeof leave !== 'function') return;
    story.handler ??= [];
    args[2] = function (this: unknown, ...results: unknown[]) {
      safely(() => hold(results[0], request));
      return (leave as Method).apply(this, results);
    };
  });
  storyListeners.write.add((story) => {
    const { route } = story.request as { route?: object };
    const origin = route && routes.get(route);
    if (origin) story.handler = framesFrom(origin);
  });
}

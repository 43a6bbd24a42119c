import { AsyncLocalStorage } from 'node:async_hooks';
import { isError, tellError } from '../exceptions.ts';
import { before, safely } from '../patch.ts';
import { fieldOf } from '../short-text.ts';
import { currentStory, type Story } from '../story.ts';

/** It keeps each request's context here, and takes a store that it finds. */
const STORE = Symbol.for('tanstack-start:start-storage-context');
const KEY = 'web-dev-mcp';

/** An adapter is asked of every value that is sent whether it takes it. This one only looks. */
function onlooker(story: Story, isServerFunction: boolean): object {
  let isOutcome = isServerFunction;
  const look = (value: unknown): void => {
    // An error deeper down is one that the app has returned.
    const thrown = isOutcome ? fieldOf(value, 'error') : fieldOf(value, 's') === 'error' && fieldOf(value, 'e');
    isOutcome = false;
    if (isError(thrown)) tellError(thrown, story);
  };
  return { key: KEY, test: (value: unknown) => safely(() => look(value)) ?? false };
}

/** What a loader or a server function throws is not logged, and is sent to the page without its stack. */
export function watchTanStackStart(): void {
  if (!(STORE in globalThis))
    Object.defineProperty(globalThis, STORE, { value: new AsyncLocalStorage(), configurable: true, writable: true });
  before(fieldOf(globalThis, STORE), 'run', (_, [context]) => {
    const story = currentStory();
    const adapters = fieldOf(fieldOf(context, 'startOptions'), 'serializationAdapters');
    if (!story || !Array.isArray(adapters) || adapters.some((one) => fieldOf(one, 'key') === KEY)) return;
    adapters.push(onlooker(story, /\/_serverFn\//.test(story.url) || fieldOf(context, 'handlerType') === 'serverFn'));
  });
}

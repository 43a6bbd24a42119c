import { types } from 'node:util';
import { isAwake } from '../channel.ts';
import { blame, bound, fromOrigin, newOrigin } from '../origins.ts';
import { after, isObject, ownerOf, wrap, type Fields, type Method } from '../patch.ts';
import type { Origin } from '../story.ts';
import { expectToRun, noteUse } from './unrun.ts';

// A query builder runs when it is awaited, from a stack without the user's code. So the stack that made it is kept.

const DRIZZLE = {
  first: [
    'select',
    'selectDistinct',
    'selectDistinctOn',
    'insert',
    'update',
    'delete',
    'execute',
    '$count',
    'with',
    'run',
    'all',
    'get',
    'values',
  ],
  relational: ['findMany', 'findFirst'],
  next: ['from', 'values', 'set', 'select'],
};

const origins = new WeakMap<object, Origin>();

/** V8 follows its own functions to find who awaits an error, so those stay as they are. */
function outside(callback: unknown): unknown {
  const isUsers =
    typeof callback === 'function' && !Function.prototype.toString.call(callback).endsWith('[native code] }');
  return isUsers ? bound(callback as Method) : callback;
}

function runFromOrigin(then: Method<object>): Method<object> {
  return function (...callbacks) {
    noteUse(this);
    const origin = origins.get(this);
    if (!origin) return then.apply(this, callbacks);
    const own = callbacks.map(outside);
    try {
      return fromOrigin(origin, () => then.apply(this, own));
    } catch (error) {
      // The statement could not be built, as with a column that the table lacks.
      blame(error, origin);
      throw error;
    }
  };
}

function follow(made: unknown, origin: Origin | undefined): void {
  if (!origin || !isObject(made) || types.isPromise(made) || Array.isArray(made)) return;
  origins.set(made, origin);
  if (typeof made.then === 'function') {
    wrap(ownerOf(made, 'then'), 'then', runFromOrigin);
    return expectToRun(made, origin);
  }
  for (const name of DRIZZLE.next)
    after<object>(ownerOf(made, name), name, (next, self) => follow(next, origins.get(self)));
}

function watchMakers(maker: unknown, names: string[]): void {
  for (const name of names) after(ownerOf(maker, name), name, (made) => isAwake() && follow(made, newOrigin()));
}

export function watchDrizzle(database: Fields): void {
  if (!('dialect' in database && 'session' in database)) return;
  watchMakers(database, DRIZZLE.first);
  watchMakers(Object.values(database.query ?? {})[0], DRIZZLE.relational);
}

/** Called as a builder or a raw query is made. */
export function watchKnex(made: Fields): void {
  if (isAwake() && typeof made.then === 'function') follow(made, newOrigin());
}

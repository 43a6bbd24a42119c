import path from 'node:path';
import { isAwake } from '../channel.ts';
import { originHere } from '../origins.ts';
import { before, isObject, ownerOf, safely, whenSet, type Fields } from '../patch.ts';
import type { Origin } from '../story.ts';
import { Running, tellConnection } from './statement.ts';

const origins = new WeakMap<object, Origin>();

export function watchPostgresClient(sql: Fields): void {
  // Its options are given to it after the field that led here.
  queueMicrotask(() =>
    safely(() => {
      const { user, pass, host, port, database, path: socket } = sql.options as Fields;
      const login = { user, password: pass, host: [host].flat()[0], port: [port].flat()[0], database };
      tellConnection('postgres', { ...login, socket: typeof socket === 'string' && path.dirname(socket) });
    }),
  );
}

function start(query: Fields): void {
  const origin = origins.get(query);
  // Only the handlers of the app's queries have `debug`. The others look up types for the driver.
  const isApps = origin && !query.executed && isObject(query.handler) && 'debug' in query.handler;
  const statement = isApps && Running.begin(origin);
  if (!statement) return;
  let params: unknown;
  // Version 3 builds the statement into the query, and then turns its parameters into text in place.
  if (Object.hasOwn(query, 'statement'))
    whenSet(query, 'statement', () => (params ??= [...(query.parameters as unknown[])]));
  whenSet(query, 'active', (isActive) => isActive && statement.sent());
  const end = (rows: unknown, error?: unknown): void => {
    const built = (query.built ?? {}) as Fields;
    const text = built.text ?? query.string ?? (query.strings as string[]).join('?');
    statement.end({ text, params: built.values ?? params ?? query.args, rows, error });
  };
  before(query, 'resolve', (_, [result]) => end((result as Fields | undefined)?.count));
  before(query, 'reject', (_, [error]) => end(undefined, error));
}

/** Called as a query is made. It runs only once it is awaited, and from no stack of the user's. */
export function watchPostgresQuery(query: Fields): void {
  if (!isAwake() || typeof query.describe !== 'function') return;
  origins.set(query, originHere());
  before(ownerOf(query, 'handle'), 'handle', start);
}

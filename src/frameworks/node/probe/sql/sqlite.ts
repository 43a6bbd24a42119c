import { isBuiltin } from 'node:module';
import path from 'node:path';
import { performance } from 'node:perf_hooks';
import { tellOnce } from '../once.ts';
import { bound } from '../origins.ts';
import { isObject, ownerOf, safely, wrap, type Fields, type Method } from '../patch.ts';
import { Running } from './statement.ts';

/** By statement, for a driver whose statements do not keep it. */
const texts = new WeakMap<object, unknown>();
/** One of a driver's methods may call another. */
let isInside = false;

function tellFile(name: unknown): void {
  if (typeof name === 'string' && name && !/^file:|:memory:/.test(name))
    tellOnce({ kind: 'connection', url: `sqlite:${path.resolve(name)}` });
}

/** Values come one by one, as a list, or by name. Those by name are put in the order of the text. */
function paramsOf(text: unknown, args: unknown[]): unknown[] {
  const [named] = args;
  if (!isObject(named) || Object.getPrototypeOf(named) !== Object.prototype) return args.flat();
  const marks =
    String(text)
      .replace(/'(?:[^']|'')*'/g, '')
      .match(/[:@$]\w+/g) ?? [];
  return marks.map((mark) => named[mark] ?? named[mark.slice(1)]);
}

function rowsOf(method: string, text: unknown, result: unknown): unknown {
  if (method === 'all') return (result as unknown[] | undefined)?.length;
  if (method === 'get') return result === undefined ? 0 : 1;
  // After any other kind of statement, the count is still that of the last write.
  return method === 'run' && /^\s*(?:insert|update|delete|replace)\b/i.test(String(text))
    ? (result as Fields).changes
    : undefined;
}

function outcomeOf(
  method: string,
  text: unknown,
  args: unknown[],
  result: unknown,
  error: unknown,
): Parameters<Running['end']>[0] {
  const isSilentWrite = method !== 'run' && /^\s*(?:insert|update|delete)\b(?![^]*\breturning\b)/i.test(String(text));
  const rows = error || isSilentWrite ? undefined : safely(() => rowsOf(method, text, result));
  return { text, params: safely(() => paramsOf(text, args)), rows, error };
}

/** A database's method takes the text first. That of a statement takes only values. */
function watchCalls(
  owner: unknown,
  method: string,
  takesText: boolean,
  onResult?: (result: unknown, self: Fields, text: unknown) => void,
): void {
  wrap<Fields>(
    owner,
    method,
    (original) =>
      function (...args) {
        if (isInside) return original.apply(this, args);
        const text = takesText ? args[0] : safely(() => texts.get(this) ?? this.sourceSQL);
        const begin = (): Running | undefined => safely(() => Running.begin(undefined, () => performance.now()));
        // Preparing is told only if it fails.
        const statement = method === 'prepare' ? undefined : begin();
        const values = takesText ? [] : args;
        statement?.sent();
        isInside = true;
        try {
          const result = original.apply(this, args);
          statement?.end(outcomeOf(method, text, values, result, undefined));
          safely(() => onResult?.(result, this, text));
          return result;
        } catch (error) {
          (statement ?? begin())?.end(outcomeOf(method, text, values, undefined, error));
          throw error;
        } finally {
          isInside = false;
        }
      },
  );
}

function watchStatements(prototype: unknown): void {
  for (const method of ['run', 'get', 'all', 'iterate']) watchCalls(prototype, method, false);
}

/** For better-sqlite3, libsql and node:sqlite, which have much the same methods. */
export function watchSqlite({ prototype }: Fields): void {
  watchCalls(prototype, 'exec', true);
  watchCalls(prototype, 'prepare', true, (statement, database, text) => {
    texts.set(statement as object, text);
    watchStatements(ownerOf(statement, 'run'));
    tellFile(typeof database.location === 'function' ? (database.location as Method).call(database) : database.name);
  });
}

/** Nothing tells when the app loads it. Node warns of it as an experiment, which is not for a probe to print. */
export function watchNodeSqlite(): void {
  const name = 'node:sqlite';
  if (!isBuiltin(name)) return;
  const { emitWarning } = process as { emitWarning: unknown };
  try {
    process.emitWarning = () => undefined;
    const { DatabaseSync, StatementSync } = require(name) as Record<'DatabaseSync' | 'StatementSync', Fields>;
    watchSqlite(DatabaseSync);
    watchStatements(StatementSync.prototype);
  } finally {
    Object.assign(process, { emitWarning });
  }
}

function watchCallbacks(owner: unknown, method: string, takesText: boolean): void {
  wrap<Fields>(
    owner,
    method,
    (original) =>
      function (...args) {
        const statement = isInside ? undefined : safely(() => Running.begin());
        if (!statement) return original.apply(this, args);
        const text = takesText ? args[0] : this.sql;
        const callback = typeof args.at(-1) === 'function' ? bound(args.pop() as Method) : undefined;
        const values = args.slice(takesText ? 1 : 0);
        tellFile(this.filename);
        statement.sent();
        // A callback of ours would take the error that the database emits for want of one.
        if (!callback) statement.end({ text, params: values.flat() });
        else
          args.push(function (this: unknown, ...results: unknown[]) {
            statement.end(outcomeOf(method, text, values, method === 'run' ? this : results[1], results[0]));
            return callback.apply(this, results);
          });
        isInside = true;
        try {
          return original.apply(this, args);
        } finally {
          isInside = false;
        }
      },
  );
}

export function watchSqlite3({ Database, Statement }: Fields): void {
  for (const method of ['run', 'get', 'all', 'exec']) {
    watchCallbacks((Database as Fields).prototype, method, true);
    watchCallbacks((Statement as Fields).prototype, method, false);
  }
}

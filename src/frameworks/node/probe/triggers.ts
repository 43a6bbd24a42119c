import { channel } from 'node:diagnostics_channel';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { safely, whenGiven, whenSet, type Fields } from './patch.ts';

// An app makes its routes and clients before it listens, so these are set at once. Each costs nothing until its library
// is used, and none adds a frame to a stack.

type Hooks = typeof import('./hooks.ts');
const hooks = (): Hooks => require('./hooks.ts') as Hooks;

/** For libraries that no bundler takes in, by the file whose exports the hook needs. */
const FILES: [RegExp, (exports: Fields, name: string, module: Fields) => void][] = [
  [/^(?:express\/lib\/router|router\/lib)\/layer\.js$/, (layer) => hooks().watchExpressLayers(layer)],
  [/^(?:express\/lib\/router|router)\/index\.js$/, (router) => hooks().watchExpressRouter(router)],
  [
    /^(?:better-sqlite3\/lib\/(?:index|\w+-(?:x|arm)64)|libsql\/index)\.js$/,
    (database) => hooks().watchSqlite(database),
  ],
  [/^sqlite3\/lib\/sqlite3\.js$/, (sqlite3) => hooks().watchSqlite3(sqlite3)],
  [/^next\/dist\/server\/load-manifest\.external\.js$/, (_, __, module) => hooks().watchNext(module)],
  [/^pino\/lib\/proto\.js$/, (proto) => hooks().watchPino(proto)],
  [/^undici\/index\.js$/, (undici) => hooks().mockUndici(undici)],
  [
    /^(?:mysql|mariadb|tedious|oracledb|pg-native|duckdb|sql\.js|@electric-sql\/pglite)\/(?:dist\/|lib\/)?(?:index|promise|callback|tedious|sql-wasm)\.c?js$/,
    (_, name) => hooks().tellOnce({ kind: 'unobserved', what: `SQL through ${/^(?:@[^/]+\/)?[^/]+/.exec(name)?.[0]}` }),
  ],
];

/** A chunk in a folder such as `.next`, other than one of libraries only. */
const BUNDLE = /^(?!.*node_modules).*[\\/]\.[a-z][\w-]*[\\/].*\bchunks[\\/].*\.js$/;

function watchModule(module: Fields): void {
  if (BUNDLE.test(String(module.id))) return hooks().keepBundle(String(module.id));
  const name =
    String(module.id)
      .split(/[\\/]node_modules[\\/]/)
      .slice(1)
      .pop()
      ?.replace(/\\/g, '/') ?? '';
  const hook = FILES.find(([file]) => file.test(name))?.[1];
  if (hook) whenSet(module, 'loaded', () => hook(module.exports as Fields, name, module));
}

function isInstalled(name: string, folder: string): boolean {
  const places = [`node_modules/${name}`, `node_modules/.pnpm/node_modules/${name}`];
  if (places.some((place) => existsSync(path.join(folder, place)))) return true;
  return path.dirname(folder) !== folder && isInstalled(name, path.dirname(folder));
}

/** Held here, or Node would collect it with its subscriber. */
const fastifyMade = channel('fastify.initialization');

export function setTriggers(): void {
  whenGiven(Module.prototype, 'loaded', watchModule);
  fastifyMade.subscribe((message) => safely(() => hooks().watchFastify(message)));

  // Each name is a field that the library's constructor sets, and that a bundler leaves as it is.
  const emitters = EventEmitter.prototype;
  whenGiven(emitters, 'connectionParameters', (client) => hooks().watchPgClient(client));
  whenGiven(emitters, '_canceledDueToError', (query) => hooks().watchPgQuery(query));
  whenGiven(emitters, '_endCallback', (pool) => hooks().watchPgPool(pool));
  whenGiven(emitters, '_handshakePacket', (connection) => hooks().watchMysql(connection));
  whenGiven(emitters, '_freeConnections', (pool) => hooks().watchMysqlPool(pool));
  for (const name of ['_asColumnFlag', '_wrappedBefore']) whenGiven(emitters, name, (made) => hooks().watchKnex(made));
  whenGiven(Promise.prototype, 'tagged', (query) => hooks().watchPostgresQuery(query));
  whenGiven(Function.prototype, 'largeObject', (sql) => hooks().watchPostgresClient(sql));

  // These extend nothing, and every object would seem to have the field. So it is only for apps that have them.
  const folders = [process.cwd(), path.dirname(process.argv[1] ?? '')];
  const has = (name: string): boolean => folders.some((folder) => isInstalled(name, folder));
  if (has('drizzle-orm')) whenGiven(Object.prototype, '$client', (database) => hooks().watchDrizzle(database));
  if (has('stripe')) whenGiven(Object.prototype, '_maxBufferedRequestMetric', (sender) => hooks().watchStripe(sender));
  if (has('@prisma/client')) whenGiven(Object.prototype, 'otelParentCtx', (call) => hooks().watchPrismaCall(call));
  passFetch();
}

/** A client may keep the function that it finds when it is loaded, and its calls must be mocked too. */
function passFetch(): void {
  const real = Object.getOwnPropertyDescriptor(globalThis, 'fetch')?.value as typeof fetch | undefined;
  if (!real) return;
  // Its `length` is 1, as the real one's is.
  globalThis.fetch = function fetch(input, ...[init]) {
    return hooks().watchedFetch(real, input, init);
  };
}

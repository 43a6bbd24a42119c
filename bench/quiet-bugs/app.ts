import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { copyTree, prepared } from '../../test/support/app-cache.ts';
import { afterwards, scratchFolder } from '../scratch.ts';

/** A path to load, or the name of a button to click at `/`. */
export type Action = string;

export interface QuietBug {
  /** The lines that count as its place end in `«action»`. The marks are taken out before the app is written. */
  action: Action;
  title: string;
  /** Nothing fails and no value looks wrong, so only the path taken can show it. */
  trace?: true;
  /** What the reply must say besides the line, where a line alone could be named by chance. */
  says?: RegExp;
}

export interface QuietApp {
  name: string;
  base(): Promise<string>;
  /** `service` is the origin of the stand-in for outside services. */
  files(service: string): Promise<Record<string, string>> | Record<string, string>;
  prepare?(root: string): Promise<unknown>;
  env?: Record<string, string>;
  bugs: QuietBug[];
  healthy: Action[];
  /** Healthy, with a failure that the code handles on purpose. That may be told once, so the second time is judged. */
  deliberate: Action[];
}

const MARK = / «(.+)»$/gm;
const SERVICE_STATUS: Record<string, number> = { '/rates': 200, '/mail': 401, '/charges': 402 };

async function serveOutsideServices(): Promise<string> {
  const server = createServer((request, response) => {
    if (request.url === '/hangs-up') return void request.socket.destroy();
    const status = SERVICE_STATUS[request.url ?? ''] ?? 404;
    response.writeHead(status, { 'content-type': 'application/json' });
    response.end(JSON.stringify(status === 200 ? { eur: 0.9 } : { error: 'refused' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterwards(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface Planted {
  root: string;
  /** Each as `file:line`. */
  placesOf(action: Action): string[];
}

/** A copy of the app that is ready to start. */
export async function plant(app: QuietApp): Promise<Planted> {
  const files = Object.entries(await app.files(await serveOutsideServices()));
  const unmarked = Object.fromEntries(files.map(([name, text]) => [name, text.replace(MARK, '')]));
  const root = scratchFolder(unmarked, await app.base());
  await app.prepare?.(root);
  function placesOf(action: Action): string[] {
    const places = files.flatMap(([name, text]) =>
      text.split('\n').flatMap((line, index) => (line.endsWith(` «${action}»`) ? `${name}:${index + 1}` : [])),
    );
    if (places.length === 0) throw new Error(`No line of ${app.name} is marked «${action}».`);
    return places;
  }
  return { root, placesOf };
}

/** better-sqlite3 may have to be compiled, so one install serves every app. */
export async function addSqlite(root: string): Promise<void> {
  const install = ['npm', 'install', 'better-sqlite3@12'];
  const folder = await prepared('sqlite-driver', [{ 'package.json': { private: true } }, install]);
  for (const name of ['better-sqlite3', 'bindings', 'file-uri-to-path'])
    copyTree(path.join(folder, 'node_modules', name), path.join(root, 'node_modules', name), true);
}

/** Twelve authors with a book each, for every app that has a database. */
export const LIBRARY_SQL = [
  'CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT NOT NULL)',
  `CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, author_id INTEGER, price INTEGER DEFAULT 1200,
    status TEXT DEFAULT 'draft', subtitle TEXT)`,
  'CREATE TABLE reviews (id INTEGER PRIMARY KEY, book_id INTEGER NOT NULL, body TEXT NOT NULL)',
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 12)
    INSERT INTO authors SELECT i, 'Author ' || i FROM n`,
  "INSERT INTO books (id, title, author_id) SELECT id, 'Book ' || id, id FROM authors",
].join(';\n');

import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { repliesOf } from '../../frameworks/node/probe/support.ts';
import { connect, REPOSITORY, type Server } from '../../support/client.ts';
import { freePort, makeProject, placeOf } from '../../support/projects.ts';
import { startApp } from '../../support/proxied.ts';

const HELPERS = `const db = new (require('libsql'))(':memory:');
db.exec("CREATE TABLE teas (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO teas VALUES (1, 'Mint')");
exports.run = (sql, ...params) => db.prepare(sql).run(...params);
exports.one = (sql, ...params) => db.prepare(sql).get(...params);
exports.ask = (path) => fetch(process.env.PARTNER + path);
`;

const WORK = `const { run, one, ask } = require('./helpers.cjs');
exports.rename = () =>
  run( // rename
    'UPDATE teas ' + 'SET name = ? WHERE id = ?',
    1,
    'Chai',
  );
exports.ensure = () => {
  try {
    run("INSERT INTO teas VALUES (1, 'Mint')");
  } catch (error) {
    if (error.code !== 'SQLITE_CONSTRAINT_PRIMARYKEY') throw error;
  }
};
function nameOf(id) {
  return one('SELECT name FROM teas WHERE id = ?', id);
}
exports.list = () => {
  for (const id of [1, 2, 3, 4, 5, 6]) {
    nameOf(id); // listed
  }
};
exports.compare = () => {
${'  nameOf(1);\n'.repeat(6)}};
exports.paged = () => {
  for (let page = 0; page < 6; page++) {
    one('SELECT * FROM teas WHERE id > ? ORDER BY id ASC LIMIT 100', page * 100);
    one('SELECT * FROM teas LIMIT 100 OFFSET ' + page * 100);
    one('SELECT id FROM teas WHERE name = ? LIMIT ? OFFSET ?', 'Mint', 100, page * 100);
  }
};
exports.successors = () => {
  for (const name of 'abcdef')
    one('SELECT * FROM teas WHERE name = ? AND id > ? ORDER BY id LIMIT 1', name, name.charCodeAt(0));
};
exports.order = () => ask('/orders/7');
exports.rate = async () => (await ask('/rate')).ok || ask('/rate');
`;

const APP = `const work = require('./work.cjs');
require('http').createServer(async (request, response) => {
  await work[request.url.slice(1)]?.();
  response.end('done');
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

let server: Server, root: string, partner: Awaited<ReturnType<typeof startApp>>;
const { notes, send } = repliesOf(() => server);
const at = (code: string) => placeOf(root, 'work.cjs', code);

beforeAll(async () => {
  let rates = 0;
  partner = await startApp();
  Object.assign(partner.routes, {
    '/orders/7': (_, response) => response.writeHead(401).end(),
    '/rate': (_, response) => response.writeHead(rates++ % 2 ? 200 : 503).end(),
  });
  const files = { 'app.cjs': APP, 'work.cjs': WORK, 'helpers.cjs': HELPERS };
  root = makeProject({ 'package.json': { scripts: { dev: 'node app.cjs' } }, ...files });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(root, 'node_modules'));
  server = await connect({ root, env: { PARTNER: partner.url } });
  await server.call('start_dev_server', { port: await freePort() });
});
afterAll(async () => {
  await server.close();
  partner.close();
});

test("a statement's note is at the line that gives it to a helper", async () => {
  expect(await notes('/rename')).toEqual([
    `UPDATE teas SET name = ? WHERE id = ? [1, "Chai"] matched no row @ ${at('// rename')}`,
  ]);
  expect(await notes('/ensure')).toEqual([]);
});

test('a repeated read names the call in the loop, and calls from many lines are no loop', async () => {
  expect((await send('/list')).text).toContain(
    `ran this 6 times: SELECT name FROM teas WHERE id = ? [1], ${at('SELECT')} from ${at('// listed')}\n`,
  );
  expect(await notes('/compare')).toEqual([]);
});

test('reading a table page by page is no N+1, but a page for each of many owners is', async () => {
  expect(await notes('/paged')).toEqual([]);
  expect(await notes('/successors')).toEqual([expect.stringContaining('ran this 6 times')]);
});

test('a failed call names the lines that led to it, up to the handler', async () => {
  expect((await send('/order')).text).toContain(
    `GET ${partner.url}/orders/7 answered 401, helpers.cjs:5 from ${at('/orders/7')} < app.cjs:3\n`,
  );
});

test('a call that a retry gets past says so, once', async () => {
  expect(await notes('/rate')).toEqual([expect.stringContaining('answered 503, and 200 when it was made again')]);
  expect(await notes('/rate')).toEqual([]);
});

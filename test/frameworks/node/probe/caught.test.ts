import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { connect, REPOSITORY, type Server } from '../../../support/client.ts';
import { edit, freePort, makeProject, placeOf } from '../../../support/projects.ts';

const APP = `import { readFile } from 'node:fs/promises';
import express from 'express';
import { z } from 'zod';
import lenient from './lib/node_modules/lenient.cjs';

let reads = 0;
const app = express();
app.get('/', (request, response) => response.send('<title>App</title>'));
app.get('/send', (request, response) => {
  const draft = { to: null };
  try {
    response.json(draft.to.trim());
  } catch (error) { // send
    response.json('Sent');
  }
});
app.get('/empty', (request, response) => {
  const settings = JSON.parse('null');
  try {
    settings.theme = 'dark';
  } catch {} // empty
  response.json('Saved');
});
async function rowsOf(body) {
  await null;
  return body.items.slice(1);
}
app.get('/rows', async (request, response) => response.json(await rowsOf({ rows: 1 }).catch(() => [])));
// As graceful-fs does. Its replacement looks at the clock, which Next forbids during a render.
let closes = 0;
const files = process.getBuiltinModule('node:fs');
files.closeSync = new Proxy(files.closeSync, { apply: (close, _, args) => (closes++, close(...args)) });
app.get('/closes', (request, response) => {
  const before = closes;
  console.error(new Error('written at once'));
  response.json({ closes: closes - before });
});
app.get('/ping', async (request, response) => {
  try {
    await rowsOf({ ping: 1 });
  } catch {} // ping
  response.json('Pinged');
});
app.get('/schema', (request, response) => {
  try {
    response.json(z.object({ age: z.number() }).parse({ age: '7' }));
  } catch (error) { // schema
    response.status(500).json('Sorry');
  }
});
app.get('/folder', async (request, response) => {
  response.json(await readFile('.').catch(() => 'nothing'));
});
app.get('/parsed', (request, response) => {
  const input = { age: '7' };
  try {
    z.object({ age: z.number() }).parse(input);
  } catch {} // parsed
  response.json('Saved');
});
app.get('/read', async (request, response) => {
  try {
    await readFile('app.mjs/inside');
  } catch {} // read
  response.json('Read');
});
app.get('/body', async (request, response) => {
  try {
    response.json(await new Response('<p>').json());
  } catch { // body
    response.json([]);
  }
});
const ignore = () => {};
app.get('/named', async (request, response) => response.json(await readFile('..').catch(ignore)));
app.get('/kept', async (request, response) => {
  try { lenient.now('<'); } catch {}
  try { await lenient.later(); } catch {}
  try { await new Response('1').json(); } catch {}
  response.json('Fine');
});
app.get('/replaced', (request, response) => {
  try {
    response.json(request.user.mail);
  } catch (error) { // replaced
    throw new Error('could not send ' + request.path);
  }
});
function filterOf(text) {
  try {
    return JSON.parse(text);
  } catch {
    return 'all';
  }
}
app.get('/filter', (request, response) => response.json(filterOf('{oops')));
app.get('/twice', (request, response) => {
  console.error(new Error('no mail'));
  throw new Error('no order');
});
app.get('/hidden', async (request, response) => {
  await Promise.allSettled([null].map(async (cart) => cart.total));
  response.sendStatus(500);
});
app.get('/settled', async (request, response) => {
  const price = async (line) => line.product.price;
  response.json((await Promise.allSettled([{ id: 2 }].map(price))).length);
});
app.get('/crash', (request, response) => {
  const user = { name: 'Ada', password: 'plum-tree-1977', get avatar() { return ++reads; } };
  response.json([user, user.address.city]);
});
app.get('/later', async (request, response) => response.json(await rowsOf({ later: 1 })));
function first(order) {
  order.lines.shift();
}
app.get('/first', () => first({ id: 2 }));
app.get('/reads', (request, response) => response.json('reads: ' + reads));
app.get('/meant', async (request, response) => {
  await rowsOf({}).catch(console.warn);
  try { await readFile('local.json'); } catch (error) { if (error.code !== 'ENOENT') throw error; }
  try { z.number().parse('7'); } catch (error) { return response.status(400).json(error.issues); }
});
app.get('/whispered', (request, response) => {
  const [cart, user] = [null, null];
  try { cart.items; } catch (error) { console.log('no cart:', error.message); }
  try { user.name; } catch { console.error('no user'); } // mentioned
  response.json('Done');
});
app.get('/sorry', async (request, response) => {
  try {
    await readFile('quota.json').catch(() => { throw new Error('over the quota'); });
  } catch (error) {
    console.log('failed:', error.message);
    response.status(500).json('Sorry');
  }
});
app.get('/flood', (request, response) => {
  let failures = 0;
  for (let round = 0; round < 5000; round++)
    try { throw new Error('no'); } catch { failures++; }
  response.json(failures);
});
app.get('/sum', (request, response) => {
  let total = 0;
  for (const price of [2, '3'])
    total += price;
  response.json(total);
});
app.use((error, request, response, next) => response.status(500).json('Sorry'));
app.listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

const LENIENT = `exports.now = (text) => { try { return JSON.parse(text); } catch { return text; } };
exports.later = () => Promise.reject(new Error('tried first')).catch(() => 'second');
`;

const root = makeProject({
  'package.json': { scripts: { dev: 'node app.mjs' } },
  'app.mjs': APP,
  'lib/node_modules/lenient.cjs': LENIENT,
  'idle.mjs': 'a();',
});
let server: Server;
const at = (code: string) => placeOf(root, 'app.mjs', code);
const get = async (url: string) => (await server.call('http_request', { url })).text;

beforeAll(async () => {
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(root, 'node_modules'));
  server = await connect({ root });
  await server.call('start_dev_server', { port: await freePort() });
});
afterAll(() => server.close());

test.each([
  ['/send', '// send', 'TypeError', 'draft.to.trim', 'with draft.to = null'],
  ['/empty', '// empty', 'TypeError', 'settings.theme', 'with settings = null'],
  ['/rows', '.catch(() => [])', 'TypeError', 'body.items', 'with body.items = undefined, body = {rows: 1}'],
  ['/ping', '// ping', 'TypeError', 'body.items', 'body = {ping: 1}'],
  ['/schema', '// schema', 'ZodError', 'age: z.number()', 'expected number'],
  ['/folder', "'nothing'", 'Error: EISDIR', "'nothing'", ''],
  ['/parsed', '// parsed', 'ZodError', '.parse(input)', 'with input = {age: "7"}'],
  ['/read', '// read', 'Error: ENOTDIR', '// read', ''],
  ['/named', 'const ignore', 'Error: EISDIR', 'const ignore', ''],
  ['/body', '// body', 'SyntaxError', '// body', ''],
])('what %s swallows is told at its catch and at its throw', async (url, caught, message, thrown, more) => {
  const reply = await get(url);
  expect(reply).toContain(`note: caught and not reported at ${at(caught)}: ${message}`);
  expect(reply).toContain(at(thrown));
  expect(reply).toContain(more);
  expect(reply.match(/note/g)).toHaveLength(1);
});

test("what a library catches for itself inside the user's `try` gets no note, however often", async () => {
  for (let round = 0; round < 8; round++) expect(await get('/kept')).toBe('GET /kept 200\n"Fine"');
  expect(await get('/read')).toContain('ENOTDIR');
});

test('a fault is told beside the error that has taken its place', async () => {
  const reply = await get('/replaced');
  expect(reply).toMatch(new RegExp(`Error: could not send /replaced\\n +${at('could not send')}:`));
  expect(reply).toContain(`note: caught and not reported at ${at('// replaced')}: TypeError`);
  expect(reply).toContain('with request.user = undefined');
  expect(reply.match(/note/g)).toHaveLength(1);
});

test("the probe writes without the app's own closeSync", async () => {
  expect(await get('/closes')).toMatch(/written at once[^]*\{"closes":0\}/);
});

test('both exceptions of a failed request are told', async () => {
  const reply = await get('/twice');
  for (const words of ['no mail', 'no order']) expect(reply).toMatch(new RegExp(`Error: ${words}\\n +${at(words)}:`));
});

test('a fault of which only the message is logged, and one of which nothing is', async () => {
  const reply = await get('/whispered');
  expect(reply).toMatch(new RegExp(`TypeError: .*'items'\\)\\n +${at('cart.items')}:.*\\n.*with cart = null`));
  expect(reply).toContain(`note: caught and not reported at ${at('// mentioned')}: TypeError`);
});

test('the cause of a 500 is told at its line however quietly it is logged', async () => {
  expect(await get('/sorry')).toMatch(
    new RegExp(`in this request: Error: over the quota\\n +${at('over the quota')}:`),
  );
});

test('a fault that no catch takes, and nothing logs', async () => {
  expect(await get('/settled')).toContain(`note: thrown and not reported at ${at('line.product.price')}: TypeError`);
});

test('such a fault is the exception of a request that then fails, and no note', async () => {
  const reply = await get('/hidden');
  expect(reply).toContain('in this request: TypeError');
  expect(reply).toContain(at('cart.total'));
  expect(reply).toContain('with cart = null');
  expect(reply).not.toContain('note');
});

test('an error that the handler hides has its values, masked, and no getter runs', async () => {
  const reply = await get('/crash');
  expect(reply).toContain(at('user.address.city'));
  expect(reply).toMatch(/with user.address = undefined, user = \{name: "Ada", password: \S+, …\}/);
  expect(reply).not.toMatch(/plum-tree|note/);
  expect(await get('/reads')).toContain('reads: 0');
  const later = await get('/later');
  expect(later).toContain('body = {later: 1}');
  expect(later).not.toContain('note');
});

test('what is logged, foreseen or answered gets no note', async () => {
  expect(await get('/meant')).not.toContain('not reported');
});

test('a watch gives values, says what did not run, and outlasts an edit and a restart', async () => {
  onTestFinished(async () => {
    await server.call('watch_line', { clear: true });
  });
  await server.call('watch_line', { at: at('total += price') });
  await server.call('watch_line', { at: 'idle.mjs:1' });
  const reply = await get('/sum');
  expect(reply).toContain('ran 2 times\n  total = 0, price = 2\n  total = 2, price = "3"');
  expect(reply).toContain('watched idle.mjs:1 was not seen to run');
  expect(await get('/reads')).toContain(`watched ${at('total += price')} did not run`);
  edit(root, 'app.mjs', 'let reads', '\n\nlet reads');
  // Until the restart, the server's line of that number is another.
  expect(await get('/sum')).toContain(`watched ${at('total += price')} was not seen to run`);
  await server.call('proc', { action: 'restart', processId: 'p1' });
  expect(await get('/sum')).toContain(`watched ${at('total += price')} ran 2 times`);
});

test('after an edit, a note and a quiet request say that the server runs old code, as an error does', async () => {
  edit(root, 'app.mjs', 'let reads', '\nlet reads');
  const oldCode = /runs the old code from before your edit: proc \{action: "restart", processId: "(\w+)"/g;
  const noted = await get('/empty');
  expect(noted).toContain('note: caught and not reported');
  expect(noted).not.toContain(' > ');
  const replies = [noted, await get('/sum'), await get('/crash')];
  expect(replies.map((reply) => reply.match(oldCode)?.length)).toEqual([1, 1, 1]);
  await server.call('proc', { action: 'restart', processId: [...noted.matchAll(oldCode)][0][1] });
  expect(await get('/sum')).not.toContain('old code');
});

test('a line that throws is counted once by a watch and by a trace, and its error is still seen', async () => {
  onTestFinished(async () => {
    await server.call('watch_line', { clear: true });
  });
  await server.call('watch_line', { at: at('settings.theme') });
  const reply = await get('/empty');
  expect(reply).toContain(`watched ${at('settings.theme')} ran with settings = null`);
  expect(reply).toContain('TypeError');
  const { text } = await server.call('http_request', { url: '/first', trace: true });
  expect(text).toContain('first(order = {id: 2}) did not return');
  expect(text).not.toMatch(/×2|of 2|not observed/);
  const builtIn = (await server.call('http_request', { url: '/filter', trace: true })).text;
  expect(builtIn.match(/filterOf\(text.*/g)).toEqual([expect.stringMatching(/returned "all" at :\d+$/)]);
  const swallowing = (await server.call('http_request', { url: '/ping', trace: true })).text;
  expect(swallowing).toContain('Cannot read properties');
  expect(swallowing).not.toMatch(/×2|of 2|not observed/);
  expect(await get('/crash')).toContain('user.address = undefined');
});

// A later engine passes over a throw in a statement that has a trace's breakpoint.
test.runIf(parseInt(process.versions.node) < 24)('an error has its values during a trace', async () => {
  const { text } = await server.call('http_request', { url: '/first', trace: true });
  expect(text).toContain('with order.lines = undefined');
});

test('a flood is said to be unobserved, and later errors are followed again', async () => {
  expect(await get('/flood')).toContain('not observed: swallowed errors and values');
  expect(await get('/empty')).toMatch(/not observed: swallowed errors and values|note.*: TypeError/);
  await vi.waitFor(async () => expect(await get('/crash')).toContain('user.address = undefined'), {
    timeout: 60_000,
    interval: 500,
  });
});

test('an error that the start met without the debugger has its values once a request meets it', async () => {
  const app = `require('http').createServer((request, response) => {
  const user = { name: 'Ada' };
  try {
    response.end(user.address.city);
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));`;
  const other = await connect({
    root: makeProject({ 'package.json': { scripts: { dev: 'node app.js' } }, 'app.js': app }),
  });
  onTestFinished(() => other.close());
  expect((await other.attempt('start_dev_server', { port: await freePort() })).text).toContain('app.js:4');
  expect((await other.attempt('http_request', { url: '/' })).text).toContain('with user.address = undefined');
  expect((await other.call('get_errors')).text).toContain('with user.address = undefined');
});

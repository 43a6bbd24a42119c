import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AGENT_ENV, connect, type Server } from '../support/client.ts';
import { edit, freePort, placeOf, readText, serveProject, writeFiles } from '../support/projects.ts';
import { viteExpressApp } from '../support/vite-express.ts';

let root: string, port: number, server: Server, started;
const squatter = createServer((_request, response) => response.end('someone else'));

beforeAll(async () => {
  ({ root, port } = await viteExpressApp());
  await new Promise((resolve) => squatter.listen(port, '127.0.0.1', resolve));
  server = await connect({ root, env: AGENT_ENV });
  started = await server.call('start_dev_server');
});
afterAll(async () => {
  await server?.close();
  squatter.close();
});

const open = () => server.call('browser_navigate', { url: '/' });
const click = async (name: string) => (await server.call('browser_click', { selector: `button "${name}"` })).text;
const errors = async () => (await server.call('get_errors')).data.errors;
const buildErrors = async () => (await errors()).filter((error) => error.source === 'build');

describe('start_dev_server', () => {
  test('gives a URL that answers although the usual port is taken, and starts the API', async () => {
    expect(started.data.url).not.toContain(`:${port}`);
    expect(await (await fetch(started.data.url)).text()).toContain('/src/main.tsx');
    expect(started.data.services.map((service) => service.name)).toEqual(['vite', 'api']);
  });

  test('returns the same servers when called again', async () => {
    const again = await server.call('start_dev_server');
    expect(again.data).toMatchObject({ url: started.data.url, processId: started.data.processId });
    expect(again.text).toContain('already running');
  });

  test('attaches to a server that someone else runs, and never stops it', async () => {
    const other = await connect({ root });
    const attached = await other.call('start_dev_server', { target: 'frontend' });
    expect(attached.data.services).toMatchObject([{ url: started.data.url, origin: 'attached' }]);
    expect((await other.call('stop_process')).text).toContain('left running');
    await other.close();
    expect((await fetch(started.data.url)).status).toBe(200);
  });
});

test('get_errors puts each failed request under its own cause, although two have the same message', async () => {
  const app = await serveProject({
    'package.json': { scripts: { dev: 'node server.js' } },
    'server.js': `const routes = {
      '/user': (data) => data.user.id,
      '/order': (data) => data.order.id,
    };
    require('node:http').createServer(({ url }, response) => {
      try { routes[url]?.({}); } catch (error) { console.error(error); response.statusCode = 500; }
      response.end('Page');
    }).listen(process.env.PORT, () => console.log('http://localhost:' + process.env.PORT));`,
  });
  await app.call('start_dev_server', { port: await freePort() });
  for (const url of ['/user', '/order']) await app.attempt('browser_navigate', { url });
  const { text } = await app.call('get_errors');
  expect(text.match(/server\.js:\d(?=:)|with GET .*/g)).toEqual([
    'server.js:3',
    'with GET /order 500',
    'server.js:2',
    'with GET /user 500',
  ]);
});

describe('the build, with no browser open', () => {
  test('a syntax error is new, then ongoing, then fixed, then forgotten', async () => {
    expect(await errors()).toEqual([]);
    const repair = edit(root, 'src/lib/total.ts', 'cart.items.length', 'cart.items..length');
    const broken = await server.call('get_errors');
    expect(broken.text).toMatch(/^BUILD BROKEN/);
    expect(broken.data.errors).toMatchObject([{ source: 'build', file: 'src/lib/total.ts', line: 6, state: 'new' }]);
    expect(await errors()).toMatchObject([{ state: 'ongoing' }]);
    repair();
    const repaired = await server.call('get_errors');
    expect(repaired.text).toMatch(/^No current errors/);
    expect(repaired.data.errors).toMatchObject([{ file: 'src/lib/total.ts', state: 'fixed' }]);
    expect(await errors()).toEqual([]);
  });

  test('a deleted module is blamed on the line that imports it', async () => {
    const content = readText(root, 'src/lib/total.ts');
    rmSync(path.join(root, 'src/lib/total.ts'));
    expect(await errors()).toMatchObject([
      { file: 'src/App.tsx', line: 2, message: expect.stringContaining('lib/total') },
    ]);
    writeFiles(root, { 'src/lib/total.ts': content });
    expect(await errors()).toMatchObject([{ state: 'fixed' }]);
  });

  test('a broken file that nothing imports breaks nothing', async () => {
    writeFiles(root, { 'src/draft.ts': 'const = ;' });
    expect(await errors()).toEqual([]);
  });
});

describe('one click', () => {
  test('a healthy page has no errors and an outline with refs', async () => {
    const { text } = await open();
    expect(text).toMatch(/^200 http:\/\/localhost:\d+\/ .*no errors\n/);
    expect(text).toMatch(/button "Throw" e\d+/);
  });

  test.each([
    ['Throw', "reading 'items'", 'src/lib/total.ts', 'cart.items.length'],
    ['Reject', 'Unhandled rejection: RangeError: no stock left', 'src/App.tsx', 'new RangeError'],
    ['Render', "reading 'length'", 'src/App.tsx', 'order.lines.length'],
  ])('%s gives the message and the original line, once', async (button, message, file, code) => {
    await open();
    const text = await click(button);
    expect(text.split(message)).toHaveLength(2);
    expect(text).toContain(`${placeOf(root, file, code)}:`);
    expect(text).toContain(code);
    expect(encode(text).length).toBeLessThanOrEqual(250);
  });

  test("a 500 gives the request, where it was sent from, and the API's own stack", async () => {
    await open();
    const text = await click('Order');
    expect(text).toContain('status now "Failed"');
    expect(text).toContain(`POST /api/orders 500, sent from ${placeOf(root, 'src/App.tsx', 'await fetch')}`);
    expect(text).toContain('sent {"zip":"12345"}');
    expect(text).toContain("[api] in this request: TypeError: Cannot read properties of undefined (reading 'zip')");
    expect(text).toContain(`${placeOf(root, 'server/index.js', 'address.zip')}:`);
    expect(encode(text).length).toBeLessThanOrEqual(250);
  });

  test('an error that comes through a slow request is in the same reply', async () => {
    expect(await click('Slow')).toContain(`${placeOf(root, 'server/index.js', 'warehouse')}:`);
  });

  test('an error after the reply opens a later one, marked as late', async () => {
    expect(await click('Later')).not.toContain('SyntaxError');
    const look = async () => (await server.call('browser_snapshot', { view: 'context' })).text;
    await expect.poll(look, { timeout: 30_000 }).toMatch(/^late, since the last reply:\n {2}SyntaxError/);
  });

  test('an action on a page whose build is broken says so', async () => {
    const repair = edit(root, 'src/App.tsx', '</h1>', '</h1');
    const { text } = await server.attempt('browser_eval', { code: '1' });
    expect(text).toContain('BUILD BROKEN, the page may be showing old code\nsrc/App.tsx:25:');
    repair();
    expect(await buildErrors()).toMatchObject([{ state: 'fixed' }]);
  });
});

test('while the build is broken, other errors get a line each', async () => {
  await open();
  await click('Reject');
  const repair = edit(root, 'src/lib/total.ts', 'cart.items.length', 'cart.items..length');
  const { text } = await server.call('get_errors');
  repair();
  expect(text).toMatch(/^BUILD BROKEN, \d+ errors\n\w+ build: src\/lib\/total\.ts:6:\d+ .*\n +> 6 \| /);
  expect(text).toContain(` browser: ${placeOf(root, 'src/App.tsx', 'new RangeError')} Unhandled rejection: RangeError`);
  expect(text).not.toContain('new RangeError');
  expect(await buildErrors()).toMatchObject([{ state: 'fixed' }]);
});

test("the app's own data and the README are no edit, but a deleted module is", async () => {
  const app = await serveProject({
    'package.json': { scripts: { dev: 'node server.js' } },
    'lib/rules.js': '',
    'server.js': `require('http').createServer(({ method }, response) => {
  response.writeHead(method === 'POST' ? 422 : 200, { 'content-type': 'text/html' });
  response.end('<button onclick="fetch(\\'/orders\\', { method: \\'POST\\' })">Order</button>');
}).listen(process.env.PORT);`,
  });
  const states = async () => (await app.call('get_errors')).data.errors.map(({ state }) => state);
  await app.call('start_dev_server', { port: await freePort() });
  await app.call('browser_navigate', { url: '/' });
  await app.call('browser_click', { selector: 'button "Order"' });
  expect(await states()).toEqual(['new']);
  writeFiles(app.root, { 'README.md': '# Shop', 'db.json': '[]' });
  expect(await states()).toEqual(['ongoing']);
  rmSync(`${app.root}/lib`, { recursive: true });
  expect(await states()).toEqual(['stale']);
});

describe('an old error is never current', () => {
  const stateOf = async (file: string) => (await errors()).find((error) => error.file === file)?.state;

  test('a browser error is stale after its file is edited, and fixed once the click passes', async () => {
    await open();
    await click('Throw');
    expect(await stateOf('src/lib/total.ts')).toMatch(/new|ongoing/);
    edit(root, 'src/lib/total.ts', 'cart.items.length', 'cart?.items.length ?? 7');
    expect(await stateOf('src/lib/total.ts')).toBe('stale');
    await open();
    expect(await click('Throw')).toBe('clicked button "Throw": status now "7"');
    expect(await stateOf('src/lib/total.ts')).toBe('fixed');
  });

  test('an API that runs old code says so, and its error is fixed once the request passes', async () => {
    edit(root, 'server/index.js', 'body.address.zip', 'body.zip');
    const processId = started.data.services[1].processId;
    expect(await click('Order')).toContain(`proc {action: "restart", processId: "${processId}"}`);
    await server.call('proc', { action: 'restart', processId });
    expect(await click('Order')).toContain('status now "Saved"');
    const about = (await errors()).filter(({ message }) => /zip|api\/orders/.test(message));
    expect(new Set(about.map(({ state }) => state))).toEqual(new Set(['fixed']));
  });
});

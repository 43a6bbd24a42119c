import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { brokerFlags } from '../support/broker.ts';
import { connect } from '../support/client.ts';
import { makeProject, placeOf } from '../support/projects.ts';
import { reply, startApp } from '../support/proxied.ts';
import { launchUserBrowser } from '../support/user-browser.ts';

const KEY = 'k3yThatMustStayHidden99';
const SCRIPT = `const connect = (path) => new WebSocket('ws://' + location.host + path);
const when = (target, type, is = () => true) => new Promise((done) => target.addEventListener(type, (event) => is(event) && done(1)));
async function chat() {
  const socket = connect('/chat');
  await when(socket, 'open');
  socket.send('{"join":"tea","token":"t0ps3cret"}');
  await when(socket, 'message');
  socket.send(new Uint8Array(3));
  await when(socket, 'message');
  return socket instanceof WebSocket;
}
async function flood() {
  await when(connect('/flood'), 'close');
}
async function ask(path, hangsUp) {
  const response = await fetch(path, { method: 'POST', body: 'why' });
  if (!hangsUp) return [response.url.endsWith(path), await response.text()];
  const reader = response.body.getReader();
  for (let text = ''; !text.includes('end'); ) text += new TextDecoder().decode((await reader.read()).value);
  await reader.cancel();
}
`;
const STREAM = { 'content-type': 'text/event-stream' };

let root, app, sockets, server, browser, url, hangUps;
beforeAll(async () => {
  app = await startApp();
  Object.assign(app.routes, {
    '/': reply('<!doctype html><script src="/@vite/client"></script><script src="/app.js"></script><h1>Chat</h1>'),
    '/app.js': reply(SCRIPT, { 'content-type': 'text/javascript' }),
    '/@vite/client': reply(`new WebSocket('ws://' + location.host + '/?hot')`, { 'content-type': 'text/javascript' }),
    '/feed': (_, response) =>
      response.writeHead(200, STREAM).write('data: one\n\n: ping\n\nevent: price\ndata: 4\ndata: 5\n\n'),
    '/missing': reply('Cannot GET /missing', {}, 404),
    '/brief': reply('data: all\n\ndata: at once\n\n', STREAM),
    '/answer'(_, response) {
      const bytes = Buffer.from('data: thé\n\nevent: done\ndata: end\n\n');
      response
        .on('close', () => hangUps++)
        .writeHead(200, STREAM)
        .write(bytes.subarray(0, 9));
      setTimeout(() => response.write(bytes.subarray(9)), 100);
    },
  });
  sockets = new WebSocketServer({
    server: app.server,
    verifyClient: ({ req }, done) => done(req.url !== '/refused', 403),
  });
  sockets.on('connection', (socket, request) => {
    socket
      .on('error', () => {})
      .on('message', (_, isBinary) => socket.send(isBinary ? Buffer.alloc(7) : `key\n${KEY}`));
    if (request.url !== '/flood') return;
    for (let n = 1; n <= 1000; n++) socket.send(`tick ${n} ${'x'.repeat(3000)}`);
    socket.close();
  });
  root = makeProject({ 'app.js': SCRIPT, '.env': `SHOP_SECRET=${KEY}\n` });
  server = await connect({ root, flags: (await brokerFlags()).flags, env: { BROWSER: 'none' } });
  ({ url } = (await server.call('proxy', { action: 'start', targetUrl: app.url })).data);
});
afterAll(async () => {
  await Promise.all([server.close(), browser?.close()]);
  for (const socket of sockets.clients) socket.terminate();
  app.close();
});

const run = (code) => server.call('browser_eval', { code });
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });
const listed = async (urlContains) => (await server.call('browser_network', { urlContains })).data.requests;

async function detailsOf(path) {
  const { text } = await server.call('browser_network', { id: (await listed(path)).at(-1).id });
  return text.replace(/\+\d+\.\d\d s /g, '');
}

describe.each(['our browser', "a user's tab"])('in %s', (where) => {
  beforeAll(async () => {
    hangUps = 0;
    if (where === 'our browser') {
      await server.call('browser_navigate', { url });
      return;
    }
    await server.call('browser_tabs', { action: 'close' });
    browser = await launchUserBrowser();
    await browser.openTab(url);
    await server.call('claim_tab', { intent: 'Watch the chat' });
  });

  test('a socket is listed, with its messages in both directions, masked; hot reload and our own are not', async () => {
    expect((await run('chat()')).data.result).toBe('true');
    await eventually(async () =>
      expect(await detailsOf('/chat')).toContain(`4 messages
  sent: {"join":"tea","token":"[REDACTED]"}
  received: key\\n[REDACTED]
  sent: (binary, 3 bytes)
  received: (binary, 7 bytes)`),
    );
    expect(await detailsOf('/chat')).toMatch(/GET ws:\S+\/chat 101 open, sent from app.js:1/);
    expect(await listed('ws:')).toHaveLength(1);
  });

  test('of a flood, the first and the latest are kept, cut, and the rest counted', async () => {
    await run('flood()');
    await eventually(async () => expect(await listed('/flood')).toMatchObject([{ durationMs: expect.any(Number) }]));
    const text = await detailsOf('/flood');
    expect(text).toMatch(
      /1,000 messages\n.*tick 1 [^]*tick 5 x+…\n.*970 messages not kept.*\n.*tick 976 [^]*tick 1000 /,
    );
    expect(text.length).toBeLessThan(7000);
  });

  test('an EventSource gives its events', async () => {
    await run(`when(new EventSource('/feed'), 'price')`);
    await eventually(async () =>
      expect(await detailsOf('/feed')).toContain('2 messages\n  received: one\n  received price: 4\\n5'),
    );
  });

  test('a fetch gives the events that it streams, and the app can still read it or hang up', async () => {
    expect(JSON.parse((await run(`ask('/brief')`)).data.result)).toEqual([true, 'data: all\n\ndata: at once\n\n']);
    await eventually(async () => expect(await detailsOf('/brief')).toContain('received: all\n  received: at once'));
    await run(`ask('/answer', true)`);
    await eventually(async () => expect(await detailsOf('/answer')).toContain('received: thé\n  received done: end'));
    await eventually(() => expect(hangUps).toBe(1));
    expect((await server.call('browser_network', { status: 'failed' })).data.requests).toEqual([]);
  });

  test('a socket that cannot connect is one failed request, and one that the page gives up is none', async () => {
    let { text } = await run(`connect('/unwanted').close(); when(connect('/refused'), 'close')`);
    text += (await server.call('browser_snapshot')).text;
    const outcome = where === 'our browser' ? '403' : 'did not open .*';
    expect(text).toMatch(
      new RegExp(`GET ws:\\S+/refused ${outcome}, sent from ${placeOf(root, 'app.js', 'new WebSocket')}`),
    );
    expect(text).not.toMatch(/unwanted|WebSocket connection/);
  });

  test('an EventSource that is refused is one failed request', async () => {
    await run(`when(new EventSource('/missing'), 'error')`);
    await server.call('browser_click', { selector: 'h1' });
    const unopened = { failure: expect.stringContaining('did not open') };
    expect(await listed('/missing')).toMatchObject([where === 'our browser' ? { status: 404 } : unopened]);
  });

  test('a socket ends with its page', async () => {
    await server.call('browser_navigate', { url: new URL('/?again', url).href });
    expect(await listed('/chat')).toMatchObject([{ status: 101, durationMs: expect.any(Number) }]);
  });
});

import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../support/client.ts';
import { edit, freePort, makeProject, placeOf } from '../support/projects.ts';
import { launchUserBrowser } from '../support/user-browser.ts';

const SERVER = `const http = require('node:http');
const page = (head, script = '') => '<!doctype html><head>' + head + '<title>App</title></head><h1>App</h1><script>' + script + '</script>';
function total(order) {
  return order.lines.length;
}
const routes = {
  '/': () => [200, { 'content-type': 'text/html' }, page('')],
  '/login': () => [200, { 'content-type': 'text/html', 'set-cookie': 'sid=ann; HttpOnly; Path=/' }, page('<meta name="csrf-param" content="x"><meta name="csrf-token" content="from-the-page">')],
  '/spa': () => [200, { 'content-type': 'text/html' }, page('', 'fetch("/echo", { headers: { authorization: "Bearer of-the-page" } })')],
  '/session': () => [303, { location: '/me', 'set-cookie': ['sid=bob; HttpOnly; Path=/', 'XSRF-TOKEN=a%3Db; Path=/'] }, ''],
  '/logout': () => [204, { 'set-cookie': 'sid=; Max-Age=0; Path=/' }, ''],
  '/echo': ({ method, headers }, body) => [200, { 'content-type': 'application/json' }, JSON.stringify({
    method, body, type: headers['content-type'], user: /sid=(\\w+)/.exec(headers.cookie)?.[1],
    proof: headers['x-xsrf-token'] ?? headers['x-csrf-token'], isBearer: headers.authorization === 'Bearer of-the-page' })],
  '/total': (_, body) => [200, {}, String(total(JSON.parse(body)))],
  '/picture': () => [200, { 'content-type': 'image/png' }, Buffer.alloc(1234)],
};
http.createServer(async (request, response) => {
  let body = '';
  for await (const chunk of request) body += chunk;
  if (request.url === '/events') return response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: one\\n\\n');
  try {
    const [status, headers, text] = routes[request.url]?.(request, body) ?? [404, {}, 'No such route'];
    response.writeHead(status, headers).end(text);
  } catch (error) {
    console.error(error);
    response.writeHead(500).end('Sorry');
  }
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

let server: Server;
let root: string;
let url: string;
let processId: string;

beforeAll(async () => {
  root = makeProject({ 'package.json': { scripts: { dev: 'node server.cjs' } }, 'server.cjs': SERVER });
  server = await connect({ root });
  ({ url, processId } = (await server.call('start_dev_server', { port: await freePort() })).data);
});
afterAll(() => server.close());

const send = (args: object) => server.call('http_request', args);
const echo = async (args: object) => JSON.parse((await send({ url: '/echo', ...args })).data.body);

describe('http_request', () => {
  test('gives the status and the body, and sends JSON, a form or text as what it is', async () => {
    expect((await send({ url: '/echo', tab: 'plain' })).text).toBe(
      'GET /echo 200\n{"method":"GET","body":"","isBearer":false}',
    );
    expect(await echo({ body: { név: 'Zoë' } })).toMatchObject({
      method: 'POST',
      body: '{"név":"Zoë"}',
      type: 'application/json',
    });
    expect(await echo({ method: 'put', body: 'a=1&b=2' })).toMatchObject({
      method: 'PUT',
      type: 'application/x-www-form-urlencoded',
    });
    expect(await echo({ body: 'a=1', headers: { 'Content-Type': 'text/csv' } })).toMatchObject({ type: 'text/csv' });
    expect((await send({ url: '/nowhere' })).text).toBe(
      `GET /nowhere 404\n  answered at ${placeOf(root, 'server.cjs', 'writeHead(status')}\nNo such route`,
    );
  });

  test('keeps a login without a browser, follows no redirect, and keeps tabs apart', async () => {
    expect((await send({ url: '/session', method: 'POST', tab: 'api' })).text).toBe('POST /session 303\nlocation: /me');
    expect(await echo({ method: 'POST', tab: 'api' })).toMatchObject({ user: 'bob', proof: 'a=b' });
    expect(await echo({ tab: 'other' })).not.toHaveProperty('user');
    await send({ url: '/logout', tab: 'api' });
    expect(await echo({ tab: 'api' })).not.toHaveProperty('user');
  });

  test("uses a page's cookies, CSRF token and bearer token, and changes its cookies", async () => {
    await server.call('browser_navigate', { url: '/login', tab: 'page' });
    expect(await echo({ method: 'DELETE', tab: 'page' })).toMatchObject({ user: 'ann', proof: 'from-the-page' });
    await server.call('browser_navigate', { url: '/spa', tab: 'page' });
    expect(await echo({ tab: 'page' })).toMatchObject({ isBearer: true });
    await send({ url: '/session', method: 'POST', tab: 'page' });
    const inPage = await server.call('browser_eval', { code: 'fetch("/echo").then((r) => r.json())', tab: 'page' });
    expect(inPage.text).toContain('"user":"bob"');
  });

  test("in a user's tab it has that tab's login", async () => {
    const proxy = (await server.call('proxy', { action: 'start', targetUrl: url })).data;
    const browser = await launchUserBrowser();
    onTestFinished(() => browser.close());
    const { tabId } = await browser.openTab(`${proxy.url}/login`);
    await server.call('claim_tab', { tabId, intent: 'call the API' });
    onTestFinished(async () => {
      await server.call('release_tab', {});
    });
    expect(await echo({ body: { a: 1 } })).toMatchObject({ user: 'ann', proof: 'from-the-page', body: '{"a":1}' });
  });

  test('a stream that stays open, and a picture, are told as such', async () => {
    expect((await send({ url: '/events' })).text).toMatch(
      /^GET \/events 200\ndata: one\n\[its body: it was still open/,
    );
    expect((await send({ url: '/picture' })).text).toContain('1234 bytes of image/png, not shown');
  });

  test('a crash is told at its line, and is fixed only when the same request passes on new code', async () => {
    const order = { url: '/total', body: { items: [] } };
    const { text, data } = await send(order);
    expect(text).toMatch(/^POST \/total 500\n[^]*TypeError/);
    expect(text).toContain(placeOf(root, 'server.cjs', 'order.lines.length'));
    expect((await server.call('browser_network', { id: data.id })).text).toContain('{"items":[]}');
    const state = async () =>
      (await server.call('get_errors')).data.errors.find(({ message }) => message.includes('TypeError')).state;

    await send({ url: '/total', body: { lines: [] } });
    expect(await state()).toBe('new');
    edit(root, 'server.cjs', 'order.lines.length', 'order.lines?.length ?? 0');
    await server.call('proc', { action: 'restart', processId });
    await send(order);
    expect(await state()).toBe('fixed');
  });

  test('no other origin is called', async () => {
    let calls = 0;
    const stranger = createServer((_request, response) => response.end(String(++calls)));
    const port = await freePort();
    await new Promise((resolve) => stranger.listen(port, resolve));
    onTestFinished(() => void stranger.close());
    for (const address of [`http://localhost:${port}/`, `${url}@localhost:${port}/`])
      expect(await server.refusal('http_request', { url: address })).toContain('calls only the dev servers');
    expect(await server.refusal('http_request', { url: '/', headers: { Host: 'elsewhere' } })).toContain(
      'cannot be set',
    );
    expect(await server.refusal('http_request', { url: '/', headers: { a: 'b\r\nc: d' } })).toContain('one line');
    expect(calls).toBe(0);
  });
});

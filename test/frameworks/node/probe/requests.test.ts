import { rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, REPOSITORY, type Server } from '../../../support/client.ts';
import { freePort, makeProject, placeOf } from '../../../support/projects.ts';
import { expectRightPairings, repliesOf } from './support.ts';

const APP = `const http = require('node:http');
const express = require('express');
const undici = require('undici');
const keptFetch = fetch;
const partner = process.env.PARTNER;
const app = express();
app.use(express.json());
app.get('/', (request, response) => response.send('<title>App</title><h1>App</h1>'));
app.get('/facts', (request, response) => {
  const headers = ['Server-Timing', 'db;dur=1', 'Access-Control-Allow-Origin', '*'];
  response.writeHead(200, headers).end(JSON.stringify([globalThis.preloaded, Error.stackTraceLimit]));
});
app.get('/rows/:id', async (request) => {
  await new Promise((resolve) => setTimeout(resolve, 100 - 2 * request.params.id));
  throw new Error('row ' + request.params.id + ' is broken');
});
app.post('/orders', (request, response) => {
  console.log('order of %s', request.body.name);
  if (!request.body.name) throw Object.assign(new Error('A name is needed'), { status: 422 });
  response.status(201).json(request.body.lines.length);
});
function keepBody(request, response, next) {
  const { send } = response;
  response.send = function (body) {
    return send.call(this, body);
  };
  next();
}
app.get('/kept', keepBody, (request, response) =>
  response.status(409).send('Taken'));
const onlyStaff = (request, response) => response.status(403).json('Forbidden');
app.get('/staff', onlyStaff, () => {});
app.post('/files', (request, response, next) => next(), express.static('.', { fallthrough: false }));
app.get('/maybe', async (request, response) => {
  const reply = await fetch(partner + '/maybe');
  response.json(reply.status === 402 ? 'unpaid' : 'paid');
});
app.get('/job', (request, response) => {
  jobs.push(response);
});
const jobs = [];
setInterval(() => jobs.splice(0).forEach((response) => {
  console.error(new Error('the nightly job failed'));
  response.status(422).end();
}), 20);
const clients = {
  fetch: async (url) => (await keptFetch(url)).text(),
  undici: async (url) => (await undici.request(url)).body.text(),
  http: (url) => new Promise((resolve, reject) => http.get(url, (reply) => reply.on('data', (text) => resolve(String(text)))).on('error', reject)),
};
app.get('/call/:client', async (request, response) => response.json(await clients[request.params.client](partner + '/charge')));
app.use((error, request, response, next) => response.status(error.status ?? 500).json('Sorry'));
app.listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

let server: Server;
let root: string;
let url: string;
let stateHome: string;
let reached = 0;
const partner = createServer((_, response) => response.writeHead(402).end(`card declined ${++reached}`));
const { send, notes, crash } = repliesOf(() => server);
const at = (code: string) => placeOf(root, 'my app.cjs', code);

beforeAll(async () => {
  const port = await freePort();
  partner.listen(port, '127.0.0.1');
  root = makeProject({
    'package.json': { scripts: { dev: 'node "my app.cjs"' } },
    'my app.cjs': APP,
    'own preload.cjs': 'globalThis.preloaded = (globalThis.preloaded ?? 0) + 1;',
  });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(root, 'node_modules'));
  stateHome = makeProject();
  const NODE_OPTIONS = `-r ${JSON.stringify(path.join(root, 'own preload.cjs'))}`;
  server = await connect({
    root,
    env: { NODE_OPTIONS, PARTNER: `http://127.0.0.1:${port}`, XDG_STATE_HOME: stateHome },
  });
  ({ url } = (await server.call('start_dev_server', { port: await freePort() })).data);
});
afterAll(async () => {
  partner.close();
  await server.close();
});

describe("Node's probe", () => {
  test("adds its header to the app's own, and keeps the app's preload and stack limit", async () => {
    const reply = await fetch(`${url}/facts`);
    expect(await reply.json()).toEqual([1, 10]);
    expect(reply.headers.get('server-timing')).toMatch(/^db;dur=1, wdm;desc=[\w-]+$/);
    expect(reply.headers.get('access-control-expose-headers')).toBe('Server-Timing');
    expect((await fetch(`${url}/logo.png`)).headers.get('server-timing')).toBeNull();
  });

  test('pairs 50 requests that fail together with their own errors, which no log has', async () => {
    await server.call('browser_navigate', { url });
    await expectRightPairings(server, root, '/rows/', 'my app.cjs', 'is broken');
  });

  test('tells an exception from a refusal', async () => {
    const order = (body: unknown) => send('/orders', { body });
    expect(await crash('/orders', { body: { name: 'Ann' } })).toBe(
      `TypeError: Cannot read properties of undefined (reading 'length') @ ${at('lines.length')}`,
    );
    expect((await order({})).text).toContain(`refused with 422: A name is needed, ${at('status: 422')}`);
    expect((await order('{"name":')).data.notes).toMatchObject([
      { message: expect.stringMatching(/^the body was refused: /) },
    ]);
  });

  test('names the line that refused a request without throwing, and its route', async () => {
    expect((await send('/staff')).text).toContain(`answered at ${at('const onlyStaff')}, handled at ${at("'/staff'")}`);
  });

  test("does not take a logger's wrapper of send for that line", async () => {
    expect((await send('/kept')).text).toContain(`answered at ${at("send('Taken')")}`);
  });

  test("does not take the middleware before a library's refusal for its cause", async () => {
    const [failed] = (await send('/files', { method: 'POST' })).data.failedRequests;
    expect([failed.status, failed.answeredAt, failed.handledAt]).toEqual([405, undefined, at("'/files'")]);
  });

  test('tells once of a status that the code asks for', async () => {
    expect([await notes('/maybe'), await notes('/maybe')]).toEqual([[expect.stringContaining('answered 402')], []]);
  });

  test('gives the handler and the log lines of a request', async () => {
    const { id } = (await send('/orders', { body: { name: 'Bob', lines: [] } })).data;
    const { text } = await server.call('browser_network', { id });
    expect(text).toContain(at("app.post('/orders'"));
    expect(text).toContain('info: order of Bob');
  });

  test("does not blame a request for a background job's error", async () => {
    const { data, text } = await send('/job');
    expect(data.failedRequests).toMatchObject([{ status: 422 }]);
    expect(data.failedRequests[0].serverError, text).toBeUndefined();
    expect((await server.call('get_errors')).text).toContain('the nightly job failed');
  });

  test.each(['fetch', 'undici', 'http'])(
    'notes a failed call through %s, and mocks it off the network',
    async (client) => {
      const place = at(`  ${client}: `);
      expect(await notes(`/call/${client}`)).toEqual([
        expect.stringMatching(
          new RegExp(`GET http://127.0.0.1:\\d+/charge answered 402, card declined \\d+ @ ${place}$`),
        ),
      ]);
      const before = reached;
      await server.call('browser_mock', { side: 'server', urlPattern: '/charge', body: 'payé' });
      expect((await send(`/call/${client}`)).data.body).toBe('"payé"');
      await server.call('browser_mock', { side: 'server', urlPattern: '/charge', abort: true });
      expect(await crash(`/call/${client}`)).toMatch(new RegExp(`ECONNREFUSED.* @ ${place}$`));
      await server.call('browser_mock', { side: 'server', clear: true });
      expect(reached).toBe(before);
    },
  );

  test('leaves the app serving once its folder is gone', async () => {
    rmSync(stateHome, { recursive: true });
    const reply = await fetch(`${url}/facts`);
    expect([reply.status, reply.headers.get('server-timing')]).toEqual([200, 'db;dur=1']);
    expect((await fetch(`${url}/rows/50`)).status).toBe(500);
  });
});

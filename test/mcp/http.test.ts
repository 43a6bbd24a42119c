import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { INITIALIZE, startHttp, type HttpOptions, type HttpServer } from '../support/http.ts';
import { makeProject, readText, writeFiles } from '../support/projects.ts';
import { stateFolderOf } from '../support/state.ts';
import { HOLDING_PROJECT, isRunning, shellIn } from '../support/shell.ts';

const PATIENTLY = { timeout: 60_000 };
const TOKEN = 'token-of-the-tests';
const authorization = `Bearer ${TOKEN}`;
const root = makeProject({
  ...HOLDING_PROJECT,
  'private.txt': 'not a report',
  '.web-dev-mcp/reports/a <b> run/report.html': '<h1>passed</h1>',
});
const callOf = (name: string, args = {}, id = 2) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});
const pidOf = (name: string) => vi.waitFor(() => Number(readText(root, `${name}.pid`)), PATIENTLY);

async function serverWith(options: HttpOptions) {
  const server = await startHttp({ root, ...options });
  onTestFinished(() => server.stop());
  return server;
}

describe('with a token', () => {
  let server: HttpServer;
  const post = (body: string | object, headers = {}) =>
    server.raw('/mcp', { body, headers: { authorization, ...headers } });

  beforeAll(async () => {
    const flags = ['--allowed-hosts', 'MCP.example.com', '--max-body-bytes', '4096', '--max-concurrent-calls', '1'];
    server = await startHttp({ root, token: TOKEN, flags });
  });
  afterAll(() => server.stop());

  test('only /health answers without it', async () => {
    expect(JSON.parse((await server.raw('/health')).text)).toMatchObject({ status: 'ok' });
    const basic = `Basic ${btoa(`me:${TOKEN}`)}`;
    for (const given of ['', 'Bearer', `${authorization}x`, authorization.slice(0, -1), TOKEN, basic]) {
      for (const [url, body] of [['/mcp', INITIALIZE], ['/messages', INITIALIZE], ['/sse']] as const) {
        const reply = await server.raw(url, { body, headers: { authorization: given } });
        expect(reply).toMatchObject({ status: 401, headers: { 'www-authenticate': expect.stringMatching(/^Bearer/) } });
        expect(reply.text).toContain('MCP_HTTP_TOKEN');
      }
    }
    expect((await post(INITIALIZE, { authorization: `bearer ${TOKEN}` })).status).toBe(200);
    expect(server.stderr()).not.toContain(TOKEN);
  });

  test.each([
    [{ host: 'evil.example' }, 403],
    [{ host: 'localhost.evil.example' }, 403],
    [{ host: '127.0.0.1.evil.example' }, 403],
    [{ origin: 'https://evil.example' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: 'http://localhost:5173', 'sec-fetch-site': 'same-site' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ host: 'localhost:1', origin: 'http://localhost:1' }, 200],
    [{ host: '[::1]:1' }, 200],
    [{ host: 'mcp.example.com', origin: 'https://mcp.example.com' }, 200],
  ])('headers %j get %i', async (headers, status) => {
    expect((await post(INITIALIZE, headers)).status).toBe(status);
  });

  test('a bad request is refused with its cause', async () => {
    const json = { 'content-type': 'application/json' };
    const replies = [
      await post(callOf('find_tools', { query: 'x'.repeat(5000) })),
      await post('{"jsonrpc":', json),
      await post(JSON.stringify(INITIALIZE), { 'content-type': 'text/plain' }),
      await post(callOf('find_tools'), { 'mcp-session-id': 'gone' }),
      await server.raw('/messages?sessionId=gone', { body: INITIALIZE, headers: { authorization } }),
      await server.raw('/'),
    ];
    expect(replies.map(({ status, text }) => `${status} ${JSON.parse(text).error.message}`)).toEqual([
      expect.stringMatching(/^413 .*4,096 bytes.*--max-body-bytes/),
      expect.stringMatching(/^400 The request is not JSON/),
      expect.stringMatching(/^415 .*application\/json/),
      expect.stringMatching(/^404 Session not found/),
      expect.stringMatching(/^404 Session not found/),
      expect.stringMatching(/^404 .*\/mcp/),
    ]);
  });

  test('one POST is enough to call a tool', async () => {
    expect((await post(callOf('detect_framework'))).text).toContain('holder');
  });

  test('a call beyond the limit is refused, and a cancelled one frees its place and its connection', async () => {
    const session = { 'mcp-session-id': (await post(INITIALIZE)).headers['mcp-session-id'] };
    const held = post(callOf('run_script', { script: 'hold', args: ['busy'] }, 7), session);
    await pidOf('busy');
    expect((await post(callOf('detect_framework'))).text).toMatch(/Not run.*--max-concurrent-calls.*"isError":true/);
    await post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 7 } }, session);
    expect((await held).text).not.toContain('"result"');
    expect((await post(callOf('detect_framework'))).text).toContain('holder');
  });

  test('reports are listed and served in a sandbox, and no other file is', async () => {
    expect(await server.raw('/reports')).toMatchObject({
      status: 401,
      headers: { 'www-authenticate': expect.stringMatching(/^Basic/) },
    });
    const get = (url: string) => server.raw(url, { headers: { authorization: `Basic ${btoa(`me:${TOKEN}`)}` } });
    const index = await get('/reports');
    expect(index.text).not.toContain('<b>');
    const report = await get(/href="([^"]+)"/.exec(index.text)[1]);
    expect(report.text).toBe('<h1>passed</h1>');
    expect(report.headers['content-security-policy']).toMatch(/^sandbox (?!.*same-origin)/);

    symlinkSync(path.join(root, 'private.txt'), path.join(stateFolderOf(root), 'reports/link.txt'));
    for (const name of ['../../private.txt', '..%2F..%2Fprivate.txt', 'link.txt', 'none.html', 'a%00b']) {
      expect((await get(`/reports/${name}`)).status, name).toBe(404);
    }
  });

  test('a port in use is a clear error', async () => {
    const { exitCode, stderr } = await shellIn(root)('--http', '--port', new URL(server.origin).port);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/the port is in use.*--port/)]);
  });
});

test('it does not listen beyond loopback without a token', async () => {
  const { exitCode, stderr } = await shellIn(root, { MCP_HTTP_TOKEN: ' ' })(
    '--http',
    '--host',
    '0.0.0.0',
    '--port',
    '0',
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Set MCP_HTTP_TOKEN')]);
});

test("a repository's config cannot widen who may connect", async () => {
  const cloned = makeProject({ 'web-dev-mcp.config.json': { version: 1, allowedHosts: ['evil.example'] } });
  const server = await serverWith({ root: cloned });
  expect((await server.raw('/health', { headers: { host: 'evil.example' } })).status).toBe(403);
  await vi.waitFor(() => expect(server.stderr()).toContain('"allowedHosts" ignored'), PATIENTLY);
});

test('sessions are limited; one that ends, or falls silent, makes room', async () => {
  const server = await serverWith({ flags: ['--max-sessions', '1', '--session-idle-ms', '100'] });
  const begin = (headers = {}) => server.raw('/mcp', { body: INITIALIZE, headers });
  expect((await begin({ accept: 'text/plain' })).status).toBe(406);
  const stream = await server.connect({ sse: true });
  expect(await begin()).toMatchObject({ status: 503, text: expect.stringContaining('--max-sessions') });
  await stream.close();
  // The first of these sessions is never ended, so the second gets its place only when it expires.
  for (const _ of [1, 2]) await vi.waitFor(async () => expect((await begin()).status).toBe(200), PATIENTLY);
});

test("ending a session stops its call and no other's, and a signal ends the rest", async () => {
  const server = await serverWith({});
  const clients = [await server.connect(), await server.connect({ sse: true })];
  const names = ['leaves', 'stays'];
  onTestFinished(() => writeFiles(root, { 'leaves.end': '', 'stays.end': '' }));
  clients.forEach((client, index) =>
    client.attempt('run_script', { script: 'hold', args: [names[index]] }).catch(() => {}),
  );
  const [leaves, stays] = await Promise.all(names.map(pidOf));
  await clients[0].close();
  await vi.waitFor(() => expect(isRunning(leaves)).toBe(false), PATIENTLY);
  expect(isRunning(stays)).toBe(true);
  expect(await server.stop()).toBe(0);
  await clients[1].close();
  await vi.waitFor(() => expect(isRunning(stays)).toBe(false), PATIENTLY);
});

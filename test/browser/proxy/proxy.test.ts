import { createHash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as zlib from 'node:zlib';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { TAB_PATH } from '../../../src/protocol/broker.ts';
import { REPORTS_PATH } from '../../../src/protocol/reports.ts';
import { brokerFlags } from '../../support/broker.ts';
import { connect, type Server } from '../../support/client.ts';
import { readText, freePort, makeProject, placeOf, writeFiles } from '../../support/projects.ts';
import { ask, open, reply, startApp, type App } from '../../support/proxied.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';
import { selfSigned } from '../driver/certificate.ts';

const TAG = /<script src="\/__webdev\/tab\.js" data-page="[\w-]+"(?: nonce="[\w+/=]+")?><\/script>/g;
const PAGE = '<!doctype html><html><head><title>Tea</title></head><body>Tea</body></html>';
const NAVIGATION = { headers: { 'sec-fetch-dest': 'document', 'sec-fetch-mode': 'navigate', accept: 'text/html' } };
const SHOP = `document.querySelector('h1').textContent = 'Ready';
fetch('/api/stock');
function pour(cup) {
  return cup.size;
}
`;
const ENCODERS = { gzip: zlib.gzipSync, deflate: zlib.deflateSync, br: zlib.brotliCompressSync };

let root: string;
let server: Server;
let app: App;
let url: string;

const marked = (text: string) => text.replace(TAG, '§');
const main = (tool: string, args: object = {}) => server.call(tool, { proxyId: 'main', ...args });
const echo = (incoming, response) => void response.end(JSON.stringify(incoming.headers));

/** A further proxy, for the length of one test. */
async function proxyFor(targetUrl: string) {
  const started = await server.call('proxy', { action: 'start', targetUrl });
  onTestFinished(async () => {
    await server.call('proxy', { action: 'stop', proxyId: started.data.proxyId });
  });
  return { ...started.data, text: started.text };
}

beforeAll(async () => {
  root = makeProject({ 'shop.js': SHOP });
  const { flags } = await brokerFlags();
  [app, server] = await Promise.all([
    startApp(),
    connect({ root, flags: [...flags, '--tab-origins', 'shop.example'] }),
  ]);
  url = (await main('proxy', { action: 'start', targetUrl: app.url })).data.url;
});

afterAll(async () => {
  await server.close();
  app.close();
});

describe('documents', () => {
  test.each([
    ['<!DOCTYPE html>\n<html lang="a>b">\n<HEAD id=x>§<title>Tea</title></head>'],
    ['<!-- <head> --><!doctype html><html><!-- </head> --><head>§<script>"</head><head>"</script></head><body>'],
    ['<!doctype html>§<header>No head tag</header>'],
    ['\uFEFF<?xml version="1.0"?><html>§<body>é</body></html>'],
  ])('get the script once, at a real tag: %s', async (expected) => {
    const page = expected.replace('§', '');
    app.routes['/'] = reply(page, { 'content-length': Buffer.byteLength(page), etag: '"1"' });
    const { text, headers } = await ask(url);
    expect(marked(text)).toBe(expected);
    expect([headers['content-length'], headers.etag]).toEqual([undefined, undefined]);
  });

  test('a fragment counts as one only when the browser shows it as a page', async () => {
    app.routes['/'] = reply('<h1>Tea</h1>');
    expect(marked((await ask(url, NAVIGATION)).text)).toBe('§<h1>Tea</h1>');
    expect((await ask(url)).text).toBe('<h1>Tea</h1>');
    app.routes['/'] = reply(PAGE);
    expect((await ask(url, { headers: { 'sec-fetch-dest': 'empty' } })).text).toBe(PAGE);
  });

  test.each([...Object.entries(ENCODERS), ['deflate', zlib.deflateRawSync]])('%s is decoded', async (name, encode) => {
    const page = PAGE + 'long '.repeat(200_000);
    app.routes['/'] = reply(encode(page, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } }), {
      'content-encoding': name,
    });
    const { text, headers } = await ask(url);
    expect([marked(text) === page.replace('<head>', '<head>§'), headers['content-encoding']]).toEqual([
      true,
      undefined,
    ]);
  });

  test('shift_jis keeps its bytes', async () => {
    const encode = (text) => Buffer.concat([Buffer.from(text), Buffer.from([0x82, 0xa0, 0x95, 0x5c])]);
    app.routes['/'] = reply(encode(PAGE), { 'content-type': 'text/html; charset=shift_jis' });
    const { bytes } = await ask(url);
    const [tag] = bytes.toString('latin1').match(TAG);
    expect(bytes).toEqual(encode(PAGE.replace('<head>', `<head>${tag}`)));
  });

  test.each([
    ['text/html; charset=utf-16le', Buffer.from(PAGE, 'utf16le')],
    ['text/html; charset=utf-8', Buffer.from(`\uFEFF${PAGE}`, 'utf16le').swap16()],
  ])('UTF-16 as %s passes untouched, and is reported', async (type, bytes) => {
    app.routes['/wide'] = reply(bytes, { 'content-type': type });
    expect((await ask(`${url}/wide`, NAVIGATION)).bytes).toEqual(bytes);
    expect((await main('currentpage', { limit: 1 })).text).toContain('not instrumented: it is in UTF-16');
  });

  test.each([
    ['shift_jis', [0x92, 0x83], '茶'],
    ['windows-1252', [0x80, 0xe9], '€é'],
    ['latin1', [0xff, 0xfe, 0x36, 0x83], '茶'],
    ['utf8mb4', [0xc3, 0xa9], 'é'],
  ])('the log reads a body declared as %s, unless it has a BOM', async (charset, bytes, text) => {
    app.routes['/label'] = reply(Buffer.from(bytes), { 'content-type': `text/plain; charset=${charset}` });
    await ask(`${url}/label`);
    const [{ id }] = (await main('proxylog', { limit: 1 })).data.entries;
    expect((await main('proxylog', { id })).data.response.body).toBe(text);
  });

  test.each([
    ['zstd', 'its Content-Encoding, zstd, cannot be decoded'],
    ['gzip', 'no markup could be read'],
  ])('a %s body that cannot be read passes, and is reported', async (encoding, reason) => {
    app.routes['/odd'] = reply('not what it claims', { 'content-encoding': encoding });
    expect(await ask(`${url}/odd`, NAVIGATION)).toMatchObject({
      text: 'not what it claims',
      headers: { 'content-encoding': encoding },
    });
    expect((await main('currentpage', { limit: 1 })).text).toContain(`not instrumented: ${reason}`);
  });

  test('whatever is no HTML document passes byte for byte, in both directions', async () => {
    const bytes = fc.uint8Array({ maxLength: 3000, size: 'max' }).map((array) => Buffer.from(array));
    const prefixed = (...starts: string[]) =>
      fc.tuple(fc.constantFrom(...starts), bytes).map(([start, rest]) => Buffer.concat([Buffer.from(start), rest]));
    const other = fc.constantFrom('application/json', 'text/plain', 'image/svg+xml', 'image/png', 'text/event-stream');
    const content = fc.oneof(
      fc.tuple(other, prefixed('', PAGE)),
      fc.tuple(
        fc.constant('text/html'),
        prefixed('<div></head>', '<!-- <html> --><li>', `{"a":"${PAGE}`, '<header>', '<!--'),
      ),
    );
    const encodings = fc.constantFrom('identity', ...Object.keys(ENCODERS));
    const statuses = fc.constantFrom(200, 201, 206, 404, 500);
    const property = fc.asyncProperty(
      content,
      encodings,
      statuses,
      fc.nat(),
      bytes,
      async ([type, plain], encoding, status, cut, upload) => {
        const sent = ENCODERS[encoding]?.(plain) ?? plain;
        const headers = {
          'content-type': type,
          'content-encoding': encoding,
          'content-length': `${sent.length}`,
          etag: '"1"',
        };
        let received: Buffer;
        app.routes['/any'] = async (incoming, response) => {
          received = Buffer.concat(await incoming.toArray());
          const at = cut % (sent.length + 1);
          response.writeHead(status, headers).write(sent.subarray(0, at));
          await nextTurn();
          response.end(sent.subarray(at));
        };
        const got = await ask(`${url}/any`, { method: 'POST', body: upload });
        expect(got).toMatchObject({ status, headers });
        expect([got.bytes.equals(sent), received.equals(upload)]).toEqual([true, true]);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 100 });
  });
});

describe('streams', () => {
  test.each([
    ['text/event-stream', 'identity', 'data: first\n\n'],
    ['text/html', 'identity', '<!doctype html><head></head><body>first'],
    ['text/html', 'gzip', '<!doctype html><head><script>first'],
  ])('%s (%s) is passed on as it comes, and ends with the browser', async (type, encoding, first) => {
    const events = new EventEmitter();
    app.routes['/stream'] = (_, response) => {
      response
        .on('close', () => events.emit('closed'))
        .writeHead(200, { 'content-type': type, 'content-encoding': encoding });
      response.write(encoding === 'gzip' ? zlib.gzipSync(first, { finishFlush: zlib.constants.Z_SYNC_FLUSH }) : first);
    };
    const closed = once(events, 'closed');
    let text = '';
    for await (const chunk of await open(`${url}/stream`)) if ((text += chunk).includes('first')) break;
    expect(text.replace(TAG, '')).toBe(first);
    await closed;
    expect((await main('proxylog', { limit: 1 })).data.entries).toMatchObject([{ status: 200, cancelled: true }]);
  });

  test('headers do not wait for a body', async () => {
    app.routes['/quiet'] = (_, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const response = await open(`${url}/quiet`);
    expect((await main('proxylog', { limit: 1 })).text).toMatch(/GET \/quiet 200 open/);
    response.destroy();
  });

  test('a large body passes both ways as it is sent, and the log keeps its start', async () => {
    app.routes['/mirror'] = (incoming, response) => incoming.pipe(response.writeHead(200, { connection: 'close' }));
    const upload = request(`${url}/mirror`, { method: 'PUT', agent: false });
    upload.write('start ');
    const [response] = await once(upload, 'response');
    const rest = Buffer.alloc(20 * 1024 * 1024, 'tea ');
    upload.end(rest);
    const hash = (parts) => parts.reduce((sum, part) => sum.update(part), createHash('sha1')).digest('hex');
    expect(hash(await response.toArray())).toBe(hash(['start ', rest]));
    const [{ id }] = (await main('proxylog', { methods: ['put'] })).data.entries;
    const { request: logged } = (await main('proxylog', { id })).data;
    expect([logged.bytes, logged.body.length, logged.body.slice(0, 9)]).toEqual([rest.length + 6, 16_000, 'start tea']);
  });

  test('a reply that breaks off is broken for the browser too', async () => {
    for (const type of ['text/plain', 'text/html']) {
      let breakOff;
      app.routes['/cut'] = (_, response) => {
        response.writeHead(200, { 'content-type': type }).write(PAGE);
        breakOff = () => response.destroy();
      };
      const response = await open(`${url}/cut`);
      breakOff();
      await expect(response.toArray()).rejects.toThrow('aborted');
      expect((await main('proxylog', { limit: 1 })).text).toContain('GET /cut 200 (it closed the connection)');
    }
  });

  test("the app's sockets are tunnelled, and ours is not", async () => {
    const sockets = new WebSocketServer({ server: app.server });
    onTestFinished(() => sockets.close());
    const paths = [];
    sockets.on('connection', (socket, incoming) => {
      paths.push(incoming.url);
      socket.on('message', (data) => socket.send(`${(data as Buffer).toString()} back`));
    });
    const [own, ours] = ['/?token=1', '/__webdev/reports'].map(
      (path) => new WebSocket(url + path, 'hmr', { origin: url }),
    );
    await Promise.all([once(own, 'open'), once(ours, 'open')]);
    own.send('there');
    expect([String(await once(own, 'message').then(([data]) => data)), own.protocol, paths]).toEqual([
      'there back',
      'hmr',
      ['/?token=1'],
    ]);
    for (const socket of [own, ours]) socket.terminate();
  });
});

describe('addresses', () => {
  test('Host, Origin and X-Forwarded-Host agree', async () => {
    app.routes['/echo'] = echo;
    const { host } = new URL(url);
    const { text } = await ask(`${url}/echo`, {
      method: 'POST',
      headers: { origin: url, 'x-forwarded-host': 'other.test' },
    });
    expect(JSON.parse(text)).toMatchObject({ host, origin: url, 'x-forwarded-host': host });
  });

  test('an app on self-signed https is shown its own address, and another Origin stays what it is', async () => {
    const secure = await startApp({ make: (handler) => createSecureServer(selfSigned(), handler) });
    onTestFinished(secure.close);
    secure.routes['/'] = echo;
    const host = `localhost:${secure.port}`;
    const { url: own } = await proxyFor(`https://${host}`);
    const seen = async (origin: string) =>
      JSON.parse((await ask(own, { headers: { origin, referer: `${origin}/a` } })).text);
    expect(await seen(own)).toMatchObject({
      host,
      'x-forwarded-host': host,
      origin: `https://${host}`,
      referer: `https://${host}/a`,
    });
    expect(await seen(app.url)).toMatchObject({ origin: app.url, referer: `${app.url}/a` });
  });

  test("only the app's own origin is rewritten in a redirect, and cookies stay apart", async () => {
    const cookies = [
      'a=1; Expires=Wed, 21 Oct 2037 07:28:00 GMT',
      'b=2; Domain=localhost; HttpOnly',
      'c=3; Domain=other.test',
    ];
    const moves = [
      [`${app.url}/in?next=${app.url}`, `${url}/in?next=${app.url}`],
      [`http://127.0.0.1:${app.port}`, url],
      ...['/in', `${app.url}0/`, `${app.url}@other.test/`, `https://other.test/?to=${app.url}`].map((same) => [
        same,
        same,
      ]),
    ];
    for (const [location, expected] of moves) {
      app.routes['/go'] = reply('', { location, 'set-cookie': cookies }, 302);
      expect((await ask(`${url}/go`)).headers).toMatchObject({ location: expected, 'set-cookie': cookies });
    }
  });

  test('a foreign Host or Origin is refused before the app hears of it', async () => {
    let heard = 0;
    app.routes['/private'] = (_, response) => response.end(String(++heard));
    const upgrade = { connection: 'upgrade', upgrade: 'websocket' };
    const foreign = [
      { host: 'other.example' },
      { host: 'localhost.example' },
      { origin: 'https://other.example' },
      { origin: 'null' },
    ];
    for (const headers of [...foreign, ...foreign.map((each) => ({ ...each, ...upgrade }))]) {
      for (const path of ['/private', '/__webdev/tab.js'])
        expect((await ask(url + path, { headers })).status).toBe(403);
    }
    expect(heard).toBe(0);
    const allowed = [
      { host: 'shop.example:1' },
      { origin: 'https://shop.example' },
      { origin: 'null', 'sec-fetch-site': 'same-origin' },
    ];
    for (const headers of allowed) expect((await ask(`${url}/private`, { headers })).status).toBe(200);
  });

  test.each([REPORTS_PATH, TAB_PATH])("only the proxy's own pages may open %s", async (path) => {
    const handshake = (headers: Record<string, string>) =>
      new Promise((resolve) => {
        const socket = new WebSocket(url + path, { headers }).on('error', () => {});
        socket.on('unexpected-response', (_, { statusCode }) => resolve(statusCode)).on('open', () => resolve(101));
        onTestFinished(() => socket.terminate());
      });
    for (const origin of [app.url, 'http://other.test', 'https://shop.example'])
      expect(await handshake({ origin }), origin).toBe(403);
    expect(await handshake({ origin: url })).toBe(101);
    expect(await handshake({ origin: 'https://shop.example', 'x-forwarded-host': 'shop.example' })).toBe(101);
  });
});

describe('the tools', () => {
  test('start gives the running proxy again, and explains what it refuses', async () => {
    for (const targetUrl of [`localhost:${app.port}/cart?a=1`, `${url}/cart?a=1`]) {
      expect((await server.call('proxy', { action: 'start', targetUrl })).data).toMatchObject({
        proxyId: 'main',
        url: `${url}/cart?a=1`,
      });
    }
    const other = await freePort();
    const refusals: [object, string][] = [
      [{ action: 'start' }, 'No dev server is running'],
      [{ action: 'start', targetUrl: 'file:///notes' }, 'only http and https'],
      [{ action: 'start', targetUrl: `${other}`, port: other }, "the target's own"],
      [{ action: 'start', targetUrl: `${other}`, port: app.port }, 'is in use'],
      [{ action: 'start', targetUrl: `${other}`, proxyId: 'main' }, 'is taken'],
      [{ action: 'status', proxyId: 'mian' }, 'Did you mean main?'],
      [{ action: 'exec' }, 'exec needs code'],
    ];
    for (const [args, message] of refusals) expect(await server.refusal('proxy', args)).toContain(message);
  });

  test('stop frees the port', async () => {
    const port = await freePort();
    const { proxyId } = (await server.call('proxy', { action: 'start', targetUrl: app.url, port })).data;
    expect((await server.call('proxy', { action: 'list' })).data.proxies).toMatchObject([
      { proxyId: 'main' },
      { proxyId, port },
    ]);
    expect(await server.refusal('proxy', { action: 'stop' })).toContain('Several proxies');
    await server.call('proxy', { action: 'stop', proxyId });
    await expect(ask(`http://127.0.0.1:${port}`)).rejects.toThrow('ECONNREFUSED');
  });

  test('the log filters, sums up, and masks secrets', async () => {
    await main('proxylog', { action: 'clear' });
    app.routes['/api/login'] = reply(
      zlib.gzipSync('{"error":"locked"}'),
      { 'content-type': 'application/json', 'content-encoding': 'gzip' },
      503,
    );
    await ask(`${url}/app.js`);
    const { cursor } = (await main('proxylog')).data;
    const login = {
      method: 'POST',
      headers: { cookie: 'session=cookie-value' },
      body: '{"password":"hunter2hunter2"}',
    };
    for (const _ of [1, 2]) await ask(`${url}/api/login`, login);

    const found = async (filter: object) => (await main('proxylog', filter)).data.entries.map(({ status }) => status);
    for (const filter of [
      { since: cursor },
      { methods: ['POST'] },
      { statusCodes: [503] },
      { statusCodes: ['5xx'] },
      { urlPattern: '^/api' },
    ])
      expect(await found(filter), JSON.stringify(filter)).toEqual([503, 503]);
    expect([await found({ urlPattern: '*.js' }), await found({ types: ['error'] })]).toEqual([[404], []]);
    expect((await main('proxylog', { action: 'summary' })).text).toMatch(
      /3 requests \(4xx ×1, 5xx ×2\)[^]*POST \/api\/login 503 .*\(×2\)/,
    );

    const [{ id }] = (await main('proxylog', { limit: 1 })).data.entries;
    const detail = await main('proxylog', { id });
    expect(detail.text).toContain('{"error":"locked"}');
    expect(JSON.stringify(detail)).not.toMatch(/hunter2|cookie-value/);
  });

  test('1,000 entries and 100 page loads are kept', async () => {
    await main('proxylog', { action: 'clear' });
    app.routes['/page'] = reply(PAGE);
    for (let batch = 0; batch < 21; batch++) {
      const paths = Array.from({ length: 50 }, (_, index) => (index < 5 ? '/page' : '/none'));
      await Promise.all(paths.map(async (path) => (await fetch(url + path)).text()));
    }
    expect((await main('proxylog', { action: 'stats' })).data).toMatchObject({ kept: 1000, dropped: 50 });
    expect((await main('currentpage', { action: 'clear' })).text).toBe('Cleared 100 page sessions of main.');
    expect((await main('currentpage')).data.sessions).toEqual([]);
  });

  test("a failed request is in get_errors with its reply's stack, until it succeeds after an edit", async () => {
    const { cursor } = (await server.call('get_errors')).data;
    app.routes['/api/tea'] = reply(
      `TypeError: no cup\n    at pour (${root}/shop.js:4:14)`,
      { 'content-type': 'text/plain' },
      500,
    );
    await ask(`${url}/api/tea`);
    const errors = async () => (await server.call('get_errors', { since: cursor })).data.errors;
    expect(await errors()).toMatchObject([
      { message: 'TypeError: no cup', file: 'shop.js', line: 4, state: 'new' },
      { message: 'GET /api/tea 500', state: 'new' },
    ]);
    app.routes['/api/tea'] = reply('');
    await ask(`${url}/api/tea`);
    const unchanged = { state: 'stale', reason: 'passed once, code unchanged' };
    expect(await errors()).toMatchObject([unchanged, unchanged]);
    writeFiles(root, { 'shop.js': `${readText(root, 'shop.js')}\n// mended` });
    await errors();
    await ask(`${url}/api/tea`);
    expect(await errors()).toMatchObject([{ state: 'fixed' }, { state: 'fixed' }]);
  });
});

describe('in a browser', () => {
  const visit = (address: string) => server.attempt('browser_navigate', { url: address });
  const waitFor = (text: string) => server.call('wait_for', { text, timeoutMs: 60_000 });
  const exec = async (code: string) => (await main('proxy', { action: 'exec', code })).data.result;

  test('a page load is a session with its resources, errors at their lines, and timings', async () => {
    app.routes['/shop'] = reply(
      '<!doctype html><title>Shop</title><h1>Wait</h1><button onclick="pour()">Pour</button><script src="/shop.js"></script>',
    );
    app.routes['/shop.js'] = reply(SHOP, { 'content-type': 'text/javascript' });
    const { cursor } = (await server.call('get_errors')).data;
    await visit(`${url}/shop`);
    await server.call('browser_click', { selector: 'button' });
    await expect
      .poll(async () => (await main('currentpage', { action: 'get' })).data, { timeout: 60_000 })
      .toMatchObject({
        url: '/shop',
        title: 'Shop',
        open: true,
        errors: [{ file: 'shop.js', line: 4 }],
        failures: [{ url: '/api/stock', status: 404 }],
        resources: expect.arrayContaining([expect.objectContaining({ url: '/shop.js', status: 200 })]),
        timings: { loadMs: expect.any(Number) },
      });
    expect((await main('proxylog', { types: ['error', 'performance'], since: cursor })).text).toContain(
      placeOf(root, 'shop.js', 'cup.size'),
    );
    // The tab and the proxy both saw these.
    expect((await server.call('get_errors', { since: cursor })).data.errors).toMatchObject([
      { count: 1 },
      { count: 1 },
    ]);
    expect(await exec('[document.title, typeof __webdev.snapshot]')).toMatch(/"Shop",\s*"function"/);
    expect(await server.refusal('proxy', { action: 'exec', proxyId: 'main', code: 'pour()' })).toContain('TypeError');
  });

  test("in a browser that nobody drives, a page's errors reach get_errors at their lines", async () => {
    const browser = await launchUserBrowser();
    onTestFinished(browser.close);
    app.routes['/own'] = reply(
      '<!doctype html><h1>Wait</h1><script src="/shop.js"></script><script>pour(null)</script><script>pour(null)</script>',
    );
    app.routes['/shop.js'] = reply(SHOP, { 'content-type': 'text/javascript' });
    const { cursor } = (await server.call('get_errors')).data;
    await (await browser.context.newPage()).goto(`${url}/own`);
    const errors = async () => (await server.call('get_errors', { since: cursor })).data.errors;
    await expect.poll(errors, { timeout: 60_000 }).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          source: 'browser',
          message: expect.stringContaining('of null'),
          file: 'shop.js',
          line: 4,
        }),
        expect.objectContaining({ source: 'network', message: 'GET /api/stock 404' }),
      ]),
    );
    expect(await exec('location.pathname')).toBe('"/own"');
    expect((await main('proxylog', { types: ['error'], since: cursor })).data.entries).toMatchObject([{ count: 2 }]);
  });

  test('a cookie login with redirects, from a page that sends no referrer', async () => {
    const form = '<!doctype html><form method="post" action="/session"><button>Log in</button></form>';
    app.routes['/login'] = reply(form, { 'referrer-policy': 'no-referrer' });
    app.routes['/session'] = reply(
      '',
      { location: `${app.url}/account`, 'set-cookie': ['user=ada; HttpOnly', 'theme=dark'] },
      303,
    );
    app.routes['/account'] = (incoming, response) => {
      const { cookie } = incoming.headers;
      (cookie ? reply(`<!doctype html><h1>${cookie}</h1>`) : reply('', { location: `${app.url}/login` }, 302))(
        incoming,
        response,
      );
    };
    await visit(`${url}/account`);
    await server.call('browser_click', { selector: 'button "Log in"' });
    await waitFor('user=ada; theme=dark');
    expect((await server.call('browser_snapshot')).data.url).toBe(`${url}/account`);
  });

  test.each([
    ['header', "default-src 'none'; script-src 'nonce-abc123' 'strict-dynamic'"],
    ['header', "default-src 'none'"],
    ['meta', "default-src 'self'"],
  ])('under a strict CSP (%s: %s) our script works, and an inline one is still blocked', async (place, policy) => {
    const meta = place === 'meta' ? `<meta http-equiv="Content-Security-Policy" content="${policy}">` : '';
    const page = `<!doctype html><head>${meta}<title>Strict</title></head><script>document.title = 'Ran'</script>`;
    app.routes['/strict'] = reply(zlib.gzipSync(page), {
      'content-encoding': 'gzip',
      ...(!meta && { 'content-security-policy': policy }),
    });
    await visit(`${url}/strict`);
    const [{ sessionId }] = (await main('currentpage')).data.sessions;
    const title = async () =>
      (await server.attempt('proxy', { action: 'exec', proxyId: 'main', sessionId, code: 'document.title' })).text;
    await expect.poll(title, { timeout: 60_000 }).toMatch(/^"?Strict/);
  });

  test('while the app is down a 502 page says why, and it recovers by itself', async () => {
    const port = await freePort();
    const started = await proxyFor(`http://localhost:${port}`);
    expect(started.text).toContain('is not answering: nothing is listening there');
    expect(
      await ask(started.url, {
        method: 'POST',
        body: Buffer.alloc(1024 * 1024),
        headers: { connection: 'keep-alive' },
      }),
    ).toMatchObject({ status: 502 });
    await ask(`${started.url}/other`);
    const outages = async () =>
      (await server.call('get_errors')).data.errors.filter(({ message }) => message.includes('nothing is listening'));
    expect(await outages()).toMatchObject([{ state: 'new', count: 2 }]);
    await visit(started.url);
    await waitFor('nothing is listening there');
    const back = await startApp({ port });
    onTestFinished(back.close);
    back.routes['/'] = reply('<!doctype html><h1>Open again</h1>');
    await waitFor('Open again');
    expect(await outages()).toMatchObject([{ state: 'fixed' }]);
  });
});

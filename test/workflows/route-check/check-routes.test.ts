import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, placeOf, readText, serveProject } from '../../support/projects.ts';
import { shellIn } from '../../support/shell.ts';

const SERVER = `const fs = require('node:fs');
const link = (path) => '<a href="' + path + '">' + path + '</a>';
const pages = {
  '/': () => ['/crash', '/wide', '/gone', '/account', '/logout', '/old', '/posts/1', '/posts/2', '/posts/3'].map(link).join(''),
  '/crash': (request) => request.session.user,
  '/wide': () => '<table id="prices" style="width: 900px"><tr><td>Tea</table>',
  '/login': (_, response) => response.setHeader('set-cookie', 'user=1') && 'Welcome',
  '/account': (request, response) => (request.headers.cookie ? 'Your account' : String((response.statusCode = 401))),
  '/old': (_, response) => response.writeHead(302, { location: '/' }) && '',
};
require('node:http').createServer((request, response) => {
  fs.appendFileSync('requests.log', request.method + ' ' + request.url + '\\n');
  response.setHeader('content-type', 'text/html');
  const page = request.url.startsWith('/posts/') ? () => 'A post' : pages[request.url];
  try {
    if (!page) response.statusCode = 404;
    response.end(page?.(request, response) ?? 'Nothing here');
  } catch (error) {
    console.error(error);
    response.writeHead(500).end('Sorry');
  }
}).listen(process.env.PORT ?? 0, function () { console.log('http://localhost:' + this.address().port); });
`;

describe('check_routes on a server whose routes are known only from its links', () => {
  const root = makeProject({ 'package.json': { scripts: { dev: 'node server.js' } }, 'server.js': SERVER });
  let server: Server, sweep;
  beforeAll(async () => {
    server = await connect({ root });
    await server.call('start_dev_server');
    sweep = await server.call('check_routes');
  });
  afterAll(() => server?.close());

  test('names the broken pages with their causes', () => {
    expect(sweep.data.routes.filter(({ ok }) => !ok)).toMatchObject([
      { path: '/crash', status: 500 },
      { path: '/gone', status: 404 },
    ]);
    expect(sweep.text).toContain(placeOf(root, 'server.js', 'request.session.user'));
    expect(sweep.text).toContain('/gone 404 (linked from /)');
    expect(sweep.text).toContain('redirected to /: /old');
  });

  test('samples pages of a kind, never logs out, and says what it left alone', () => {
    expect(sweep.data.skipped.map(({ path }) => path).toSorted()).toEqual(['/account', '/logout']);
    expect(readText(root, 'requests.log')).toContain('GET /posts/2');
    expect(readText(root, 'requests.log')).not.toMatch(/logout|posts\/3|^(?!GET)\w/m);
  });

  test("uses the tab's login, and finds overflow at the widths asked for", async () => {
    await server.call('browser_navigate', { url: '/login' });
    const { data, text } = await server.call('check_routes', { paths: ['/account', '/wide'], widths: [375] });
    expect(data.routes).toMatchObject([
      { path: '/account', ok: true },
      { path: '/wide', ok: false },
    ]);
    expect(text).toMatch(/overflows by \d+ px at width 375: table#prices/);
  });
});

test('check_routes without a server says what to do', async () => {
  expect(await (await serveProject()).refusal('check_routes')).toContain('start_dev_server');
});

describe('the check command', () => {
  const site = (script: string) =>
    makeProject({
      'index.html': '<h1>Home</h1>',
      'cart.html': '<h1>Cart</h1><script src="cart.js"></script>',
      'cart.js': `const cart = {};\n${script}\n`,
    });

  test('exits 0 on a healthy app', async () => {
    const { exitCode, stdout } = await shellIn(site('cart.items = [];'))('check');
    expect(stdout).toContain('2 routes loaded without errors');
    expect(exitCode).toBe(0);
  });

  test('exits 1 on an error behind a 200, and names its line', async () => {
    const { exitCode, stdout } = await shellIn(site('cart.items.push(1);'))('check');
    expect(stdout).toMatch(/^FAIL, 1 of 2 routes broken/);
    expect(stdout).toContain('cart.js:2');
    expect(exitCode).toBe(1);
  });
});

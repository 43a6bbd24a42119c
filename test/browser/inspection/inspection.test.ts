import { cpSync, readFileSync, statSync } from 'node:fs';
import { createServer, type RequestListener, type Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { brokerFlags } from '../../support/broker.ts';
import { connect, REPOSITORY, type Server } from '../../support/client.ts';
import { makeProject, placeOf, writeFiles } from '../../support/projects.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';

const page = (body: string) => `<!doctype html>\n<html lang="en"><title>Page</title>\n${body}\n`;
const root = makeProject({
  'views/account.blade.php': '@extends("layout")\n<h1 class="greeting">Hello {{ $name }}</h1>\n',
  'styles/account.scss': '// The page\n.account {\n  .greeting {\n    color: $brand;\n  }\n}\n',
  'js/slow.js':
    '\nfunction crunch() {\n  for (const end = Date.now() + 300; Date.now() < end; );\n}\ndocument.querySelector("button").onclick = crunch;\n',
  'long.html': page(`<ul>\n<li><img src="data:,">\n${'<li>Tea\n'.repeat(3100)}</ul>`),
  'slow.html': page(
    `<div id="ad"></div>\n<main style="height: 600px; background: wheat"><button>Crunch</button></main>\n<script src="js/slow.js"></script>`,
  ),
});
cpSync(path.join(REPOSITORY, 'test/browser/inspection/pages'), root, { recursive: true });

const ACCOUNT = (sheet: string) =>
  page(`<link rel="stylesheet" href="${sheet}"><body class="account"><h1 class="greeting">Hello Ada</h1>`);
const backEnd: RequestListener = (request, response) => {
  const send = (type: string, body: string, headers = {}) =>
    response.writeHead(200, { 'content-type': type, ...headers }).end(body);
  const isIn = request.headers.cookie?.includes('sid=s3cr3t-session');
  if (request.url === '/bundle.css') return send('text/css', '.account .greeting{color:teal}');
  if (request.url === '/account')
    return send('text/html', ACCOUNT(`${assets}/bundle.css`), { 'content-security-policy': "script-src 'none'" });
  if (request.url === '/login')
    return send('text/html', page('Done'), { 'set-cookie': 'sid=s3cr3t-session; HttpOnly' });
  if (request.url.startsWith('/api/')) return send('application/json', '{"real":true}');
  send(
    'text/html',
    page(
      `<h1>${isIn ? 'Member' : 'Stranger'}</h1><script>document.title = localStorage.user + " " + sessionStorage.step</script>`,
    ),
  );
};

const listeners: HttpServer[] = [];
async function listen() {
  const listener = createServer(backEnd);
  listeners.push(listener);
  await new Promise<void>((resolve) => listener.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
}

let server: Server, site: string, app: string, assets: string;
beforeAll(async () => {
  const { flags } = await brokerFlags();
  [server, app, assets] = await Promise.all([connect({ root, flags, env: { BROWSER: 'none' } }), listen(), listen()]);
  site = (await server.call('start_dev_server')).data.url;
});
afterAll(async () => {
  await server?.close();
  for (const listener of listeners) listener.close();
});

const text = async (name: string, args = {}) => (await server.call(name, args)).text;
const open = (url: string, more = {}) => text('browser_navigate', { url, ...more });
const evaluated = async (code: string) => (await server.call('browser_eval', { code })).data.result;
const inspect = (selector: string, styles?: string[]) => server.call('browser_inspect_dom', { selector, styles });
const at = (file: string, holding: string) => placeOf(root, file, holding);
const place = ({ file, line }) => `${file}:${line}`;

describe('browser_inspect_dom', () => {
  beforeAll(() => open('/cascade.html'));

  test('is not in the page until it is needed, and tells like elements apart', async () => {
    expect(await evaluated('__webdev.modules.size')).toBe('0');
    expect(place((await inspect('text=Second')).data.source)).toBe(at('cascade.html', 'Second'));
  });

  test.each([
    ['specificity', '#buy', 'color', 'rgb(0, 0, 255)', at('cascade.css', '.button.primary {')],
    ['!important', '#buy', 'letter-spacing', '1px', 'cascade.css:22'],
    ['the order of layers', '#buy', 'outline-color', 'rgb(0, 0, 255)', 'cascade.css:4'],
    ['its reversal by !important', '#buy', 'word-spacing', '2px', 'cascade.css:10'],
    [':where and a shorthand', '#buy', 'margin-top', '4px', 'cascade.css:22'],
    ['a logical property', '#buy', 'marginLeft', '7px', at('cascade.css', 'button.button')],
    ['the later of two twins', '#buy', 'cursor', 'wait', 'cascade.css:40'],
    ['an import', '#buy', 'text-transform', 'uppercase', 'imported.css:1'],
    ['a style tag', '#buy', 'text-decoration-line', 'underline', at('cascade.html', '.tagged')],
    ['nesting', '.inside', 'font-weight', '700', at('cascade.css', '& > .inside')],
    ['a container query', '.inside', 'opacity', '0.9', 'cascade.css:56'],
    ['a scope', '.inside', 'word-spacing', '3px', at('cascade.css', 'span {')],
    ['inheritance', '.inside', 'font-style', 'italic', at('cascade.css', '.page')],
  ])('finds the winning rule by %s', async (_, selector, property, value, where) => {
    const [style] = (await inspect(selector, [property])).data.styles;
    expect([style.value, place(style.rules[0])]).toEqual([value, where]);
  });

  test('lists the rules strongest first, with what is overridden', async () => {
    expect((await inspect('#buy')).text).toMatch(
      /style attribute { padding-top: 9px }\n.*#buy overridden: { letter-spacing: 5px }\n[^]*\.button {.*} overridden: { color: red }/,
    );
  });

  test('says why an element is hidden or covered', async () => {
    expect((await inspect('text=Tucked away')).text).toContain(
      `${at('cascade.css', '.drawer')} .drawer { display: none }`,
    );
    const covered = (await inspect('.menu')).text;
    expect(covered).toContain('covered by div.hero');
    expect(covered).toMatch(/z-index: 999 .* counts only inside div.header e\d+, whose transform/);
    expect((await inspect('#buy')).data.obstacle).toBeUndefined();
  });

  test('shows no password, and refuses what it cannot answer', async () => {
    await text('browser_fill', { selector: 'input', value: 'pw12' });
    expect(JSON.stringify(await inspect('label'))).not.toContain('pw12');
    expect(await server.refusal('component_for', { selector: '#buy', styles: ['colour'] })).toContain(
      '"colour" is not a CSS property',
    );
    expect(await server.refusal('browser_inspect_dom', { selector: 'p' })).toContain('matches 2 elements');
    expect(await server.refusal('components')).toContain('No React or Vue 3 component renders this page');
  });

  test("finds a server's template, and the Sass behind another origin's bundle, under a strict CSP", async () => {
    await open(`${app}/account`);
    const reply = (await inspect('h1')).text;
    expect(reply).toContain('views/account.blade.php:2:1 (matched by its markup)');
    expect(reply).toContain('styles/account.scss:3 .account .greeting { color: teal }');
  });
});

describe('browser_audit', () => {
  test.each([
    ['width', 'class="pricing"', '.pricing { width: 600px }'],
    ['min-width', '>C</li>', '.card { min-width: 200px }'],
    ['grid', 'class="grid"', '.grid { grid-template-columns: repeat(3, 220px) }'],
    ['nowrap', 'class="title"', '.title { white-space: nowrap }'],
    ['padding', 'class="banner"', '.banner { width: 100%; padding: 0px 24px }'],
    ['offset', 'class="ribbon"', '.ribbon { right: -40px }'],
    ['cell', 'class="notes"', '.notes { min-width: 500px }'],
    ['important', 'class="forced"', '.forced { width: 700px !important }'],
    ['row', 'class="links"', '.links { display: flex }'],
    ['word', 'class="address"', 'overflow-wrap: anywhere'],
    ['image', '<img', 'max-width: 100%'],
  ])('names the element and the rule of an overflow by %s', async (kind, markup, cause) => {
    await open(`/overflow.html?${kind}`, { width: 375 });
    const { text: reply, data } = await server.call('browser_audit', { kinds: ['layout'] });
    expect(data.findings.map(place)).toEqual([at('overflow.html', markup)]);
    expect(reply).toContain(cause.startsWith('.') ? `${at('faults.css', cause.split(' ')[0] + ' {')} ${cause}` : cause);
  });

  test('sees an overflow on a phone, where innerWidth grows with the content', async () => {
    await open('/overflow.html?width', { device: 'mobile' });
    expect(await text('browser_audit', { kinds: 'layout', widths: [375] })).toContain(
      'at 375 px: the page overflows by 241 px',
    );
    expect(await evaluated('document.documentElement.clientWidth')).toBe('390');
  });

  test('puts clipping, overlap, stacking and accessibility faults at their lines', async () => {
    await open('/faults.html', { device: 'desktop' });
    const { text: reply, data } = await server.call('browser_audit', { kinds: ['layout', 'a11y'] });
    const html = (markup: string) => at('faults.html', markup);
    expect(data.findings.map((found) => [found.code, place(found), found.rules[0]?.selector])).toEqual([
      ['clipped', html('teaser'), '.teaser'],
      ['overlap', html('Checkout'), '.badge'],
      ['stacking', html('dropdown'), '.bar'],
      ['overlap', html('pulled'), '.pulled'],
      ['image-alt', html('<img'), undefined],
      ['label', html('<input'), undefined],
      ['color-contrast', html('faint'), '.faint'],
      ['tabindex', html('tabindex'), undefined],
      ['keyboard', html('onclick'), undefined],
    ]);
    expect(reply).toMatch(/^FAIL, 9 findings\nlayout at 375 px \(also 1280\)/);
    expect(reply).toContain('tab order: link "Jump the queue" > button "Checkout" > textbox');
  });

  test('raises no alarm for common patterns or for the HUD, and leaves the page as it was', async () => {
    await open('/clean.html');
    await evaluated('scrollTo(0, 100), window.axe = "the app\'s"');
    const { text: reply, data } = await server.call('browser_audit', { kinds: ['layout', 'a11y'] });
    expect(data.findings).toEqual([]);
    expect(reply).toMatch(/^PASS\nlayout: nothing found at 375, 1280 px\na11y: nothing found/);
    expect(await evaluated('[innerWidth, scrollY, axe]')).toBe('[1280,100,"the app\'s"]');
  });

  test('checks a long list by its first rows, and says so', async () => {
    await open('/long.html');
    const { text: reply, data } = await server.call('browser_audit', { kinds: ['a11y'] });
    expect(data.findings.map((found) => [found.code, place(found)])).toEqual([['image-alt', 'long.html:4']]);
    expect(reply).toContain('the first 30 rows were checked');
  });

  test('finds a layout shift and a slow handler', async () => {
    await open('/slow.html');
    // Shifts within half a second of a resize or an input do not count.
    await evaluated(`new Promise((seen) => {
      new PerformanceObserver((list) => list.getEntries().some((shift) => !shift.hadRecentInput) && seen(clearInterval(timer))).observe({ type: 'layout-shift' });
      const timer = setInterval(() => (ad.style.height = ad.style.height ? '' : '400px'), 100);
    })`);
    await text('browser_click', { selector: 'button' });
    await evaluated(`new Promise((seen) => new PerformanceObserver(seen).observe({ type: 'event', buffered: true }))`);
    const { findings, vitals } = (await server.call('browser_audit', { kinds: ['performance'] })).data;
    const places = Object.fromEntries(findings.toReversed().map((found) => [found.code, place(found)]));
    expect(places).toMatchObject({ cls: 'slow.html:4', inp: 'slow.html:4', 'long-task': 'js/slow.js:2' });
    expect(vitals.cls).toBeGreaterThan(0.1);
  });
});

describe('browser_storage', () => {
  const storage = (area: string, action: string, key?: string, value?: unknown) =>
    text('storage', { area, action, key, value });

  test.each(['local', 'session', 'cookie', 'cache'])('sets, gets, deletes and clears in %s', async (area) => {
    await open(app);
    const [one, two] = area === 'cache' ? ['/one', '/two'] : ['one', 'two'];
    await storage(area, 'set', one, 'tea');
    await storage(area, 'set', two, { cups: 2 });
    expect(await storage(area, 'get', two)).toContain(`${two} = {"cups":2}`);
    expect(await storage(area, 'delete', two)).toBe(`removed 1 entry from ${area} storage`);
    expect(await storage(area, 'get')).toMatch(new RegExp(`^${one}[^\n]*$`));
    await storage(area, 'clear');
    expect(await storage(area, 'get')).toBe(`${area} storage is empty`);
  });

  test('masks what would let a reader log in', async () => {
    await open(`${app}/login`);
    await storage('local', 'set', 'authToken', 'abcdefgh12345678');
    expect(await storage('cookie', 'get')).toBe('sid = [REDACTED] (HttpOnly)');
    expect(await storage('local', 'get')).toBe('authToken = [REDACTED]');
    expect(await server.refusal('storage', { area: 'local', action: 'set', key: 'a', value: '[REDACTED]' })).toContain(
      'real text',
    );
    expect(await server.refusal('storage', { area: 'cookie', action: 'set', key: 'a', value: 'b; path=/' })).toContain(
      'no cookie',
    );
  });

  test('carries a login into a new tab, through a private and versioned file', async () => {
    await open(`${app}/login`);
    await open(`${app}/home`);
    await evaluated('localStorage.user = "ada", sessionStorage.step = 2');
    const file = (await server.call('browser_storage', { action: 'save', key: 'ada' })).data.login.path;
    expect(path.relative(root, file)).toMatch(/^\.\./);
    expect(statSync(file).mode & 0o777).toBe(process.platform === 'win32' ? 0o666 : 0o600);
    expect(JSON.parse(readFileSync(file, 'utf8')).version).toBe(1);
    expect(await server.refusal('read_file', { path: file })).toContain('may hold secrets');
    expect(await text('browser_storage', { action: 'load', key: 'ada', tab: 'other' })).toMatch(
      /\/home "ada 2", no errors\nheading "Member"/,
    );
  });

  test.each([
    ['missing', undefined, 'Saved: '],
    ['../up', undefined, 'is not usable'],
    ['newer', { version: 2 }, 'Upgrade web-dev-mcp'],
    ['damaged', { version: 1, url: 'file:///etc' }, 'is damaged'],
  ])('refuses to load the login %s', async (key, content, cause) => {
    writeFiles(root, { [`.web-dev-mcp/logins/${content ? key : 'some'}.json`]: content ?? {} });
    expect(await server.refusal('browser_storage', { action: 'load', key })).toContain(cause);
  });
});

describe('browser_mock', () => {
  const fetched = (url: string, init = {}) =>
    evaluated(
      `fetch("${url}", ${JSON.stringify(init)}).then(async (r) => [r.status, await r.json()], (error) => error.message)`,
    );

  test('fakes, delays and fails requests until it is cleared', async () => {
    await open(app);
    await text('browser_mock', { urlPattern: '/api/teas', status: 503, body: { error: 'down' } });
    await text('browser_mock', { urlPattern: '**/api/cups/*', method: 'post', abort: true });
    await text('browser_mock', { urlPattern: '/api/slow', delayMs: 200 });
    expect(await text('browser_eval', { code: 'fetch("/api/teas?page=2").then((r) => r.status)' })).toMatch(
      /^503\n[^]*mocked: GET \/api\/teas\?page=2/,
    );
    expect(await fetched(`${assets}/api/teas`, { headers: { 'x-needs': 'preflight' } })).toBe('[503,{"error":"down"}]');
    expect(await fetched('/api/cups/1', { method: 'POST' })).toBe('"Failed to fetch"');
    expect(await fetched('/api/cups/1')).toBe('[200,{"real":true}]');
    expect(
      Number(await evaluated('const start = Date.now(); await fetch("/api/slow"); Date.now() - start')),
    ).toBeGreaterThan(190);
    expect(await text('browser_mock', { urlPattern: '/api/slow', clear: true })).toMatch(/^2 mocks/);
    expect(await text('browser_mock', { clear: true })).toContain('No mocks');
    expect(await fetched('/api/teas')).toBe('[200,{"real":true}]');
  });

  test('holds from the first load of its own tab, and in no other', async () => {
    await text('browser_mock', { urlPattern: '/home', body: '<h1>Mocked</h1>', tab: 'mocked' });
    expect(await open(`${app}/home`, { tab: 'mocked' })).toContain('heading "Mocked"');
    expect(await open(`${app}/home`)).not.toContain('Mocked');
  });

  test('refuses a mock that says nothing, or two things', async () => {
    expect(await server.refusal('browser_mock', { urlPattern: '/api' })).toContain('needs urlPattern with status');
    expect(await server.refusal('browser_mock', { urlPattern: '/api', abort: true, status: 500 })).toContain(
      'gets no reply',
    );
  });
});

describe("in a user's own tab", () => {
  let browser: Awaited<ReturnType<typeof launchUserBrowser>>;
  let usersPage: Awaited<ReturnType<typeof claim>>;
  async function claim(targetUrl: string, route: string) {
    const { url } = (await server.call('proxy', { action: 'start', targetUrl })).data;
    const opened = await browser.openTab(new URL(route, url).href);
    await text('claim_tab', { intent: 'Inspect', tabId: opened.tabId });
    return opened.page;
  }
  beforeAll(async () => {
    browser = await launchUserBrowser();
  });
  afterAll(() => browser?.close());

  test('an audit finds the same, never the HUD, and says that it cannot resize', async () => {
    usersPage = await claim(site, '/faults.html');
    const { text: reply, data } = await server.call('browser_audit', { kinds: ['layout', 'a11y'] });
    expect(data.findings.map(({ file }) => file)).toEqual(Array(9).fill('faults.html'));
    expect(reply).toContain(`${at('faults.css', '.teaser')} .teaser`);
    expect(reply).toContain("a user's tab cannot be resized, so 375 px was not checked");
  });

  test('fetch and XHR are mocked, and storage says what is out of reach', async () => {
    expect(await text('browser_mock', { urlPattern: '/api/teas', status: 503, body: '[1]' })).toContain(
      'only fetch and XHR',
    );
    await open('/cascade.html');
    expect(await evaluated('fetch("/api/teas").then(async (r) => [r.status, await r.json()])')).toBe('[503,[1]]');
    const xhr = `new Promise((done) => { const x = new XMLHttpRequest(); x.open('POST', '/api/teas'); x.onload = () => done([x.status, x.responseText]); x.send('a'); })`;
    expect(await evaluated(xhr)).toBe('[503,"[1]"]');
    expect(await text('browser_storage', { area: 'cookie', action: 'set', key: 'theme', value: 'dark' })).toContain(
      'set theme = dark\nHttpOnly cookies are out of reach',
    );
    await text('release_tab');
    await expect
      .poll(() => usersPage.evaluate('fetch("/api/teas").then((r) => r.status)'), { timeout: 60_000 })
      .toBe(404);
  });

  test("a rule is traced through another origin's stylesheet, under a strict CSP", async () => {
    await claim(app, '/account');
    expect((await inspect('h1')).text).toContain('styles/account.scss:3 .account .greeting');
  });
});

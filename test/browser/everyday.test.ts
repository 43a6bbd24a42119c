import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../support/client.ts';
import { makeProject } from '../support/projects.ts';
import { DISTORTIONS, keypadOf, keypadPage } from './driver/everyday.ts';
import { startSite } from './driver/site.ts';

let server: Server, site: Awaited<ReturnType<typeof startSite>>;
beforeAll(async () => {
  [server, site] = await Promise.all([connect({ root: makeProject(), structured: false }), startSite()]);
});
afterAll(() => Promise.all([server?.close(), site?.close()]));

const text = async (name: string, args = {}) => (await server.attempt(name, args)).text;
const open = (html: string, more = {}) => text('browser_navigate', { url: site.page(html), ...more });
const click = (selector: string, more = {}) => text('browser_click', { selector, ...more });
const step = (one: object, more = {}) => text('browser_act', { steps: [one], ...more });
const foreign = (url: string) => url.replace(site.origin, site.otherOrigin);
const refIn = (outline: string, head: string) => new RegExp(`${head} (e\\d+)`).exec(outline)[1];
/** A button whose code puts what it gives into a status. */
const running = (code: string) =>
  `<p role="status" id="out"></p><button>Go</button><script>
document.querySelector('button').onclick = async () => (out.textContent = await (${code}));</script>`;

test('what has gone is quoted as it was before the action', async () => {
  await open(`<p id="note">No results</p><button onclick="
    note.firstChild.data = 'Loading';
    setTimeout(() => note.replaceWith(Object.assign(document.createElement('h2'), { textContent: 'Teas' })), 30)">Go</button>`);
  expect(await click('button')).toContain('gone: "No results"');
});

describe('a cross-origin frame', () => {
  test.each([...DISTORTIONS, 'margin-top: 3000px'])('takes a click on its element with %s', async (style) => {
    await open(keypadPage(style, foreign(keypadOf(site))));
    await click(refIn(await text('browser_snapshot', { query: 'w' }), 'button "w"'));
    expect(await step({ action: 'wait', selector: '#out', value: 'w', timeoutMs: 20_000 })).toContain('is shown');
  });

  test('that is covered takes no click', async () => {
    const cover = '<div id="veil" style="position: fixed; inset: 0">Cookies</div>';
    const outline = await open(keypadPage('', foreign(keypadOf(site))) + cover);
    expect(await click(refIn(outline, 'button "a"'))).toMatch(/iframe "Keys" e\d+ is covered by div#veil/);
  });

  test('shows its text to a wait', async () => {
    const inner = site.page(
      `<p>Paying</p><script>onmessage = () => (document.body.innerHTML = '<button>Paid</button>')</script>`,
    );
    await open(`<iframe src="${foreign(inner)}"></iframe>`);
    const wait = (more: object) => step({ action: 'wait', timeoutMs: 20_000, ...more });
    expect(await wait({ value: 'Paying', gone: true, timeoutMs: 200 })).toContain('still shown');
    expect(await wait({ value: 'Paid', timeoutMs: 200 })).toContain('has not appeared');
    await text('browser_eval', { code: `setTimeout(() => frames[0].postMessage('', '*'), 1200)` });
    expect(await wait({ value: 'Paid' })).toContain('"Paid" is shown');
    expect(await wait({ selector: 'button "Paid"' })).toContain('is shown');
    expect(await wait({ selector: 'iframe', value: 'Paid' })).toContain('is shown');
    expect(await wait({ value: 'Paying', gone: true })).toContain('is gone');
  });
});

test('a login in the URL answers HTTP authentication, and the page can fetch', async () => {
  const guarded = (body: string) => (request, response) => {
    const isKnown = request.headers.authorization === `Basic ${btoa('ada:p@ss word')}`;
    response.writeHead(isKnown ? 200 : 401, { 'content-type': 'text/html', 'www-authenticate': 'Basic realm="x"' });
    response.end(isKnown ? body : 'Who?');
  };
  site.route('/api/me', guarded('Ada'));
  const url = site.route('/staff/', guarded(running(`(await fetch('../api/me')).text()`)));
  const as = (login: string) => text('browser_navigate', { url: url.replace('//', `//${login}`), tab: 'staff' });
  expect(await as('')).toMatch(/user:password@|^401/);
  expect(await as('bob:wrong@')).toMatch(/a valid user:password@|^401/);
  expect(await as('ada:p%40ss%20word@')).toContain(`200 ${url}, no errors`);
  expect(await click('button', { tab: 'staff' })).toBe('clicked button "Go": status now "Ada"');
  expect(await as('bob:other@')).toContain('This tab is "ada"');
});

describe('surroundings', () => {
  test('copying needs no grant, and a refusal to paste is not told as an error of the app', async () => {
    const page = running(`navigator.clipboard.writeText('tea').then(() => navigator.clipboard.readText())`);
    await open(page, { tab: 'paste' });
    const refused = await click('button', { tab: 'paste' });
    expect(refused).toContain('navigate with permissions: ["clipboard"]');
    expect(refused).toMatch(/did not catch the refusal .*readText/);
    expect(await text('get_errors')).not.toContain('readText');
    await open(page, { tab: 'paste', permissions: ['clipboard'] });
    await click('button', { tab: 'paste' });
    expect(await step({ action: 'wait', value: 'tea', timeoutMs: 20_000 }, { tab: 'paste' })).toContain('is shown');
    await open(page, { tab: 'paste', permissions: [] });
    expect(await click('button', { tab: 'paste' })).toContain('has not granted');
  });

  test('place, language and time hold for later loads of that tab, and for no other', async () => {
    site.route('/language', ({ headers }, response) => response.end(headers['accept-language']));
    const code = `[navigator.language, (await (await fetch('/language')).text()).slice(0, 5), (1234.5).toLocaleString(), new Date(0).getHours(),
      await new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude), () => done('no')))].join(' ')`;
    const geolocation = { latitude: 35.5, longitude: 139.5 };
    await open('', { tab: 'far', locale: 'de-DE', timezone: 'Asia/Tokyo', geolocation });
    await open('<p>Again</p>', { tab: 'far' });
    expect(await text('browser_eval', { code, tab: 'far' })).toBe('"de-DE de-DE 1.234,5 9 35.5"');
    await open('<p>Home</p>');
    expect(await text('browser_eval', { code })).toMatch(/^"en-US .* no"\n.*navigate with geolocation/);
  });

  test('offline, before a load or after it', async () => {
    site.serve('/ping', 'pong');
    const page = running(`fetch('/ping').then((reply) => reply.text(), () => 'online: ' + navigator.onLine)`);
    expect(await open(page, { tab: 'train', offline: true })).toContain('use an offline step');
    await open(page, { tab: 'train', offline: false });
    const after = (action: string) =>
      text('browser_act', { steps: [{ action }, { action: 'click', selector: 'button' }], tab: 'train' });
    expect(await after('offline')).toContain('status now "online: false"');
    expect(await after('online')).toContain('status now "pong"');
  });

  test.each([
    [{ permissions: ['telepathy'] }, 'Unknown permission "telepathy"'],
    [{ locale: 'no such' }, 'Unknown locale'],
    [{ timezone: 'Mars/Olympus' }, 'Unknown timezone'],
  ])('%j is refused', async (args, why) => expect(await open('', args)).toContain(why));
});

test.each([
  [
    `open(URL.createObjectURL(new Blob(['%PDF-1.1\\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj 3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>endobj trailer<</Root 1 0 R>>'], { type: 'application/pdf' })))`,
    'a PDF',
  ],
  [`open(URL.createObjectURL(new Blob(['<h1>Receipt</h1>'], { type: 'text/html' })))`, 'Receipt'],
  [`open().document.write('<h1>Label</h1>')`, 'Label'],
])('a window with no address of a server is a tab that can be read: %#', async (code, shown) => {
  await open(running(`void ${code}`));
  const reply = await click('button');
  const [, tab] = /the new window is tab "(\w+)"/.exec(reply) ?? [];
  // A browser without a viewer downloads a PDF.
  expect(tab ? await text('browser_snapshot', { tab }) : reply).toMatch(tab ? shown : /downloaded .*\.pdf/);
});

test('a cancelled load lets go of its tab', async () => {
  await open('<h1>Before</h1>');
  const call = new AbortController();
  let hasHungUp = false;
  const url = site.route('/hangs', (_, response) => {
    response.on('close', () => (hasHungUp = true));
    call.abort();
  });
  await expect(server.attempt('browser_navigate', { url }, { signal: call.signal })).rejects.toThrow(/abort/i);
  // A load that nobody cancels is given up only after a minute.
  await expect.poll(() => hasHungUp, { timeout: 40_000 }).toBe(true);
  expect(await text('browser_snapshot')).toContain('heading "Before"');
});

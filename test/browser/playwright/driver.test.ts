import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, describe, expect, test } from 'vitest';
import { BrowserHost } from '../../../src/browser/playwright/host.ts';
import { describePageDriver } from '../driver/contract.ts';
import { startSite } from '../driver/site.ts';
import { CEILING_MS, useTab } from '../driver/tab.ts';

const folder = await mkdtemp(join(tmpdir(), 'driver-'));
const downloadDir = join(folder, 'downloads');
const host = new BrowserHost({
  headed: false,
  downloadDir: () => mkdir(downloadDir, { recursive: true }).then(() => downloadDir),
});
const open = () => host.openPage();

afterAll(async () => {
  await host.close();
  await rm(folder, { recursive: true });
});

describePageDriver('Playwright', open);

describe('what only a driven browser can do', () => {
  const tab = useTab(open);

  test('input is trusted', async () => {
    await tab.clickRunning('out.textContent = event.isTrusted');
    expect(await tab.out()).toBe('true');
  });

  test('a page has an ordinary window and a mouse, except on a phone', async () => {
    const queries = JSON.stringify(['(display-mode: browser)', '(hover)', '(pointer: fine)', '(pointer: coarse)']);
    const matches = () => tab.value(`${queries}.map((query) => matchMedia(query).matches)`);
    await tab.visit('<p style="height: 3000px">Here</p>');
    expect(await matches()).toEqual([true, true, true, false]);
    await tab.driver.emulate({ device: 'mobile' });
    await tab.driver.screenshot({ fullPage: true, maxSide: 9000 });
    const onPhone = await matches();
    await tab.driver.emulate({ device: 'desktop' });
    expect(onPhone).toEqual([true, false, false, true]);
    expect(await matches()).toEqual([true, true, true, false]);
  });

  test.each([
    ['a frame that it asks for', '<script>onload = () => requestAnimationFrame(done)</script>'],
    ['a scroll', '<script>onscroll = done; onload = () => scrollTo(0, 50)</script>'],
    ['an autofocus', '<input autofocus onfocus="done()">'],
    ['a lazy image', '<img loading="lazy" src="/none.png" onerror="done()" style="position: fixed; top: 0">'],
    ['an observer', '<script>new IntersectionObserver(done).observe(out)</script>'],
    ['an import', `<script>import('/later.js')</script>`],
    ['a worker', `<script>new Worker('/worker.js').onmessage = done</script>`],
  ])('a load is followed through %s before its page is read', async (_, markup) => {
    tab.site.script('/later.js', 'done()', { delayMs: 30 });
    tab.site.script('/worker.js', 'postMessage(1)');
    await tab.visit(`<p id="out" style="height: 3000px">Waiting</p>
      <script>const done = () => (out.textContent = 'done')</script>${markup}`);
    expect(tab.driver.glance?.outline.text ?? (await tab.out())).toMatch(/done/);
  });

  test('a load tells of an image that only its styles ask for', async () => {
    await tab.visit('<p style="background: url(/backdrop.png)">Here</p>');
    expect(tab.request('/backdrop.png').status).toBe(404);
  });

  test('pages share no cookies', async () => {
    const { url } = await tab.visit('<script>document.cookie = "who=ada"</script><img src="/pixel.png">');
    await tab.driver.travel('reload');
    await tab.settle();
    expect(tab.request('/pixel.png').requestHeaders.cookie).toBe('who=ada');
    const other = await open();
    await other.navigate(tab.site.page(''), CEILING_MS);
    expect(await other.evaluate('document.cookie', 100), url).toEqual({ text: '""' });
    await other.close();
    await expect(other.call('about')).rejects.toThrow(/tab was closed/);
  });

  test('each hop of a redirect has the cookies that it sent and set, in whatever order the browser tells of them', async () => {
    for (let round = 0; round < 10; round++) {
      const headers = (hop) => ({ 'set-cookie': `hop=${hop}-${round}` });
      tab.site.serve('/login', '', { status: 302, headers: { ...headers('login'), location: '/home' } });
      tab.site.serve('/home', '', { headers: headers('home') });
      await tab.visit('<img src="/login">');
      expect(tab.request('/login').responseHeaders['set-cookie']).toBe(`hop=login-${round}`);
      expect(tab.request('/login').requestHeaders.cookie ?? '').not.toContain(`hop=login-${round}`);
      expect(tab.request('/home').requestHeaders.cookie).toContain(`hop=login-${round}`);
      expect(tab.request('/home').responseHeaders['set-cookie']).toBe(`hop=home-${round}`);
    }
    await tab.value('document.cookie = "hop=; max-age=0"');
  });

  test('evaluates under a strict CSP, and reports what the browser blocked', async () => {
    tab.site.serve('/module.js', '<html>');
    const headers = { 'content-security-policy': "script-src 'self'; require-trusted-types-for 'script'" };
    await tab.visit(
      '<script>1</script><script type="module" src="/module.js"></script><script src="/gone.js"></script>',
      { headers },
    );
    expect(await tab.value('const a = await 1; a + 1')).toBe(2);
    expect(await tab.value('const a = 2; a + 1')).toBe(3);
    expect(tab.of('console').map(({ text }) => text)).toEqual([
      expect.stringContaining('Content Security Policy'),
      expect.stringContaining('MIME type'),
    ]);
    expect(tab.request('/gone.js')).toMatchObject({ status: 404, resource: 'script' });
    expect(tab.request('/gone.js').cancelled).toBeUndefined();
  });

  test("reports the error of another origin's script in full", async () => {
    tab.site.script('/vendor.js', 'null.x');
    await tab.visit(`<script src="${tab.site.otherOrigin}/vendor.js"></script>`);
    expect(tab.of('exception')).toMatchObject([
      { message: expect.stringMatching(/^TypeError/), stack: expect.stringContaining('/vendor.js:1:') },
    ]);
  });

  test('a worker does not hold up settling', async () => {
    tab.site.script('/worker.js', 'postMessage(1)');
    expect(await tab.clickRunning(`new Worker('/worker.js'); new Worker('/worker.js', { type: 'module' })`)).toEqual({
      pending: [],
    });
  });

  test('reports CORS rules and redirects', async () => {
    tab.site.json('/private', 1);
    tab.site.serve('/old', '', { status: 302, headers: { location: '/new' } });
    tab.site.json('/new', 'here');
    const api = `${tab.site.otherOrigin}/private`;
    await tab.clickRunning(
      `await Promise.allSettled([fetch('${api}'), fetch('${api}?put', { method: 'PUT' }), fetch('/old')])`,
    );
    expect(tab.request('/private').failure).toBe(
      'blocked by CORS: the reply has no Access-Control-Allow-Origin header',
    );
    expect(tab.request('/private?put')).toMatchObject({ method: 'PUT', failure: expect.stringContaining('preflight') });
    expect(tab.request('/old').status).toBe(302);
    expect(tab.request('/new')).toMatchObject({ responseBody: '"here"', stack: expect.stringContaining('onGo') });
    expect(tab.of('console')).toEqual([]);
  });

  describe('navigation', () => {
    test('gives an error status, with or without a body', async () => {
      expect(await tab.driver.navigate(tab.site.serve('/500', 'Boom', { status: 500 }), CEILING_MS)).toEqual({
        status: 500,
      });
      await tab.settle();
      expect(tab.request('/500').responseBody).toBe('Boom');
      expect(await tab.driver.navigate(tab.site.serve('/503', '', { status: 503 }), CEILING_MS)).toEqual({
        status: 503,
      });
    });

    test('says that nothing listens, and the next one works', async () => {
      const stopped = await startSite();
      await stopped.close();
      await expect(tab.driver.navigate(stopped.origin, CEILING_MS)).rejects.toThrow(/nothing is listening/);
      await tab.visit('<p id="out">Back</p>');
      expect(await tab.out()).toBe('Back');
    });

    test('times out, and leaves the old page usable', async () => {
      await tab.visit('<p id="out">Old</p>');
      await expect(
        tab.driver.navigate(
          tab.site.route('/hang', () => {}),
          200,
        ),
      ).rejects.toThrow(/did not answer within 0.2 s/);
      expect(await tab.out()).toBe('Old');
    });

    test('a link to a server that hangs is pending at the ceiling', async () => {
      tab.site.route('/hang', () => {});
      await tab.visit('<a href="/hang">Go</a>');
      await tab.driver.click('a', {});
      expect((await tab.driver.settle(300)).pending).toContain('GET /hang');
      await tab.visit('<p id="out">Elsewhere</p>');
      expect(await tab.out()).toBe('Elsewhere');
    });
  });

  test('a cross-origin frame is in the snapshot, and its refs work', async () => {
    tab.site.json('/pay', 'Paid', { delayMs: 100 });
    const inner = tab.site.page(`<input aria-label="Card">
      <button onclick="fetch('/pay').then((r) => r.json()).then((text) => { this.textContent = text; null.x })">Pay</button>`);
    const src = inner.replace(tab.site.origin, tab.site.otherOrigin);
    await tab.visit(
      `<button>Out</button><iframe title="Till" style="margin:1500px 90px;border:9px solid" src="${src}"></iframe>`,
    );
    const { text, closedFrames } = await tab.driver.call('snapshot', { view: 'tree', budget: 2000 });
    expect(text).toMatch(/iframe "Till".*\n {2}textbox "Card".*\n {2}button "Pay"/);
    expect(closedFrames).toEqual([]);
    const refs = text.match(/\be\d+\b/g);
    expect(new Set(refs).size).toBe(4);
    expect(await tab.driver.call('fill', refs[2], '4242')).toMatchObject({ value: '4242' });
    await tab.driver.call('watchChanges');
    await tab.click(refs[3]);
    expect((await tab.driver.call('takeChanges', 500)).join()).toContain('Paid');
    expect(tab.of('exception')).toHaveLength(1);
    const found = await tab.driver.call('snapshot', { view: 'tree', budget: 2000, query: 'Paid' });
    expect(found).toMatchObject({ matches: 1, text: expect.stringContaining(`button "Paid"`) });
    expect(found.text).not.toContain('nothing');
  });

  test('uploads to a hidden input, and through a chooser', async () => {
    const file = join(folder, 'tea.txt');
    await writeFile(file, 'green');
    await tab.visit(`<input type="file" hidden onchange="out.textContent += this.files[0].name; this.value = ''">
      <button onclick="document.querySelector('input').click()">Pick</button><p id="out"></p>`);
    await tab.driver.upload('input', [file]);
    await tab.driver.upload('button', [file]);
    await tab.settle();
    expect(await tab.out()).toBe('tea.txttea.txt');
    await expect(tab.driver.upload('input', [file, file])).rejects.toThrow(/takes one file/);
    await expect(tab.driver.upload('input', [folder])).rejects.toThrow(/not a file/);
  });

  test('saves downloads inside their folder, which is made only then', async () => {
    const headers = { 'content-disposition': 'attachment; filename="../../report.csv"' };
    tab.site.serve('/export', 'a,b', { type: 'text/csv', headers });
    await tab.visit('<a id="link" href="/export">Export</a> <a id="marked" download href="/export">Save</a>');
    expect(existsSync(downloadDir)).toBe(false);
    await tab.click('#link');
    await tab.click('#marked');
    await expect.poll(() => tab.notices('download'), { timeout: CEILING_MS }).toHaveLength(2);
    const names = await readdir(downloadDir);
    expect(await Promise.all(names.map((name) => readFile(join(downloadDir, name), 'utf8')))).toEqual(['a,b', 'a,b']);
  });

  test('hands over a popup, with what it logged before', async () => {
    const adopted = new Promise((resolve) => tab.driver.onPopup(resolve));
    const url = tab.site.page('<script>console.error("early")</script><button onclick="window.close()">Done</button>');
    await tab.clickRunning(`window.open('${url}')`);
    const popup = await adopted;
    const events = [];
    popup.onEvent((event) => events.push(event));
    await popup.settle(CEILING_MS);
    expect(tab.notices('popup')).toMatchObject([{ text: `popup ${url} opened` }]);
    expect(events).toContainEqual(expect.objectContaining({ text: 'early' }));
    await popup.click('button', {});
    expect(await popup.settle(CEILING_MS)).toEqual({ pending: [] });
    await expect.poll(() => popup.closed, { timeout: CEILING_MS }).toBe(true);
    expect(tab.driver.closed).toBe(false);
  });

  test('a tab opened with the middle button is a popup too', async () => {
    const adopted = new Promise((resolve) => tab.driver.onPopup(resolve));
    const url = tab.site.page('Aside');
    await tab.visit(`<a href="${url}">Aside</a>`);
    await tab.driver.click('a', { button: 'middle' });
    const popup = await adopted;
    expect(popup.url()).toBe(url);
    await popup.close();
    expect(await tab.value('1')).toBe(1);
  });

  test('no dialog blocks: on load, on leaving, or in a loop', async () => {
    await tab.clickRunning(
      'for (;;) alert("Again")',
      'alert("Hi"); onbeforeunload = (event) => event.preventDefault();',
    );
    expect(tab.notices('dialog')[0].text).toBe('alert "Hi" dismissed');
    expect(tab.notices('dialog').length).toBeLessThan(10);
    expect(tab.notices('interrupted')).toHaveLength(1);
    await tab.visit('<p id="out">Left</p>');
    expect(tab.notices('dialog')).toMatchObject([{ text: expect.stringContaining('stay on the page') }]);
    expect(await tab.out()).toBe('Left');
  });

  test('a debugger statement stops nothing', async () => {
    await tab.clickRunning('debugger; out.textContent = "on"');
    expect(await tab.out()).toBe('on');
  });

  describe('screenshots and emulation', () => {
    const size = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];
    const colours = (png) => new Set(PNG.sync.read(png).data.toString('hex').match(/.{8}/g));

    test('of the viewport, an element, and a huge page', async () => {
      await tab.visit(`<body style="margin:0;height:200000px">
        <div style="position:absolute;top:5000px;left:30px;width:40px;height:20px;background:#f00"></div>`);
      const viewport = await tab.driver.screenshot({ maxSide: 2000 });
      expect(size(viewport.original)).toEqual([1280, 720]);
      expect(viewport.fitted).toBe(viewport.original);
      const { original } = await tab.driver.screenshot({ selector: 'div', maxSide: 2000 });
      expect([size(original), colours(original)]).toEqual([[40, 20], new Set(['ff0000ff'])]);
      await tab.driver.emulate({ width: 200 });
      const full = await tab.driver.screenshot({ fullPage: true, maxSide: 2000 });
      expect([size(full.original), size(full.fitted)]).toEqual([
        [200, 16_000],
        [25, 2000],
      ]);
      expect(full.cut).toContain('200000');
      expect(await tab.value('[innerWidth, innerHeight]')).toEqual([200, 720]);
    });

    test('a phone, and back', async () => {
      const traits = `[innerWidth, /iPhone/.test(navigator.userAgent), matchMedia('(prefers-color-scheme: dark)').matches]`;
      await tab.driver.emulate({ device: 'IPHONE 13', colorScheme: 'dark' });
      await tab.visit('<meta name="viewport" content="width=device-width"><button onclick="this.remove()">Go</button>');
      expect(await tab.value(traits)).toEqual([390, true, true]);
      const { original, fitted } = await tab.driver.screenshot({ maxSide: 996 });
      expect([size(original), size(fitted)]).toEqual([
        [1170, 1992],
        [585, 996],
      ]);
      await tab.click();
      expect(await tab.value('document.querySelector("button")')).toBe(null);
      await tab.driver.emulate({ device: 'desktop', colorScheme: 'light' });
      await tab.visit('');
      expect(await tab.value(traits)).toEqual([1280, false, false]);
      await expect(tab.driver.emulate({ device: 'iPhone 99' })).rejects.toThrow(/Unknown device.*iPhone/);
    });
  });
});

import { readFileSync } from 'node:fs';
import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { brokerFlags } from '../../support/broker.ts';
import { connect } from '../../support/client.ts';
import { makeProject } from '../../support/projects.ts';
import { reply, startApp } from '../../support/proxied.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';

const STRICT = { 'content-security-policy': "default-src 'self'" };
const HOME = `<!doctype html><title>Orders</title><h1>Orders</h1><p role="status">Idle</p>
<button id="order">Order</button><button id="ask">Ask</button><a href="/other">Other</a>
<label>Photo <input type="file"></label><img src="/missing.png" alt="Logo"><script src="/app.js"></script>`;
const SCRIPT = `const status = document.querySelector('p');
order.onclick = async () => (await (await fetch('/api', { method: 'POST', body: 'tea' })).json()).lines.length;
ask.onclick = () => (status.textContent = confirm('Sure?'));
document.querySelector('input').onchange = async ({ target: { files: [file] } }) =>
  (status.textContent = file.name + ' ' + file.type + ' ' + file.size);
console.error('before the claim');`;

const fixture = (name) => readFileSync(new URL(`pages/${name}`, import.meta.url));
function solid(...colour) {
  const png = new PNG({ width: 8, height: 8 });
  png.data.fill(Buffer.from([...colour, 255]));
  return PNG.sync.write(png);
}

let root, app, server, browser, page, tabId, hud;
beforeAll(async () => {
  app = await startApp();
  Object.assign(app.routes, {
    '/': reply(HOME, STRICT),
    '/other': reply('<!doctype html><title>Other</title><h1>Other</h1>', STRICT),
    '/app.js': reply(SCRIPT, { 'content-type': 'text/javascript' }),
    '/api': reply('{"error":"no stock"}', { 'content-type': 'application/json' }, 500),
    '/picture': reply(fixture('picture.html'), STRICT),
    '/picture.css': reply(fixture('picture.css'), { 'content-type': 'text/css' }),
    '/red.png': reply(solid(255, 0, 0), { 'content-type': 'image/png', 'cache-control': 'no-store' }),
    '/blue.png': reply(solid(0, 0, 255), { 'content-type': 'image/png', 'cache-control': 'max-age=0', etag: '"1"' }),
  });
  const flags = [...(await brokerFlags()).flags, '--agent-name', 'Tester <b>'];
  root = makeProject({ 'app.js': SCRIPT, 'note.txt': 'green' });
  [server, browser] = await Promise.all([connect({ root, flags, env: { BROWSER: 'none' } }), launchUserBrowser()]);
  const { url } = (await server.call('proxy', { action: 'start', targetUrl: app.url })).data;
  ({ page, tabId } = await browser.openTab(url));
  hud = page.locator('web-dev-mcp-hud .panel');
});
afterAll(async () => {
  await Promise.all([server.close(), browser.close()]);
  app.close();
});

const value = async (code) => JSON.parse((await server.call('browser_eval', { code })).data.result);
const shows = (text) => hud.filter({ hasText: text }).waitFor();

describe("a user's tab under a strict CSP", () => {
  test('is inert until claimed, and then tells what went wrong before', async () => {
    await shows('Ready for an agent');
    expect(await server.refusal('browser_snapshot', { tab: tabId })).toContain('does not hold the tab');
    expect(await server.refusal('pick_element')).toContain('Call claim_tab first');
    const { text, data } = await server.call('claim_tab', { intent: 'Check the orders' });
    expect(data.tabId).toBe(tabId);
    expect(text).toMatch(/GET \/missing.png 404[^]*before the claim[^]*button "Order" e\d/);
    const { tabs, agent } = (await server.call('agent_info')).data;
    expect(tabs).toMatchObject([{ tabId, url: page.url(), title: 'Orders', owner: agent.id }]);
  });

  test('a click reports its request and its error at the source line, and the HUD shows it as text', async () => {
    const { text } = await server.call('browser_click', { selector: 'button "Order"', message: 'Now <i>this</i>' });
    expect(text).toMatch(/POST \/api 500, sent from app.js:2\n\s+sent tea {2}got {"error":"no stock"}/);
    expect(text).toMatch(/reading 'length'[^]*app.js:2/);
    await shows(/Tester <b>is driving.*Check the ordersNow <i>this<\/i>clicked button "Order"/);
    expect(await page.locator('web-dev-mcp-hud .cursor.shown').count()).toBe(1);
  });

  test('the HUD is in no snapshot, audit or selector', async () => {
    const seen = [
      await server.call('browser_snapshot'),
      await server.call('browser_audit', { kinds: ['a11y', 'layout'] }),
    ];
    expect(seen[0].text).toContain('heading "Orders"');
    for (const { text } of seen) expect(text).not.toMatch(/Take back|web-dev-mcp|Tester/);
    expect(await server.refusal('browser_click', { selector: 'text=Take back this tab' })).toContain('Nothing matches');
  });

  test('code runs without eval, and finds the helpers', async () => {
    expect(await value('const n = await 2; n * 2')).toBe(4);
    expect(await value('__webdev.inspect("h1")')).toMatchObject({ label: 'heading "Orders"', visible: true });
    expect(await value('__webdev.find("button").length')).toBe(2);
    expect(await server.refusal('browser_eval', { code: '1 +' })).toMatch(/^The code threw SyntaxError[^\n]*$/);
    expect(await value('Object.keys(sessionStorage)')).toEqual([]);
  });

  test("an action's dialogs are answered, and the person's own are left to them", async () => {
    const { text } = await server.call('browser_click', { selector: '#ask', dialog: 'accept' });
    expect(text).toMatch(/status now "true"\nconfirm "Sure\?" accepted/);
    const opened = page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
    await Promise.all([opened, page.click('#ask')]);
    expect(await page.textContent('body > p')).toBe('false');
  });

  test('uploads', async () => {
    const steps = [{ action: 'upload', selector: 'text=Photo', value: 'note.txt' }];
    expect((await server.call('browser_act', { steps })).text).toContain('note.txt text/plain 5');
  });

  test('says what it cannot do', async () => {
    const act = (step) => server.attempt('browser_act', { steps: [step] });
    expect((await act({ action: 'resize', value: '375x667' })).text).toContain('keeps its own size');
    expect((await act({ action: 'hover', selector: 'h1' })).text).toContain('not its :hover styles');
    expect(await server.refusal('browser_navigate', { url: app.url })).toContain("A user's tab stays on");
  });

  test('the claim survives a link, the history cache and a reload by the person', async () => {
    expect((await server.call('browser_click', { selector: 'link "Other"' })).text).toMatch(
      /now at 200 \S+\/other "Other"/,
    );
    expect((await server.call('browser_act', { steps: [{ action: 'back' }] })).text).toContain('"Orders"');
    await page.reload();
    await shows(/is driving.*went back/);
    expect((await server.call('browser_snapshot')).text).toContain('status "Idle"');
  });

  test('the person picks an element without clicking it, or declines', async () => {
    const prompt = page.locator('web-dev-mcp-hud .prompt', { hasText: 'Which button?' });
    const picked = server.call('pick_element', { message: 'Which button?' });
    await prompt.waitFor();
    const { x, y } = await page.locator('#ask').boundingBox();
    await page.mouse.click(x + 5, y + 5);
    expect((await picked).data).toMatchObject({ label: 'button "Ask"', html: expect.stringContaining('id="ask"') });
    expect(await page.textContent('body > p')).toBe('Idle');

    const declined = server.refusal('pick_element', { message: 'Which button?' });
    await prompt.waitFor();
    await page.keyboard.press('Escape');
    expect(await declined).toContain('Nothing was picked');
  });

  test('a screenshot looks like the screen without the HUD, and loads nothing', async () => {
    await server.call('browser_navigate', { url: '/picture' });
    await page.fill('input >> nth=0', 'typed');
    await page.check('[type=checkbox]');
    await page.evaluate(() => (scrollTo(0, 450), document.querySelector('ul').scrollTo(0, 120)));
    let requests = 0;
    app.server.on('request', () => (requests += 1));
    const picture = async (args) => {
      const { path } = (await server.call('browser_screenshot', args)).data;
      return PNG.sync.read(readFileSync(path));
    };
    const [drawn, whole, tile] = [
      await picture({}),
      await picture({ fullPage: true }),
      await picture({ selector: '.tile' }),
    ];
    expect(requests).toBe(0);

    await page.evaluate(() => document.querySelector('web-dev-mcp-hud').remove());
    const real = PNG.sync.read(await page.screenshot());
    expect(pixelmatch(drawn.data, real.data, undefined, real.width, real.height)).toBeLessThan(700);
    expect(whole.height).toBe(await page.evaluate(() => document.documentElement.scrollHeight));
    expect([tile.width, tile.height, ...tile.data.subarray(-4)]).toEqual([200, 200, 0, 0, 255, 255]);
  });

  test('the person takes the tab back, even over a modal dialog, and no call goes elsewhere unawares', async () => {
    await value('document.body.appendChild(document.createElement("dialog")).showModal(), 1');
    await shows('evaluated');
    const { x, y } = await hud.locator('.take-back').boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await expect.poll(async () => (await server.call('list_tabs')).data.tabs[0].owner, { timeout: 20_000 }).toBe(null);
    expect(await server.refusal('browser_navigate', { url: '/' })).toContain('the person took it back');
    expect((await server.call('release_tab')).text).toBe(`released ${tabId}`);
    expect(await server.refusal('browser_snapshot')).toContain('No page is open in tab "main"');
  });
});

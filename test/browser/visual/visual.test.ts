import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, placeOf, writeFiles } from '../../support/projects.ts';

const root = makeProject({
  'index.html': `<!doctype html><title>Shop</title><meta name="viewport" content="width=device-width">
<style>
  @keyframes spin { to { rotate: 1turn } }
  @keyframes enter { from { opacity: 0 } }
  .spinner { width: 40px; height: 40px; background: teal; animation: spin 1.3s linear infinite }
  h1 { animation: enter 600s }
  button { background: #3b82f6; border: 0; padding: 20px 40px }
</style>
<h1>Tea</h1><div class="spinner"></div><input autofocus aria-label="Search">
<button class="buy">Buy</button>
<div style="height: 900px"></div>
<footer><button class="top">Top</button></footer>`,
  'clock.html':
    '<h1>Now</h1><p></p><script>setInterval(() => (document.querySelector("p").textContent = Math.random()), 5)</script>',
});

let server: Server;
beforeAll(async () => {
  server = await connect({ root });
  await server.call('start_dev_server');
});
afterAll(() => server?.close());

const open = (more = {}) => server.call('browser_navigate', { url: '/', device: 'desktop', ...more });
const baseline = (name: string, more = {}) => server.call('browser_screenshot_baseline', { name, ...more });
const diff = (name: string, more = {}) => server.call('browser_visual_diff', { name, ...more });
const evaluate = async (code: string) => (await server.call('browser_eval', { code })).data.result;
const recolor = (name: string) => evaluate(`document.querySelector('.${name}').style.background = '#2563eb'`);

test('an unchanged page differs by 0% ten times, with its animations and caret, and moves again afterwards', async () => {
  await open({ width: 400, height: 300 });
  await baseline('same');
  for (let round = 0; round < 10; round++) {
    if (round % 5 === 4) await server.call('reload');
    expect((await diff('same', { threshold: 0 })).data).toMatchObject({
      ok: true,
      mismatchPercent: 0,
      restless: false,
    });
  }
  expect(await evaluate('document.getAnimations().map((each) => each.playState)')).toBe('["running"]');
});

test('a baseline waits for a font that is still loading', async () => {
  const fonts = createServer((_request, response) => setTimeout(() => response.writeHead(404).end(), 1500));
  await once(fonts.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void fonts.close());
  await open();
  await evaluate(`const face = new FontFace('Slow', 'url(http://127.0.0.1:${fonts.address().port}/slow.woff2)');
document.fonts.add(face);
face.load().catch(() => document.querySelector('h1').remove());`);
  await baseline('font');
  await expect.poll(() => evaluate('document.fonts.status'), { timeout: 30_000 }).toContain('loaded');
  expect((await diff('font', { threshold: 0 })).data).toMatchObject({ ok: true });
});

test('a button of a neighbouring shade is found and named, and the threshold decides', async () => {
  await open();
  await baseline('home');
  await recolor('buy');
  const { text, data } = await diff('home');
  expect(text).toMatch(/^FAIL/);
  expect(data.areas).toMatchObject([
    { elements: [{ label: 'button "Buy"', source: placeOf(root, 'index.html', '"buy"') }] },
  ]);
  expect((await diff('home', { threshold: 5 })).text).toMatch(/^PASS[^]*button "Buy"/);
});

test("a comparison is taken on the baseline's screen, and the tab gets its own back", async () => {
  await open({ width: 400, height: 300, colorScheme: 'dark' });
  await baseline('narrow');
  await open({ colorScheme: 'light' });
  expect((await diff('narrow')).text).toMatch(/^PASS, 0%[^]*400x300, dark/);
  expect(await evaluate('innerWidth')).toBe('1280');
});

test("a change below a phone's fold is found", async () => {
  await open({ device: 'mobile', width: 200 });
  await baseline('phone', { fullPage: true });
  await recolor('top');
  expect((await diff('phone')).data.areas).toMatchObject([{ elements: [{ label: 'button "Top"' }] }]);
});

test('a page of another height fails, with both sizes and a diff image of the larger', async () => {
  await open({ width: 400 });
  const { height } = (await baseline('tall', { fullPage: true })).data;
  await evaluate("document.querySelector('footer').style.paddingBottom = '200px'");
  const { text, data } = await diff('tall');
  expect(text).toContain(`400x${height} in the baseline, 400x${height + 200} now`);
  expect(data.ok).toBe(false);
  expect(PNG.sync.read(readFileSync(data.diffPath)).height).toBe(height + 200);
});

test('a baseline of a ref outlives its page, and sees that element alone', async () => {
  const { text } = await open();
  await baseline('part', { selector: /"Top" (e\d+)/.exec(text)[1] });
  await open();
  await recolor('buy');
  expect((await diff('part')).data.mismatchPercent).toBe(0);
  await recolor('top');
  expect((await diff('part')).text).toMatch(/^FAIL[^]*button "Top"/);
});

test('what keeps changing is reported, and can be ignored', async () => {
  await open({ url: '/clock.html', width: 300, height: 200 });
  expect((await baseline('clock')).text).toContain('kept changing');
  expect((await baseline('clock', { ignore: ['p'] })).text).toMatch(/^replaced[^\n]*$/);
  expect((await diff('clock')).data.mismatchPercent).toBe(0);
});

test('a missing, unreadable or misnamed baseline is no pass', async () => {
  await open({ width: 300, height: 200 });
  writeFiles(root, { '.web-dev-mcp/baselines/torn.png': 'version https://git-lfs' });
  expect(await server.refusal('browser_visual_diff', { name: 'thorn' })).toMatch(/no baseline.*Did you mean torn/);
  expect(await server.refusal('browser_visual_diff', { name: 'torn' })).toContain('not a readable PNG');
  expect(await server.refusal('browser_screenshot_baseline', { name: '../out' })).toContain('not usable');
});

test('the prompt leads through both tools with its arguments', async () => {
  const args = { url: '/pricing', name: 'pricing', threshold: '0' };
  const { text } = (await server.client.getPrompt({ name: 'visual-diff-ci', arguments: args })).messages[0]
    .content as any;
  expect(text).toMatch(
    /\/pricing[^]*browser_visual_diff {"name":"pricing","threshold":0}[^]*browser_screenshot_baseline/,
  );
});

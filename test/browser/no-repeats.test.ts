import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { brokerFlags } from '../support/broker.ts';
import { connect, type Server } from '../support/client.ts';
import { startCountingSite } from '../support/counting-site.ts';
import { descendantsOf } from '../support/processes.ts';
import { makeProject } from '../support/projects.ts';
import { ask } from '../support/proxied.ts';
import { launchUserBrowser } from '../support/user-browser.ts';

const FILES = {
  'pay.html': '<!doctype html><h1>Paid</h1>\n<script>\nconst order = null;\norder.total;\n</script>',
  'window.html': '<!doctype html><h1>Window</h1>\n\n<script>null.inWindow</script>',
  'proxied.html': '<!doctype html><h1>Proxied</h1>\n\n\n<script>null.proxied</script>',
  'claimed.html': '<!doctype html><h1>Claimed</h1>\n<script>null.claimed</script>',
  'count.js': 'const visits = null;\nvisits.add();',
};

let site, server: Server;
beforeAll(async () => {
  site = await startCountingSite(Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`/${name}`, text])));
  server = await connect({ root: makeProject(FILES), flags: (await brokerFlags()).flags, env: { BROWSER: 'none' } });
});
afterAll(() => Promise.all([server?.close(), site?.close()]));

const open = async (path: string, more = {}) =>
  (await server.call('browser_navigate', { url: site.origin + path, ...more })).text;
const errors = async () => (await server.call('get_errors')).text;

describe('an error has its source line, from one request', () => {
  test('in an inline script', async () => {
    expect(await open('/pay.html?order=1')).toContain('pay.html:4');
    expect(await errors()).toContain('pay.html:4');
    expect(site.hits('/pay.html?order=1')).toBe(1);
  });

  test('in a script that the server makes', async () => {
    site.pages['/counted'] = '<script src="/count.js?visitor=1"></script>';
    expect(await open('/counted')).toContain('count.js:2');
    expect(site.hits('/count.js?visitor=1')).toBe(1);
  });

  test('in a popup', async () => {
    site.pages['/opener'] = `<button onclick="window.open('/window.html')">Open</button>`;
    await open('/opener');
    await server.call('browser_click', { selector: 'button' });
    await expect.poll(errors, { timeout: 30_000 }).toContain('window.html:3');
    expect(site.hits('/window.html')).toBe(1);
  });
});

test('an audit asks for nothing again', async () => {
  site.pages['/theme'] = (response) => response.setHeader('content-type', 'text/css').end('h1 { width: 900px }');
  site.pages['/slow'] = `<link rel="stylesheet" href="${site.origin.replace('127.0.0.1', 'localhost')}/theme?user=1">
    <h1>Slow</h1><script>for (const end = Date.now() + 400; Date.now() < end; );</script>`;
  await open('/slow');
  expect((await server.call('browser_audit')).data.unreadSheets).toEqual([]);
  expect(['/slow', '/theme?user=1'].map(site.hits)).toEqual([1, 1]);
});

test('a popup that closes itself stays closed', async () => {
  site.pages['/sign-in'] = `<button onclick="window.open('/oauth?code=1')">Sign in</button>`;
  site.pages['/oauth'] = '<button onclick="window.close()">Allow</button>';
  await open('/sign-in');
  const [, tab] = /tab "(popup\d+)"/.exec((await server.call('browser_click', { selector: 'button' })).text);
  await server.attempt('browser_click', { selector: 'button', tab });
  const look = async () => (await server.attempt('browser_snapshot', { tab })).text;
  await expect.poll(look, { timeout: 30_000 }).toContain('has closed');
  expect(await server.refusal('browser_eval', { code: '1', tab })).toContain('has closed');
  expect(site.hits('/oauth?code=1')).toBe(1);
});

test('a saved login does not open the link that made it', async () => {
  site.pages['/magic'] = (response) => response.setHeader('set-cookie', 'user=ada').end('Welcome');
  await open('/magic?once=1');
  await server.call('browser_storage', { action: 'save', key: 'ada' });
  await server.call('browser_storage', { action: 'load', key: 'ada', tab: 'ada' });
  expect((await server.call('browser_eval', { code: 'document.cookie', tab: 'ada' })).text).toContain('user=');
  expect(site.hits('/magic?once=1')).toBe(1);
});

describe('the proxy', () => {
  let url: string;
  beforeAll(async () => {
    ({ url } = (await server.call('proxy', { action: 'start', targetUrl: site.origin })).data);
  });

  test('does not send again a request that the app hung up on, nor has the page do so', async () => {
    site.pages['/charge'] = (response) => response.destroy();
    const { status, text } = await ask(`${url}/charge`, { headers: { 'sec-fetch-dest': 'document' } });
    expect([status, site.hits('/charge')]).toEqual([502, 1]);
    expect(text).not.toContain('reload');
  });

  test("places an inline script's error in a user's tab, claimed or not", async ({ onTestFinished }) => {
    const browser = await launchUserBrowser();
    onTestFinished(browser.close);
    const { tabId } = await browser.openTab(`${url}/proxied.html`);
    await expect.poll(errors, { timeout: 30_000 }).toContain('proxied.html:4');
    await server.call('claim_tab', { tabId, intent: 'test' });
    expect((await server.call('browser_navigate', { url: '/claimed.html' })).text).toContain('claimed.html:2');
    await server.call('release_tab');
    expect(['/proxied.html', '/claimed.html'].map(site.hits)).toEqual([1, 1]);
  });
});

test('after a crash a page is loaded again only when that is asked for, and then once', async () => {
  const tab = 'crashing';
  await open('/orders/7/ship', { tab });
  const browser = descendantsOf(server.pid).filter(({ command }) => command.includes('--remote-debugging-pipe'));
  for (const { pid } of browser) process.kill(pid, 'SIGKILL');
  const look = async () => (await server.attempt('browser_snapshot', { tab })).text;
  await expect.poll(look, { timeout: 30_000 }).toContain('would repeat its request');
  expect(site.hits('/orders/7/ship')).toBe(1);
  await server.call('browser_act', { steps: [{ action: 'reload' }], tab });
  expect(await look()).toContain('A page');
  expect(site.hits('/orders/7/ship')).toBe(2);
});

import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { isListening } from '../../../src/core/local-http.ts';
import { AGENT_PATH, PING_PATH, TAB_PATH } from '../../../src/protocol/broker.ts';
import { brokerFlags } from '../../support/broker.ts';
import { connect } from '../../support/client.ts';
import { startHttp } from '../../support/http.ts';
import { makeProject, serveProject } from '../../support/projects.ts';
import { ask, reply, startApp } from '../../support/proxied.ts';
import { bundleApp, launchUserBrowser } from '../../support/user-browser.ts';

const PATIENT = { timeout: 60_000 };
const env = { BROWSER: 'none' };
const broker = await brokerFlags();
const tokenFile = path.join(broker.folder, `broker-${broker.port}.token`);

let app, browser, first, second, tabs, startedEarly, statuses;
const start = (name, ...flags) =>
  connect({ root: makeProject(), env, flags: [...broker.flags, '--agent-name', name, ...flags] });
const owners = async (server) => {
  const listed = (await server.attempt('list_tabs')).data?.tabs ?? [];
  return tabs
    .map(({ tabId }) => listed.find((tab) => tab.tabId === tabId && tab.connected))
    .map((tab) => tab && (tab.ownerName ?? 'free'));
};
const counts = () => Promise.all(tabs.map(({ page }) => page.textContent('main button')));

beforeAll(async () => {
  app = await startApp();
  const script = await bundleApp(`import { useState } from 'react';
    import { createRoot } from 'react-dom/client';
    import { AgentBridge } from 'web-dev-mcp/bridge';
    function Counter() {
      const [count, setCount] = useState(0);
      return <><button onClick={() => setCount(count + 1)}>{count}</button><AgentBridge port={${broker.port}} /></>;
    }
    createRoot(document.querySelector('main')).render(<Counter />);`);
  app.routes['/app.js'] = reply(script, { 'content-type': 'text/javascript; charset=utf-8' });
  app.routes['/'] = reply('<!doctype html><title>Counter</title><main></main><script src="/app.js"></script>');
  app.routes['/plain'] = reply('<!doctype html><title>Plain</title><h1>No bridge</h1>');
  [browser, first, second] = await Promise.all([
    launchUserBrowser(),
    start('first'),
    start('second', '--tab-origins', 'https://dev.example'),
  ]);
  startedEarly = await isListening(broker.port);
  // Both need the broker at once, and the tabs are there before it is.
  tabs = Promise.all(['a', 'b', 'c'].map((name) => browser.openTab(`${app.url}/?tab=${name}`)));
  statuses = await Promise.all([first, second].map((server) => server.call('bridge_status')));
  tabs = await tabs;
});
afterAll(async () => {
  await Promise.all([first.close(), second.close(), browser.close()]);
  app.close();
});

test('one broker is started, when it is first needed', () => {
  expect(startedEarly).toBe(false);
  expect(statuses[0].data.broker.pid).toBe(statuses[1].data.broker.pid);
});

describe('the broker refuses', () => {
  async function handshake(address, headers) {
    const socket = new WebSocket(`ws://127.0.0.1:${broker.port}${address}`, { headers }).on('error', () => {});
    const [response] = await Promise.race([
      once(socket, 'upgrade'),
      once(socket, 'unexpected-response').then((all) => all.slice(1)),
    ]);
    setImmediate(() => socket.terminate());
    return response.statusCode;
  }

  test('a foreign Origin or Host, but not a listed origin', async () => {
    expect(await handshake(TAB_PATH, { origin: 'http://shop.test' })).toBe(101);
    expect(await handshake(TAB_PATH, { origin: 'https://dev.example' })).toBe(101);
    for (const origin of ['https://other.example', 'http://localhost.other.example', 'http://dev.example', 'null'])
      expect(await handshake(TAB_PATH, { origin }), origin).toBe(403);
    expect(await handshake(TAB_PATH, { origin: app.url, host: `other.example:${broker.port}` })).toBe(403);
    const ping = async (headers) => (await ask(`http://127.0.0.1:${broker.port}${PING_PATH}`, { headers })).status;
    expect([
      await ping({}),
      await ping({ host: 'other.example' }),
      await ping({ origin: 'https://other.example' }),
    ]).toEqual([204, 403, 403]);
  });

  test('an agent without the token, and a page with it', async () => {
    const authorization = `Bearer ${readFileSync(tokenFile, 'utf8')}`;
    expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
    expect(await handshake(AGENT_PATH, { authorization })).toBe(101);
    expect(await handshake(AGENT_PATH, {})).toBe(401);
    expect(await handshake(AGENT_PATH, { authorization: `Bearer ${'0'.repeat(64)}` })).toBe(401);
    expect(await handshake(AGENT_PATH, { authorization, origin: app.url })).toBe(403);
  });

  test("a page's attempt to speak as an agent, and what is malformed", async () => {
    const socket = new WebSocket(`ws://127.0.0.1:${broker.port}${TAB_PATH}`, { origin: app.url });
    await once(socket, 'open');
    const claim = { claimId: 'c', tabId: tabs[0].tabId, agentId: 'a', agentName: 'page', intent: 'i' };
    const hello = { type: 'hello', key: 'k', held: false, url: app.url, title: '' };
    for (const message of [null, { ...hello, url: 7 }, { type: 'claim', turn: 1, claim }, hello])
      socket.send(JSON.stringify(message));
    expect(JSON.parse((await once(socket, 'message'))[0])).toEqual({ type: 'state', tabId: expect.any(String) });
    socket.close();
    expect(await owners(first)).toEqual(['free', 'free', 'free']);
  });
});

test("another app's tab is claimed only when it is asked for", async () => {
  const server = await serveProject({ 'index.html': '<h1>Mine</h1>' }, { env, flags: broker.flags });
  const { url } = (await server.call('start_dev_server')).data;
  for (const wanted of [{}, { url, match: 'Counter' }])
    expect(await server.refusal('claim_tab', { intent: 'Look', ...wanted })).toContain('Ask the person to open');
  await server.call('stop_process');

  const { page } = await browser.openTab(`http://127.0.0.1:${app.port}/`);
  expect(await server.refusal('claim_tab', { intent: 'Look' })).toMatch(/several apps.*tabId/);
  expect(await owners(first)).toEqual(['free', 'free', 'free']);
  await page.close();
});

describe('two servers and three tabs', () => {
  test('each agent drives only its own', async () => {
    await first.call('claim_tab', { intent: 'Count', match: 'TAB=A' });
    const taken = { intent: 'Count', tabId: tabs[0].tabId };
    expect(await second.refusal('claim_tab', taken)).toContain('is held by first');
    expect(await second.refusal('claim_tab', { intent: 'Count', match: 'tab=z' })).toMatch(
      /No free tab matches.*tab=a \(held\)/,
    );
    await second.call('claim_tab', { ...taken, tabId: tabs[2].tabId });
    await second.call('claim_tab', { ...taken, tabId: tabs[1].tabId });
    expect(await owners(first)).toEqual(['first', 'second', 'free']);
    expect(await second.refusal('browser_click', { selector: 'button', tab: tabs[0].tabId })).toContain(
      'does not hold',
    );
    await Promise.all([first, second, second].map((server) => server.call('browser_click', { selector: 'button' })));
    expect(await counts()).toEqual(['1', '2', '0']);
  });

  test('claims outlive the broker', async () => {
    process.kill((await first.call('list_tabs')).data.broker.pid, 'SIGKILL');
    await tabs[1].page.reload();
    await expect.poll(() => owners(second), PATIENT).toEqual(['first', 'second', 'free']);
    await Promise.all([first, second].map((server) => server.call('browser_click', { selector: 'button' })));
    expect(await counts()).toEqual(['2', '1', '0']);
  });

  test('a claim ends with its agent, and the other goes on', async () => {
    process.kill(first.pid, 'SIGKILL');
    await expect.poll(() => owners(second), PATIENT).toEqual(['free', 'second', 'free']);
    await tabs[0].page.getByText('Ready for an agent').waitFor();
    await second.call('browser_click', { selector: 'button' });
    expect(await counts()).toEqual(['2', '2', '0']);
  });

  test('each HTTP session is an agent, and a caller without one names its tab', async () => {
    const http = await startHttp({ root: makeProject(), flags: [...broker.flags, '--agent-name', 'web'] });
    try {
      const [one, other, anonymous] = [
        await http.connect(),
        await http.connect(),
        await http.connect({ era: 'modern' }),
      ];
      await one.call('claim_tab', { intent: 'Count', tabId: tabs[0].tabId });
      expect(await other.refusal('browser_snapshot', { tab: tabs[0].tabId })).toContain('does not hold');
      const { tabId: tab } = (await anonymous.call('claim_tab', { intent: 'Count' })).data;
      await anonymous.call('browser_click', { selector: 'button', tab });
      expect(await counts()).toEqual(['2', '2', '1']);
      await Promise.all([anonymous.call('release_tab', { tab }), one.close()]);
      await expect.poll(() => owners(second), PATIENT).toEqual(['free', 'second', 'free']);
    } finally {
      await http.stop();
    }
  });
});

test('with no tab free, an app without the bridge is opened behind a proxy; the broker goes when idle', async () => {
  const own = await brokerFlags();
  // Plays the default browser: it only notes the URL, which the test then opens.
  const folder = makeProject({ browser: '#!/bin/sh\nprintf %s "$1" > "$0.url"\n' });
  const opener = path.join(folder, 'browser');
  chmodSync(opener, 0o755);
  const server = await serveProject(
    {},
    { flags: [...own.flags, '--broker-idle-ms', '1000'], env: { BROWSER: opener } },
  );
  expect(await server.refusal('claim_tab', { intent: 'Look' })).toContain(
    'No tab is free, and no dev server is running',
  );

  const claimed = server.call('claim_tab', { intent: 'Look', url: `${app.url}/plain?a=1&b=2` });
  const noted = () => (existsSync(`${opener}.url`) ? readFileSync(`${opener}.url`, 'utf8') : '');
  await expect.poll(noted, PATIENT).toMatch(/\/plain\?a=1&b=2$/);
  const { tabId } = await browser.openTab(noted());
  expect((await claimed).text).toMatch(new RegExp(`^opened and claimed ${tabId}[^]*heading "No bridge"`));

  await server.close();
  await expect.poll(() => existsSync(path.join(own.folder, `broker-${own.port}.token`)), PATIENT).toBe(false);
  await expect.poll(() => isListening(own.port), PATIENT).toBe(false);
});

test('a port that something else has is named', async () => {
  const server = await serveProject({}, { env, flags: [...broker.flags, '--ws-port', String(app.port)] });
  expect(await server.refusal('list_tabs')).toMatch(/is not a broker of this version.*--ws-port/);
});

import { afterAll, expect } from 'vitest';
import { App } from '../../../src/core/app.ts';
import { DEFINITIONS } from '../../../src/core/settings/definitions.ts';
import { Proxies } from '../../../src/browser/proxy/proxies.ts';
import { Agents } from '../../../src/browser/broker/agents.ts';
import { TabChannel } from '../../../src/browser/user-tabs/channel.ts';
import { UserTabDriver } from '../../../src/browser/user-tabs/user-tab-driver.ts';
import { describePageDriver } from '../driver/contract.ts';
import { CEILING_MS } from '../driver/tab.ts';
import { brokerFlags } from '../../support/broker.ts';
import { makeProject } from '../../support/projects.ts';
import { bundleApp, launchUserBrowser } from '../../support/user-browser.ts';

const broker = await brokerFlags();
const defaults = Object.fromEntries(Object.entries(DEFINITIONS).map(([name, { fallback }]) => [name, fallback]));
const app = new App(makeProject(), { ...defaults, wsPort: broker.port, brokerDir: broker.folder, brokerIdleMs: 5000 });
const call = { caller: { id: 'test' }, signal: new AbortController().signal, progress() {}, jobs: [] };
// Pages in the history cache would keep the suite's endless requests open, and use up the site's six connections.
const browser = await launchUserBrowser({ historyCache: false });
afterAll(async () => {
  await browser.close();
  await app.dispose();
});

async function claim(url) {
  const agent = app.use(Agents).add();
  await agent.connect();
  const { page, tabId } = await browser.openTab(url);
  const channel = new TabChannel(agent);
  expect(await agent.claim(tabId, 'Run the contract', channel)).toBe(true);
  await channel.until(() => channel.isConnected, CEILING_MS);
  const driver = new UserTabDriver(channel);
  return Object.assign(driver, { close: () => page.close() });
}

async function throughProxy(site) {
  site.origin = new URL(await app.use(Proxies).urlFor(site.origin, call)).origin;
  return claim(site.page('<title>Start</title>'));
}

async function throughBridge(site) {
  const script = await bundleApp(
    `import { createRoot } from 'react-dom/client';
    import { AgentBridge } from 'web-dev-mcp/bridge';
    createRoot(document.createElement('div')).render(<AgentBridge port={${broker.port}} />);`,
    { minify: true },
  );
  site.script('/bridge.js', script, { headers: { 'cache-control': 'max-age=3600' } });
  site.preamble = '<script src="/bridge.js" charset="utf-8"></script>';
  return claim(site.page('<title>Start</title>'));
}

describePageDriver('A proxied tab', throughProxy);
describePageDriver('A bridged tab', throughBridge);

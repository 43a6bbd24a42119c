import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { brokerFlags } from '../support/broker.ts';
import { REPOSITORY } from '../support/client.ts';
import { nextApp } from '../support/frameworks.ts';
import { edit, freePort, makeProject, placeOf, readText, serveProject } from '../support/projects.ts';
import { copyOf, run } from '../support/real-apps.ts';
import { launchUserBrowser } from '../support/user-browser.ts';
import { viteExpressApp } from '../support/vite-express.ts';

const IMPORT = "import { AgentBridge } from 'web-dev-mcp/bridge';\n";

const PAGE = `'use client';
import Link from 'next/link';
import { useState } from 'react';

export default function Home() {
  const [name, setName] = useState('');
  return (
    <main>
      <input aria-label="Name" value={name} onChange={(event) => setName(event.target.value)} />
      <p role="status">Hello {name}</p>
      <button onClick={() => setName(JSON.parse('null').name)}>Throw</button>
      <Link href="/about">About</Link>
    </main>
  );
}
`;

let tarball, browser;
beforeAll(async () => {
  // Without its scripts, since packing would rebuild the dist/ that other tests run from.
  const { scripts: _, ...manifest } = JSON.parse(readText(REPOSITORY, 'package.json'));
  const folder = makeProject({ 'package.json': manifest });
  cpSync(path.join(REPOSITORY, 'dist'), path.join(folder, 'dist'), { recursive: true });
  tarball = path.join(folder, await run(folder, ['npm', 'pack', '--silent']));
  browser = await launchUserBrowser();
});
afterAll(() => browser.close());

/** Installs the tarball in the app, starts that, and claims a tab that the person has opened on it. */
async function claimIn(root, flags) {
  await run(root, ['npm', 'install', '--save-dev', '--ignore-scripts', '--no-audit', '--prefer-offline', tarball]);
  const cli = path.join(root, 'node_modules/.bin/web-dev-mcp');
  const server = await serveProject({}, { root, cli, flags, env: { BROWSER: 'none', PORT: String(await freePort()) } });
  const { url } = (await server.call('start_dev_server')).data;
  expect(await server.refusal('claim_tab', { intent: 'Look' }), 'needs no proxy').toContain(`open ${url}`);
  const { page } = await browser.openTab(url);
  onTestFinished(() => page.close());
  return { ...server, claimed: await server.call('claim_tab', { intent: 'Look' }) };
}

/** The built files, source maps aside, that hold any of the bridge's code. */
function tracesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => /\.(js|html|rsc)$/.test(name));
  expect(names.length).toBeGreaterThan(1);
  return names.filter((name) =>
    /__webdev|web-dev-mcp-hud|AGENT_BRIDGE/.test(readFileSync(path.join(folder, name), 'utf8')),
  );
}

test('in a new Next app, with the port from the environment', async () => {
  const { port, flags } = await brokerFlags();
  const root = copyOf(await nextApp(), {
    '.env.local': `NEXT_PUBLIC_AGENT_BRIDGE_PORT=${port}\n`,
    'app/page.tsx': PAGE,
    'app/about/page.tsx': 'export default function About() {\n  return <h1>About us</h1>;\n}\n',
  });
  edit(root, 'app/layout.tsx', '<body>{children}', '<body>{children}<AgentBridge />');
  edit(root, 'app/layout.tsx', 'import ', `${IMPORT}import `);
  const { call, claimed } = await claimIn(root, flags);
  expect(claimed.data.errors).toEqual([]);

  expect((await call('browser_fill', { selector: 'label=Name', value: 'Ada' })).text).toContain('Hello Ada');
  expect((await call('browser_click', { selector: 'button "Throw"' })).text).toContain(
    placeOf(root, 'app/page.tsx', 'Throw'),
  );
  expect((await call('browser_navigate', { url: '/about' })).text).toMatch(/^200 .*no errors[^]*About us/);
  await call('browser_navigate', { url: '/' });
  expect((await call('browser_click', { selector: 'link "About"' })).text).toMatch(
    /now at \S*\s?\S+\/about[^]*About us/,
  );
  await call('stop_process');

  await run(root, ['npm', 'run', 'build']);
  expect([...tracesIn(path.join(root, '.next/static')), ...tracesIn(path.join(root, '.next/server'))]).toEqual([]);
});

test('in a new Vite app, with the port as a prop', async () => {
  const { port, flags } = await brokerFlags();
  const { root } = await viteExpressApp();
  edit(root, 'src/main.tsx', '<App />', `<App /><AgentBridge port={${port}} />`);
  edit(root, 'src/main.tsx', 'import ', `${IMPORT}import `);
  const { call } = await claimIn(root, flags);

  const click = async () => (await call('browser_click', { selector: 'button "Throw"' })).text;
  expect(await click()).toContain(placeOf(root, 'src/lib/total.ts', 'cart.items.length'));
  await call('write_file', { path: 'src/lib/total.ts', content: 'export const total = (_cart: unknown) => 7;\n' });
  expect(await click()).toContain('status now "7"');
  await call('stop_process');

  await run(root, ['npm', 'run', 'build']);
  expect(tracesIn(path.join(root, 'dist'))).toEqual([]);
});

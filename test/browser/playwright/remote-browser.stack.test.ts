import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../../src/browser/playwright/find-browser.ts';
import { REPOSITORY } from '../../support/client.ts';
import { edit, freePort, placeOf, readText, serveProject } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';
import { startSite } from '../driver/site.ts';

/** Stands in for another machine: this browser cannot reach our `localhost` by itself. */
const ELSEWHERE = '--host-resolver-rules=MAP localhost ~NOTFOUND';

const FILES = {
  'src/App.tsx': `import { useState } from 'react';
export default function App() {
  const [said, say] = useState('');
  const logIn = async () => say(await (await fetch('/api/login', { method: 'POST', body: 'Ada' })).text());
  const crash = () => { throw new Error('no stock'); };
  return <main><h1>Before</h1><p role="status">{said}</p>
    <button onClick={logIn}>Log in</button><button onClick={crash}>Crash</button>
    <input type="file" aria-label="Note" onChange={async ({ target: { files } }) => say(files![0].type + ' ' + await files![0].text())} />
  </main>;
}
`,
  'vite.config.ts': `import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
const api = { name: 'api', configureServer({ middlewares }) {
  middlewares.use('/api/login', async (request, response) =>
    response.writeHead(303, { location: '/api/me', 'set-cookie': ['a=1', 'user=' + await text(request)] }).end());
  middlewares.use('/api/me', (request, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('Hello ' + request.headers.cookie)));
} };
export default { plugins: [react(), api] };
`,
  'note.txt': 'from afar',
};

/** Runs a script in a second process, and gives the endpoint that it prints. */
async function endpointOf(script: string, args: string[]) {
  const options = JSON.stringify({ executablePath: await findBrowser(), args });
  const code = `import { chromium } from 'playwright-core'; const options = ${options}; ${script}`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', code], {
    cwd: REPOSITORY,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGINT'));
  return (await once(createInterface(child.stdout), 'line'))[0] as string;
}

const playwrightServer = (args: string[]) =>
  endpointOf(`console.log((await chromium.launchServer({ ...options, host: '127.0.0.1' })).wsEndpoint())`, args);

async function cdpEndpoint(args: string[]) {
  const port = await freePort();
  const script = `await chromium.launch(options); console.log('http://127.0.0.1:${port}')`;
  return endpointOf(script, [...args, `--remote-debugging-port=${port}`]);
}

test.each([
  ['a Playwright server on this machine', () => playwrightServer([])],
  ['a Playwright server elsewhere', () => playwrightServer([ELSEWHERE])],
  ['a CDP endpoint elsewhere', () => cdpEndpoint([ELSEWHERE])],
])('the tools drive a local dev server through %s', async (_name, start) => {
  const root = copyOf(await viteApp(), FILES);
  const flags = ['--browser-endpoint', await start(), '--browser-path', '/no/local/browser'];
  const { call } = await serveProject({}, { root, flags });
  await call('start_dev_server', { port: await freePort() });
  expect((await call('browser_navigate', { url: '/' })).text).toMatch(/no errors[^]*Before/);
  expect((await call('browser_click', { selector: 'button "Log in"' })).text).toContain('Hello a=1; user=Ada');
  await call('browser_act', { steps: [{ action: 'upload', selector: 'label=Note', value: 'note.txt' }] });
  await call('wait_for', { text: 'text/plain from afar', timeoutMs: 60_000 });
  expect((await call('browser_click', { selector: 'button "Crash"' })).text).toContain(
    placeOf(root, 'src/App.tsx', 'no stock'),
  );
  expect((await call('browser_screenshot')).data.width).toBe(1280);
  edit(root, 'src/App.tsx', 'Before', 'After');
  await call('wait_for', { selector: 'heading "After"', timeoutMs: 60_000 });

  await call('ui_start_session', { target: 'Remote' });
  await call('ui_navigate', { url: '/' });
  await call('ui_click', { selector: 'main > button:first-of-type' });
  const { reports } = (await call('ui_end_session')).data;
  expect(readText(root, reports.playwright)).toContain("getByRole('button', { name: 'Log in' })");
});

test('an endpoint that does not answer is named, without its token', async () => {
  const origin = `ws://127.0.0.1:${await freePort()}`;
  const { refusal } = await serveProject({}, { flags: ['--browser-endpoint', `${origin}/abc?key=hush`] });
  const text = await refusal('browser_navigate', { url: origin.replace('ws', 'http') });
  expect(text).toMatch(new RegExp(`${origin} .*ECONNREFUSED.*--browser-endpoint`));
  expect(text).not.toMatch(/abc|hush/);
});

test('an endpoint on this machine is not asked through HTTP_PROXY, and takes a dropped file', async () => {
  const [proxy, site] = [await startSite(), await startSite()];
  onTestFinished(() => void Promise.all([proxy.close(), site.close()]));
  const env = { HTTP_PROXY: proxy.origin, http_proxy: proxy.origin, NO_PROXY: undefined, no_proxy: undefined };
  const { call } = await serveProject(
    { 'note.txt': 'hi' },
    { flags: ['--browser-endpoint', await cdpEndpoint([])], env },
  );
  const url = site.page(
    '<p ondragover="return false" ondrop="this.textContent = event.dataTransfer.files[0].size">Drop</p>',
  );
  await call('browser_navigate', { url });
  const { text } = await call('browser_act', { steps: [{ action: 'upload', selector: 'p', value: 'note.txt' }] });
  expect(text).toContain('text now "2"');
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { BrowserHost } from '../../../src/browser/playwright/host.ts';
import { selfSigned } from '../driver/certificate.ts';
import { startSite } from '../driver/site.ts';
import { CEILING_MS, useTab } from '../driver/tab.ts';

const folder = await mkdtemp(join(tmpdir(), 'driver-'));
const host = new BrowserHost({ headed: false, downloadDir: async () => folder });

afterAll(async () => {
  await host.close();
  await rm(folder, { recursive: true, force: true });
});

async function processesOf(driver) {
  const session = await driver.context.browser().newBrowserCDPSession();
  return (await session.send('SystemInfo.getProcessInfo')).processInfo;
}

/** In a container with no init process, an orphan that has ended stays listed as a zombie. */
function isRunning(id) {
  try {
    process.kill(id, 0);
    return !(existsSync('/proc/self') && /\) Z /.test(readFileSync(`/proc/${id}/stat`, 'utf8')));
  } catch {
    return false;
  }
}

describe('a page that spins', () => {
  const tab = useTab(() => host.openPage());
  const SPIN = 'function spin() { for (;;); }';

  test('on load is left to run, at a known line, until the page is left', async () => {
    const { pending } = await tab.visit(`<script>${SPIN} spin()</script>`);
    expect(pending).toEqual(['a script']);
    expect(tab.driver.busy.stack).toMatch(/^ +at spin \(http/);
    expect(tab.notices('interrupted')).toEqual([]);
    await tab.visit('<p id="out">Next</p>');
    expect(tab.notices('interrupted')).toHaveLength(1);
    expect([await tab.out(), tab.driver.wasStopped]).toEqual(['Next', false]);
  });

  test('in an interval is freed once and for all by a call that needs it, and the notice says where', async () => {
    await tab.clickRunning('console.error("before"); setInterval(spin, 1); await sleep(20)', SPIN);
    expect(await tab.value('new Promise((resolve) => setTimeout(resolve, 20, 2))')).toBe(2);
    expect(tab.notices('interrupted')).toMatchObject([{ stack: expect.stringMatching(/^ +at spin \(http.*:3:\d+\)/) }]);
    expect(tab.of('console')).toMatchObject([{ text: 'before' }]);
  });

  test('in evaluate is an error', async () => {
    await expect(tab.driver.evaluate('await 0; for (;;);', 100)).rejects.toThrow(/did not end and was stopped/);
    expect(await tab.value('1 + 1')).toBe(2);
  });

  test('is told from one that is only kept waiting', async () => {
    tab.site.json('/wait', 'done', { delayMs: 3500 });
    await tab.clickRunning(
      `const xhr = new XMLHttpRequest(); xhr.open('GET', '/wait', false); xhr.send(); out.textContent = xhr.response`,
    );
    expect(await tab.out()).toBe('"done"');
    expect(tab.notices('interrupted')).toEqual([]);
  });
});

describe('a navigation', () => {
  const tab = useTab(() => host.openPage());

  /** Leaves a page that runs `script` once the next one is asked for. `answer` gets that first request's response. */
  async function expectToLeave(script: string, answer: (response) => void) {
    const listeners = [];
    let requests = 0;
    tab.site.route('/updates', (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      listeners.push(response);
    });
    const url = tab.site.route('/new', (_, response) => {
      if (++requests > 1) return response.end('New');
      listeners[0].write('data: reload\n\n');
      answer(response);
    });
    await tab.visit(`<button>Go</button><script>new EventSource('/updates').onmessage = () => { ${script} }</script>`);
    await tab.click();
    await expect.poll(() => listeners).toHaveLength(1);
    expect(await tab.driver.navigate(url, CEILING_MS)).toEqual({ status: 200 });
    await tab.settle();
    expect(await tab.value('document.body.textContent')).toBe('New');
    return requests;
  }

  test('is sent once, and arrives, though the page being left tries to reload', async () => {
    const answered = new Promise((resolve) => tab.site.route('/tried', (_, response) => resolve(response.end())));
    const reload = `location.reload(); fetch('/tried')`;
    expect(await expectToLeave(reload, (response) => answered.then(() => response.end('New')))).toBe(1);
  });

  test('or reloads just as the new page arrives', async () => {
    const busyThenReload = 'for (const end = Date.now() + 300; Date.now() < end; ); location.reload()';
    expect(await expectToLeave(busyThenReload, (response) => setTimeout(() => response.end('New'), 50))).toBe(1);
  });
});

describe('the browser', () => {
  test('accepts a self-signed certificate', async () => {
    const site = await startSite((handler) => createServer(selfSigned(), handler), 'https');
    onTestFinished(() => site.close());
    const driver = await host.openPage();
    expect(await driver.navigate(site.page('Safe'), CEILING_MS)).toEqual({ status: 200 });
    await driver.close();
  });

  test.each([
    ['renderer', /page crashed/],
    ['browser', /browser was killed/],
  ])('with its %s killed fails the call under way, and says so', async (type, cause) => {
    const driver = await host.openPage();
    const events = [];
    driver.onEvent((event) => events.push(event));
    const waiting = driver.evaluate('new Promise(() => {})', 100).catch((error) => error.message);
    for (const victim of await processesOf(driver)) if (victim.type === type) process.kill(victim.id, 'SIGKILL');
    expect(await waiting).toMatch(cause);
    expect(driver.closed).toBe(true);
    expect(events).toMatchObject([{ kind: 'crashed', text: expect.stringMatching(cause) }]);
    await expect(driver.click('button', {})).rejects.toThrow(cause);
  });

  test('is launched again, once, however many ask together', async () => {
    const drivers = await Promise.all(Array.from({ length: 4 }, () => host.openPage()));
    expect(new Set(drivers.map((driver) => driver.context.browser())).size).toBe(1);
    expect(await drivers[3].evaluate('innerWidth', 100)).toEqual({ text: '1280' });
    await host.close();
    expect(drivers.map((driver) => driver.closed)).toEqual([true, true, true, true]);
  });

  test('that is not there, or is no browser, is a clear error', async () => {
    const openWith = (browserPath) =>
      new BrowserHost({ browserPath, headed: false, downloadDir: async () => folder }).openPage();
    await expect(openWith(join(folder, 'chrome'))).rejects.toThrow(/not an executable file.*--browser-path/);
    await expect(openWith(process.execPath)).rejects.toThrow(/did not start.*--browser-path/);
  });

  test.skipIf(process.platform === 'win32').each([
    [0, true],
    [1000, false],
  ])('started by user %i has --no-sandbox: %s', async (uid, isBare) => {
    const browserPath = join(folder, `recorder-${uid}`);
    await writeFile(browserPath, '#!/bin/sh\nprintf "%s\\n" "$@" > "$0.args"\nexit 1\n', { mode: 0o755 });
    const getuid = vi.spyOn(process, 'getuid').mockReturnValue(uid);
    onTestFinished(() => getuid.mockRestore());
    const recorded = new BrowserHost({ browserPath, headed: false, downloadDir: async () => folder });
    await expect(recorded.openPage()).rejects.toThrow('did not start');
    const args = readFileSync(`${browserPath}.args`, 'utf8').split('\n');
    expect(args.includes('--no-sandbox')).toBe(isBare);
    expect(args).toContainEqual(expect.stringContaining(`--user-data-dir=${tmpdir()}`));
  });

  test('does not outlive a server that is killed', async () => {
    const source = new URL('../../../src/core/dist.ts', import.meta.url);
    const program = await build({
      stdin: {
        contents: `import { BrowserHost } from './src/browser/playwright/host.ts';
          const driver = await new BrowserHost({ headed: false, downloadDir: async () => '' }).openPage();
          const session = await driver.context.browser().newBrowserCDPSession();
          console.log(JSON.stringify((await session.send('SystemInfo.getProcessInfo')).processInfo));`,
        resolveDir: fileURLToPath(new URL('../..', source)),
      },
      define: { 'import.meta.url': JSON.stringify(source.href) },
      bundle: true,
      write: false,
      format: 'esm',
      platform: 'node',
      packages: 'external',
    });
    const env = { ...process.env, TMPDIR: folder };
    const server = spawn(process.execPath, ['--input-type=module'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    server.stdin.end(program.outputFiles[0].text);
    const ids = JSON.parse(await once(server.stdout, 'data')).map(({ id }) => id);
    const running = () => ids.filter(isRunning);
    expect(running().length).toBeGreaterThan(1);
    server.kill('SIGKILL');
    await expect.poll(running, { timeout: CEILING_MS }).toEqual([]);
  });
});

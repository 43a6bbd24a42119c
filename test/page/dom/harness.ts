import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { pageFrameworks } from '../../../scripts/page-frameworks.mjs';
import { findBrowser } from '../../../src/browser/playwright/find-browser.ts';

export const fixture = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');

export function table(rows) {
  const row = (_, index) =>
    `<tr><td><input type="checkbox" aria-label="Select"></td><td>Order ${index + 1}</td><td>customer${index + 1}@example.com</td><td><button><span>Delete</span></button></td></tr>`;
  return `<h1>Orders</h1><table aria-label="Orders"><thead><tr><th></th><th>Order</th><th>Email</th><th>Actions</th></tr></thead>
    <tbody>${Array.from({ length: rows }, row).join('')}</tbody></table><footer><a href="/help">Help</a></footer>`;
}

/** One browser tab with the DOM commands in it, and a server for the pages that it is given. */
export async function startHarness() {
  const { outputFiles } = await build({
    stdin: {
      contents: `import { domCommands } from './commands.ts'; import { lastRef, startRefsAt } from './refs.ts';
        window.dom = { ...domCommands, lastRef, startRefsAt };`,
      resolveDir: fileURLToPath(new URL('../../../src/page/dom', import.meta.url)),
    },
    bundle: true,
    plugins: [pageFrameworks],
    write: false,
  });
  let html = '';
  const server = createServer((request, response) => {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(request.url === '/' ? `<!doctype html>${html}` : '<button>Elsewhere</button>');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const browser = await chromium.launch({
    executablePath: await findBrowser(),
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
  });
  const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
  await page.addInitScript(outputFiles[0].text);

  const run = async (command, ...args) => {
    const { value, error } = await page.evaluate(
      async ([name, values]) => {
        try {
          return { value: await window.dom[name](...values) };
        } catch (thrown) {
          return { error: thrown.name === 'PageError' ? thrown.message : `unexpected ${thrown.stack}` };
        }
      },
      [command, args],
    );
    if (error) throw new Error(error);
    return value;
  };
  const snapshot = (request) => run('snapshot', { view: 'tree', budget: 6000, ...request });
  const click = async (selector) => {
    const { x, y } = await run('aim', selector);
    await page.mouse.click(x, y);
  };
  return {
    page,
    run,
    snapshot,
    click,
    text: async (request) => (await snapshot(request)).text,
    async open(markup) {
      html = markup;
      await page.goto(origin);
    },
    async changesOf(action, budget = 1200) {
      await run('watchChanges');
      await action();
      return run('takeChanges', budget);
    },
    async close() {
      await browser.close();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

import path from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../src/browser/playwright/find-browser.ts';
import { FLAGS } from '../../src/browser/playwright/launch.ts';
import { REPOSITORY } from './client.ts';

/** A Chromium that plays the person's own browser. Nothing of ours is in it but what a page loads. */
export async function launchUserBrowser({ historyCache = true } = {}) {
  const browser = await chromium.launch({
    executablePath: await findBrowser(),
    args: FLAGS.filter((flag) => flag.startsWith('--disable-features')),
    ignoreDefaultArgs: ['--disable-popup-blocking', ...(historyCache ? ['--disable-back-forward-cache'] : [])],
  });
  const context = await browser.newContext({ viewport: { width: 1000, height: 700 } });
  return {
    context,
    /** Opens a tab and waits until its HUD shows the id that the broker gave it. */
    async openTab(url: string) {
      const page = await context.newPage();
      await page.goto(url);
      const tabId = await page.locator('web-dev-mcp-hud .tab-id:not(:empty)').textContent({ timeout: 60_000 });
      return { page, tabId };
    },
    close: () => browser.close(),
  };
}

/** JSX that may import React and the built bridge, as an app's bundler would make it for development. */
export async function bundleApp(source: string, options: object = {}) {
  const { outputFiles } = await build({
    stdin: { contents: source, loader: 'jsx', resolveDir: REPOSITORY },
    alias: { 'web-dev-mcp/bridge': path.join(REPOSITORY, 'dist/bridge.js') },
    define: { 'process.env.NODE_ENV': '"development"' },
    bundle: true,
    write: false,
    jsx: 'automatic',
    // No React banner about its developer tools.
    banner: { js: 'window.__REACT_DEVTOOLS_GLOBAL_HOOK__ ??= { isDisabled: true };' },
    ...options,
  });
  return outputFiles[0].text;
}

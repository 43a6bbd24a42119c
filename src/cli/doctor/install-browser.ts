import { createRequire } from 'node:module';
import path from 'node:path';
import { findBrowser } from '../../browser/playwright/find-browser.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { firstLineOf, runShown } from '../../core/runner/own-programs.ts';
import { installSystemBrowser, systemInstallCommand } from './package-managers.ts';

const DOWNLOAD_MINUTES = 5;

/** On Linux a browser can be present yet lack its shared libraries. Elsewhere, --version may open a window. */
async function hasBrowser(): Promise<boolean> {
  const executable = await findBrowser().catch(() => undefined);
  if (executable === undefined) return false;
  return process.platform !== 'linux' || firstLineOf([executable, '--version']) !== undefined;
}

function downloadChromium(): void {
  // Playwright's build cannot run on Alpine, and once downloaded it would be preferred to one that can.
  if (statOf('/etc/alpine-release')) return;
  process.stderr.write("Downloading Playwright's Chromium\n");
  const playwright = path.dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  runShown([process.execPath, path.join(playwright, 'cli.js'), 'install', '--no-shell', 'chromium'], DOWNLOAD_MINUTES);
}

function adviceFor(brokenBrowser: string | undefined): string {
  if (brokenBrowser) {
    return `${brokenBrowser} does not start. Set WEB_DEV_MCP_BROWSER_PATH to another browser, or install its libraries:\n  npx playwright-core install-deps chromium`;
  }
  const command = systemInstallCommand() ?? 'npx playwright-core install --with-deps chromium';
  return `there is no browser. Set WEB_DEV_MCP_BROWSER_PATH to a Chrome, Edge or Chromium, or install one:\n  ${command}`;
}

/** Installs a browser unless the server would find one, and then says nothing. Also serves scripts/setup.mjs. */
export async function ensureBrowser(setting: string | undefined): Promise<void> {
  // The server would use this path whatever else is installed, so installing cannot help.
  if (setting ? await findBrowser(setting) : await hasBrowser()) return;
  process.stderr.write('No working Chrome, Edge or Chromium was found.\n');
  for (const install of [downloadChromium, installSystemBrowser]) {
    try {
      install();
    } catch (error) {
      process.stderr.write(`${messageOf(error)}\n`);
    }
    if (await hasBrowser()) return;
  }
  throw new ToolError(adviceFor(await findBrowser().catch(() => undefined)));
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { installSystemBrowser, systemInstallCommand } from './package-managers.mjs';
import { run, succeeds } from './run.mjs';

export async function ensureBrowser() {
  const findBrowser = await loadFindBrowser();
  const setting = process.env.WEB_DEV_MCP_BROWSER_PATH;
  if (setting) {
    // The server would use this path whatever else is installed, so installing cannot help.
    await findBrowser(setting).catch((cause) => {
      throw new Error(`WEB_DEV_MCP_BROWSER_PATH is ${setting}, which is not an executable file. Correct or unset it.`, {
        cause,
      });
    });
    return;
  }

  const hasBrowser = () => findBrowser().then(starts, () => false);
  if (await hasBrowser()) return;
  console.error('No working Chrome, Edge or Chromium was found.');
  for (const install of [downloadChromium, installSystemBrowser]) {
    try {
      install();
    } catch (error) {
      console.error(error.message);
    }
    if (await hasBrowser()) return;
  }
  throw new Error(adviceFor(await findBrowser().catch(() => undefined)));
}

function adviceFor(brokenBrowser) {
  if (brokenBrowser) {
    return `${brokenBrowser} does not start. Set WEB_DEV_MCP_BROWSER_PATH to another browser, or install its libraries:\n  npx playwright-core install-deps chromium`;
  }
  const command = systemInstallCommand() ?? 'npx playwright-core install --with-deps chromium';
  return `there is no browser. Set WEB_DEV_MCP_BROWSER_PATH to a Chrome, Edge or Chromium, or install one:\n  ${command}`;
}

/** The server's own search, so that the two cannot disagree. Node 20 cannot import TypeScript, hence the bundle. */
async function loadFindBrowser() {
  const { build } = await import('esbuild');
  const outfile = resolve('node_modules/.cache/web-dev-mcp/find-browser.mjs');
  await build({
    entryPoints: ['src/features/browser/playwright/find-browser.ts'],
    absWorkingDir: process.cwd(),
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  return (await import(pathToFileURL(outfile).href)).findBrowser;
}

/** On Linux a browser can be present yet lack its shared libraries. Elsewhere, --version may open a window. */
function starts(executable) {
  return process.platform !== 'linux' || succeeds([executable, '--version']);
}

function downloadChromium() {
  // Playwright's build cannot run on Alpine, and once downloaded it would be preferred to one that can.
  if (existsSync('/etc/alpine-release')) return;
  console.error("Downloading Playwright's Chromium");
  run([process.execPath, 'node_modules/playwright-core/cli.js', 'install', '--no-shell', 'chromium'], { minutes: 5 });
}

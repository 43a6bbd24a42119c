import { readFile } from 'node:fs/promises';
import type { Browser } from 'playwright-core';
import { distFile } from '../../../core/dist.ts';
import { messageOf, ToolError } from '../../../core/errors.ts';
import { findBrowser } from './find-browser.ts';
import { teachRefs } from './locators.ts';
import { injectionOf } from './page-script.ts';
import { PlaywrightDriver } from './playwright-driver.ts';

export interface BrowserSettings {
  browserPath?: string;
  headed: boolean;
  /** Makes the folder for downloads, when there is one to save, and gives its path. */
  downloadDir(): Promise<string>;
}

const LAUNCH_TIMEOUT_MS = 60_000;
const FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  // Keeps cross-origin frames in their page's process, where one session sees their errors, requests and elements.
  '--disable-site-isolation-trials',
];

/** The one browser of this process: launched on first use, and again if it has died. */
export class BrowserHost {
  readonly #settings: BrowserSettings;
  #browser: Promise<Browser> | undefined;
  #closings = 0;
  #script: Promise<string> | undefined;

  constructor(settings: BrowserSettings) {
    this.#settings = settings;
  }

  /** A page in a context of its own, which shares no cookies or storage with any other. */
  async openPage(): Promise<PlaywrightDriver> {
    const closings = this.#closings;
    const browser = await this.#launched();
    try {
      return await this.#openIn(browser);
    } catch (error) {
      // The browser may have died a moment ago, before the news arrived.
      const closedByUs = this.#closings !== closings;
      if (browser.isConnected() || closedByUs) throw new ToolError(`Could not open a page: ${firstLine(error)}`);
      return this.#openIn(await this.#launched());
    }
  }

  async close(): Promise<void> {
    const launching = this.#browser;
    this.#closings += 1;
    this.#browser = undefined;
    const browser = await launching?.catch(() => undefined);
    await browser?.close();
  }

  async #openIn(browser: Browser): Promise<PlaywrightDriver> {
    const { headed, downloadDir } = this.#settings;
    const injection = injectionOf(await (this.#script ??= readFile(distFile('page.js'), 'utf8')), headed);
    await teachRefs();
    // The driver emulates through its own session. Two sessions that both did would undo each other.
    const context = await browser.newContext({ viewport: null, colorScheme: null, ignoreHTTPSErrors: true });
    try {
      await context.addInitScript(injection);
      return await PlaywrightDriver.attach(await context.newPage(), { injection, downloadDir });
    } catch (error) {
      await context.close().catch(() => undefined);
      throw error;
    }
  }

  #launched(): Promise<Browser> {
    if (this.#browser) return this.#browser;
    const launching = launch(this.#settings);
    const forget = (): void => {
      if (this.#browser === launching) this.#browser = undefined;
    };
    launching.then((browser) => browser.on('disconnected', forget), forget);
    return (this.#browser = launching);
  }
}

async function launch({ browserPath, headed }: BrowserSettings): Promise<Browser> {
  const executablePath = await findBrowser(browserPath);
  const { chromium } = await import('playwright-core');
  try {
    // Playwright talks over a pipe, and the browser exits when that closes: even a SIGKILL of ours leaves nothing.
    return await chromium.launch({
      executablePath,
      headless: !headed,
      args: FLAGS,
      chromiumSandbox: process.getuid?.() !== 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: LAUNCH_TIMEOUT_MS,
    });
  } catch (error) {
    throw new ToolError(`${executablePath} did not start: ${explainLaunchFailure(error)}`);
  }
}

function explainLaunchFailure(error: unknown): string {
  const log = messageOf(error);
  if (/sandboxing failed|No usable sandbox|SUID sandbox|Failed to move to new namespace/i.test(log)) {
    return (
      "its sandbox cannot run here. Allow unprivileged user namespaces (in Docker, with Playwright's seccomp profile), " +
      "or install your system's Chrome or Chromium package and name it with --browser-path."
    );
  }
  if (/Missing X server|XServer|\$DISPLAY/.test(log)) return 'there is no display. Leave out --headed.';
  const library = /error while loading shared libraries: ([^:]+)/.exec(log)?.[1];
  if (library) return `it needs ${library}. Run \`npx playwright-core install-deps chromium\`.`;
  const said = [...log.matchAll(/\[err\] (.+)/g)].at(-1)?.[1] ?? firstLine(error);
  return `${said.slice(0, 300)}. Name a working Chrome, Edge or Chromium with --browser-path.`;
}

function firstLine(error: unknown): string {
  return messageOf(error).replace(/\n[^]*/, '');
}

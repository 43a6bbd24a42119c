import { readFile } from 'node:fs/promises';
import type { Browser } from 'playwright-core';
import { distFile } from '../../core/dist.ts';
import { ToolError } from '../../core/errors.ts';
import { bareWindow, firstLine, hasBareWindows, launch, type LaunchSettings } from './launch.ts';
import { teachRefs } from './locators.ts';
import { injectionOf } from './page-script.ts';
import { PlaywrightDriver } from './playwright-driver.ts';
import { Targets } from './targets.ts';

export interface BrowserSettings extends LaunchSettings {
  browserEndpoint?: string;
  noProbes?: boolean;
  frameworkScripts?: RegExp[];
  /** Makes the folder for downloads, when there is one to save, and gives its path. */
  downloadDir(): Promise<string>;
}

/** The one browser of this process: launched or connected to on first use, and again if it has died. */
export class BrowserHost {
  private browser: Promise<Browser> | undefined;
  /** The browser is remote, and cannot reach this machine's servers by itself. */
  private needsRelay = false;
  private closings = 0;
  private script: Promise<string> | undefined;
  private readonly targets = new WeakMap<Browser, Promise<Targets>>();

  constructor(private readonly settings: BrowserSettings) {}

  /** A page in a context of its own, which shares no cookies or storage with any other. */
  async openPage(): Promise<PlaywrightDriver> {
    const closings = this.closings;
    const browser = await this.launched();
    try {
      return await this.openIn(browser);
    } catch (error) {
      // The browser may have died a moment ago, before the news arrived.
      const closedByUs = this.closings !== closings;
      if (browser.isConnected() || closedByUs) throw new ToolError(`Could not open a page: ${firstLine(error)}`);
      return this.openIn(await this.launched());
    }
  }

  async close(): Promise<void> {
    const launching = this.browser;
    this.closings += 1;
    this.browser = undefined;
    const browser = await launching?.catch(() => undefined);
    await browser?.close();
  }

  private async openIn(browser: Browser): Promise<PlaywrightDriver> {
    const { headed, downloadDir, browserEndpoint } = this.settings;
    const injection = injectionOf(await (this.script ??= readFile(distFile('page.js'), 'utf8')), headed);
    await teachRefs();
    const watching = this.targets.get(browser) ?? Targets.watch(browser, injection);
    this.targets.set(browser, watching);
    const targets = await watching;
    // The driver emulates through its own session. Two sessions that both did would undo each other.
    const context = await browser.newContext({ viewport: null, colorScheme: null, ignoreHTTPSErrors: true });
    try {
      await context.addInitScript(injection);
      const relay = this.needsRelay ? await import('./relay.ts') : undefined;
      await relay?.relaySockets(context);
      const settings = {
        injection,
        targets,
        downloadDir,
        isRemote: Boolean(browserEndpoint),
        isHeaded: headed,
        followsThrows: !this.settings.noProbes,
        frameworkScripts: this.settings.frameworkScripts,
        prepare: relay?.relayRequests,
      };
      const driver = await PlaywrightDriver.attach(await context.newPage(), settings);
      if (!browserEndpoint && hasBareWindows(this.settings)) await bareWindow(driver.cdp);
      return driver;
    } catch (error) {
      await context.close().catch(() => undefined);
      throw error;
    }
  }

  private async start(): Promise<Browser> {
    const { browserEndpoint } = this.settings;
    if (!browserEndpoint) return launch(this.settings);
    const { connect, reachesUs } = await import('./remote.ts');
    const browser = await connect(browserEndpoint);
    this.needsRelay = !(await reachesUs(browser).catch(() => false));
    return browser;
  }

  private launched(): Promise<Browser> {
    if (this.browser) return this.browser;
    const launching = this.start();
    const forget = (): void => {
      if (this.browser === launching) this.browser = undefined;
    };
    launching.then((browser) => browser.on('disconnected', forget), forget);
    return (this.browser = launching);
  }
}

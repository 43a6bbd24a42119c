import { setImmediate as nextTurn } from 'node:timers/promises';
import type { BrowserContext, CDPSession, Page } from 'playwright-core';
import type { Loaded } from '../../errors/source-maps/loaded-texts.ts';
import type { CommandName, CommandResult, Evaluated, PageCommands } from '../../protocol/commands.ts';
import type { Target } from '../../protocol/dom.ts';
import type { PageEvent } from '../../protocol/events.ts';
import type { PageMessage } from '../../protocol/runtime.ts';
import type { ClickOptions, DialogAnswer, Emulation, PageDriver, Screen, Screenshot, Settled } from '../driver.ts';
import { BrowserErrors } from './browser-errors.ts';
import { Commands } from './commands.ts';
import { Dialogs } from './dialogs.ts';
import { Downloads } from './downloads.ts';
import { Emulator } from './emulation.ts';
import { nameFiles, sendFiles } from './file-input.ts';
import { originOf } from './frames.ts';
import { Input } from './input.ts';
import { KeptTexts } from './kept-texts.ts';
import { locatorOf } from './locators.ts';
import { Navigation } from './navigation.ts';
import { Network } from './network.ts';
import { PageScript } from './page-script.ts';
import { Popups } from './popups.ts';
import { captureScreenshot } from './screenshot.ts';
import { ignore, Session } from './session.ts';
import { settlePage } from './settle.ts';
import { Watchdog } from './watchdog.ts';

interface DriverSettings {
  /** The page script, as `injectionOf` gives it. */
  injection: string;
  downloadDir(): Promise<string>;
  /** The browser may not share our files. */
  isRemote?: boolean;
  /** Runs first for every page, popups included. */
  prepare?(page: Page): Promise<void>;
}

/**
 * A page of our own browser. Features that need more than `PageDriver` use `page`, `context` and `cdp`, but leave
 * the viewport and screenshots to this class: Playwright's own would undo its emulation.
 */
export class PlaywrightDriver implements PageDriver {
  readonly page: Page;
  readonly context: BrowserContext;
  readonly cdp: CDPSession;
  private readonly watchdog: Watchdog;
  private readonly navigation: Navigation;
  private readonly network: Network;
  private readonly script: PageScript;
  private readonly commands: Commands;
  private readonly input: Input;
  private readonly emulator: Emulator;
  private readonly errors: BrowserErrors;
  private readonly dialogs: Dialogs;
  private readonly downloads: Downloads;
  private readonly popups: Popups;
  private readonly texts: KeptTexts;
  private crashed = false;

  static async attach(page: Page, settings: DriverSettings): Promise<PlaywrightDriver> {
    await settings.prepare?.(page);
    const cdp = await page.context().newCDPSession(page);
    // A page's main frame has the id of its target, which the browser knows even while the page is busy.
    const { targetInfo } = await cdp.send('Target.getTargetInfo');
    const driver = new PlaywrightDriver(page, new Session(cdp, targetInfo.targetId), settings);
    await driver.watchdog.guard(() => driver.start());
    return driver;
  }

  private constructor(
    page: Page,
    private readonly session: Session,
    settings: DriverSettings,
  ) {
    this.page = page;
    this.context = page.context();
    this.cdp = session.cdp;
    this.watchdog = new Watchdog(session);
    this.network = new Network(session, () => this.url());
    this.texts = new KeptTexts(page, session);
    this.navigation = new Navigation(session, this.watchdog, page.url());
    this.script = new PageScript(session, this.watchdog, settings.injection, (message) => this.receive(message));
    this.commands = new Commands(session, this.script, this.watchdog, this.navigation);
    this.input = new Input(
      page,
      session,
      this.script,
      this.commands,
      this.watchdog,
      settings.isRemote ? sendFiles : nameFiles,
    );
    this.emulator = new Emulator(this.cdp);
    this.errors = new BrowserErrors(session);
    this.dialogs = new Dialogs(page, session, this.watchdog);
    this.downloads = new Downloads(page, session, settings.downloadDir);
    this.popups = new Popups(page, session, (popup) => PlaywrightDriver.attach(popup, settings));
    page.on('download', () => this.popups.stopExpecting());
    page.on('crash', () => void this.lost('the page crashed, perhaps out of memory'));
    page.on('close', () => void this.closedFromOutside());
  }

  get closed(): boolean {
    return this.watchdog.gone !== undefined;
  }

  get ending(): 'crashed' | 'closed' | undefined {
    if (!this.closed) return undefined;
    return this.crashed ? 'crashed' : 'closed';
  }

  get screen(): Screen {
    return this.emulator.screen;
  }

  url(): string {
    return this.navigation.url;
  }

  loaded(url: string): Loaded | undefined {
    return this.texts.get(url);
  }

  onEvent(listener: (event: PageEvent) => void): void {
    this.session.onEvent(listener);
  }

  onPopup(listener: (page: PageDriver) => void): void {
    this.popups.listeners.push(listener);
  }

  call<Name extends CommandName>(name: Name, ...args: Parameters<PageCommands[Name]>): Promise<CommandResult<Name>> {
    return this.commands.call(name, args);
  }

  evaluate(code: string, budget: number): Promise<Evaluated> {
    return this.call('evaluate', code, budget);
  }

  /** Lends `use` the id by which `cdp` knows an element, under the same deadline as any other call. */
  async withElement<Result>(selector: string, use: (objectId: string) => Promise<Result>): Promise<Result> {
    return this.script.withElement((await this.call('locate', selector)).ref, use);
  }

  async locatorOf(ref: string): Promise<string | undefined> {
    const target = await this.call('locate', ref);
    return this.watchdog.guard(() => locatorOf(this.page, target));
  }

  navigate(url: string, timeoutMs: number): Promise<{ status?: number }> {
    return this.navigation.navigate(url, timeoutMs);
  }

  travel(direction: 'back' | 'forward' | 'reload' | 'hard-reload'): Promise<{ status?: number }> {
    return this.navigation.travel(direction);
  }

  emulate(emulation: Emulation): Promise<void> {
    return this.watchdog.guard(() => this.emulator.apply(emulation));
  }

  answerDialogs(answer: DialogAnswer): void {
    this.dialogs.answer = answer;
  }

  click(selector: string, options: ClickOptions): Promise<Target> {
    return this.input.click(selector, options);
  }

  hover(selector: string): Promise<Target> {
    return this.input.hover(selector);
  }

  drag(selector: string, onto: string): Promise<[Target, Target]> {
    return this.input.drag(selector, onto);
  }

  type(selector: string | undefined, text: string): Promise<Target | undefined> {
    return this.input.type(selector, text);
  }

  press(selector: string | undefined, key: string): Promise<Target | undefined> {
    return this.input.press(selector, key);
  }

  upload(selector: string, files: string[]): Promise<Target> {
    return this.input.upload(selector, files);
  }

  async settle(ceilingMs: number): Promise<Settled> {
    const frameId = this.commands.actedIn;
    try {
      return await settlePage(this.session, this.script, this.navigation, { ceilingMs, frameId });
    } catch (error) {
      // A page that closes itself, as a login popup does, has come to rest.
      if (this.closed && !this.crashed) return { pending: [] };
      throw error;
    } finally {
      this.network.reportOpen();
      this.dialogs.startAfresh();
      this.watchdog.prepareWhenIdle();
    }
  }

  async screenshot(options: { selector?: string; fullPage?: boolean; maxSide: number }): Promise<Screenshot> {
    const box = await this.call('prepareScreenshot', options.selector);
    return this.watchdog.guard(async () => {
      const origin = await originOf(this.session, this.script.frameOf(options.selector));
      const element = box && { ...box, x: box.x + origin.x, y: box.y + origin.y };
      return captureScreenshot(this.cdp, { ...options, element, pixelRatio: this.screen.deviceScaleFactor });
    });
  }

  async close(): Promise<void> {
    if (!this.closed) this.watchdog.pageGone('The tab was closed. Navigate to open a new one.');
    this.session.holds.clear();
    // Popups share their opener's context, which goes with the last of them.
    const shared = this.context.pages().some((page) => page !== this.page);
    await (shared ? this.page : this.context).close().catch(ignore);
  }

  private async start(): Promise<void> {
    await Promise.all([
      this.cdp.send('Page.enable'),
      this.cdp.send('Performance.enable'),
      this.cdp.send('Log.enable'),
      this.cdp.send('Page.setInterceptFileChooserDialog', { enabled: true }),
      this.network.start(),
      this.script.start(),
      this.emulator.apply({}),
    ]);
  }

  private receive(message: PageMessage): void {
    if (message.type === 'sending') this.network.announce(message);
    else if (message.type === 'received') this.network.received(message);
    else if (message.type === 'downloading') this.downloads.expect();
    else if (message.type === 'exception') this.errors.exception(message);
    else this.session.emit(message);
  }

  private async closedFromOutside(): Promise<void> {
    // Playwright closes the pages of a dead browser first, and only then says that the browser is gone.
    await nextTurn();
    if (this.context.browser()?.isConnected()) await this.close();
    else await this.lost('the browser was killed or has crashed');
  }

  private async lost(cause: string): Promise<void> {
    if (this.closed) return;
    this.crashed = true;
    this.watchdog.pageGone(`The tab is gone: ${cause}. Navigate to open a new one.`);
    this.session.notice('crashed', cause);
    await this.close();
  }
}

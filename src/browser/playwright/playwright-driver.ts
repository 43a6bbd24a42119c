import { setImmediate as nextTurn } from 'node:timers/promises';
import type { BrowserContext, CDPSession, Page } from 'playwright-core';
import type { Loaded } from '../../errors/source-maps/loaded-texts.ts';
import type { CommandName, CommandResult, Evaluated, Glance, PageCommands } from '../../protocol/commands.ts';
import type { Target } from '../../protocol/dom.ts';
import type { PageEvent } from '../../protocol/events.ts';
import type {
  BusyScript,
  ClickOptions,
  DialogAnswer,
  Emulation,
  PageDriver,
  Screen,
  Screenshot,
  Settled,
  Surroundings,
  WatchOrder,
} from '../driver.ts';
import { BasicAuth } from './basic-auth.ts';
import { Commands } from './commands.ts';
import { Dialogs } from './dialogs.ts';
import { Downloads } from './downloads.ts';
import { EarlyRest } from './early-rest.ts';
import { Emulator } from './emulation.ts';
import { nameFiles, sendFiles } from './file-input.ts';
import { Input } from './input.ts';
import { locatorOf } from './locators.ts';
import type { Navigation } from './navigation.ts';
import { Observation } from './observation.ts';
import type { PageScript } from './page-script.ts';
import { Popups } from './popups.ts';
import type { Sampler } from './sampler.ts';
import { captureScreenshot } from './screenshot.ts';
import { ignore, type Session } from './session.ts';
import { settlePage } from './settle.ts';
import type { Targets } from './targets.ts';
import type { Watchdog } from './watchdog.ts';

interface DriverSettings {
  /** The page script, as `injectionOf` gives it. */
  injection: string;
  targets: Targets;
  downloadDir(): Promise<string>;
  /** The browser may not share our files. */
  isRemote?: boolean;
  followsThrows?: boolean;
  frameworkScripts?: RegExp[];
  isHeaded?: boolean;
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
  glance: Glance | undefined;
  private readonly watchdog: Watchdog;
  private readonly navigation: Navigation;
  private readonly session: Session;
  private readonly script: PageScript;
  private readonly earlyRest: EarlyRest;
  private readonly commands: Commands;
  private readonly input: Input;
  private readonly emulator: Emulator;
  private readonly dialogs: Dialogs;
  private readonly downloads: Downloads;
  private readonly popups: Popups;
  private readonly basicAuth: BasicAuth;
  private crashed = false;

  /** A popup has been observed since before it had a page. */
  static async attach(page: Page, settings: DriverSettings, popup?: Observation): Promise<PlaywrightDriver> {
    await settings.prepare?.(page);
    const observation = popup ?? (await observe(page, settings));
    const driver = new PlaywrightDriver(page, observation, settings);
    await driver.watchdog.guard(() => driver.start());
    return driver;
  }

  private constructor(
    page: Page,
    private readonly observation: Observation,
    settings: DriverSettings,
  ) {
    const { session } = observation;
    this.page = page;
    this.context = page.context();
    this.session = session;
    this.cdp = session.cdp;
    this.watchdog = observation.watchdog;
    this.watchdog.probe.followsThrows = settings.followsThrows ?? false;
    this.watchdog.probe.scripts.leaveOut(settings.frameworkScripts ?? []);
    this.watchdog.probe.isAttended = Boolean(settings.isHeaded || settings.isRemote);
    this.navigation = observation.navigation;
    this.script = observation.script;
    observation.texts.belongTo(page);
    // The browser does not hold a tab that was opened with the middle button, so it may have a document already.
    if (!this.navigation.url.startsWith('http')) this.navigation.url = page.url();
    this.earlyRest = new EarlyRest(session.holds, this.script);
    this.commands = new Commands(session, this.script, this.watchdog, this.navigation, this.earlyRest);
    this.input = new Input(
      page,
      session,
      this.script,
      this.commands,
      this.watchdog,
      settings.isRemote ? sendFiles : nameFiles,
    );
    this.emulator = new Emulator(this.cdp, this.context, observation.permissions);
    this.basicAuth = new BasicAuth(page);
    this.dialogs = new Dialogs(page, session, this.watchdog);
    this.downloads = new Downloads(page, session, settings.downloadDir);
    this.popups = new Popups(page, session, async (popup, early) => {
      const driver = await PlaywrightDriver.attach(popup, settings, early);
      await driver.emulate(this.surroundings);
      return driver;
    });
    observation.onDownload = () => this.downloads.expect();
    page.on('close', settings.targets.add(observation, this.popups));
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

  get busy(): BusyScript | undefined {
    return this.watchdog.busy;
  }

  get wasStopped(): boolean {
    return this.watchdog.hasStopped;
  }

  get stackProbe(): Watchdog['probe'] {
    return this.watchdog.probe;
  }

  codeChanged(): void {
    this.watchdog.probe.loadedBefore.clear();
    this.sampler.quickLoads.clear();
  }

  get sampler(): Sampler {
    return this.watchdog.sampler;
  }

  watchLines(order: WatchOrder): Promise<void> {
    return this.watchdog.guard(() => this.watchdog.probe.watch(order));
  }

  get screen(): Screen {
    return this.emulator.screen;
  }

  get surroundings(): Surroundings {
    return this.emulator.surroundings;
  }

  heed(signal: AbortSignal | undefined): void {
    this.session.signal = signal;
  }

  url(): string {
    return this.navigation.url;
  }

  loaded(url: string): Loaded | undefined {
    return this.observation.texts.get(url) ?? this.popups.loaded(url);
  }

  onEvent(listener: (event: PageEvent) => void): void {
    this.session.onEvent(listener);
  }

  onPopup(listener: (page: PageDriver) => void): void {
    this.popups.listeners.push(listener);
  }

  call<Name extends CommandName>(name: Name, ...args: Parameters<PageCommands[Name]>): Promise<CommandResult<Name>> {
    this.session.use();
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

  async navigate(url: string, timeoutMs: number): Promise<{ status?: number }> {
    this.session.use();
    return this.navigation.navigate(await this.basicAuth.take(url), timeoutMs, () => this.earlyRest.askNewDocument());
  }

  /** Goes to an empty page, which ends all that this one was doing. */
  leave(): Promise<void> {
    return this.navigation.leave();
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
    const deadline = performance.now() + ceilingMs;
    this.glance = undefined;
    try {
      // What a worker answers, the page has yet to hear.
      const rest = await this.earlyRest.take().then((said) => (this.observation.workers.exist ? undefined : said));
      const settled = await settlePage(this.observation, { ceilingMs, frameId, isAtRest: rest !== undefined });
      await this.popups.settle(deadline);
      this.glance = rest?.glance;
      return settled;
    } catch (error) {
      // A page that closes itself, as a login popup does, has come to rest.
      if (this.closed && !this.crashed) return { pending: [] };
      throw error;
    } finally {
      this.observation.report();
      this.dialogs.startAfresh();
      this.watchdog.probe.prepareWhenIdle();
    }
  }

  async screenshot(options: { selector?: string; fullPage?: boolean; maxSide: number }): Promise<Screenshot> {
    const element = await this.call('prepareScreenshot', options.selector);
    const pixelRatio = this.screen.deviceScaleFactor;
    return this.watchdog.guard(() =>
      captureScreenshot(this.cdp, { ...options, element, pixelRatio }).finally(() => this.emulator.keepTouch()),
    );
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
      this.observation.start(),
      this.cdp.send('Performance.enable'),
      this.cdp.send('Page.setInterceptFileChooserDialog', { enabled: true }),
      this.emulator.apply({}),
      this.observation.permissions.start(),
    ]);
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

async function observe(page: Page, { injection }: DriverSettings): Promise<Observation> {
  const cdp = await page.context().newCDPSession(page);
  // A page's main frame has the id of its target, which the browser knows even while the page is busy.
  const { targetInfo } = await cdp.send('Target.getTargetInfo');
  return new Observation(cdp, targetInfo, injection);
}

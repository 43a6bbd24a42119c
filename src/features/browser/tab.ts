import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import type { Call, Caller } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { Queue } from '../../core/waiting.ts';
import type { PageEvent } from '../../protocol/events.ts';
import { SourceLocator } from '../source-maps/source-locator.ts';
import { Timeline, type Observer } from '../timeline/timeline.ts';
import { runAction, type ActionOptions, type ActionResult, type ActionWatcher } from './action.ts';
import type { PageDriver } from './driver.ts';
import { EffectCollector, type Effects } from './effects.ts';
import { messageOfEvent } from './page-errors.ts';
import { PageLog } from './page-log.ts';
import type { Step } from './steps.ts';

export interface TabSource {
  /** Gives the tab's page: at first use, and again after that page was lost. */
  open(): Promise<PageDriver>;
  /** Takes over a window that the page has opened, and gives its name. */
  adoptPopup?(page: PageDriver): string | undefined;
}

/** What a look at a page found, and what had happened since the last reply. */
export type Looked<Found> = Found & { tab: string; url: string; late: Effects };

const HOT_UPDATE_WAIT_MS = 1500;
const HOT_UPDATE_DONE = /^\[(?:vite\] (?:css )?hot updated|Fast Refresh\] done|HMR\] App is up to date)/;
const SETTLE_MS = 3000;

/** A named page with its history. Work on one tab queues; different tabs run in parallel. */
export class Tab implements Observer {
  readonly stage = 'page';
  readonly log = new PageLog();
  readonly effects: EffectCollector;
  readonly watchers = new Set<ActionWatcher>();
  /** Counts the documents it has shown. */
  documents = 0;
  url = '';
  private driver?: PageDriver;
  private readonly queue = new Queue();
  private readonly stopObserving: () => void;
  private refreshedAt = 0;
  private awaitedEdit = 0;
  private busy = 0;

  constructor(
    readonly app: App,
    readonly name: string,
    private readonly source: TabSource,
    readonly owner: Caller,
  ) {
    this.effects = new EffectCollector(app, owner);
    this.stopObserving = app.use(Timeline).addObserver(this);
  }

  get isOpen(): boolean {
    return this.driver?.closed === false;
  }

  /** Does the steps and answers with all that they caused. A step that fails is in the result, with what came before. */
  act(steps: Step[], call: Call, options: ActionOptions = {}): Promise<ActionResult> {
    return this.withDriver(call, async (driver, wasLost) => {
      this.narrate(options.message);
      const loadsAnew = steps[0]?.action === 'navigate';
      if (!loadsAnew) await this.ensurePage(driver, wasLost);
      if (wasLost && !loadsAnew && !['reload', 'eval', 'wait'].includes(steps[0]?.action ?? '')) {
        const { notices } = await this.takeEffects();
        throw new ToolError(
          `Nothing was done: ${notices.join('; ')}. Refs and what was typed are gone; look again, then repeat.`,
        );
      }
      const result = await runAction(this, driver, steps, call, options);
      for (const watcher of this.watchers) watcher.actionEnded?.(result);
      return result;
    });
  }

  /** Reads from the page without acting on it. */
  look<Found extends object>(call: Call, read: (driver: PageDriver) => Promise<Found>): Promise<Looked<Found>> {
    return this.withDriver(call, async (driver, wasLost) => {
      await this.ensurePage(driver, wasLost);
      await this.app.use(Timeline).catchUp('build');
      await this.awaitHotUpdate(driver);
      const found = await read(driver);
      return { ...found, tab: this.name, url: this.url, late: await this.takeEffects() };
    });
  }

  narrate(message: string | undefined): this {
    if (message) for (const watcher of this.watchers) watcher.narrated?.(message);
    return this;
  }

  /** Waits its turn, then lends the driver, which may not have a page yet. */
  withDriver<Result>(call: Call, work: (driver: PageDriver, wasLost: boolean) => Promise<Result>): Promise<Result> {
    this.busy += 1;
    const turn = this.queue.run(async () => {
      call.signal.throwIfAborted();
      const wasLost = this.driver?.closed === true;
      if (!this.driver || wasLost) this.attach(await this.source.open());
      return work(this.driver as PageDriver, wasLost);
    });
    return turn.finally(() => (this.busy -= 1));
  }

  /** Starts listening to a page. For one that exists already, call it at once so that no event is missed. */
  attach(driver: PageDriver): void {
    this.driver = driver;
    if (driver.url().startsWith('http')) this.url = driver.url();
    driver.onEvent((event) => this.receive(event));
    driver.onPopup((popup) => {
      const name = this.source.adoptPopup?.(popup);
      this.effects.addNotice({ text: name ? `the new window is tab "${name}"` : 'the new window was closed' });
      if (!name) void popup.close();
    });
  }

  /** After an edit, lets the dev server's update reach the page, so that nothing is done to code on its way out. */
  async awaitHotUpdate(driver: PageDriver): Promise<void> {
    const editedAt = this.app.use(Timeline).lastEditAt;
    // No update comes if the page does not use the edited file.
    const deadline = Math.min(editedAt, Date.now()) + HOT_UPDATE_WAIT_MS;
    if (!this.url || Date.now() >= deadline || this.awaitedEdit === editedAt) return;
    this.awaitedEdit = editedAt;
    await driver.call('beginAction').catch(() => {});
    while (this.refreshedAt < editedAt && Date.now() < deadline) await sleep(15);
    await driver.settle(SETTLE_MS);
  }

  /** What has happened since this was last asked. */
  async takeEffects(): Promise<Effects> {
    const effects = await this.effects.take();
    for (const watcher of this.watchers) watcher.effectsSeen?.(effects);
    return effects;
  }

  label(): string | undefined {
    return this.isOpen && this.url ? `tab ${this.name}` : undefined;
  }

  /** `get_errors` is about to show this tab's errors, so its next reply need not. */
  async catchUp(): Promise<void> {
    if (this.busy > 0 || !this.driver) return;
    const { driver } = this;
    await this.queue.run(async () => {
      if (!driver.closed) await this.awaitHotUpdate(driver);
      const { notices } = await this.takeEffects();
      for (const text of notices) this.effects.addNotice({ text });
    });
  }

  async close(): Promise<void> {
    this.stopObserving();
    for (const watcher of this.watchers) await watcher.tabClosing?.();
    await this.driver?.close();
  }

  private async ensurePage(driver: PageDriver, wasLost: boolean): Promise<void> {
    if (!this.url) throw new ToolError(`No page is open in tab "${this.name}". Call browser_navigate first.`);
    if (!wasLost || driver.url().startsWith('http')) return;
    await driver.navigate(this.url, 30_000);
    await driver.settle(SETTLE_MS);
    this.effects.addNotice({ text: `the page was lost, and is now loaded afresh at ${this.url}` });
  }

  private receive(event: PageEvent): void {
    switch (event.type) {
      case 'console':
      case 'exception':
        if (event.type === 'console' && HOT_UPDATE_DONE.test(event.text)) this.markRefreshed();
        this.log.addMessage(event, messageOfEvent(event));
        return this.effects.addMessage(event);
      case 'dropped':
        this.log.dropped += event.count;
        return this.effects.addDropped(event.count);
      case 'request':
        this.log.addRequest(event);
        if (event.resource === 'script' && !event.failure) this.app.use(SourceLocator).noteLoaded(event.url);
        return this.effects.addRequest(event, event.resource === 'document' ? event.url : this.url);
      case 'notice':
        return this.effects.addNotice(event);
      case 'navigation':
        if (!event.url.startsWith('http')) return;
        this.url = event.url;
        if (!event.newDocument) return;
        this.documents += 1;
        this.log.beginDocument();
        this.app.use(SourceLocator).addOrigin(event.url);
        return this.markRefreshed();
    }
  }

  private markRefreshed(): void {
    this.refreshedAt = Date.now();
    this.effects.forgetTraces();
  }
}

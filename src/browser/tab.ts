import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import type { Call, Caller } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import { Queue } from '../core/waiting.ts';
import { Messages } from '../errors/messages.ts';
import { LoadedTexts } from '../errors/source-maps/loaded-texts.ts';
import { SourceLocator } from '../errors/source-maps/source-locator.ts';
import { Timeline, type Observer } from '../errors/timeline/timeline.ts';
import { Frameworks } from '../project/framework.ts';
import { withoutFragment } from '../protocol/addresses.ts';
import type { PageEvent, RequestEvent } from '../protocol/events.ts';
import { matchesAny } from '../protocol/page-facts.ts';
import { isToolingSocket } from '../protocol/streams.ts';
import { runAction, type ActionOptions, type ActionResult, type ActionWatcher } from './action.ts';
import { TabAttempts } from './attempts.ts';
import { busyText } from './busy-script.ts';
import type { PageDriver } from './driver.ts';
import { EffectCollector } from './effect-collector.ts';
import type { Effects } from './effects.ts';
import { LineWatches } from './line-watches.ts';
import { messageOfEvent } from './page-errors.ts';
import { PageLog } from './page-log.ts';
import type { Step } from './steps.ts';
import { TabSymptoms } from './symptoms/symptoms.ts';
import { shortUrl } from './urls.ts';

export interface TabSource {
  /** Gives the tab's page: at first use, and again after that page was lost. */
  open(): Promise<PageDriver>;
  /** Takes over a window that the page has opened, and gives its name. */
  adoptPopup?(page: PageDriver): string | undefined;
}

/** What a look at a page found, and what had happened since the last reply. */
export type Looked<Found> = Found & { tab: string; url: string; late: Effects };

const HOT_UPDATE_WAIT_MS = 1500;
const SETTLE_MS = 3000;

/** A named page with its history. Work on one tab queues; different tabs run in parallel. */
export class Tab implements Observer {
  readonly stage = 'page';
  readonly log = new PageLog();
  readonly effects: EffectCollector;
  readonly attempts: TabAttempts;
  readonly symptoms = new TabSymptoms(this);
  readonly watchers = new Set<ActionWatcher>();
  /** Counts the documents it has shown. */
  documents = 0;
  url = '';
  private driver?: PageDriver;
  private earlierEnding: PageDriver['ending'];
  private readonly queue = new Queue();
  private readonly stopObserving: () => void;
  private awaitedEdit = 0;
  private notedEdit = 0;
  private busy = 0;
  /** Of the call whose turn it is. */
  private signal?: AbortSignal;

  constructor(
    readonly app: App,
    readonly name: string,
    private readonly source: TabSource,
    readonly owner: Caller,
  ) {
    this.effects = new EffectCollector(this);
    this.attempts = new TabAttempts(this);
    this.stopObserving = app.use(Timeline).addObserver(this);
  }

  get isOpen(): boolean {
    return this.driver?.closed === false;
  }

  /** The latest request for a document at its address. */
  get documentRequest(): RequestEvent | undefined {
    const address = withoutFragment(this.url);
    return this.log.requests().findLast(({ resource, url }) => resource === 'document' && url === address);
  }

  /** Does the steps and answers with all that they caused. A step that fails is in the result, with what came before. */
  act(steps: Step[], call: Call, options: ActionOptions = {}): Promise<ActionResult> {
    return this.inTurn(call, async () => {
      this.narrate(options.message);
      const [first, ...rest] = steps;
      // A new page has nothing to reload, and the caller has asked for this one load.
      const reopens = first?.action === 'reload' && this.ending === 'crashed' && !this.wasPosted;
      const planned: Step[] = reopens ? [{ action: 'navigate', value: this.url }, ...rest] : steps;
      const loadsAnew = planned[0]?.action === 'navigate';
      const wasLost = this.driver?.closed === true;
      const driver = await (loadsAnew ? this.openDriver() : this.openPage());
      if (wasLost && !loadsAnew && !['reload', 'eval', 'wait'].includes(first?.action ?? '')) {
        const { notices } = await this.takeEffects();
        throw new ToolError(
          `Nothing was done: ${notices.join('; ')}. Refs and what was typed are gone; look again, then repeat.`,
        );
      }
      const result = await runAction(this, driver, planned, call, options);
      for (const watcher of this.watchers) watcher.actionEnded?.(result);
      return result;
    });
  }

  /** Reads from the page without acting on it. */
  look<Found extends object>(call: Call, read: (driver: PageDriver) => Promise<Found>): Promise<Looked<Found>> {
    return this.inTurn(call, async () => {
      const driver = await this.openPage();
      await this.app.use(Timeline).catchUp('build');
      await this.awaitHotUpdate(driver);
      const found = await read(driver);
      if (driver.busy) this.effects.addNotice({ text: `still going on: ${await busyText(driver.busy, this.effects)}` });
      return { ...found, tab: this.name, url: this.url, late: await this.takeEffects() };
    });
  }

  /** A tab that has only sent direct requests has a log, and no page. */
  lookAtLog<Found extends object>(call: Call, read: () => Promise<Found>): Promise<Looked<Found>> {
    if (this.url) return this.look(call, read);
    return this.inTurn(call, async () => ({
      ...(await read()),
      tab: this.name,
      url: '',
      late: await this.takeEffects(),
    }));
  }

  narrate(message: string | undefined): this {
    if (message) for (const watcher of this.watchers) watcher.narrated?.(message);
    return this;
  }

  /** Waits its turn, then lends the driver, which may not have a page yet. */
  withDriver<Result>(call: Call, work: (driver: PageDriver) => Promise<Result>): Promise<Result> {
    return this.inTurn(call, async () => work(await this.openDriver()));
  }

  /** Waits its turn, then lends the page if there is one. No browser is started for it. */
  withOpenPage<Result>(call: Call, work: (driver: PageDriver | undefined) => Promise<Result>): Promise<Result> {
    return this.inTurn(call, () => work(this.isOpen ? this.driver : undefined));
  }

  /** Starts listening to a page. For one that exists already, call it at once so that no event is missed. */
  attach(driver: PageDriver): void {
    const { holders } = this.app.use(LoadedTexts);
    if (this.driver) holders.delete(this.driver);
    holders.add(driver);
    this.driver = driver;
    driver.heed(this.signal);
    if (driver.url().startsWith('http')) this.url = driver.url();
    driver.onEvent((event) => this.receive(event));
    this.app.use(LineWatches).adopt(this, driver);
    driver.onPopup((popup) => {
      const name = this.source.adoptPopup?.(popup);
      this.effects.addNotice({ text: name ? `the new window is tab "${name}"` : 'the new window was closed' });
      if (!name) void popup.close();
    });
  }

  noteEdits(driver: PageDriver): void {
    const { lastEditAt } = this.app.use(Timeline);
    if (lastEditAt !== this.notedEdit) driver.codeChanged?.();
    this.notedEdit = lastEditAt;
  }

  /** After an edit, lets the dev server's update reach the page, so that nothing is done to code on its way out. */
  async awaitHotUpdate(driver: PageDriver): Promise<void> {
    const editedAt = this.app.use(Timeline).lastEditAt;
    // No update comes if the page does not use the edited file.
    const deadline = Math.min(editedAt, Date.now()) + HOT_UPDATE_WAIT_MS;
    if (!this.url || driver.busy || Date.now() >= deadline || this.awaitedEdit === editedAt) return;
    this.awaitedEdit = editedAt;
    await driver.call('beginAction').catch(() => {});
    while (this.attempts.loaded.code < editedAt && Date.now() < deadline) await sleep(15);
    await driver.settle(SETTLE_MS);
  }

  /** What has happened since this was last asked. */
  async takeEffects(): Promise<Effects> {
    await this.app.use(LineWatches).followEdits();
    return (await this.takeEffectsSince(0))[0];
  }

  /** The same, parted into what was set off from that time on and what goes back to before it. */
  async takeEffectsSince(time: number, doubt?: string): Promise<[own: Effects, earlier: Effects]> {
    const parts = await this.effects.take(time, doubt);
    for (const watcher of this.watchers) for (const effects of parts.toReversed()) watcher.effectsSeen?.(effects);
    return parts;
  }

  label(): string | undefined {
    return this.isOpen && this.url
      ? `tab ${this.name}${this.driver?.busy ? ' (a script is still busy there)' : ''}`
      : undefined;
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
    if (this.driver) this.app.use(LoadedTexts).holders.delete(this.driver);
    await this.driver?.close();
  }

  /** How the last page went, until another has been loaded. */
  private get ending(): PageDriver['ending'] {
    return this.driver?.ending ?? this.earlierEnding;
  }

  private get wasPosted(): boolean {
    return this.documentRequest?.method === 'POST';
  }

  private inTurn<Result>(call: Call, work: () => Promise<Result>): Promise<Result> {
    this.busy += 1;
    const turn = this.queue.run(async () => {
      call.signal.throwIfAborted();
      this.signal = call.signal;
      this.driver?.heed(call.signal);
      try {
        return await work();
      } finally {
        this.signal = undefined;
        this.driver?.heed(undefined);
      }
    });
    return turn.finally(() => (this.busy -= 1));
  }

  private async openDriver(): Promise<PageDriver> {
    this.earlierEnding = this.ending;
    if (!this.driver || this.driver.closed) this.attach(await this.source.open());
    return this.driver as PageDriver;
  }

  /** A driver that shows the tab's page. After a crash that is loaded again only if it is a file, which does nothing. */
  private async openPage(): Promise<PageDriver> {
    const { url, ending } = this;
    if (!url) throw new ToolError(`No page is open in tab "${this.name}". Call browser_navigate first.`);
    if (!ending) return this.openDriver();
    const where = shortUrl(url, '');
    if (ending === 'closed')
      throw new ToolError(`The window of tab "${this.name}" has closed, at ${where}. Go on in another tab.`);
    const file =
      url.includes('?') || this.wasPosted ? undefined : await this.app.use(SourceLocator).fileOf({ location: url });
    if (!file || !/\.html?$/.test(file.relative)) {
      const { notices } = await this.takeEffects();
      const causes = [...notices, `the page at ${where} is lost`].join('; ');
      throw new ToolError(
        `Nothing was done: ${causes}. Loading it again would repeat its request; if that is harmless, call browser_navigate.`,
      );
    }
    const driver = await this.openDriver();
    await driver.navigate(url, 30_000);
    await driver.settle(SETTLE_MS);
    this.effects.addNotice({ text: `the page was lost, and is now loaded afresh at ${this.url}` });
    return driver;
  }

  receive(event: PageEvent): void {
    switch (event.type) {
      case 'console':
      case 'exception':
        if (event.type === 'console' && this.app.use(Messages).match('hotUpdate', event.text)) this.markRefreshed();
        this.log.addMessage(event, messageOfEvent(this.app, event));
        return event.told ? undefined : this.effects.addMessage(event);
      case 'dropped':
        this.log.dropped += event.count;
        return event.told ? undefined : this.effects.addDropped(event.count);
      case 'request':
        if (isToolingSocket(event, this.app.use(Frameworks).inPage)) return;
        if (matchesAny(this.app.use(Frameworks).inPage.toolingRequests, event.url)) event.tooling = true;
        this.log.addRequest(event);
        if (event.told) return;
        if (event.resource === 'script' && !event.failure) this.app.use(SourceLocator).noteLoaded(event.url);
        return this.effects.addRequest(event, (event.resource !== 'document' && this.url) || event.url);
      case 'notice':
        if (event.kind === 'dialog') this.attempts.noteDialog();
        if (event.kind === 'interrupted' || event.kind === 'crashed')
          this.attempts.noteDoubt('its script did not run to the end');
        return this.effects.addNotice(event);
      case 'note':
        return event.told ? undefined : this.effects.addNote(event);
      case 'watched':
        return this.app.use(LineWatches).hear(event, this);
      case 'navigation':
        if (!/^(?:blob:)?http/.test(event.url)) return;
        this.url = event.url;
        this.earlierEnding = undefined;
        if (!event.newDocument) return;
        this.documents += 1;
        this.log.beginDocument();
        this.attempts.noteDocument();
        this.app.use(SourceLocator).addOrigin(event.url);
        return this.markRefreshed();
    }
  }

  private markRefreshed(): void {
    this.attempts.loaded.code = Date.now();
    this.effects.forgetTraces();
  }
}

import { readFile } from 'node:fs/promises';
import type { CDPSession } from 'playwright-core';
import type { App } from '../../core/app.ts';
import { MODULE_SCHEME } from '../../core/bundlers.ts';
import { distFile } from '../../core/dist.ts';
import { grouped } from '../../core/grouped.ts';
import { tryParseJson } from '../../core/json.ts';
import { counted, listed } from '../../core/text.ts';
import { within } from '../../core/waiting.ts';
import { Breakpoints, type Exchange, type Pause, type Reply } from '../../errors/tracing/breakpoints.ts';
import { runsOf } from '../../errors/tracing/runs.ts';
import type { Ran } from '../../project/abilities/probe.ts';
import { MARK_BINDING, RECORDER, type Mark } from '../../protocol/trace/marks.ts';
import type { PlaywrightDriver } from '../playwright/playwright-driver.ts';
import { ignore } from '../playwright/session.ts';
import { isAtException } from '../../errors/catching/exchange.ts';
import type { ParsedScript } from '../driver.ts';
import { shortUrl } from '../urls.ts';
import { PagePlans } from './page-plans.ts';

/** Scripts that the engine need not hold up for us. */
const LIBRARIES = ['node_modules[/_]', `^(?!https?:|${MODULE_SCHEME})`];
const MOST_MARKS = 10_000;
/** A page that is stuck answers nothing, and the action's own reply says so. */
const WAIT_MS = { start: 20_000, script: 10_000, stop: 2000 };

/**
 * Records the user's functions in a page for the length of one action. It has a debugger session of its own, so that
 * whatever it has set goes when that does.
 */
export class PageTrace {
  private readonly breakpoints = new Breakpoints();
  private readonly plans: PagePlans;
  private readonly marks: { context: number; mark: Mark }[] = [];
  private readonly contexts = new Set<number>();
  private readonly preparing = new Map<string, Promise<void>>();
  private readonly unread: string[] = [];
  private session: CDPSession | undefined;
  private recorder: Promise<{ identifier: string }> | undefined;
  private isRecording = false;

  constructor(
    app: App,
    private readonly driver: PlaywrightDriver,
  ) {
    this.plans = app.use(PagePlans);
  }

  /** `isLeaving`: the scripts that the page has now will not run again. False if the page did not answer. */
  async start(isLeaving: boolean): Promise<boolean> {
    return (await within(WAIT_MS.start, this.attach(isLeaving).catch(ignore))) ?? false;
  }

  async stop(): Promise<void> {
    const { driver, session } = this;
    this.isRecording = false;
    driver.cdp.off('Runtime.bindingCalled', this.receive);
    const disabled = this.send('Debugger.disable', {});
    const expression = `delete window.${RECORDER}, delete window.${MARK_BINDING}`;
    const cleared = [...this.contexts].map((contextId) => this.send('Runtime.evaluate', { expression, contextId }));
    const unbound = driver.cdp.send('Runtime.removeBinding', { name: MARK_BINDING }).catch(ignore);
    const removed = this.recorder
      ?.then((script) => driver.cdp.send('Page.removeScriptToEvaluateOnNewDocument', script))
      .catch(ignore);
    await within(WAIT_MS.stop, Promise.all([disabled, ...cleared, unbound, removed]));
    driver.stackProbe.share(false);
    void session?.detach().catch(ignore);
  }

  get runs(): (Ran & { time: number })[] {
    const ofDocuments = grouped(this.marks, ({ context }) => context).map(([, all]) => all.map(({ mark }) => mark));
    return ofDocuments.flatMap((marks) => runsOf(marks, this.breakpoints.functions));
  }

  get caveats(): string[] {
    const { leftOut } = this.breakpoints;
    const isFull = this.marks.some(({ mark }) => mark.kind === 'muted' && mark.fn === undefined);
    return [
      this.unread.length > 0 && `not observed: ${listed(this.unread, 3)}, which could not be read`,
      leftOut > 0 && `not observed: ${counted(leftOut, 'function')} of the page, which has too many`,
      isFull && 'more ran in the page than was recorded',
    ].filter((text) => text !== false);
  }

  private readonly receive = (event: { name: string; payload: string; executionContextId: number }): void => {
    const mark = event.name === MARK_BINDING && this.isRecording && (tryParseJson(event.payload) as Mark | undefined);
    if (mark && this.marks.length < MOST_MARKS) this.marks.push({ context: event.executionContextId, mark });
  };

  private async attach(isLeaving: boolean): Promise<boolean> {
    const { driver } = this;
    const source = await readFile(distFile('trace.js'), 'utf8');
    const session = (this.session = await driver.context.newCDPSession(driver.page));
    let skips = isLeaving;
    session.on('Debugger.scriptParsed', (script) => {
      this.contexts.add(script.executionContextId);
      if (!skips && this.plans.mayBeOwn(script)) this.preparing.set(script.scriptId, this.prepare(script));
    });
    session.on('Debugger.paused', (pause) => void this.resume(pause));
    driver.cdp.on('Runtime.bindingCalled', this.receive);
    this.isRecording = true;
    // While a script is held for its breakpoints the page runs nothing, so the recorder has to be there before.
    this.recorder = driver.cdp.send('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true });
    await Promise.all([
      this.recorder,
      driver.cdp.send('Runtime.addBinding', { name: MARK_BINDING }),
      session.send('Debugger.enable', { maxScriptsCacheSize: 0 }),
    ]);
    skips = false;
    driver.stackProbe.share(true);
    // The engine passes over a throw only where every session lets it.
    const patterns = [...LIBRARIES, ...driver.stackProbe.scripts.libraries];
    await session.send('Debugger.setBlackboxPatterns', { patterns, skipAnonymous: true });
    await session.send('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' });
    await Promise.all(this.preparing.values());
    return true;
  }

  private async prepare(script: ParsedScript): Promise<void> {
    const { scriptId, executionContextId: contextId, url } = script;
    let text: Promise<string> | undefined;
    const read = async (): Promise<string> =>
      (await this.session?.send('Debugger.getScriptSource', { scriptId }))?.scriptSource ?? '';
    const plan = await this.plans.of(script, () => (text ??= read())).catch(ignore);
    if (!plan) this.unread.push(shortUrl(url, this.driver.url()));
    if (!plan?.length || !this.isRecording) return;
    await this.drive(this.breakpoints.add({ scriptId, executionContextId: contextId }, plan));
  }

  /** A script that has just been loaded waits for its breakpoints. A pause at an exception is the driver's to end. */
  private async resume(pause: Pause & { reason: string; data?: { scriptId?: string } }): Promise<void> {
    if (isAtException(pause.reason)) return;
    await within(WAIT_MS.script, this.preparing.get(pause.data?.scriptId ?? '') ?? Promise.resolve());
    await this.drive(this.breakpoints.serve(pause));
    await this.send('Debugger.resume', {});
  }

  private async drive(exchange: Exchange): Promise<void> {
    for (let step = exchange.next(); !step.done;)
      step = exchange.next(await Promise.all(step.value.map((message) => this.send(...message))));
  }

  private send(method: string, params: object): Promise<Reply | undefined> {
    const session = this.session as unknown as { send(method: string, params: object): Promise<Reply> } | undefined;
    return session?.send(method, params).catch(ignore) ?? Promise.resolve(undefined);
  }
}

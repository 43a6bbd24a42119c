import { setTimeout as delay } from 'node:timers/promises';
import { ToolError } from '../../core/errors.ts';
import { stackOf } from './call-frames.ts';
import { ignore, type Session } from './session.ts';

const CHECK_EVERY_MS = 250;
/** Processor time, not time on the clock: a page that is slow because the machine is busy is left alone. */
const SPIN_CPU_SECONDS = 2.75;
/** How long to allow for something that should follow at once. */
const GRACE_MS = 1000;
const DEFAULT_LIMIT_MS = 30_000;
const IDLE_MS = 300;
const MAX_SCRIPTS = 20_000;

/** The script that an operation was running, or waiting for, had to be stopped. */
export class Interrupted extends ToolError {
  constructor() {
    super('A script of the page ran without end and was stopped. Look for an endless loop, then try again.');
  }
}

interface Operation {
  fail(error: Error): void;
  /** Whether it waits on a promise in the page, which stopping a script may leave unresolved for good. */
  inPage: boolean;
  /** It keeps the page busy itself, as an audit does, so a busy page is no sign of a spin. */
  heavy: boolean;
}

/** Sees to it that every operation on a page ends: it has a deadline, fails when the page dies, and frees a page that spins. */
export class Watchdog {
  /** Why the page is gone, once it is. */
  gone: string | undefined;
  private readonly operations = new Set<Operation>();
  private readonly scriptUrls = new Map<string, string>();
  private onPause: ((stack: string | undefined) => void) | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private watching = false;
  private debugging = false;
  private hasSpun = false;

  constructor(private readonly session: Session) {
    session.cdp.on('Debugger.scriptParsed', ({ scriptId, url }) => {
      if (url && this.scriptUrls.size < MAX_SCRIPTS) this.scriptUrls.set(scriptId, url);
    });
    // Whatever paused it, a `debugger` statement included, the page goes on at once.
    session.cdp.on('Debugger.paused', ({ callFrames }) => {
      const frames = callFrames.map(({ functionName, location }) => {
        return { ...location, functionName, url: this.scriptUrls.get(location.scriptId) ?? '' };
      });
      const resumed = session.cdp.send('Debugger.resume').catch(ignore);
      void resumed.then(() => this.onPause?.(stackOf(frames)));
    });
    session.cdp.on('Runtime.executionContextsCleared', () => this.scriptUrls.clear());
  }

  /** `late` words the error for when the limit passes. */
  guard<Result>(
    work: () => Promise<Result>,
    {
      late,
      limitMs = DEFAULT_LIMIT_MS,
      inPage = false,
      heavy = false,
    }: { late?: () => string; limitMs?: number; inPage?: boolean; heavy?: boolean } = {},
  ): Promise<Result> {
    if (this.gone) return Promise.reject(new ToolError(this.gone));
    let operation: Operation;
    let timer: NodeJS.Timeout;
    return new Promise<Result>((resolve, reject) => {
      operation = { fail: reject, inPage, heavy };
      const silent = `The page did not answer within ${Math.round(limitMs / 1000)} s. Navigate again, or close the tab.`;
      timer = setTimeout(() => reject(new ToolError(late?.() ?? silent)), limitMs);
      this.operations.add(operation);
      work().then(resolve, (error: unknown) => {
        // The protocol's own error comes a moment before the event that says what happened to the page.
        if (/has been closed|Target (closed|crashed)|Page crashed/.test(String(error))) {
          setTimeout(reject, GRACE_MS, new ToolError('The page was closed. Navigate to open a new one.')).unref();
        } else reject(error);
      });
      if (!this.watching) void this.watch();
    }).finally(() => {
      clearTimeout(timer);
      this.operations.delete(operation);
    });
  }

  pageGone(reason: string): void {
    this.gone = reason;
    for (const operation of this.operations) operation.fail(new ToolError(reason));
  }

  /**
   * Only a debugger that was attached beforehand can tell where a script is stuck, and one slows down loading.
   * So it is on for actions, and for loads only in a page that has spun before.
   */
  prepareFor(step: 'action' | 'load'): void {
    clearTimeout(this.idleTimer);
    const wanted = step === 'action' || this.hasSpun;
    if (wanted === this.debugging) return;
    this.debugging = wanted;
    const { cdp } = this.session;
    if (!wanted) return void cdp.send('Debugger.disable').catch(ignore);
    // Deactivating breakpoints overtakes other messages, so it has to wait for the answer.
    cdp
      .send('Debugger.enable', { maxScriptsCacheSize: 0 })
      .then(() => cdp.send('Debugger.setBreakpointsActive', { active: false }))
      .catch(ignore);
  }

  /** Attaching takes a while on a large app, and the caller is about to spend longer than that on its next step. */
  prepareWhenIdle(): void {
    clearTimeout(this.idleTimer);
    if (!this.debugging) this.idleTimer = setTimeout(() => this.prepareFor('action'), IDLE_MS).unref();
  }

  /** Stops the script that is running now. */
  async interrupt(text: string, stack?: string): Promise<void> {
    const waiting = [...this.operations].filter(({ inPage }) => inPage);
    this.session.notice('interrupted', text, stack);
    await this.session.cdp.send('Runtime.terminateExecution').catch(ignore);
    // One that was only queued behind the script gets its turn now.
    setTimeout(() => waiting.forEach((operation) => operation.fail(new Interrupted())), GRACE_MS).unref();
  }

  private async watch(): Promise<void> {
    this.watching = true;
    do await delay(CHECK_EVERY_MS, undefined, { ref: false });
    while (this.operations.size > 0 && (await this.check()));
    this.watching = false;
  }

  /** A ping waits its turn on the page's thread, whereas the request for metrics breaks into a running script. */
  private async check(): Promise<boolean> {
    const { cdp } = this.session;
    let answered = false;
    const ping = cdp
      .send('Runtime.evaluate', { expression: '0' })
      .catch(ignore)
      .then(() => void (answered = true));
    let start: number | undefined;
    while (!answered && !this.gone) {
      const reply = await Promise.race([ping, cdp.send('Performance.getMetrics').catch(ignore)]);
      const used = reply?.metrics.find(({ name }) => name === 'ThreadTime')?.value;
      if (used !== undefined) {
        if (start === undefined || [...this.operations].some(({ heavy }) => heavy)) start = used;
        // Long layout also delays the ping, but then the metrics come late too, with the ping right behind them.
        const spinning = used - start >= SPIN_CPU_SECONDS;
        await Promise.race([ping, delay(spinning ? 100 : CHECK_EVERY_MS, undefined, { ref: false })]);
        if (spinning && !answered) return this.stopSpin();
      } else await Promise.race([ping, delay(CHECK_EVERY_MS, undefined, { ref: false })]);
    }
    return !this.gone;
  }

  private async stopSpin(): Promise<boolean> {
    this.hasSpun = true;
    const stack = this.debugging ? await this.peekAtStack() : undefined;
    const advice = this.debugging ? '' : '; load the page again to learn where';
    await this.interrupt(`a script kept the page busy for 3 s and was stopped${advice}`, stack);
    return true;
  }

  private peekAtStack(): Promise<string | undefined> {
    return new Promise((resolve) => {
      this.onPause = resolve;
      setTimeout(resolve, GRACE_MS, undefined).unref();
      this.session.cdp.send('Debugger.pause').catch(ignore);
    });
  }
}

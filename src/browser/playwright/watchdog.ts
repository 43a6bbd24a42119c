import { setTimeout as delay } from 'node:timers/promises';
import { ToolError } from '../../core/errors.ts';
import type { BusyScript } from '../driver.ts';
import { Ping } from './ping.ts';
import { Sampler } from './sampler.ts';
import { ignore, type Session } from './session.ts';
import { StackProbe } from './stack-probe.ts';

const CHECK_EVERY_MS = 250;
const PING_MS = 100;
/** Processor time, not time on the clock: a page that is slow because the machine is busy is left alone. */
const BUSY_CPU_SECONDS = 2.75;
/** A script that stands in a call's way is stopped once it has used this much, or has held that call up for so long. */
const STOP = { cpuSeconds: 10, waitedMs: 20_000 };
/** How long to allow for something that should follow at once. */
const GRACE_MS = 1000;
const DEFAULT_LIMIT_MS = 30_000;

/** The script that an operation was running, or waiting for, had to be stopped. */
export class Interrupted extends ToolError {
  constructor() {
    super('A script of the page did not end and was stopped. Look for an endless loop, then try again.');
  }
}

/** An operation has given up waiting for a script, which runs on. */
class PageBusy extends ToolError {
  constructor() {
    super('A script is still keeping the page busy.');
  }
}

/** For a `catch` after an operation that is done once it is under way. */
export function ifBusy(error: unknown): undefined {
  if (error instanceof PageBusy) return undefined;
  throw error;
}

export interface Guarded {
  /** Words the error for when the limit passes. */
  late?: () => string;
  limitMs?: number;
  /** It waits on a promise in the page, which stopping a script may leave unresolved for good. */
  inPage?: boolean;
  /** It keeps the page busy itself, as an audit does, so a busy page is no sign of the app's script. */
  heavy?: boolean;
  /** It stops no script: on a busy page it fails with `PageBusy` after this long. */
  yieldsAfterMs?: number;
  /** The page is being left, so a script's work is of no use. */
  leaves?: boolean;
  /** It only waits, so it may be given up. */
  signal?: AbortSignal;
}

interface Operation extends Guarded {
  fail(error: Error): void;
  since: number;
  /** Set while it is held back for a busy page. */
  begin?: () => void;
}

/** Sees to it that every operation on a page ends: it has a deadline, fails when the page dies, and frees a page that it needs. */
export class Watchdog {
  /** Why the page is gone, once it is. */
  gone: string | undefined;
  busy: BusyScript | undefined;
  /** Whether a script of this document was stopped. */
  hasStopped = false;
  /** The browser keeps every message from a page whose next document is awaited, however idle that page is. */
  isHeld = (): boolean => false;
  readonly probe: StackProbe;
  readonly sampler: Sampler;
  private readonly operations = new Set<Operation>();
  private watching = false;

  constructor(private readonly session: Session) {
    this.probe = new StackProbe(session);
    this.sampler = new Sampler(session, this);
    session.cdp.on('Runtime.executionContextsCleared', () => (this.hasStopped = false));
  }

  guard<Result>(work: () => Promise<Result>, options: Guarded = {}): Promise<Result> {
    const { late, limitMs = DEFAULT_LIMIT_MS, signal } = options;
    if (this.gone) return Promise.reject(new ToolError(this.gone));
    if (signal?.aborted) return Promise.reject(signal.reason as Error);
    const cancel = (): void => operation.fail(signal?.reason as Error);
    signal?.addEventListener('abort', cancel);
    let operation: Operation;
    let timer: NodeJS.Timeout;
    return new Promise<Result>((resolve, reject) => {
      operation = { ...options, fail: reject, since: performance.now() };
      const silent = `The page did not answer within ${Math.round(limitMs / 1000)} s. Navigate again, or close the tab.`;
      timer = setTimeout(() => reject(new ToolError(late?.() ?? silent)), limitMs);
      this.operations.add(operation);
      const fail = (error: unknown): void => {
        // The protocol's own error comes a moment before the event that says what happened to the page.
        if (/has been closed|Target (closed|crashed)|Page crashed/.test(String(error))) {
          setTimeout(reject, GRACE_MS, new ToolError('The page was closed. Navigate to open a new one.')).unref();
        } else reject(error);
      };
      const begin = (): void => void work().then(resolve, fail);
      if (this.busy && options.yieldsAfterMs === undefined) operation.begin = begin;
      else begin();
      if (!this.watching) void this.watch();
    }).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      this.operations.delete(operation);
    });
  }

  pageGone(reason: string): void {
    this.gone = reason;
    for (const operation of this.operations) operation.fail(new ToolError(reason));
  }

  /** Stops the script that is running now. */
  async interrupt(text: string, stack?: string): Promise<void> {
    const waiting = [...this.operations].filter(({ inPage, begin }) => inPage && !begin);
    this.hasStopped = true;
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

  /** Unlike the ping, the request for metrics breaks into a running script. */
  private async check(): Promise<boolean> {
    const { cdp } = this.session;
    const ping = new Ping(this.session);
    let start: { cpu: number; time: number } | undefined;
    while (!ping.isAnswered && !this.gone) {
      const reply = await Promise.race([ping.answer, cdp.send('Performance.getMetrics').catch(ignore)]);
      const cpu = reply?.metrics.find(({ name }) => name === 'ThreadTime')?.value;
      const isExcused = !this.busy && (this.isHeld() || [...this.operations].some(({ heavy }) => heavy));
      if (cpu !== undefined && (!start || isExcused)) start = { cpu, time: Date.now() };
      const used = start && cpu !== undefined ? cpu - start.cpu : 0;
      // Long layout also delays the ping, but then the metrics come late too, with the ping right behind them.
      await ping.wait(CHECK_EVERY_MS);
      if (start && used >= BUSY_CPU_SECONDS && !ping.isAnswered && (await this.decide(used, start.time, ping))) break;
    }
    this.busy = undefined;
    for (const operation of this.operations) {
      const { begin } = operation;
      operation.begin = undefined;
      begin?.();
    }
    return !this.gone;
  }

  /** Lets go the operations that yield to a busy script, and stops it for those that cannot. True if it is over. */
  private async decide(cpuSeconds: number, since: number, ping: Ping): Promise<boolean> {
    const isDue = ({ yieldsAfterMs, leaves, since: began }: Operation): boolean =>
      performance.now() - began >= (yieldsAfterMs ?? (leaves || cpuSeconds >= STOP.cpuSeconds ? 0 : STOP.waitedMs));
    const due = [...this.operations].filter(isDue);
    if (this.busy && due.length === 0) return false;
    const stack = (await this.probe.peek(ping.answer)) ?? this.busy?.stack;
    // A paused page answers, though its script is not over.
    await ping.again().wait(PING_MS);
    if (ping.isAnswered) return true;
    this.busy = { since, stack };
    for (const operation of due) if (operation.yieldsAfterMs !== undefined) operation.fail(new PageBusy());
    if (due.every(({ yieldsAfterMs }) => yieldsAfterMs !== undefined)) return false;
    const seconds = Math.round((Date.now() - since) / 1000);
    await this.interrupt(
      `this call needs the page, so a script that had kept it busy for ${seconds} s was stopped`,
      stack,
    );
    return true;
  }
}

import type { CDPSession } from 'playwright-core';
import { BoundedMap } from '../../core/bounded-map.ts';
import { within } from '../../core/waiting.ts';
import { shortUrl } from '../urls.ts';
import { BrowserErrors } from './browser-errors.ts';
import type { Release } from './holds.ts';
import { Network } from './network.ts';
import { ignore, Session } from './session.ts';
import { sessionsWithin, type TargetInfo } from './target-session.ts';

const START_WAIT_MS = 5000;
/** A worker is there to compute, so one that is busy is not waited for. */
const TURN_WAIT_MS = 300;
const REQUEST_WAIT_MS = 1000;
const ATTACH_WAIT_MS = 1000;
const REQUESTS_KNOWN = 5000;
const NOT_LOADED = 'Failed to load resource: ';
const MAX_EXPECTED = 100;
/** What was posted to a worker before it ran reaches it a moment after its script has. */
const FIRST_TURN_MS = 100;
const turnAfter = (delay: number): string =>
  `scheduler.postTask(() => {}, { priority: 'background', delay: ${delay} })`;

const FAILED_SO_FAR = `performance.getEntriesByType('resource').filter((one) => one.responseStatus >= 400).map((one) => [one.name, one.responseStatus])`;

let count = 0;

/** Calls back with each dedicated worker that a page or a worker starts, before it runs. */
function onWorker(parent: CDPSession, started: (cdp: CDPSession, target: TargetInfo) => void): Promise<unknown> {
  const sessionOn = sessionsWithin(parent);
  parent.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => started(sessionOn(sessionId).cdp, targetInfo));
  const filter = [{ type: 'worker' }];
  return parent.send('Target.setAutoAttach', {
    autoAttach: true,
    waitForDebuggerOnStart: true,
    flatten: false,
    filter,
  });
}

/** Reports a worker's exceptions, console and requests as those of a page. */
export class WatchedWorker {
  hasEnded = false;
  private isRunning = false;
  private isNew = true;
  private readonly network: Network | undefined;
  private readonly session: Session;
  private readonly errors: BrowserErrors;
  private readonly pageUrl: () => string;
  /** The addresses that it was heard to ask for. */
  private readonly heard = new BoundedMap<string, true>(REQUESTS_KNOWN);

  /** A shared or service worker outlives a page, so its owner is asked for each time. */
  constructor(cdp: CDPSession, { type }: TargetInfo, owner: () => Workers | undefined) {
    this.session = new Session(cdp, '');
    this.pageUrl = () => owner()?.pageUrl() ?? '';
    this.session.onEvent((event) => owner()?.session.emit(event));
    this.errors = new BrowserErrors(this.session);
    // The page itself hears of a dedicated worker's uncaught error.
    this.errors.watchRuntime({ onlyRejections: type === 'worker' });
    let started: (() => void) | undefined;
    const run = (): void => {
      // The page script waits for a service worker, whose target says nothing when its script is missing.
      if (type !== 'service_worker') started = owner()?.session.holds.add('a worker', { limitMs: START_WAIT_MS });
      owner()?.arrived();
      cdp.send('Runtime.runIfWaitingForDebugger').catch(ignore);
    };
    const setRunning = (isRunning: boolean): void => {
      this.isRunning = this.isNew = isRunning;
      started?.();
    };
    cdp.on('Inspector.workerScriptLoaded', () => setRunning(true));
    cdp.on('Inspector.targetCrashed', () => setRunning(false));
    cdp.on('Inspector.targetReloadedAfterCrash', run);
    cdp.on('close', () => {
      this.hasEnded = true;
      setRunning(false);
    });
    cdp.send('Runtime.enable').catch(ignore);
    // Most of a service worker's requests repeat the page's, whose outcome is the one that counts.
    if (type !== 'service_worker') this.network = new Network(this.session, this.pageUrl, `w${++count}`);
    if (this.network) this.watchRequests(this.network);
    cdp.send('Log.enable').catch(ignore);
    if (type === 'worker') onWorker(cdp, (inner, target) => owner()?.add(inner, target)).catch(ignore);
    run();
  }

  /** Lets it take the messages that it has been sent. False if it does not run. */
  async settle(limitMs: number): Promise<boolean> {
    if (!this.isRunning) return false;
    const { cdp, holds } = this.session;
    const turn = (delay = 0): Promise<unknown> =>
      within(
        Math.min(limitMs, TURN_WAIT_MS),
        cdp.send('Runtime.evaluate', { expression: turnAfter(delay), awaitPromise: true }).catch(ignore),
      );
    await turn(this.isNew ? FIRST_TURN_MS : 0);
    if (this.isNew && this.network) await within(Math.min(limitMs, TURN_WAIT_MS), this.tellUnheard());
    this.isNew = false;
    if (holds.labels(true).length > 0)
      await holds.released(Math.min(limitMs, REQUEST_WAIT_MS), true).then(() => turn());
    this.network?.reportOpen();
    this.errors.reportDropped();
    return true;
  }

  /** Playwright may let a dedicated worker run before we listen. Of its first requests, only the log and its timings then tell. */
  private watchRequests(network: Network): void {
    const { session } = this;
    const seen = new BoundedMap<string, true>(REQUESTS_KNOWN);
    session.cdp.on('Network.requestWillBeSent', ({ requestId, request }) => {
      seen.set(requestId, true);
      this.heard.set(request.url, true);
    });
    session.cdp.on('Log.entryAdded', ({ entry: { networkRequestId, url, text } }) => {
      if (!networkRequestId || seen.has(networkRequestId) || !url || !text.startsWith(NOT_LOADED)) return;
      this.tellFailure(url, text.slice(NOT_LOADED.length));
    });
    network.start().catch(ignore);
  }

  private async tellUnheard(): Promise<void> {
    const asked = { expression: FAILED_SO_FAR, returnByValue: true };
    const failed: unknown = (await this.session.cdp.send('Runtime.evaluate', asked).catch(ignore))?.result.value;
    for (const [url, status] of Array.isArray(failed) ? (failed as [string, number][]) : [])
      if (!this.heard.has(url)) this.tellFailure(url, `it was answered ${status}`);
  }

  private tellFailure(url: string, reason: string): void {
    this.heard.set(url, true);
    const text = `A worker's request for ${shortUrl(url, this.pageUrl())} failed: ${reason}`;
    this.session.emit({ type: 'console', time: Date.now(), level: 'error', text, count: 1 });
  }
}

/** The workers of one page. */
export class Workers {
  /** Shared and service workers, which the pages of a context have in common. */
  shared = new Set<WatchedWorker>();
  private readonly dedicated = new Set<WatchedWorker>();
  private expected: Release[] = [];

  constructor(
    readonly session: Session,
    readonly pageUrl: () => string,
  ) {}

  get exist(): boolean {
    return [...this.dedicated, ...this.shared].some(({ hasEnded }) => !hasEnded);
  }

  start(): Promise<unknown> {
    return onWorker(this.session.cdp, (cdp, target) => this.add(cdp, target));
  }

  /** The page has asked for a worker, and the browser has yet to say that there is one. */
  expect(): void {
    this.expected = [
      this.session.holds.add('a worker', { limitMs: ATTACH_WAIT_MS }),
      ...this.expected.slice(0, MAX_EXPECTED),
    ];
  }

  arrived(): void {
    this.expected.shift()?.();
  }

  add(cdp: CDPSession, target: TargetInfo): void {
    this.dedicated.add(new WatchedWorker(cdp, target, () => this));
  }

  /** False if none runs. */
  async settle(limitMs: number): Promise<boolean> {
    for (const workers of [this.dedicated, this.shared])
      for (const worker of workers) if (worker.hasEnded) workers.delete(worker);
    const settled = await Promise.all([...this.dedicated, ...this.shared].map((worker) => worker.settle(limitMs)));
    return settled.includes(true);
  }
}

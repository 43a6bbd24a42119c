import { setTimeout as delay } from 'node:timers/promises';
import type { CallFrame } from './call-frames.ts';
import { ignore, type Session } from './session.ts';
import type { Watchdog } from './watchdog.ts';

export interface ProfileNode {
  id: number;
  callFrame: CallFrame & { scriptId: string };
  children?: number[];
  /** Lines count from 1. For the browser's own functions they are those of the caller. */
  positionTicks?: { line: number; ticks: number }[];
}

/** What a document's thread has done over some time. */
export interface Sampled {
  nodes: ProfileNode[];
  /** `at` is on the page's clock. `ms` is processor time: a thread that had to wait for its turn is charged less. */
  samples: { node: number; at: number; ms: number }[];
  /** How long a debugger held the page meanwhile, with what that costs. */
  pausedMs: number;
}

/** In milliseconds. */
interface Clock {
  time: number;
  cpu: number;
  navigationStart: number;
}

const INTERVAL_MICROSECONDS = { watching: 10_000, profiling: 1000 };
const IDLE_MS = 60_000;
const PAUSE_COST_MS = 3;
const MAX_ADDRESSES = 1000;

/**
 * Samples the page's stack, coarsely, so that a long task can be placed afterwards. That costs an action nothing, but
 * slows down a load. So it is off for the load of an address that has been loaded before, unless that was slow.
 */
export class Sampler {
  /** Emptied when the code changes. */
  readonly quickLoads = new Set<string>();
  /** Set while it samples. */
  private since: Promise<Clock | undefined> | undefined;
  /** Set while a profile is being made. */
  private kept: Sampled[] | undefined;
  private pausedAt = 0;
  private pausedMs = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly session: Session,
    private readonly watchdog: Watchdog,
  ) {
    session.cdp.on('Debugger.paused', () => (this.pausedAt = performance.now()));
    session.cdp.on('Debugger.resumed', () => (this.pausedMs += performance.now() - this.pausedAt + PAUSE_COST_MS));
  }

  async prepareForLoad(url: string): Promise<void> {
    if (this.quickLoads.has(url) && !this.kept) return this.stop();
    if (this.quickLoads.size < MAX_ADDRESSES) this.quickLoads.add(url);
    this.prepare();
    await this.since;
  }

  prepare(): void {
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.kept ?? this.stop(), IDLE_MS).unref();
    if (this.since) return;
    const { cdp } = this.session;
    const interval = INTERVAL_MICROSECONDS[this.kept ? 'profiling' : 'watching'];
    this.pausedMs = 0;
    this.since = Promise.all([
      cdp.send('Profiler.enable'),
      cdp.send('Profiler.setSamplingInterval', { interval }),
      cdp.send('Profiler.start'),
    ]).then(() => this.clock(), ignore);
  }

  /** What has been sampled so far is of no interest. */
  skip(): void {
    if (!this.since || this.kept) return;
    // After the reply, which need not wait for this.
    this.since = this.since.then(() => delay(0)).then(() => this.clock());
    this.pausedMs = 0;
  }

  /** What has been sampled in this document since the last call. Undefined if it was off. */
  async take(): Promise<Sampled | undefined> {
    const { since, pausedMs } = this;
    if (!since) return undefined;
    this.since = undefined;
    const [from, to, stopped] = await this.watchdog.guard(
      () => Promise.all([since, this.clock(), this.session.cdp.send('Profiler.stop').catch(ignore)]),
      { yieldsAfterMs: 0 },
    );
    this.prepare();
    if (!from || !to || !stopped) return undefined;
    const { nodes, startTime, samples: ids = [], timeDeltas = [] } = stopped.profile;
    // A new frame, as for another site, starts both the profile and the count of processor time afresh.
    const start = startTime / 1000 > from.time ? { time: startTime / 1000, cpu: 0 } : from;
    const idle = nodes.find(({ callFrame }) => callFrame.functionName === '(idle)')?.id;
    let time = startTime / 1000;
    const busy = ids.flatMap((node, index) => {
      const ms = (timeDeltas[index] ?? 0) / 1000;
      time += ms;
      return node === idle || time < start.time ? [] : [{ node, at: time - to.navigationStart, ms }];
    });
    const share = Math.min(1, Math.max(0, to.cpu - start.cpu) / busy.reduce((sum, { ms }) => sum + ms, 1));
    const sampled = { nodes, samples: busy.map((sample) => ({ ...sample, ms: sample.ms * share })), pausedMs };
    this.kept?.push(sampled);
    return sampled;
  }

  /** Samples finely until the function that it gives is called. */
  async profile(): Promise<() => Promise<Sampled[]>> {
    this.stop();
    const kept: Sampled[] = (this.kept = []);
    this.prepare();
    const end = async (): Promise<Sampled[]> => {
      await this.take().catch(ignore);
      this.kept = undefined;
      this.stop();
      return kept;
    };
    await this.watchdog.guard(async () => this.since).catch(ignore);
    return end;
  }

  private stop(): void {
    if (this.since) this.session.cdp.send('Profiler.stop').catch(ignore);
    this.since = undefined;
  }

  private async clock(): Promise<Clock | undefined> {
    const { metrics } = (await this.session.cdp.send('Performance.getMetrics').catch(ignore)) ?? {};
    const read = (wanted: string): number => 1000 * (metrics?.find(({ name }) => name === wanted)?.value ?? 0);
    return metrics && { time: read('Timestamp'), cpu: read('ThreadTime'), navigationStart: read('NavigationStart') };
  }
}

import { Queue, within } from '../../core/waiting.ts';
import type { OwnScripts } from '../../errors/catching/code.ts';
import type { Exchange, Pause } from '../../errors/catching/exchange.ts';
import { WatchPoints } from '../../errors/catching/watch-points.ts';
import type { ParsedScript, WatchOrder } from '../driver.ts';
import { ignore, type Session } from './session.ts';

const SCRIPT_WAIT_MS = 5000;

/** Keeps the watched lines' breakpoints in a page's scripts, as those come and go. */
export class PageWatches {
  private readonly points: WatchPoints;
  private readonly queue = new Queue();
  private current: WatchOrder | undefined;
  private holding: Promise<{ breakpointId: string } | undefined> | undefined;

  constructor(
    private readonly session: Session,
    private readonly scripts: OwnScripts<ParsedScript>,
    private readonly run: <Result>(exchange: Exchange<Result>) => Promise<Result>,
  ) {
    this.points = new WatchPoints(scripts);
  }

  get isWatching(): boolean {
    return (this.current?.watches.length ?? 0) > 0;
  }

  async order(order: WatchOrder, isDebugging: boolean): Promise<void> {
    const wasWatching = this.isWatching;
    this.current = order;
    void this.queue.run(() => this.run(this.points.keepOnly(order.watches)));
    for (const script of this.scripts.known.values()) this.add(script);
    if (!isDebugging || wasWatching === this.isWatching) return;
    const held = await this.holding;
    if (held) await this.session.cdp.send('Debugger.removeBreakpoint', held).catch(ignore);
    await this.holdScripts();
  }

  /** Makes each new script wait for its breakpoints. */
  async holdScripts(): Promise<void> {
    const asked = { instrumentation: 'beforeScriptExecution' } as const;
    await (this.holding = this.isWatching
      ? this.session.cdp.send('Debugger.setInstrumentationBreakpoint', asked).catch(ignore)
      : undefined);
  }

  add(script: ParsedScript): void {
    if (this.isWatching) this.queue.run(() => this.place(script)).catch(ignore);
  }

  placed(): Promise<void> {
    return within(
      SCRIPT_WAIT_MS,
      this.queue.run(async () => {}),
    );
  }

  renew(): Promise<void> {
    return this.run(this.points.renew());
  }

  disarm(): Promise<void> {
    return this.run(this.points.keepOnly([]));
  }

  forget(): void {
    this.points.forget();
  }

  /** False if the pause is none of these. */
  async serve(pause: Pause): Promise<boolean> {
    if (pause.reason !== 'instrumentation') return this.run(this.points.serve(pause));
    await this.placed();
    return true;
  }

  private async place(script: ParsedScript): Promise<void> {
    const { current } = this;
    if (!current || !this.scripts.known.has(script.scriptId)) return;
    const sources = await current.sourcesOf(script, await this.run(this.scripts.textOf(script.scriptId)));
    for (const { id } of await this.run(this.points.add(script.scriptId, sources, current.watches)))
      this.session.emit({ type: 'watched', time: Date.now(), watch: id });
  }
}

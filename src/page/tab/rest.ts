// Our own browser tells its driver which documents and scripts are still on their way. A user's tab has to infer it.
import type { Settled } from '../../protocol/commands.ts';
import { loadTiming } from '../load-timing.ts';
import { now, startTimer, within } from '../natives.ts';
import type { Activity } from '../settle/activity.ts';
import { settle } from '../settle/settle.ts';

/** Images and frames hold up the `load` event, and a page may load them for ever. */
const LOAD_WAIT_MS = 3000;
/** A script that the browser will not run fires no event. */
const CHUNK_WAIT_MS = 10_000;
/** `import()` cannot be seen until it is over. A new route that has drawn nothing yet is taken to wait for one. */
const ROUTE_WAIT_MS = 2000;
/** Modules load in waves, so a new route is given this long for the next. */
const MODULE_WAVE_MS = 100;

/** Follows one action to its end. */
export class Rest {
  #path: string | undefined;
  #onDrawn: (() => void) | undefined;
  #hasDrawn = false;
  readonly #drawing = new MutationObserver(() => {
    this.#hasDrawn = true;
    this.#drawing.disconnect();
    this.#onDrawn?.();
  });
  readonly #chunks = new MutationObserver((records) => {
    for (const { addedNodes } of records) addedNodes.forEach((node) => this.#awaitChunk(node));
  });

  constructor(private readonly activity: Activity) {}

  begin(): void {
    if (this.#path !== undefined) return;
    this.#path = location.pathname;
    this.#hasDrawn = false;
    this.#drawing.observe(document, { subtree: true, childList: true, characterData: true });
    this.#watchChunks();
  }

  async wait(ceilingMs: number): Promise<Settled> {
    const deadline = now() + ceilingMs;
    const left = (most = Infinity): number => Math.min(Math.max(deadline - now(), 0), most);
    try {
      if (!(await this.#loaded(left))) return { pending: ['loading the document'] };
      const settled = await settle(this.activity, left());
      if (this.#path === undefined || this.#path === location.pathname) return settled;
      if (!this.#hasDrawn) await within(left(ROUTE_WAIT_MS), (done) => (this.#onDrawn = done));
      while (left() > 0 && (await moduleArrives(left(MODULE_WAVE_MS))));
      return await settle(this.activity, left());
    } finally {
      this.#path = undefined;
      this.#drawing.disconnect();
      this.#chunks.disconnect();
    }
  }

  async #loaded(left: (most?: number) => number): Promise<boolean> {
    if (document.readyState === 'complete') return true;
    const once = (type: string) => (done: () => void) => addEventListener(type, done, { once: true });
    const load = loadTiming();
    if (!load?.domContentLoadedEventStart && !(await within(left(), once('DOMContentLoaded')))) return false;
    this.#watchChunks();
    if ((document.readyState as string) !== 'complete') await within(left(LOAD_WAIT_MS), once('load'));
    return true;
  }

  /** Most bundlers load a chunk by adding its tag. */
  #watchChunks(): void {
    for (const parent of [document.head, document.body]) if (parent) this.#chunks.observe(parent, { childList: true });
  }

  #awaitChunk(node: Node): void {
    if (!(node instanceof Element) || !node.matches('script[src]:not([nomodule]),link[rel=stylesheet]')) return;
    const { src, href } = node as Partial<HTMLScriptElement & HTMLLinkElement>;
    const task = this.activity.request(window, 'GET', src ?? href ?? '', undefined);
    for (const type of ['load', 'error']) node.addEventListener(type, () => task.finish(), { once: true });
    startTimer(() => task.finish(), CHUNK_WAIT_MS);
  }
}

async function moduleArrives(limitMs: number): Promise<boolean> {
  let observer: PerformanceObserver | undefined;
  const arrived = await within(limitMs, (done) => {
    observer = new PerformanceObserver((list) => {
      const entries = list.getEntries() as PerformanceResourceTiming[];
      if (entries.some(({ initiatorType }) => initiatorType === 'script')) done();
    });
    observer.observe({ type: 'resource' });
  });
  observer?.disconnect();
  return arrived;
}

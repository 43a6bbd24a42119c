import facts from 'virtual:facts';
import { matchesAny } from '../../protocol/page-facts.ts';
import { awaitAtStart } from '../dom/starting.ts';
import { epochTime, microtask, now, startTimer } from '../natives.ts';
import { Routing } from './routing.ts';
import { Upcoming } from './upcoming.ts';

/** Why code is running: on behalf of which action, after how much waiting on timers. */
interface Cause {
  action: number;
  waitedMs: number;
  /** When the action or load began that it goes back to, also where it is no longer waited for. */
  begunAt?: number;
}

/** Something that the page has started and that will call back. It holds up settling only if an action caused it. */
export interface Task {
  finish(): void;
  /** Its callback is about to run: what that starts has the same cause. */
  resume(): void;
  /** So has whatever the listeners of this target start. */
  attribute(target: EventTarget): void;
  /** Further work of the same cause, such as reading a response's body. */
  sequel(): Task;
}

const BACKGROUND: Cause = { action: -1, waitedMs: 0 };
const MAX_TIMER_MS = 500;
const MAX_TIMER_CHAIN_MS = 1000;
/** Steps this close together, such as filling a form and submitting it, are one action. */
const SAME_ACTION_MS = 1000;
/** Nobody settles a load that the page began by itself. */
const ABANDONED_ACTION_MS = 30_000;
/** How far down a chain of promises a cause is carried. */
const MICROTASK_HOPS = 40;
const MAX_TRACKED = 1000;

function endingWith(task: Task, end: (() => void) | undefined): Task {
  const finish = (): void => {
    end?.();
    task.finish();
  };
  return end ? { ...task, finish } : task;
}

/** Whatever caused it, an app may need it to draw anything at all. */
function atStart(work: string | number, task: Task): Task {
  return endingWith(task, awaitAtStart(work));
}

/**
 * Tells the work that an action caused from the work that the page does anyway. Browsers carry no context across
 * callbacks, so there are two tests: a callback passes its cause to what it starts, and what keeps recurring is a loop.
 */
export class Activity {
  /** Grows whenever awaited work starts or ends. */
  progress = 0;
  readonly upcoming = new Upcoming();
  /** The timers that an action has set and that are too long to be waited for. */
  readonly deferred = new Upcoming();
  readonly routing = new Routing();
  /** Loading the document is the first action. */
  #action = 0;
  #open = true;
  #begunAt = now();
  #begunOn = epochTime();
  #running: Cause | undefined;
  #lastRun: { cause: Cause } | undefined;
  #isForgetting = false;
  #hopsLeft = 0;
  #onIdle: (() => void) | undefined;
  readonly #awaited = new Set<{ label: string | undefined; view: Window }>();
  readonly #recurrences = new Map<string, number>();
  readonly #targets = new WeakMap<EventTarget, Cause>();

  get busy(): boolean {
    return this.#awaited.size > 0;
  }

  get begunAt(): number {
    return this.#begunAt;
  }

  get inBackground(): boolean {
    return !this.#isCurrent(this.#cause(window));
  }

  /** For code that a timer or a request has called back: when the action began that it goes back to. */
  get causedAt(): number | undefined {
    const target = window.event?.target;
    return (this.#running ?? (target ? this.#targets.get(target) : undefined))?.begunAt;
  }

  get rejectionCausedAt(): number | undefined {
    return this.#lastRun?.cause.begunAt;
  }

  /** An event's handlers are about to run, so what goes wrong next is not the last callback's. */
  noteInput(): void {
    this.#lastRun = undefined;
  }

  /** The requests that are still awaited. */
  get pending(): string[] {
    return [...new Set([...this.#awaited].flatMap(({ label }) => label ?? []))];
  }

  beginAction(): void {
    if (!this.#open || now() - this.#begunAt > SAME_ACTION_MS) {
      this.#action += 1;
      this.#awaited.clear();
    }
    this.#open = true;
    this.#begunAt = now();
    this.#begunOn = epochTime();
    this.#running = this.#lastRun = undefined;
    this.#hopsLeft = 0;
    this.#recurrences.clear();
  }

  /** Settling with no action before it, as after a hot update, waits for what starts from then on. */
  ensureAction(): void {
    if (!this.#open || now() - this.#begunAt > ABANDONED_ACTION_MS) this.beginAction();
  }

  endAction(): void {
    this.#open = false;
  }

  /** Calls back once, when no awaited work is left. */
  whenIdle(listener: () => void): void {
    if (this.busy) this.#onIdle = listener;
    else listener();
  }

  /** What a frame started never calls back once the frame is gone. */
  abandon(view: Window): void {
    for (const work of this.#awaited) if (work.view === view) this.#awaited.delete(work);
    if (!this.busy) this.#onIdle?.();
  }

  request(view: Window, method: string, url: string, body: unknown): Task {
    // A long number is a timestamp that defeats the cache; it does not make the request a different one.
    const signature = `${method} ${url} ${typeof body === 'string' ? body.slice(0, 500) : ''}`.replace(/\d{9,}/g, '');
    const polling = (this.#recurrences.get(signature) ?? 0) >= 2;
    const label = `${method} ${url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url}`;
    const isTooling = matchesAny(facts.toolingRequests, url);
    const task = this.#start(view, polling || isTooling ? this.#unawaited(view) : this.#cause(view), label, signature);
    return isTooling ? task : atStart(label, task);
  }

  /** `source` gives the callback's text, by which a timer that renews itself is recognised. */
  timer(view: Window, delayMs: number, source: () => string): Task {
    const cause = this.#cause(view);
    const waitedMs = cause.waitedMs + delayMs;
    if (delayMs > MAX_TIMER_MS || waitedMs > MAX_TIMER_CHAIN_MS) {
      const task = atStart(delayMs, this.background(view));
      return (cause.begunAt ?? 0) >= this.#begunOn ? endingWith(task, this.deferred.add(delayMs)) : task;
    }
    const text = source();
    const signature = `${delayMs} ${text.slice(0, 200)}`;
    // Libraries defer unrelated work through one callback, and every `await sleep()` looks alike.
    const allowed = delayMs < 10 ? 10 : text.includes('[native code]') ? 3 : 1;
    const renewing = (this.#recurrences.get(signature) ?? 0) >= allowed;
    return atStart(
      delayMs,
      this.#start(view, renewing ? this.#unawaited(view) : { ...cause, waitedMs }, undefined, signature),
    );
  }

  background(view: Window): Task {
    return this.#start(view, this.#unawaited(view));
  }

  #start(view: Window, cause: Cause, label?: string, signature?: string): Task {
    const work = { label, view };
    const passed = label === undefined ? undefined : this.upcoming.add(0);
    if (this.#isCurrent(cause) && this.#awaited.size < MAX_TRACKED) {
      this.#awaited.add(work);
      this.progress += 1;
    }
    const recur = (): void => {
      if (signature === undefined || !this.#open || this.#recurrences.size >= MAX_TRACKED) return;
      this.#recurrences.set(signature, (this.#recurrences.get(signature) ?? 0) + 1);
    };
    return {
      finish: () => {
        passed?.();
        if (!this.#awaited.delete(work)) return;
        this.progress += 1;
        if (!this.busy) this.#onIdle?.();
      },
      resume: () => {
        recur();
        this.#carry(cause);
      },
      attribute: (target) => {
        this.#targets.set(target, cause);
        target.addEventListener('load', recur, { once: true });
      },
      sequel: () => this.#start(view, cause, label),
    };
  }

  /** Keeps the cause through the promise callbacks that follow, and never into another task. */
  #carry(cause: Cause): void {
    const hop = (): void => {
      if (--this.#hopsLeft > 0) microtask(hop);
      else this.#running = undefined;
    };
    if (this.#hopsLeft <= 0) microtask(hop);
    this.#running = cause;
    this.#lastRun = { cause };
    if (!this.#isForgetting) this.#forgetLastRun();
    this.#hopsLeft = MICROTASK_HOPS;
  }

  #cause(view: Window): Cause {
    const target = view.event?.target;
    const pushed = target && /WebSocket|EventSource/.test(Object.prototype.toString.call(target));
    const known = this.#running ?? (pushed ? BACKGROUND : target && this.#targets.get(target));
    return known ?? (this.#open ? { action: this.#action, waitedMs: 0, begunAt: this.#begunOn } : BACKGROUND);
  }

  /** The browser tells of a rejection in a task that it queues after the callback's. That is over two tasks later. */
  #forgetLastRun(): void {
    this.#isForgetting = true;
    startTimer(() => {
      const run = this.#lastRun;
      startTimer(() => {
        this.#isForgetting = false;
        if (this.#lastRun === run) this.#lastRun = undefined;
        else this.#forgetLastRun();
      });
    });
  }

  #unawaited(view: Window): Cause {
    return { ...BACKGROUND, begunAt: this.#cause(view).begunAt ?? epochTime() };
  }

  #isCurrent(cause: Cause): boolean {
    return this.#open && cause.action === this.#action;
  }
}

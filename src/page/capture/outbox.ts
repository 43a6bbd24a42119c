import type { ConsoleEvent, ExceptionEvent } from '../../protocol/events.ts';
import { shapeOf, type PageMessage } from '../../protocol/runtime.ts';
import { epochTime, microtask, startTimer } from '../natives.ts';

type Entry = ConsoleEvent | ExceptionEvent;

/** Messages kept in each period. Each kind has an allowance of its own, so that no flood crowds out another kind. */
const ALLOWANCE = { log: 200, warn: 50, error: 50, exception: 50 };
const PERIOD_MS = 1000;
/** Past the allowance, this many of the latest messages that resemble no earlier one are still kept. */
const TAIL = 20;
const MAX_SHAPES = 1000;
/** Errors have as much room again, and exceptions once more. */
const MAX_UNSENT = 1000;

export type Kind = keyof typeof ALLOWANCE;

interface Lane {
  used: number;
  shapes: Set<string>;
  tail: (() => Entry)[];
}

/** Collects what the page has to say, bounds it, and hands it to whichever transport connects. */
export class Outbox {
  /** Whether kept messages should also reach the browser's console. */
  echo = true;
  /** The console is a person's, so it gets every message, kept or not. */
  echoAll = false;
  #observer: ((messages: PageMessage[]) => void) | undefined;
  #emit: ((messages: PageMessage[]) => void) | undefined;
  #queue: PageMessage[] = [];
  #last: { identity: string; entry: Entry } | undefined;
  #dropped = 0;
  #periodRunning = false;
  readonly #lanes = new Map<Kind, Lane>();

  constructor() {
    addEventListener('beforeunload', () => this.drain());
    addEventListener('pagehide', () => this.drain());
  }

  connect(emit: (messages: PageMessage[]) => void, options: { echo: boolean | 'all' }): void {
    this.#emit = emit;
    this.echo = options.echo !== false;
    this.echoAll = options.echo === 'all';
    this.flush();
  }

  observe(observer: (messages: PageMessage[]) => void): void {
    this.#observer = observer;
  }

  /** Sends at once, so that the message arrives ahead of whatever it announces. */
  send(message: PageMessage): void {
    if (this.#queue.length < MAX_UNSENT) this.#queue.push(message);
    this.flush();
  }

  /**
   * Keeps a message or counts it; true if it was kept as a new one. `gist` is cheap to make, and `exact` says that it
   * tells the message apart from every other. `prepare` runs only for a message that may be kept, and its result,
   * which does the costly formatting, only for one that is.
   */
  offer(kind: Kind, gist: string, exact: boolean, prepare: () => () => Entry): boolean {
    if (exact && this.#last?.identity === kind + gist) {
      this.#last.entry.count += 1;
      return false;
    }
    this.#last = undefined;
    const lane = this.#laneOf(kind);
    const shape = shapeOf(gist);
    const familiar = lane.shapes.has(shape);
    if (!familiar && lane.shapes.size >= MAX_SHAPES) lane.shapes.clear();
    lane.shapes.add(shape);
    if (lane.used < ALLOWANCE[kind]) {
      lane.used += 1;
      const entry = this.#keep(prepare()());
      if (exact && entry) this.#last = { identity: kind + gist, entry };
      return true;
    }
    if (familiar) this.#dropped += 1;
    else if (lane.tail.push(prepare()) > TAIL) {
      lane.tail.shift();
      this.#dropped += 1;
    }
    return false;
  }

  /** Sends all that is held back, and renews the allowances. */
  drain(): void {
    const tails = [...this.#lanes.values()].flatMap((lane) => lane.tail);
    this.#lanes.clear();
    for (const finish of tails) this.#keep(finish());
    if (this.#dropped > 0 && this.#emit) {
      this.#queue.push({ type: 'dropped', time: epochTime(), count: this.#dropped });
      this.#dropped = 0;
    }
    this.flush();
  }

  #laneOf(kind: Kind): Lane {
    let lane = this.#lanes.get(kind);
    if (lane) return lane;
    lane = { used: 0, shapes: new Set(), tail: [] };
    this.#lanes.set(kind, lane);
    if (!this.#periodRunning) {
      this.#periodRunning = true;
      startTimer(() => {
        this.#periodRunning = false;
        this.drain();
      }, PERIOD_MS);
    }
    return lane;
  }

  #keep(entry: Entry): Entry | undefined {
    const previous = this.#queue.at(-1);
    if (previous && 'count' in previous && previous.type !== 'dropped' && identityOf(previous) === identityOf(entry)) {
      previous.count += 1;
      return previous;
    }
    if (this.#queue.length >= MAX_UNSENT * (entry.type === 'exception' ? 3 : entry.level === 'error' ? 2 : 1)) {
      this.#dropped += 1;
      return undefined;
    }
    // A microtask runs before any navigation can begin, so nothing logged just ahead of one is lost.
    if (this.#queue.push(entry) === 1) microtask(() => this.flush());
    return entry;
  }

  /** Sends what is queued now, ahead of the microtask that would. */
  flush(): void {
    if (!this.#emit || this.#queue.length === 0) return;
    const messages = this.#queue;
    this.#queue = [];
    this.#last = undefined;
    this.#emit(messages);
    this.#observer?.(messages);
  }
}

function identityOf(entry: Entry): string {
  return `${entry.type === 'console' ? entry.level + entry.text : entry.kind + entry.message}${entry.stack}`;
}

import { AsyncLocalStorage } from 'node:async_hooks';
import type { IncomingMessage } from 'node:http';
import { performance } from 'node:perf_hooks';
import type { Frame } from '../../../core/frame.ts';
import type { ProbeEvent } from '../../../project/abilities/probe.ts';
import { write } from './channel.ts';
import { epochTime } from './clock.ts';
import { isObject, safely } from './patch.ts';

/** Of each kind, so that a flood of one leaves room for the others. */
const MOST_EVENTS: Partial<Record<ProbeEvent['kind'], number>> = { sql: 500, ran: 2000, exception: 20, printed: 5 };
const MOST_OTHERS = 100;
const MOST_IN_BACKGROUND = { events: 100, perMs: 1000 };
/** A timer or a socket keeps the context of the request that made it for good. After this long it works for itself. */
const AFTERMATH_MS = 3000;

/** Where the user's code asked a library for something that the library does later, without that stack. */
export interface Origin {
  sites: NodeJS.CallSite[];
  /** An error that the library made there for its stack, which comes before the sites. */
  madeAt?: unknown;
  frames?: Frame[];
}

const prefix = Math.random().toString(36).slice(2, 8);
let count = 0;
const byMessage = new WeakMap<object, Story>();

type Listeners = Set<(story: Story) => void>;

/** Told as a request begins, inside its context, and just before each part of its record is written. */
export const storyListeners: Record<'begin' | 'write', Listeners> = { begin: new Set(), write: new Set() };

export class Story {
  readonly id = `${prefix}-${(count++).toString(36)}`;
  readonly time = epochTime();
  readonly method: string;
  readonly url: string;
  handler?: Frame[];
  /** Where the user's code gave a status of failure. */
  answer?: { status: number; frames: Frame[] };
  /** Of a module or an asset, which is told only if something happens in it. */
  isQuiet = false;
  endedAt?: number;
  /** Takes on the writing of its status, before which no reader counts it as ended. */
  endsLater?: (ending: { status?: number; ms: number }) => void;
  private readonly began = performance.now();
  private readonly counts: Partial<Record<ProbeEvent['kind'], number>> = {};
  private events: ProbeEvent[] = [];
  private dropped = 0;

  constructor(
    readonly request: IncomingMessage,
    response: object,
    /** A framework's own request, of which nothing is told. */
    readonly isTooling: boolean,
  ) {
    this.method = request.method ?? 'GET';
    this.url = request.url?.slice(0, 1000) ?? '/';
    byMessage.set(request, this).set(response, this);
  }

  get isTold(): boolean {
    return !this.isTooling && !this.isQuiet;
  }

  /** Whether an event of this kind would be kept. Counts it as dropped if not, which saves making it. */
  takes(kind: ProbeEvent['kind']): boolean {
    const hasRoom = (this.counts[kind] ?? 0) < (MOST_EVENTS[kind] ?? MOST_OTHERS);
    if (!hasRoom) this.dropped++;
    return hasRoom && !this.isTooling;
  }

  add(event: ProbeEvent): void {
    if (!this.takes(event.kind)) return;
    this.counts[event.kind] = (this.counts[event.kind] ?? 0) + 1;
    if (event.kind === 'watched' || ('frames' in event && event.frames.length > 0)) this.isQuiet = false;
    const { id, method, url } = this;
    // What a log may tell too is written before the log has it.
    if (event.kind !== 'exception' && event.kind !== 'printed' && this.endedAt === undefined) this.events.push(event);
    else if (this.isTold) write({ id, time: epochTime(), method, url, events: [event] });
  }

  /** Writes what there is so far, for a response that stays open. */
  flush(ending?: { status?: number; ms: number }): void {
    if (!this.isTold || this.endedAt !== undefined) return;
    for (const listener of storyListeners.write) safely(() => listener(this));
    const { id, time, method, url, handler, answer, events, dropped } = this;
    const answeredAt = answer && answer.status === ending?.status ? answer.frames : undefined;
    const told = { handler, answeredAt, events, dropped: dropped || undefined };
    write({ id, time, method, url, ...(this.endsLater ? {} : ending), ...told });
    [this.events, this.dropped] = [[], 0];
  }

  end(status: number | undefined): void {
    if (this.endedAt !== undefined) return;
    const ending = { status, ms: Math.round((performance.now() - this.began) * 10) / 10 };
    this.flush(ending);
    this.endsLater?.(ending);
    [this.endedAt, this.events] = [epochTime(), []];
  }
}

/** One store for both, since each costs the app a little for every promise. */
export const contexts = new AsyncLocalStorage<{ story?: Story; origin?: Origin }>();

export function inStory<Result>(story: Story | undefined, work: () => Result): Result {
  return contexts.run({ story }, work);
}

/** By its request or response, for where a library may have lost the context. */
export function storyOf(message: unknown): Story | undefined {
  return isObject(message) ? byMessage.get(message) : undefined;
}

/** Undefined in background work. */
export function currentStory(): Story | undefined {
  const story = contexts.getStore()?.story;
  return story?.endedAt !== undefined && epochTime() - story.endedAt > AFTERMATH_MS ? undefined : story;
}

let background = { since: 0, counts: new Map<string, number>() };

function recordInBackground(event: ProbeEvent): void {
  const time = epochTime();
  if (time - background.since > MOST_IN_BACKGROUND.perMs) background = { since: time, counts: new Map() };
  const seen = background.counts.get(event.kind) ?? 0;
  background.counts.set(event.kind, seen + 1);
  if (seen < MOST_IN_BACKGROUND.events) write({ time, events: [event] });
}

/** For work that ends in another context than it began in: `story` is what `currentStory` gave then. */
export function recordIn(story: Story | undefined, event: ProbeEvent): void {
  if (story) story.add(event);
  else recordInBackground(event);
}

/** The event may still be changed until its request ends, unless it is an exception. */
export function record(event: ProbeEvent): void {
  recordIn(currentStory(), event);
}

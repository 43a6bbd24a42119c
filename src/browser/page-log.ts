import { mostCommon } from '../core/crowded.ts';
import { nextMoment, type Moment } from '../core/cursor.ts';
import type { ConsoleEvent, ConsoleLevel, ExceptionEvent, RequestEvent } from '../protocol/events.ts';
import { shapeOf } from '../protocol/runtime.ts';

export interface Message extends Moment {
  level: ConsoleLevel;
  text: string;
  stack?: string;
  count: number;
  /** An exception or a failed request, as against what the app chose to log. */
  uncaught: boolean;
}

export type LoggedRequest = RequestEvent & Moment;

const KEPT = { errors: 200, others: 500, requests: 300 };
const DYNAMIC: RequestEvent['resource'][] = ['document', 'fetch', 'stream', 'socket'];

/** An error status or no answer. A missing favicon is the browser's idea, and a cancelled request the page's own. */
export function hasFailed({ status = 0, failure, cancelled, tooling, url }: RequestEvent): boolean {
  if (/\/favicon\.ico(?:\?|$)/.test(url) && status === 404) return false;
  if (tooling) return false;
  return status >= 400 || (failure !== undefined && !cancelled);
}

/** Keeps so many entries. When it is full, the kind that it has most of gives up its oldest. */
class Shelf<Entry> {
  private readonly entries = new Map<string, { entry: Entry; shape: string }>();

  /** An entry that `isSpent` goes before any other. */
  constructor(
    private readonly capacity: number,
    private readonly isSpent?: (entry: Entry) => boolean,
  ) {}

  get all(): Entry[] {
    return [...this.entries.values()].map(({ entry }) => entry);
  }

  take(key: string): Entry | undefined {
    const entry = this.entries.get(key)?.entry;
    this.entries.delete(key);
    return entry;
  }

  /** Gives the entry that had to go. */
  put(key: string, entry: Entry, shape: string): Entry | undefined {
    this.entries.set(key, { entry, shape });
    const [oldest] = this.entries;
    if (!oldest || this.entries.size <= this.capacity) return undefined;
    const lost = this.isSpent?.(oldest[1].entry) ? oldest : mostCommon(this.entries, ([, each]) => each.shape);
    return lost && this.take(lost[0]);
  }
}

/** What a tab has logged and requested. Each kind of trouble has room of its own, so that no flood can push it out. */
export class PageLog {
  /** Messages of this document that were counted and not kept. */
  dropped = 0;
  /** Of any document. */
  readonly droppedRequests = { failed: 0, others: 0 };
  private readonly isPast = (moment: Moment): boolean => !this.isOfThisDocument(moment);
  private readonly exceptions = new Shelf<Message>(KEPT.errors, this.isPast);
  private readonly errors = new Shelf<Message>(KEPT.errors, this.isPast);
  private readonly others = new Shelf<Message>(KEPT.others, this.isPast);
  private readonly failed = new Shelf<LoggedRequest>(KEPT.errors, this.isPast);
  private readonly sent = new Shelf<LoggedRequest>(KEPT.requests);
  private documentOrder = 0;

  beginDocument(): void {
    this.documentOrder = nextMoment().order;
    this.dropped = 0;
  }

  addMessage(event: ConsoleEvent | ExceptionEvent, text: string): void {
    const uncaught = event.type === 'exception';
    const level = uncaught ? 'error' : event.level;
    const shelf = uncaught ? this.exceptions : level === 'error' ? this.errors : this.others;
    const key = `${this.documentOrder} ${level} ${text}`;
    const count = event.count + (shelf.take(key)?.count ?? 0);
    const message = { ...nextMoment(event.time), level, text, stack: event.stack, count, uncaught };
    const lost = shelf.put(key, message, level + shapeOf(text));
    if (lost && this.isOfThisDocument(lost)) this.dropped += lost.count;
  }

  /** Static assets are kept only if they fail: a dev server sends hundreds. */
  addRequest(event: RequestEvent): void {
    const failed = hasFailed(event);
    if (!failed && !DYNAMIC.includes(event.resource)) return;
    for (const shelf of [this.sent, this.failed]) shelf.take(event.id);
    const shape = `${event.method} ${event.status} ${shapeOf(event.url.replace(/\?.*/s, ''))}`;
    const lost = (failed ? this.failed : this.sent).put(event.id, { ...event, ...nextMoment(event.time) }, shape);
    // One that is still open comes again when it ends.
    if (lost?.durationMs !== undefined) this.droppedRequests[failed ? 'failed' : 'others'] += 1;
  }

  isOfThisDocument(moment: Moment): boolean {
    return moment.order > this.documentOrder;
  }

  messages(): Message[] {
    return [...this.exceptions.all, ...this.errors.all, ...this.others.all].toSorted((a, b) => a.order - b.order);
  }

  requests(): LoggedRequest[] {
    return [...this.sent.all, ...this.failed.all].toSorted((a, b) => a.time - b.time || a.order - b.order);
  }
}

import { BoundedMap } from '../core/bounded-map.ts';
import { nextMoment, type Moment } from '../core/cursor.ts';
import type { ConsoleEvent, ConsoleLevel, ExceptionEvent, RequestEvent } from '../protocol/events.ts';

export interface Message extends Moment {
  level: ConsoleLevel;
  text: string;
  stack?: string;
  count: number;
}

export type LoggedRequest = RequestEvent & Moment;

const KEPT = { errors: 200, others: 500, requests: 300 };
const DYNAMIC: RequestEvent['resource'][] = ['document', 'fetch', 'stream'];

/** An error status or no answer. A missing favicon is the browser's idea, and a cancelled request the page's own. */
export function hasFailed({ status = 0, failure, cancelled, tooling, url }: RequestEvent): boolean {
  if (/\/favicon\.ico(?:\?|$)/.test(url) && status === 404) return false;
  if (tooling) return false;
  return status >= 400 || (failure !== undefined && !cancelled);
}

/** What a tab has logged and requested. Errors have room of their own, so that chatter cannot push them out. */
export class PageLog {
  /** Messages of this document that were counted and not kept. */
  dropped = 0;
  private readonly errors = new BoundedMap<string, Message>(KEPT.errors);
  private readonly others = new BoundedMap<string, Message>(KEPT.others);
  private readonly sent = new BoundedMap<string, LoggedRequest>(KEPT.requests);
  private documentOrder = 0;

  beginDocument(): void {
    this.documentOrder = nextMoment().order;
    this.dropped = 0;
  }

  addMessage(event: ConsoleEvent | ExceptionEvent, text: string): void {
    const level = event.type === 'console' ? event.level : 'error';
    const [store, capacity] = level === 'error' ? [this.errors, KEPT.errors] : [this.others, KEPT.others];
    const key = `${this.documentOrder} ${level} ${text}`;
    const earlier = store.get(key);
    const [oldest] = store.values();
    if (!earlier && store.size >= capacity && oldest && this.isOfThisDocument(oldest)) this.dropped += oldest.count;
    store.set(key, {
      ...nextMoment(event.time),
      level,
      text,
      stack: event.stack,
      count: event.count + (earlier?.count ?? 0),
    });
  }

  /** Static assets are kept only if they fail: a dev server sends hundreds. */
  addRequest(event: RequestEvent): void {
    if (DYNAMIC.includes(event.resource) || hasFailed(event))
      this.sent.set(event.id, { ...event, ...nextMoment(event.time) });
  }

  isOfThisDocument(moment: Moment): boolean {
    return moment.order > this.documentOrder;
  }

  messages(): Message[] {
    return [...this.errors.values(), ...this.others.values()].toSorted((a, b) => a.order - b.order);
  }

  requests(): LoggedRequest[] {
    return [...this.sent.values()].toSorted((a, b) => a.time - b.time);
  }
}

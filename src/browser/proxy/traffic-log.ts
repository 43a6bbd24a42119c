import type { IncomingMessage } from 'node:http';
import { nextMoment, type Moment } from '../../core/cursor.ts';
import type { Trace } from '../../errors/source-maps/source-locator.ts';
import type { Timings } from '../../protocol/reports.ts';
import { URL_LIMIT } from '../../protocol/runtime.ts';
import { BodyCopy } from './body-copy.ts';

interface Logged extends Moment {
  id: number;
  /** A path with its query. */
  url: string;
  /** The page load that it belongs to. */
  sessionId?: string;
}

export interface HttpEntry extends Logged {
  type: 'http';
  method: string;
  status?: number;
  /** Why no complete reply came. */
  failure?: string;
  /** The browser gave it up. */
  cancelled?: boolean;
  /** Absent while it is open. */
  durationMs?: number;
  bytes: number;
  /** Headers and bodies, for as long as the entry is in the log. */
  messages?: { request: BodyCopy; response?: BodyCopy };
}

export interface ErrorEntry extends Logged, Trace {
  type: 'error';
  message: string;
  count: number;
}

export interface PerformanceEntry extends Logged, Timings {
  type: 'performance';
}

export type Entry = HttpEntry | ErrorEntry | PerformanceEntry;

export const LOG_CAPACITY = 1000;

/** The last 1,000 requests, page errors and timings, in a ring: every request pays for what is done here. */
export class TrafficLog {
  /** Since it was last cleared. */
  total = 0;
  private ring: Entry[] = [];
  private lastId = 0;

  /** The fields that place a new entry among the others. */
  stamp(): Moment & { id: number } {
    return { id: ++this.lastId, ...nextMoment() };
  }

  add<Added extends Entry>(entry: Added): Added {
    const slot = this.total++ % LOG_CAPACITY;
    release(this.ring[slot]);
    this.ring[slot] = entry;
    return entry;
  }

  /** The entry of a request that has just arrived. */
  entryFor({ method = 'GET', url = '/', headers }: IncomingMessage): HttpEntry {
    const { order, time } = nextMoment();
    const messages = { request: new BodyCopy(headers), response: undefined };
    return { type: 'http', id: ++this.lastId, order, time, method, url: url.slice(0, URL_LIMIT), bytes: 0, messages };
  }

  /** Oldest first. */
  entries(): Entry[] {
    const oldest = this.total % LOG_CAPACITY;
    return [...this.ring.slice(oldest), ...this.ring.slice(0, oldest)];
  }

  clear(): void {
    this.ring.forEach(release);
    this.ring = [];
    this.total = 0;
  }
}

/** A page session may hold on to the entry, and must not keep its bodies alive. */
function release(entry: Entry | undefined): void {
  if (entry?.type === 'http') entry.messages = undefined;
}

/** It moves to the present in the order of things, so that a cursor from while it was open still finds its outcome. */
export function endRequest(entry: HttpEntry): void {
  const { order, time } = nextMoment();
  entry.order = order;
  entry.durationMs = time - entry.time;
}

/** What browsers and their developer tools ask for unbidden. */
const UNBIDDEN = /^\/(?:favicon\.ico|apple-touch-icon.*|\.well-known\/appspecific\/.*|.*\.map)(?:\?|$)/;

export function isFailure({ status = 0, failure, url }: Pick<HttpEntry, 'status' | 'failure' | 'url'>): boolean {
  return failure !== undefined || (status >= 400 && !(status === 404 && UNBIDDEN.test(url)));
}

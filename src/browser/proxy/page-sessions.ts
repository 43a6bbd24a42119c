import { randomBytes } from 'node:crypto';
import { BoundedMap } from '../../core/bounded-map.ts';
import { isFailure, type ErrorEntry, type HttpEntry, type PerformanceEntry } from './traffic-log.ts';

/** One page load, with what came of it. */
export interface PageSession {
  id: string;
  /** A path with its query. */
  url: string;
  time: number;
  title?: string;
  /** Absent for a page that was loaded before its session was cleared or the proxy began. */
  document?: HttpEntry;
  /** Why it went without our script. */
  obstacle?: string;
  resources: HttpEntry[];
  resourceCount: number;
  errors: ErrorEntry[];
  errorCount: number;
  timings?: PerformanceEntry;
}

const KEPT = { sessions: 100, resources: 500, errors: 50 };

export class PageSessions {
  /** The page that loaded last, frames aside. */
  latest?: PageSession;
  private readonly byId = new BoundedMap<string, PageSession>(KEPT.sessions);
  private readonly byUrl = new BoundedMap<string, PageSession>(KEPT.sessions);

  begin(url: string, id = `page-${randomBytes(3).toString('hex')}`): PageSession {
    const session = { id, url, time: Date.now(), resources: [], resourceCount: 0, errors: [], errorCount: 0 };
    this.byId.set(id, session);
    this.byUrl.set(url, session);
    return session;
  }

  get(id: string): PageSession | undefined {
    return this.byId.get(id);
  }

  /** Oldest first. */
  all(): PageSession[] {
    return [...this.byId.values()];
  }

  /** `from` is the Referer's path. One that is no page's, such as an importing module's, counts for the latest page. */
  addResource(entry: HttpEntry, from: string): void {
    const session = this.byUrl.get(from) ?? this.latest;
    if (!session) return;
    entry.sessionId = session.id;
    session.resourceCount += 1;
    const { resources } = session;
    if (resources.push(entry) > KEPT.resources)
      resources.splice(
        Math.max(
          0,
          resources.findIndex((old) => !isFailure(old)),
        ),
        1,
      );
  }

  addError(session: PageSession, entry: ErrorEntry): void {
    session.errorCount += entry.count;
    if (session.errors.push(entry) > KEPT.errors) session.errors.shift();
  }

  clear(): void {
    this.byId.clear();
    this.byUrl.clear();
    this.latest = undefined;
  }
}

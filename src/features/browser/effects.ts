import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { nextMoment } from '../../core/cursor.ts';
import { placeText, type Diagnostic } from '../../core/diagnostic.ts';
import { clip, oneLine } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import type { ConsoleEvent, ExceptionEvent, NoticeEvent, RequestEvent } from '../../protocol/events.ts';
import { parseStack } from '../source-maps/frames.ts';
import { SourceLocator, type Trace } from '../source-maps/source-locator.ts';
import type { Problem, Trigger } from '../timeline/problem.ts';
import { Timeline } from '../timeline/timeline.ts';
import { explainFailures, type Failure, type FailedRequest } from './failed-requests.ts';
import { hasFailed } from './page-log.ts';
import { shortUrl } from './urls.ts';

export interface SeenError extends Diagnostic {
  count: number;
  /** Set for an error that a server logged; the match with this action is by time alone. */
  service?: string;
}

/** What happened in and behind a page between two replies. */
export interface Effects {
  errors: SeenError[];
  failedRequests: FailedRequest[];
  /** Dialogs, popups, downloads, a stopped script, a lost browser. */
  notices: string[];
  warnings: number;
  /** Console messages and failures that were counted and not kept. */
  dropped: number;
}

const MOST_PENDING = 100;
/** A server's log can reach us a moment after its reply has reached the page. */
const LOG_LAG_MS = 250;
/** What only repeats an error that is reported in its own right. */
export const ECHO = /^(?:The above error occurred in|\[(?:vite|hmr)\] (?:Internal Server Error|Failed to reload))/i;

/** The message without its stack and without the advice that frameworks append. */
export function messageOfEvent(event: ConsoleEvent | ExceptionEvent): string {
  const text = event.type === 'console' ? event.text : event.message;
  const [lead = ''] = text.trim().split(/\n\s+at |\n\s*The above error occurred/, 1);
  return event.type === 'exception' && event.kind === 'rejection' ? `Unhandled rejection: ${lead}` : lead;
}

function requestTriggers({ method, url, requestBody }: RequestEvent): [exact: Trigger, loose: Trigger] {
  const loose = `request ${method} ${url.replace(/[?#].*/s, '')}`;
  return [{ key: `${loose} ${url} ${requestBody ?? ''}` }, { key: loose, needsEdit: true }];
}

/** Maps a tab's errors as they arrive, puts them on the timeline, and holds them for the next reply. */
export class EffectCollector {
  /** What is setting off the errors that arrive now. */
  triggers: Trigger[] = [];
  private readonly timeline: Timeline;
  private readonly mapping = new Queue();
  private readonly traces = new BoundedMap<string, Promise<Trace>>(200);
  private readonly failedIds = new BoundedMap<string, Failure>(MOST_PENDING);
  private errors = new Map<Problem, number>();
  private failures: Failure[] = [];
  private notices: string[] = [];
  private warnings = 0;
  private dropped = 0;
  private backlog = 0;
  private mark = nextMoment().order;

  constructor(private readonly app: App) {
    this.timeline = app.use(Timeline);
  }

  /** The same URLs may hold other code from here on. */
  forgetTraces(): void {
    this.traces.clear();
  }

  trace(stack: string | undefined): Promise<Trace> {
    const key = stack ?? '';
    const trace = this.traces.get(key) ?? this.app.use(SourceLocator).trace(parseStack(stack));
    this.traces.set(key, trace);
    return trace;
  }

  addDropped(count: number): void {
    this.dropped += count;
  }

  addMessage(event: ConsoleEvent | ExceptionEvent): void {
    const level = event.type === 'console' ? event.level : 'error';
    const message = messageOfEvent(event);
    if (level === 'warn' && !message.startsWith('An error occurred in the <')) this.warnings += event.count;
    if (level !== 'error' || ECHO.test(message)) return;
    const { triggers } = this;
    this.enqueue(event.count, async () => {
      const trace = await this.trace(event.stack);
      const diagnostic = { source: 'browser', severity: 'error', message: oneLine(message, 400), ...trace } as const;
      const problem = this.timeline.report(diagnostic, { time: event.time, count: event.count, triggers });
      if (this.errors.has(problem) || this.errors.size < MOST_PENDING)
        this.errors.set(problem, (this.errors.get(problem) ?? 0) + event.count);
      else this.dropped += event.count;
    });
  }

  addNotice({ text, stack }: Pick<NoticeEvent, 'text' | 'stack'>): void {
    this.enqueue(1, async () => {
      const place = placeText(stack ? await this.trace(stack) : {});
      const relative = text.replace(`${this.app.workspace.root.absolute}/`, '');
      if (this.notices.length < MOST_PENDING) this.notices.push(clip(relative, 300) + (place && ` at ${place}`));
    });
  }

  addRequest(event: RequestEvent, pageUrl: string): void {
    const triggers = requestTriggers(event);
    if (!hasFailed(event)) {
      if (event.status) for (const { key } of triggers) this.timeline.passed(key, event.time);
      return;
    }
    const at = Date.now();
    this.enqueue(1, async () => {
      const known = this.failedIds.get(event.id);
      if (known) return void (known.event = event);
      if (await this.isBuildError(event)) return;
      const url = shortUrl(event.url, pageUrl);
      const { callers: _, unmapped: __, ...sentFrom } = await this.trace(event.stack);
      const message = `${event.method} ${url} ${event.failure ?? event.status}`;
      const problem = this.timeline.report(
        { source: 'network', severity: 'error', message, ...sentFrom },
        { time: at, triggers },
      );
      const failure = { event, url, problem };
      this.failedIds.set(event.id, failure);
      if (this.failures.length < MOST_PENDING) this.failures.push(failure);
      else this.dropped += 1;
    });
  }

  /** Everything since the last call. */
  async take(): Promise<Effects> {
    await this.mapping.run(async () => {});
    await this.awaitServerLogs();
    const sightings = this.timeline
      .sightingsAfter(this.mark)
      .filter(({ problem }) => problem.service && !problem.historic && !isBuild(problem));
    this.mark = nextMoment().order;
    const { errors, failures, notices, warnings, dropped } = this;
    Object.assign(this, { errors: new Map(), failures: [], notices: [], warnings: 0, dropped: 0 });

    const failedRequests = await explainFailures(this.app, failures, sightings);
    const explained = failures.flatMap(({ problem }) => problem.explanation ?? []);
    for (const sighting of sightings) {
      if (!sighting.told && !explained.includes(sighting.problem)) {
        errors.set(sighting.problem, (errors.get(sighting.problem) ?? 0) + 1);
        this.timeline.addTriggers(sighting.problem, this.triggers);
      }
      sighting.told = true;
    }
    const seen = [...errors].map(([{ diagnostic, service }, count]) => ({ ...diagnostic, service, count }));
    return { errors: seen, failedRequests, notices, warnings, dropped };
  }

  private enqueue(count: number, work: () => Promise<void>): void {
    if (this.backlog >= 2 * MOST_PENDING) return this.addDropped(count);
    this.backlog += 1;
    void this.mapping.run(work).finally(() => (this.backlog -= 1));
  }

  /** A module that the dev server could not compile: the build error says it better. */
  private async isBuildError({ resource, status }: RequestEvent): Promise<boolean> {
    if (status !== 500 || (resource !== 'script' && resource !== 'stylesheet')) return false;
    await this.timeline.catchUp('log');
    await this.timeline.catchUp('build', true);
    return this.timeline.open().some(isBuild);
  }

  private async awaitServerLogs(): Promise<void> {
    const crashes = this.failures.filter(({ event }) => (event.status ?? 500) >= 500);
    const isWatching = crashes.length > 0 && this.timeline.observed().some((label) => label.endsWith(' log'));
    const deadline = isWatching ? Math.max(...crashes.map(({ problem }) => problem.last.time)) + LOG_LAG_MS : 0;
    const logged = (): number =>
      this.timeline.sightingsAfter(this.mark).filter(({ problem }) => problem.service).length;
    await this.timeline.catchUp('log');
    while (logged() < crashes.length && Date.now() < deadline) {
      await sleep(15);
      await this.timeline.catchUp('log');
    }
  }
}

export function isBuild({ diagnostic }: Problem): boolean {
  return diagnostic.source === 'build';
}

export function hasEffects({ errors, failedRequests, notices }: Effects): boolean {
  return errors.length + failedRequests.length + notices.length > 0;
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import type { Caller } from '../core/call.ts';
import { nextMoment } from '../core/cursor.ts';
import { placeText, type Diagnostic } from '../core/diagnostic.ts';
import { clip } from '../core/text.ts';
import { Queue } from '../core/waiting.ts';
import { Messages } from '../errors/messages.ts';
import type { Trace } from '../errors/source-maps/source-locator.ts';
import { distinctCauses, isOfDeletedFile } from '../errors/timeline/causes.ts';
import { diagnosticOf } from '../errors/timeline/log-observer.ts';
import { isBuild, type Problem, type Trigger } from '../errors/timeline/problem.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import type { ConsoleEvent, ExceptionEvent, NoticeEvent, RequestEvent } from '../protocol/events.ts';
import { explainFailures, withoutEchoes, type Failure, type FailedRequest } from './failed-requests.ts';
import { meaningOf, messageOfEvent, traceInPage, pageError } from './page-errors.ts';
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
/** How a page tells that a module did not compile, without saying where. */
const MODULE_FAILURE = /Module build failed|Module not found: |Cannot find module '|dynamically imported module/;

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
  private doubtsBuild = false;
  private mark = nextMoment().order;

  constructor(
    private readonly app: App,
    private readonly owner: Caller,
  ) {
    this.timeline = app.use(Timeline);
  }

  /** The same URLs may hold other code from here on. */
  forgetTraces(): void {
    this.traces.clear();
  }

  trace(stack: string | undefined): Promise<Trace> {
    const key = stack ?? '';
    const trace = this.traces.get(key) ?? traceInPage(this.app, stack);
    this.traces.set(key, trace);
    return trace;
  }

  addDropped(count: number): void {
    this.dropped += count;
  }

  addMessage(event: ConsoleEvent | ExceptionEvent): void {
    const meaning = meaningOf(this.app, event);
    if (meaning === 'warning') this.warnings += event.count;
    if (typeof meaning !== 'object') return;
    const { triggers } = this;
    this.enqueue(event.count, async () => {
      if (await this.isCompilersReport(messageOfEvent(this.app, event), triggers)) return;
      const trace = await this.trace(event.stack);
      const diagnostic = pageError(this.app, meaning.error, trace);
      const problem = this.timeline.report(diagnostic, {
        time: event.time,
        count: event.count,
        triggers,
        owner: this.owner,
      });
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
      if (event.status) for (const { key } of triggers) this.timeline.passed(key, event.time, this.owner);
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
        { time: at, triggers, owner: this.owner },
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
    if (this.doubtsBuild || this.failures.some(({ event }) => event.status === 500))
      await this.timeline.catchUp('build');
    this.doubtsBuild = false;
    const isBuildBroken = this.timeline.open().some(isBuild);
    if (isBuildBroken)
      this.timeline.forget(
        ({ diagnostic }) => diagnostic.source === 'browser' && MODULE_FAILURE.test(diagnostic.message),
      );
    const sightings = this.timeline
      .sightingsAfter(this.mark)
      .filter(
        ({ problem }) =>
          problem.service && !problem.historic && !isBuild(problem) && problem.diagnostic.source !== 'browser',
      );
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
    const own = seen.filter(({ message }) => !isBuildBroken || !MODULE_FAILURE.test(message));
    return { ...withoutEchoes(failedRequests, distinctCauses(this.app, own)), notices, warnings, dropped };
  }

  private enqueue(count: number, work: () => Promise<void>): void {
    if (this.backlog >= 2 * MOST_PENDING) return this.addDropped(count);
    this.backlog += 1;
    void this.mapping.run(work).finally(() => (this.backlog -= 1));
  }

  /** Some bundlers' clients log compile errors. They belong to the build, not to this page. */
  private async isCompilersReport(message: string, triggers: Trigger[]): Promise<boolean> {
    const report = this.app.use(Messages).ask((facts) => facts.buildError?.(message));
    if (!report) return false;
    const error = await diagnosticOf(this.app, report, this.app.workspace.root);
    if (this.timeline.suspect(error)) this.doubtsBuild = true;
    else if (!isOfDeletedFile(error)) this.timeline.report(error, { triggers });
    return true;
  }

  /** A module that the dev server could not compile: the build error says it better. */
  private async isBuildError(event: RequestEvent): Promise<boolean> {
    if (event.resource !== 'script' && event.resource !== 'stylesheet') return false;
    if (event.status !== 500 && !this.app.use(Messages).ask((facts) => facts.isBrokenModule?.(event))) return false;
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

export function hasEffects({ errors, failedRequests, notices }: Effects): boolean {
  return errors.length + failedRequests.length + notices.length > 0;
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import { nextMoment } from '../core/cursor.ts';
import { placeText, type Diagnostic, type Place } from '../core/diagnostic.ts';
import { grouped } from '../core/grouped.ts';
import type { Note } from '../core/note.ts';
import { clip } from '../core/text.ts';
import { Queue } from '../core/waiting.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { Messages } from '../errors/messages.ts';
import { EarlierThrows } from '../errors/source-maps/earlier-throws.ts';
import { distinctCauses, isOfDeletedFile, isSameCause } from '../errors/timeline/causes.ts';
import { isBuild, type Sighting } from '../errors/timeline/facts.ts';
import { diagnosticOf } from '../errors/timeline/log-observer.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import type { ConsoleEvent, ExceptionEvent, NoteEvent, NoticeEvent, RequestEvent } from '../protocol/events.ts';
import { Probes } from '../servers/probes/probes.ts';
import type { Met } from './attempts.ts';
import {
  countedRequests,
  explainFailures,
  isLogged,
  logKindOf,
  withoutEchoes,
  type Explained,
  type FailedRequest,
  type Failure,
} from './failed-requests.ts';
import {
  meaningOf,
  messageOfEvent,
  traceInPage,
  pageError,
  pageNote,
  oldCodeNote,
  type PageTrace,
} from './page-errors.ts';
import { hasFailed } from './page-log.ts';
import { countedWrites, ServerSide, type Write } from './server-side.ts';
import type { Tab } from './tab.ts';
import { ToldNotes } from './told-notes.ts';
import { shortUrl } from './urls.ts';
import { withValues } from '../errors/values.ts';
import { LineWatches } from './line-watches.ts';

export interface SeenError extends Diagnostic {
  count: number;
  /** Set for a server's error. Without `during`, the match with this action is by time alone. */
  service?: string;
  /** What a probe saw it in: `POST /api/notes`, `another request, GET /feed`, or `background work`. */
  during?: string;
}

/** What happened in and behind a page between two replies. */
export interface Effects {
  errors: SeenError[];
  failedRequests: FailedRequest[];
  /** The requests that changed data and passed. */
  writes: Write[];
  notes: Note[];
  /** What the watched lines held, or that they did not run. Only in an action's reply. */
  watched?: string[];
  /** Dialogs, popups, downloads, a stopped script, a lost browser. */
  notices: string[];
  warnings: number;
  /** Console messages and failures that were counted and not kept. */
  dropped: number;
  /** What a cap left out of the servers' logs: `12 errors in api's log`. */
  unread?: string[];
}

const MOST_PENDING = 100;
/** A server's log can reach us a moment after its reply has reached the page, and its log file later still. */
const LOG_LAG_MS = { output: 250, file: 1500 };
/** How a page tells that a module did not compile, without saying where. */
const MODULE_FAILURE = /Module build failed|Module not found: |Cannot find module '|dynamically imported module/;

/** An error that waits for the next reply. */
interface Pending extends Met {
  sighting: Sighting;
  count: number;
}

/** Maps a tab's errors as they arrive, puts them on the timeline, and holds them for the next reply. */
export class EffectCollector {
  readonly serverSide: ServerSide;
  private readonly app: App;
  private readonly timeline: Timeline;
  private readonly mapping = new Queue();
  private readonly traces = new BoundedMap<string, Promise<PageTrace>>(200);
  private readonly failedIds = new BoundedMap<string, Failure>(MOST_PENDING);
  private readonly errors = new Map<string, Pending>();
  private readonly failures: Failure[] = [];
  private readonly notices: string[] = [];
  private readonly notes: { note: Note; causedAt: number }[] = [];
  private readonly toldNotes: ToldNotes;
  private warnings = 0;
  private dropped = 0;
  private backlog = 0;
  private doubtsBuild = false;
  private mark = nextMoment().order;

  constructor(private readonly tab: Tab) {
    this.app = tab.app;
    this.timeline = tab.app.use(Timeline);
    this.serverSide = new ServerSide(tab.app);
    this.toldNotes = new ToldNotes(tab.app);
  }

  /** The same URLs may hold other code from here on. */
  forgetTraces(): void {
    this.traces.clear();
  }

  trace(stack: string | undefined): Promise<PageTrace> {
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
    const loadedAt = this.tab.attempts.loaded.code;
    const [isMinor, times] = [event.type === 'console', this.tab.attempts.timesOf(event)];
    this.enqueue(event.count, isMinor, async () => {
      if (await this.isCompilersReport(event, times)) return;
      const found = await this.trace(event.stack);
      const trace: PageTrace = this.app.use(EarlierThrows).asItRan(meaning.error, parseStack(event.stack ?? ''), found);
      const note = oldCodeNote(this.app, trace, loadedAt);
      const placed = trace.isRendered ? trace : withValues(trace, event.values);
      const diagnostic = { ...pageError(this.app, meaning.error, placed), ...(note && { note }) };
      const { time, count } = event;
      this.note(this.timeline.report(diagnostic, { time, count, owner: this.tab.owner, isMinor }), times, !!note);
    });
  }

  addNotice({ text, stack }: Pick<NoticeEvent, 'text' | 'stack'>): void {
    this.enqueue(1, true, async () => {
      const place = placeText(stack ? await this.trace(stack) : {});
      const relative = text.replace(`${this.app.workspace.root.absolute}/`, '');
      if (this.notices.length < MOST_PENDING) this.notices.push(clip(relative, 300) + (place && ` at ${place}`));
      else this.dropped += 1;
    });
  }

  addNote(event: NoteEvent): void {
    const { time, causedAt = time } = this.tab.attempts.timesOf(event);
    this.enqueue(0, true, async () => {
      const note = await pageNote(this.app, event);
      if (note && this.notes.length < MOST_PENDING) this.notes.push({ note, causedAt });
    });
  }

  /** Notes on what the action under way has left in the page. */
  addFound(notes: Note[]): void {
    this.notes.push(...notes.map((note) => ({ note, causedAt: Date.now() })));
  }

  addRequest(event: RequestEvent, pageUrl: string): void {
    const isFailure = hasFailed(event);
    const { attempts, owner } = this.tab;
    const isDecided = event.durationMs !== undefined || event.resource === 'socket';
    attempts.noteRequest(event, !isFailure && event.status !== undefined && isDecided);
    const times = attempts.timesOf(event);
    this.serverSide.add(event, pageUrl, times.causedAt ?? times.time);
    if (!isFailure) return;
    // Its circumstances are those of now, not of the reply.
    const attempt = attempts.ofRequest(event);
    const isMinor = (event.status ?? 500) < 500;
    this.enqueue(1, isMinor, async () => {
      const known = this.failedIds.get(event.id);
      if (known) return void (known.event = event);
      if (await this.isBuildError(event)) return;
      const url = shortUrl(event.url, pageUrl);
      const { callers: _, unmapped: __, isRendered: ___, ...sentFrom } = await this.trace(event.stack);
      const message = `${event.method} ${url} ${event.failure ?? event.status}`;
      const diagnostic = { source: 'network', severity: 'error', message, ...sentFrom } as const;
      const sighting = this.timeline.report(diagnostic, { time: attempt.time, owner, isMinor: true });
      const failure = { event, url, sighting, attempt, times };
      this.failedIds.set(event.id, failure);
      if (this.failures.length < room(isMinor)) this.failures.push(failure);
      else this.dropped += 1;
    });
  }

  /**
   * Everything since the last call: what was set off from `since` on, and what goes back to before that. `doubt` says
   * why the steps since then prove nothing.
   */
  async take(since = 0, doubt?: string): Promise<[own: Effects, earlier: Effects]> {
    await this.mapping.run(async () => {});
    await this.serverSide.catchUp();
    await this.awaitServerLogs();
    const served = await this.serverSide.take();
    if (this.doubtsBuild || this.failures.some(({ event }) => event.status === 500))
      await this.timeline.catchUp('build');
    this.doubtsBuild = false;
    const isBuildBroken = this.timeline.open().some(isBuild);
    const isModuleFailure = ({ source, message }: Diagnostic): boolean =>
      isBuildBroken && source === 'browser' && MODULE_FAILURE.test(message);
    if (isBuildBroken) this.timeline.forget(({ diagnostic }) => isModuleFailure(diagnostic));
    const { mark, warnings, dropped } = this;
    const logged = this.timeline.sightingsAfter(mark).filter(isLogged);
    const unread = this.timeline.dropped(({ order }) => order > mark);
    const mocked = served
      .flatMap((one) => one.mocked)
      .map(({ method, url }) => `mocked on the server: ${method} ${clip(url, 120)}`);
    const failures = this.failures.splice(0);
    const notices = [...this.notices.splice(0), ...mocked, ...this.app.use(Probes).takeUnobserved()];
    const notes = [
      ...this.notes.splice(0),
      ...served.flatMap(({ notes: own, causedAt }) => own.map((note) => ({ note, causedAt }))),
    ];
    const pending = [...this.errors.values()].filter(({ sighting }) => !isModuleFailure(sighting.diagnostic));
    Object.assign(this, { mark: nextMoment().order, warnings: 0, dropped: 0 });
    this.errors.clear();
    // An edit may come before the next reply, and with it a place may turn into old code.
    this.forgetTraces();

    const explained = await explainFailures(this.app, failures, logged, pending);
    // A reply shows only the first few, so what the page merely logged comes last.
    const met = [...pending, ...this.unexplained(logged, explained, pending)].toSorted(
      (a, b) => Number(a.sighting.isMinor ?? false) - Number(b.sighting.isMinor ?? false),
    );
    const ofRequests = explained.flatMap(({ times, errors, request }) => {
      const isMisaddressed = errors.length === 1 && (request.status === 404 || request.status === 405);
      return errors.map(({ key }): Met => ({
        blame: { key, evidence: 'meanwhile', isMisaddressed },
        time: 0,
        ...times,
      }));
    });
    this.tab.attempts.record([...met, ...ofRequests], isBuildBroken ? 'the build was broken' : doubt);

    const reported = new Set(
      [...pending.map(({ sighting }) => sighting), ...logged].map((one) => lineOf(one.diagnostic)),
    );
    // A logger of the app's own may have had what none of its catches was seen to take.
    const hasSurfaced = (note: Note): boolean =>
      note.kind === 'swallowed' && !note.caughtAt && reported.has(lineOf(note));

    const part = async (isOwn: boolean): Promise<Pick<Effects, 'errors' | 'failedRequests' | 'notes' | 'writes'>> => {
      const isWanted = (at: number): boolean => at >= since === isOwn;
      const wanted = met.filter(({ causedAt = Infinity, sighting }) => isWanted(causedAt) && !isBuild(sighting));
      const seen = grouped(wanted, ({ sighting }) => sighting.key).map(([, all]) => {
        const { diagnostic, service } = all[0].sighting;
        return {
          ...diagnostic,
          service,
          during: this.duringOf(all[0].sighting),
          count: all.reduce((sum, { count }) => sum + count, 0),
        };
      });
      const requests = explained.filter(({ times }) => isWanted(times?.causedAt ?? times?.time ?? Infinity));
      // Between two actions, a write is a poll's or an autosave's, and no news.
      const isActions = isOwn && since > 0;
      const noted = notes
        .filter(({ note, causedAt }) => isWanted(causedAt) && !hasSurfaced(note))
        .map(({ note }) => note);
      return {
        ...withoutEchoes(countedRequests(requests), distinctCauses(this.app, seen)),
        notes: await this.toldNotes.sift(noted, isActions),
        writes: countedWrites(served.filter(({ isWrite, causedAt }) => isActions && isWrite && isWanted(causedAt))),
      };
    };
    const watched = since > 0 ? await this.app.use(LineWatches).tell(this.tab, since) : [];
    return [
      {
        ...(await part(true)),
        ...(watched.length > 0 && { watched }),
        notices,
        warnings,
        dropped,
        ...(unread.length > 0 && { unread }),
      },
      { ...(await part(false)), notices: [], warnings: 0, dropped: 0 },
    ];
  }

  /** What the servers have logged that explains no request, and that no reply has told. */
  private unexplained(logged: Sighting[], explained: Explained[], pending: Pending[]): Pending[] {
    const { told } = this.timeline;
    const causes = new Set(explained.flatMap(({ errors }) => errors.map(({ key }) => key)));
    const news = logged.filter((sighting) => !told.has(sighting) && !causes.has(sighting.key));
    for (const sighting of logged) told.add(sighting);
    return grouped(news, ({ key }) => key).map(([key, [first, ...repeats]]) => {
      // A load that was cut short may have met it before this tab's own request did.
      const sighting = [first, ...repeats].find(({ request }) => this.serverSide.requestOf(request?.id)) ?? first;
      // The page's own account of the same fault shows whose it is.
      const twin = pending.find((other) => isSameCause(other.sighting.diagnostic, sighting.diagnostic));
      const request = this.serverSide.requestOf(sighting.request?.id);
      const blame = { key, evidence: twin || request ? 'seen' : 'meanwhile' } as const;
      const causedAt = request?.causedAt ?? twin?.causedAt;
      return { sighting, count: 1 + repeats.length, blame, time: (twin ?? sighting).time, causedAt };
    });
  }

  private duringOf({ request }: Sighting): string | undefined {
    if (!request) return undefined;
    if (request.id === undefined) return 'background work';
    return this.serverSide.requestOf(request.id) ? request.label : `another request, ${request.label}`;
  }

  private note(sighting: Sighting, times: Omit<Met, 'blame'>, isOld = false): void {
    const { key, count, isMinor = false } = sighting;
    const id = `${key} ${times.causedAt}`;
    const earlier = this.errors.get(id);
    if (earlier) earlier.count += count;
    else if (this.errors.size >= room(isMinor)) this.dropped += count;
    else this.errors.set(id, { sighting, count, ...times, blame: { key, evidence: 'seen', isOld } });
  }

  private enqueue(count: number, isMinor: boolean, work: () => Promise<void>): void {
    if (this.backlog >= 2 * room(isMinor)) return this.addDropped(count);
    this.backlog += 1;
    void this.mapping.run(work).finally(() => (this.backlog -= 1));
  }

  /** Some bundlers' clients log compile errors. They belong to the build, not to this page. */
  private async isCompilersReport(event: ConsoleEvent | ExceptionEvent, times: Omit<Met, 'blame'>): Promise<boolean> {
    const message = messageOfEvent(this.app, event);
    const report = this.app.use(Messages).ask((facts) => facts.buildError?.(message));
    if (!report) return false;
    const error = await diagnosticOf(this.app, report, this.app.workspace.root);
    if (this.timeline.suspect(error)) this.doubtsBuild = true;
    else if (!isOfDeletedFile(error)) this.note(this.timeline.report(error), times);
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
    const dueAt = (crash: Failure): number => crash.sighting.time + LOG_LAG_MS[logKindOf(this.app, crash)];
    const deadline = isWatching ? Math.max(...crashes.map(dueAt)) : 0;
    const logged = (): number => this.timeline.sightingsAfter(this.mark).filter(({ service }) => service).length;
    await this.timeline.catchUp('log');
    while (logged() < crashes.length && Date.now() < deadline) {
      await sleep(15);
      await this.timeline.catchUp('log');
    }
  }
}

function lineOf({ file, line }: Partial<Place>): string {
  return `${file}:${line}`;
}

/** Exceptions and crashed requests have room left when small things have filled theirs. */
function room(isMinor: boolean): number {
  return isMinor ? MOST_PENDING : 2 * MOST_PENDING;
}

export function hasEffects({ errors, failedRequests, notices, notes }: Effects): boolean {
  return errors.length + failedRequests.length + notices.length + notes.length > 0;
}

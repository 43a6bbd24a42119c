import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import { nextMoment } from '../core/cursor.ts';
import { placeText, type Diagnostic } from '../core/diagnostic.ts';
import type { Note } from '../core/note.ts';
import { clip } from '../core/text.ts';
import { Queue } from '../core/waiting.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { Messages } from '../errors/messages.ts';
import { EarlierThrows } from '../errors/source-maps/earlier-throws.ts';
import { isOfDeletedFile } from '../errors/timeline/causes.ts';
import { isBuild, type Sighting } from '../errors/timeline/facts.ts';
import { diagnosticOf } from '../errors/timeline/log-observer.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import { withValues } from '../errors/values.ts';
import type { ConsoleEvent, ExceptionEvent, NoteEvent, NoticeEvent, RequestEvent } from '../protocol/events.ts';
import { Probes } from '../servers/probes/probes.ts';
import type { Met } from './attempts.ts';
import type { Effects } from './effects.ts';
import { isLogged, logKindOf, type Failure } from './failed-requests.ts';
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
import { Reckoning, type CausedNote, type Pending } from './reckoning.ts';
import { ServerSide } from './server-side.ts';
import type { Tab } from './tab.ts';
import { shortUrl } from './urls.ts';

const MOST_PENDING = 100;
/** A server's log can reach us a moment after its reply has reached the page, and its log file later still. */
const LOG_LAG_MS = { output: 250, file: 1500 };
/** How a page tells that a module did not compile, without saying where. */
const MODULE_FAILURE = /Module build failed|Module not found: |Cannot find module '|dynamically imported module/;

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
  private readonly notes: CausedNote[] = [];
  private readonly reckoning: Reckoning;
  private warnings = 0;
  private dropped = 0;
  private backlog = 0;
  private doubtsBuild = false;
  private mark = nextMoment().order;

  constructor(private readonly tab: Tab) {
    this.app = tab.app;
    this.timeline = tab.app.use(Timeline);
    this.serverSide = new ServerSide(tab.app);
    this.reckoning = new Reckoning(tab, this.serverSide);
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
    const loadedAt = this.tab.attempts.loaded.code;
    this.enqueue(0, true, async () => {
      const note = await pageNote(this.app, event);
      if (!note || this.notes.length >= MOST_PENDING) return;
      this.notes.push({ note, causedAt, oldCode: oldCodeNote(this.app, note, loadedAt) });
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

    const gathered = { pending, failures, logged, served, notes, notices, warnings, dropped, unread };
    return this.reckoning.of(gathered, since, isBuildBroken ? 'the build was broken' : doubt);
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

/** Exceptions and crashed requests have room left when small things have filled theirs. */
function room(isMinor: boolean): number {
  return isMinor ? MOST_PENDING : 2 * MOST_PENDING;
}

import type { App } from '../../core/app.ts';
import type { Caller } from '../../core/call.ts';
import { nextMoment, type Moment } from '../../core/cursor.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { grouped } from '../../core/grouped.ts';
import { within } from '../../core/waiting.ts';
import { Messages, PREPARE_HINT } from '../messages.ts';
import { Revisions } from '../../source/revisions/revisions.ts';
import { isFor, keyOf, type Attempt, type Sighting } from './facts.ts';
import { FactRecord } from './record.ts';
import { problemsOf, type Problem } from './verdict.ts';

/** Something that sees errors: a log, a dev server's build, a browser tab. */
export interface Observer {
  /** Builds are asked first, then pages (which a hot update may change), then logs (which both cause). */
  stage: 'build' | 'page' | 'log';
  /** Set for a tab, which only its caller may hear of. */
  owner?: Caller;
  /** For a server that goes on running the code that it started with: its name, and when it did start. */
  frozen?(): [service: string, at: number] | undefined;
  /** What it watches, for the reply: `tab main`. Undefined when it is not watching now. */
  label(): string | undefined;
  /** The name of a server whose build may be broken without our knowing. */
  uncheckedBuild?(): string | undefined;
  /** Takes note of a build error that a page or a log told of. False if it cannot check that. */
  suspect?(error: Diagnostic): boolean;
  /** Brings the timeline up to date. `thorough` is for `get_errors`, which can afford to wait; an action cannot. */
  catchUp(thorough: boolean): Promise<void> | void;
}

export interface Report extends Pick<Sighting, 'service' | 'request' | 'owner' | 'verified' | 'historic' | 'isMinor'> {
  time?: number;
  count?: number;
  /** The check that it failed. When that has `passed`, it is fixed. */
  check?: string;
}

/** What a cap left unread or unkept. */
export interface Dropped extends Moment {
  /** Completes "3 … were dropped": `errors in api's log`. */
  what: string;
  count: number;
}

const RECENT_KEPT = 1000;
const CATCH_UP_DEADLINE_MS = 30_000;

/** Records what every source has seen, in one order. It judges nothing itself. */
export class Timeline {
  /** When a dev server's code last changed, as far as its build check has seen. */
  lastEditAt = 0;
  /** The sightings that a reply has shown, so that other tabs' replies need not. */
  readonly told = new WeakSet<Moment>();
  private readonly facts = new FactRecord();
  private readonly recent: Sighting[] = [];
  private readonly drops: Dropped[] = [];
  private readonly observers = new Set<Observer>();
  private derived?: Problem[];
  private revision?: number;

  constructor(private readonly app: App) {}

  /** Gives a function that removes the observer. */
  addObserver(observer: Observer): () => void {
    this.observers.add(observer);
    return () => this.observers.delete(observer);
  }

  observed(caller?: Caller): string[] {
    return [...new Set(this.observersFor(caller).flatMap((observer) => observer.label() ?? []))];
  }

  uncheckedBuilds(): string[] {
    return [...this.observers].flatMap((observer) => observer.uncheckedBuild?.() ?? []);
  }

  watchesPages(): boolean {
    return [...this.observers].some((observer) => observer.label()?.startsWith('tab '));
  }

  /** Hands a build error to the dev server that can tell whether it still stands. False if none can. */
  suspect(error: Diagnostic): boolean {
    return [...this.observers].some((observer) => observer.suspect?.(error));
  }

  async catchUp(stage: Observer['stage'], thorough = false, caller?: Caller): Promise<void> {
    if (stage === 'build') await this.learnOfEdits();
    const due = this.observersFor(caller).filter((observer) => observer.stage === stage);
    await within(CATCH_UP_DEADLINE_MS, Promise.allSettled(due.map(async (observer) => observer.catchUp(thorough))));
  }

  report(diagnostic: Diagnostic, { time, count = 1, check, ...about }: Report = {}): Sighting {
    if (this.app.use(Messages).match('unprepared', diagnostic.message)) diagnostic.note ??= PREPARE_HINT;
    // From here on a deleted file counts, which leaves no stamp behind.
    this.app.use(Revisions);
    const sighting = { ...nextMoment(time), key: keyOf(diagnostic, about.owner), diagnostic, count, ...about };
    this.facts.addSighting(sighting);
    if (this.recent.push(sighting) > RECENT_KEPT) this.recent.shift();
    this.derived = undefined;
    if (check) this.checked(check, sighting.time, [sighting.key]);
    if (this.facts.isFull) this.makeRoom();
    return sighting;
  }

  /** One that failed nothing is kept only if its subject is waiting for that. */
  record(attempt: Omit<Attempt, 'order'>): void {
    if (attempt.errors.length === 0 && !this.awaits(attempt.subject)) return;
    const servers = Object.fromEntries(
      [...this.observers].map((one) => one.frozen?.()).filter((one) => one !== undefined),
    );
    this.facts.addAttempt({ ...attempt, ...nextMoment(attempt.time), loaded: { ...attempt.loaded, servers } });
    this.derived = undefined;
  }

  awaits(subject: string): boolean {
    return this.open().some(({ subjects }) => subjects.includes(subject));
  }

  /** This check has found nothing wrong, from `startedAt` on. */
  passed(check: string, startedAt: number): void {
    this.checked(check, startedAt, []);
  }

  /** These are all the errors that a build has now. */
  setBuildErrors(check: string, service: string, errors: Diagnostic[]): void {
    const known = this.open().filter(({ subjects }) => subjects.includes(check));
    const keys = errors.map((error) => keyOf(error));
    const fresh = errors.filter((error) => !known.some(({ key }) => key === keyOf(error)));
    for (const error of fresh) this.report(error, { service, verified: true });
    if (fresh.length > 0 || known.length !== new Set(keys).size) this.checked(check, Date.now(), keys);
  }

  departed(tab: string): void {
    this.facts.addDeparture({ tab, at: Date.now() });
  }

  addDropped(what: string, count: number): void {
    if (count > 0 && this.drops.push({ ...nextMoment(), what, count }) > RECENT_KEPT) this.drops.shift();
  }

  /** `3 errors in api's log`, for each kind of thing that was dropped at a moment that passes the test. */
  dropped(test: (drop: Dropped) => boolean): string[] {
    const kinds = grouped(this.drops.filter(test), ({ what }) => what);
    return kinds.map(([what, all]) => `${all.reduce((sum, { count }) => sum + count, 0)} ${what}`);
  }

  /** Edits matter only to an error that is open, so without one the files are left alone. */
  async learnOfEdits(): Promise<void> {
    if (this.open().length === 0) return;
    const revisions = this.app.use(Revisions);
    const changes = await revisions.changesSince(this.revision ?? 0);
    // Of the edits before the watcher began, only the time of the last is known.
    if (this.revision === undefined && changes.length === 0)
      this.facts.addEdits([{ file: '', at: revisions.lastEditAt.code, isCode: true }]);
    this.facts.addEdits(changes);
    this.revision = changes.reduce((latest, { revision }) => Math.max(latest, revision), this.revision ?? 0);
    // Time has passed as well, which decides whether a repeat has been watched long enough.
    this.derived = undefined;
  }

  /** Forgets what can no longer be known, such as the build errors of a server that has stopped. */
  forget(test: (problem: Problem) => boolean): void {
    for (const { key } of this.problems().filter(test)) this.facts.remove(key);
    this.derived = undefined;
  }

  /** The one seen longest ago first. */
  problems(): Problem[] {
    return (this.derived ??= problemsOf(this.facts.history, Date.now()));
  }

  open(): Problem[] {
    return this.problems().filter(({ state }) => state === 'standing' || state === 'stale');
  }

  sightingsAfter(order: number): Sighting[] {
    return this.recent.slice(this.recent.findLastIndex((sighting) => sighting.order <= order) + 1);
  }

  private checked(subject: string, time: number, keys: string[]): void {
    const errors = keys.map((key) => ({ key, evidence: 'seen' }) as const);
    this.record({ subject, startedAt: time, time, errors, isCheck: true });
  }

  /** What is over goes first, then the small things, and an exception last. */
  private makeRoom(): void {
    const { latest } = this.facts;
    const over = this.problems().find(({ state }) => state === 'fixed' || state === 'gone');
    const least =
      over ?? latest.find(({ isMinor }) => isMinor) ?? latest.find(({ verified }) => !verified) ?? latest[0];
    this.facts.remove(least?.key ?? '');
    this.derived = undefined;
    if (!over) this.addDropped('older errors', 1);
  }

  private observersFor(caller: Caller | undefined): Observer[] {
    return [...this.observers].filter((observer) => isFor(caller, observer));
  }
}

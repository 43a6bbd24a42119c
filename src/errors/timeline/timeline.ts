import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Caller } from '../../core/call.ts';
import { nextMoment } from '../../core/cursor.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { within } from '../../core/waiting.ts';
import { Revisions } from '../../source/revisions/revisions.ts';
import { isFor, type Problem, type Sighting, type Trigger } from './problem.ts';

/** Something that sees errors: a log, a dev server's build, a browser tab. */
export interface Observer {
  /** Builds are asked first, then pages (which a hot update may change), then logs (which both cause). */
  stage: 'build' | 'page' | 'log';
  /** Set for a tab, which only its caller may hear of. */
  owner?: Caller;
  /** What it watches, for the reply: `tab main`. Undefined when it is not watching now. */
  label(): string | undefined;
  /** Takes note of a build error that a page or a log told of. False if it cannot check that. */
  suspect?(error: Diagnostic): boolean;
  /** Brings the timeline up to date. `thorough` is for `get_errors`, which can afford to wait; an action cannot. */
  catchUp(thorough: boolean): Promise<void> | void;
}

export interface Report extends Pick<Problem, 'service' | 'owner' | 'verified' | 'historic'> {
  time?: number;
  count?: number;
  triggers?: Trigger[];
}

const PROBLEMS_KEPT = 300;
const SIGHTINGS_KEPT = 1000;
const TRIGGERS_KEPT = 10;
const CATCH_UP_DEADLINE_MS = 30_000;

/** Errors from every source in one order, each mapped to its source line. */
export class Timeline {
  /** When a dev server's code last changed, as far as its build check has seen. */
  lastEditAt = 0;
  private readonly known = new BoundedMap<string, Problem>(PROBLEMS_KEPT);
  private readonly recent: Sighting[] = [];
  private readonly observers = new Set<Observer>();

  constructor(private readonly app: App) {}

  /** Gives a function that removes the observer. */
  addObserver(observer: Observer): () => void {
    this.observers.add(observer);
    return () => this.observers.delete(observer);
  }

  observed(caller?: Caller): string[] {
    return [...new Set(this.observersFor(caller).flatMap((observer) => observer.label() ?? []))];
  }

  watchesPages(): boolean {
    return [...this.observers].some((observer) => observer.label()?.startsWith('tab '));
  }

  /** Hands a build error to the dev server that can tell whether it still stands. False if none can. */
  suspect(error: Diagnostic): boolean {
    return [...this.observers].some((observer) => observer.suspect?.(error));
  }

  async catchUp(stage: Observer['stage'], thorough = false, caller?: Caller): Promise<void> {
    // Before an action, whose repeats are judged as they happen.
    if (stage === 'build' && !thorough) await this.learnOfEdits();
    const due = this.observersFor(caller).filter((observer) => observer.stage === stage);
    await within(CATCH_UP_DEADLINE_MS, Promise.allSettled(due.map(async (observer) => observer.catchUp(thorough))));
  }

  report(diagnostic: Diagnostic, { time, count = 1, triggers = [], ...about }: Report = {}): Problem {
    // From here on a deleted file counts, which leaves no stamp behind.
    this.app.use(Revisions);
    const moment = nextMoment(time);
    const key = identity(diagnostic) + (about.owner?.id ?? '');
    const earlier = this.known.get(key);
    const problem: Problem =
      earlier && !earlier.fixed ? earlier : { diagnostic, count: 0, first: moment, last: moment, triggers: [] };
    Object.assign(problem, { diagnostic, last: moment, count: problem.count + count, historic: false }, about);
    this.addTriggers(problem, triggers);
    this.known.set(key, problem);
    this.recent.push({ ...moment, problem });
    if (this.recent.length > SIGHTINGS_KEPT) this.recent.shift();
    return problem;
  }

  addTriggers(problem: Problem, triggers: Trigger[]): void {
    const others = problem.triggers.filter((old) => !triggers.some(({ key }) => key === old.key));
    problem.triggers = [...others, ...triggers].slice(-TRIGGERS_KEPT);
  }

  /** This trigger happened again, from `startedAt` on. What it used to cause, and did not cause now, is fixed. */
  passed(key: string, startedAt: number, caller?: Caller): void {
    for (const problem of this.open().filter((each) => isFor(caller, each))) {
      const trigger = problem.last.time < startedAt && problem.triggers.find((candidate) => candidate.key === key);
      if (!trigger) continue;
      if (!trigger.needsEdit || this.isEditedSince(problem)) {
        problem.fixed = nextMoment();
      }
    }
  }

  async learnOfEdits(): Promise<void> {
    const matters = this.open().some((problem) => !problem.verified && !this.isEditedSince(problem));
    if (matters) await this.app.use(Revisions).current();
  }

  /** Whether any code has changed since it was last seen, as of `learnOfEdits`. */
  isEditedSince({ last }: Problem): boolean {
    return this.app.use(Revisions).lastEditAt.code > last.time;
  }

  /** Makes these the only open errors of a build: those that are no longer among them are fixed. */
  setBuildErrors(buildKey: string, service: string, errors: Diagnostic[]): void {
    const standing = new Set(errors.map(identity));
    const own = this.open().filter(({ triggers }) => triggers.some(({ key }) => key === buildKey));
    for (const problem of own) {
      if (standing.delete(identity(problem.diagnostic))) continue;
      // Another error in the same file may only hide this one, so it is dropped rather than called fixed.
      if (errors.some(({ file }) => file === problem.diagnostic.file)) this.known.delete(identity(problem.diagnostic));
      else problem.fixed = nextMoment();
    }
    for (const error of errors) {
      if (standing.delete(identity(error)))
        this.report(error, { service, verified: true, triggers: [{ key: buildKey }] });
    }
  }

  /** Forgets what can no longer be known, such as the build errors of a server that has stopped. */
  forget(test: (problem: Problem) => boolean): void {
    for (const [key, problem] of this.known) if (test(problem)) this.known.delete(key);
  }

  problems(): Problem[] {
    return [...this.known.values()];
  }

  open(): Problem[] {
    return this.problems().filter((problem) => !problem.fixed);
  }

  sightingsAfter(order: number): Sighting[] {
    return this.recent.slice(this.recent.findLastIndex((sighting) => sighting.order <= order) + 1);
  }

  private observersFor(caller: Caller | undefined): Observer[] {
    return [...this.observers].filter((observer) => isFor(caller, observer));
  }
}

/** By the text of the line rather than its number, so that an error stays itself when lines are added above it. */
function identity({ source, message, file, excerpt, line }: Diagnostic): string {
  return JSON.stringify([source, message, file, excerpt, source === 'build' && line]);
}

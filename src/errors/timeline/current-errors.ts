import type { App } from '../../core/app.ts';
import type { Caller } from '../../core/call.ts';
import { after, currentCursor, type Moment } from '../../core/cursor.ts';
import { placeText, type Diagnostic } from '../../core/diagnostic.ts';
import { distinctCauses, isSameCause } from './causes.ts';
import { isFor, isBuild } from './facts.ts';
import { Timeline } from './timeline.ts';
import type { Problem } from './verdict.ts';

export type ErrorState = 'new' | 'ongoing' | 'stale' | 'fixed';

export interface CurrentError extends Diagnostic {
  state: ErrorState;
  service?: string;
  count: number;
  /** Since it was last seen. Absent for a build error, which has just been checked. */
  ageMs?: number;
  /** For a failed request: the message of the error in this list that explains it. */
  cause?: string;
  /** That error's place, since two may have the same message. */
  causeAt?: string;
  /** What speaks for its having gone, and why that is no proof: `passed once, code unchanged`. */
  reason?: string;
}

export interface ErrorSurvey {
  errors: CurrentError[];
  /** What was being watched. Anything else is unknown, not clean. */
  observed: string[];
  /** The servers whose builds may be broken without our knowing. */
  uncheckedBuilds: string[];
  /** What a cap left out since the last look: `12 errors in api's log`. */
  dropped: string[];
  cursor: string;
}

const STATE_ORDER: ErrorState[] = ['new', 'ongoing', 'stale', 'fixed'];

export function isCurrent({ state }: CurrentError): boolean {
  return state === 'new' || state === 'ongoing';
}

interface Look {
  cursor: string;
  /** The fixes that it has been told of. */
  fixes: Set<string>;
}

/** Answers "what is broken now", and remembers what each caller has been told. */
export class CurrentErrors {
  private readonly lastLook = new WeakMap<Caller, Look>();

  constructor(private readonly app: App) {}

  async survey(caller: Caller, since: string | undefined): Promise<ErrorSurvey> {
    const look = this.lastLook.get(caller);
    const isNews = after(since ?? look?.cursor);
    const timeline = this.app.use(Timeline);
    for (const stage of ['build', 'page', 'log'] as const) await timeline.catchUp(stage, true, caller);
    await timeline.learnOfEdits();

    const problems = timeline.problems().filter((problem) => isFor(caller, problem) && problem.state !== 'gone');
    const fixOf = ({ key, last }: Problem): string => `${last.order} ${key}`;
    // A build that is broken now is always told. With `since`, other errors only if they were seen after it.
    const isWanted = (problem: Problem): boolean => {
      if (problem.fixed) return since === undefined ? !look?.fixes.has(fixOf(problem)) : isNews(problem.fixed);
      return problem.verified === true || since === undefined || isNews(problem.last);
    };
    const errors = problems
      .filter(isWanted)
      .toReversed()
      .map((problem) => describe(problem, problems, isNews));
    const rank = ({ state, source }: CurrentError): number =>
      2 * STATE_ORDER.indexOf(state) + (source === 'build' ? 0 : 1);
    const cursor = currentCursor();
    this.lastLook.set(caller, { cursor, fixes: new Set(problems.filter(({ fixed }) => fixed).map(fixOf)) });
    const sorted = errors.toSorted((a, b) => rank(a) - rank(b));
    const current = sorted.filter(isCurrent);
    const past = sorted.filter((error) => !isCurrent(error) && !current.some((other) => isSameCause(error, other)));
    const distinct = [...distinctCauses(this.app, current), ...distinctCauses(this.app, past)];
    const [observed, uncheckedBuilds] = [timeline.observed(caller), timeline.uncheckedBuilds()];
    return { errors: distinct, observed, uncheckedBuilds, dropped: timeline.dropped(isNews), cursor };
  }
}

function describe(problem: Problem, all: Problem[], isNews: (moment: Moment) => boolean): CurrentError {
  const { diagnostic, service, count, first, last, verified, reason } = problem;
  const state =
    problem.state === 'fixed' || problem.state === 'stale' ? problem.state : isNews(first) ? 'new' : 'ongoing';
  const explanation = all.find(({ key }) => key === problem.cause)?.diagnostic;
  const cause = explanation && { cause: explanation.message, causeAt: placeText(explanation) || undefined };
  return {
    ...diagnostic,
    state,
    reason,
    service,
    count,
    ...cause,
    ageMs: verified ? undefined : Date.now() - last.time,
  };
}

/** The build errors that no edit has put in doubt. */
export function standingBuildErrors(app: App): Diagnostic[] {
  const problems = app.use(Timeline).problems();
  return problems
    .filter((problem) => isBuild(problem) && problem.state === 'standing')
    .map(({ diagnostic }) => diagnostic);
}

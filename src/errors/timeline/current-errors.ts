import type { App } from '../../core/app.ts';
import type { Caller } from '../../core/call.ts';
import { after, currentCursor, type Moment } from '../../core/cursor.ts';
import { placeText, type Diagnostic } from '../../core/diagnostic.ts';
import { statOf } from '../../core/files.ts';
import { distinctCauses, isSameCause } from './causes.ts';
import { isBuild, isFor, type Problem } from './problem.ts';
import { Timeline } from './timeline.ts';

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
}

export interface ErrorSurvey {
  errors: CurrentError[];
  /** What was being watched. Anything else is unknown, not clean. */
  observed: string[];
  cursor: string;
}

const STATE_ORDER: ErrorState[] = ['new', 'ongoing', 'stale', 'fixed'];

export function isCurrent({ state }: CurrentError): boolean {
  return state === 'new' || state === 'ongoing';
}

/** Answers "what is broken now", and remembers what each caller has been told. */
export class CurrentErrors {
  private readonly lastLook = new WeakMap<Caller, string>();

  constructor(private readonly app: App) {}

  async survey(caller: Caller, since: string | undefined): Promise<ErrorSurvey> {
    const isNews = after(since ?? this.lastLook.get(caller));
    const timeline = this.app.use(Timeline);
    for (const stage of ['build', 'page', 'log'] as const) await timeline.catchUp(stage, true, caller);
    await timeline.learnOfEdits();

    // A build that is broken now is always told. With `since`, other errors only if they were seen after it.
    const isWanted = ({ fixed, verified, last }: Problem): boolean =>
      fixed ? isNews(fixed) : verified === true || since === undefined || isNews(last);
    const errors = timeline
      .problems()
      .filter((problem) => isFor(caller, problem) && isWanted(problem))
      .toReversed()
      .map((problem) => this.describe(problem, isNews));
    const rank = ({ state, source }: CurrentError): number =>
      2 * STATE_ORDER.indexOf(state) + (source === 'build' ? 0 : 1);
    const cursor = currentCursor();
    this.lastLook.set(caller, cursor);
    const sorted = errors.toSorted((a, b) => rank(a) - rank(b));
    const current = sorted.filter(isCurrent);
    const past = sorted.filter((error) => !isCurrent(error) && !current.some((other) => isSameCause(error, other)));
    const distinct = [...distinctCauses(this.app, current), ...distinctCauses(this.app, past)];
    return { errors: distinct, observed: timeline.observed(caller), cursor };
  }

  private describe(problem: Problem, isNews: (moment: Moment) => boolean): CurrentError {
    const { diagnostic, service, count, first, last, fixed, verified, explanation } = problem;
    const current = isNews(first) ? 'new' : 'ongoing';
    const state = fixed ? 'fixed' : isStale(this.app, problem) ? 'stale' : current;
    const cause = explanation && {
      cause: explanation.diagnostic.message,
      causeAt: placeText(explanation.diagnostic) || undefined,
    };
    return { ...diagnostic, state, service, count, ...cause, ageMs: verified ? undefined : Date.now() - last.time };
  }
}

/** The build errors that no edit has put in doubt. */
export function standingBuildErrors(app: App): Diagnostic[] {
  const open = app.use(Timeline).open();
  return open.filter((problem) => isBuild(problem) && !isStale(app, problem)).map(({ diagnostic }) => diagnostic);
}

/** Whether a file of its stack has been edited since it was last seen; without a stack, any code. */
function isStale(app: App, problem: Problem): boolean {
  const { diagnostic, last, verified, historic, explanation } = problem;
  if (verified || historic) return historic === true;
  const { workspace } = app;
  const stacks = [diagnostic, ...(explanation ? [explanation.diagnostic] : [])];
  const files = stacks.flatMap((each) => [each, ...(each.callers ?? [])].flatMap(({ file }) => file ?? []));
  // A failed request's own line only sent it; unless the server said why, the fault may be anywhere.
  const causeIsKnown = diagnostic.source === 'network' ? explanation?.diagnostic.file : files.length > 0;
  if (!causeIsKnown) return app.use(Timeline).isEditedSince(problem);
  return files.some((file) => (statOf(workspace.find(file)?.absolute ?? '')?.ctimeMs ?? Infinity) > last.time + 1);
}

import type { Moment } from '../../core/cursor.ts';
import { grouped } from '../../core/grouped.ts';
import {
  filesOf,
  type Attempt,
  type Blame,
  type Circumstances,
  type History,
  type Sighting,
  type Edit,
} from './facts.ts';

/** One error, from when it appeared or came back. */
export interface Problem extends Omit<Sighting, keyof Moment> {
  first: Moment;
  last: Moment;
  /** `stale`: there is a reason to think that it has gone, and no proof. `gone`: a check no longer names it, but names another. */
  state: 'standing' | 'stale' | 'fixed' | 'gone';
  /** What is known in its favour, or lacking for `fixed`. */
  reason?: string;
  fixed?: Moment;
  /** What it failed, and that has not passed since. */
  subjects: string[];
  /** For a failed request: the key of the error that explains it. */
  cause?: string;
}

interface Failure {
  attempt: Attempt;
  blame: Blame;
}

/** Why an attempt without the error is no proof. `isLikely`: the error has probably gone all the same. */
interface Doubt {
  reason: string;
  isLikely?: boolean;
}

/** A timer may fire this much later than it did before. */
const LATE_MARGIN_MS = 300;
const OTHER_INPUT = 'passed only with other input';

const UNLIKE: Record<keyof Circumstances, string> = {
  tab: 'in another tab',
  login: 'with another login',
  screen: 'on another screen',
  mocks: 'with other mocks',
  dialog: 'with another answer to its dialog',
  requests: 'without sending its request',
};

function unlikeness({ circumstances: then = {} }: Attempt, { circumstances: now = {} }: Attempt): Doubt | undefined {
  const kind = (Object.keys(UNLIKE) as (keyof Circumstances)[]).find((one) =>
    then[one]?.some((value) => !now[one]?.includes(value)),
  );
  if (kind === 'mocks' && now.mocks?.[0] === '') return { reason: 'seen only with a mock', isLikely: true };
  return kind && { reason: `passed only ${UNLIKE[kind]}` };
}

const SIDES = ['page', 'server'] as const;
type Side = (typeof SIDES)[number];

/** Up to when each side had the code. For the server: that which printed the error, or else the one furthest behind. */
function loadedBy({ startedAt, loaded = {} }: Attempt, service: string | undefined): Record<Side, number> {
  const { page = startedAt, servers = {} } = loaded;
  const server = service === undefined ? Math.min(startedAt, ...Object.values(servers)) : servers[service];
  return { page, server: server ?? startedAt };
}

/** One error's way through the facts, in the order of time. */
class Course {
  problem?: Problem;
  private placed?: Blame['placed'];
  /** One of the subjects that it failed has passed on later code, since it was last seen. */
  private isPartlyCleared = false;
  private readonly failures = new Map<string, Failure[]>();
  private readonly doubts = new Map<string, Doubt>();

  constructor(
    private readonly history: History,
    private readonly now: number,
    /** The last sighting of any error, by its key. */
    private readonly latest: (key: string) => Sighting | undefined,
  ) {}

  sighted(sighting: Sighting): void {
    const { order, time, count, ...about } = sighting;
    const earlier = this.problem?.state === 'standing' ? this.problem : undefined;
    const last = { order, time };
    const first = earlier?.first ?? last;
    const total = count + (earlier?.count ?? 0);
    this.problem = { ...about, cause: earlier?.cause, count: total, first, last, state: 'standing', subjects: [] };
    this.doubts.clear();
    this.isPartlyCleared = false;
  }

  attempted(attempt: Attempt): void {
    const { problem } = this;
    if (problem?.state !== 'standing') return;
    const blame = attempt.errors.find(({ key }) => key === problem.key);
    const failures = this.failures.get(attempt.subject);
    if (blame) {
      this.failures.set(attempt.subject, [...(failures ?? []), { attempt, blame }]);
      problem.cause = blame.cause ?? problem.cause;
      this.placed = blame.placed ?? this.placed;
    } else if (failures && attempt.startedAt >= problem.last.time) this.repeated(problem, attempt, failures);
  }

  conclusion(): Problem | undefined {
    const { problem } = this;
    if (!problem) return undefined;
    const diagnostic = problem.diagnostic.file ? problem.diagnostic : (this.placed ?? problem.diagnostic);
    const subjects = [...this.failures.keys()];
    if (problem.state !== 'standing' || problem.verified) return { ...problem, diagnostic, subjects };
    if (problem.historic) return { ...problem, state: 'stale', reason: 'logged before the log was attached' };
    const files = this.files();
    // The cause may lie in a file that its stack does not have, as a schema's does.
    const isOfAnyFile = files.length === 0 || this.isPartlyCleared;
    const isEdited = this.history.edits.some(
      ({ file, at, isCode }) => at > problem.last.time && (files.includes(file) || (isOfAnyFile && isCode)),
    );
    const provable = subjects.filter((subject) => this.isProvable(subject));
    const isLikely = provable.length > 0 && provable.every((subject) => this.doubts.get(subject)?.isLikely);
    const untried = provable.find((subject) => !this.doubts.has(subject));
    const doubt = [...provable, ...(provable.length > 0 ? [] : subjects)]
      .map((one) => this.doubts.get(one))
      .find(Boolean);
    const reason = doubt?.reason ?? (isEdited && untried ? `not retried: ${untried}` : undefined);
    return { ...problem, diagnostic, subjects, state: isEdited || isLikely ? 'stale' : 'standing', reason };
  }

  private isProvable(subject: string): boolean {
    return this.failures.get(subject)?.some(({ blame }) => blame.evidence !== 'meanwhile') ?? false;
  }

  /** Where the fault lies, if that is known. A failed request's own line only sent it. */
  private files(): string[] {
    const { problem } = this;
    const own = problem?.diagnostic.source === 'network' ? this.latest(problem.cause ?? '') : problem;
    return own ? filesOf(own.diagnostic) : [];
  }

  private repeated(problem: Problem, pass: Attempt, failures: Failure[]): void {
    if (failures.some((failure) => this.isReaddressed(failure, pass, failures))) {
      this.failures.delete(pass.subject);
      if (![...this.failures.values()].flat().some(({ blame }) => blame.isMisaddressed)) this.fixedBy(problem, pass);
      return;
    }
    // What merely ran at the same time cannot clear it, nor stand in the way.
    if (!this.isProvable(pass.subject))
      return void this.doubts.set(pass.subject, { reason: 'not seen in a repeat, but what set it off is not known' });
    const doubts = failures.map((failure) => this.doubtOf(failure, pass, failures));
    const doubt = doubts.includes(undefined) ? undefined : (doubts.find((one) => one?.isLikely) ?? doubts.at(-1));
    // A pass with other input takes nothing from an earlier one with the same.
    if (doubt?.reason === OTHER_INPUT && this.doubts.get(pass.subject)?.isLikely) return;
    if (doubt && !pass.isCheck) return void this.doubts.set(pass.subject, doubt);
    this.failures.delete(pass.subject);
    this.isPartlyCleared ||= !doubt;
    if ([...this.failures.keys()].some((subject) => this.isProvable(subject))) return;
    if (!doubt) return this.fixedBy(problem, pass);
    this.failures.clear();
    this.problem = { ...problem, state: 'gone' };
  }

  private fixedBy(problem: Problem, { order, time }: Attempt): void {
    this.failures.clear();
    this.problem = { ...problem, state: 'fixed', fixed: { order, time } };
  }

  /** The file that sent a request to a wrong address has been edited, and the action that sent it has passed. */
  private isReaddressed({ attempt, blame }: Failure, pass: Attempt, all: Failure[]): boolean {
    const isOfSender = ({ file, at }: Edit): boolean =>
      file === this.problem?.diagnostic.file && at > attempt.startedAt && at <= (pass.loaded?.page ?? pass.startedAt);
    if (!blame.isMisaddressed || !this.history.edits.some(isOfSender)) return false;
    return this.doubtOf({ attempt, blame: { ...blame, evidence: 'seen' } }, pass, all) === undefined;
  }

  private doubtOf(failure: Failure, pass: Attempt, all: Failure[]): Doubt | undefined {
    const { attempt, blame } = failure;
    // An error that was there beside it did not hide it then.
    if (pass.errors.some(({ key }) => !attempt.errors.some((old) => old.key === key)))
      return { reason: 'another error may hide it' };
    if (pass.isCheck) return undefined;
    if (pass.doubt) return { reason: `repeated, but ${pass.doubt}` };
    if (blame.evidence === 'meanwhile') return { reason: 'not retried' };
    const lateMs = Math.min(...all.map((one) => one.blame.lateMs ?? 0));
    return unlikeness(attempt, pass) ?? this.tooEarly(pass, lateMs) ?? this.sameCode(failure, pass);
  }

  private tooEarly({ time, circumstances }: Attempt, lateMs: number): Doubt | undefined {
    // From its end, since a busy machine may deliver a click long after the step began.
    const due = time + lateMs + LATE_MARGIN_MS;
    const hasLeft = this.history.departures.some(
      ({ tab, at }) => tab === circumstances?.tab?.[0] && at > time && at < due,
    );
    if (lateMs === 0 || (this.now >= due && !hasLeft)) return undefined;
    return { reason: `it came ${Math.round(lateMs / 100) / 10} s late, and the repeat has not been watched so long` };
  }

  private sameCode({ attempt, blame }: Failure, pass: Attempt): Doubt | undefined {
    const { service, diagnostic } = this.problem as Problem;
    const [then, now] = [loadedBy(attempt, service), loadedBy(pass, service)];
    if (blame.isOld) then.page = 0;
    const own = diagnostic.source === 'browser' ? 'page' : 'server';
    const isNewTo = (side: Side, { at }: Edit): boolean => at > then[side] && at <= now[side];
    const files = this.files();
    const edits = this.history.edits.filter(({ at }) => at <= pass.startedAt);
    const notLoaded = { reason: 'passed, but the edit is not known to have been loaded' };
    const ofStack = edits.filter(({ file, at }) => files.includes(file) && at > then[own]);
    if (ofStack.length > 0) return ofStack.some((edit) => isNewTo(own, edit)) ? undefined : notLoaded;

    // With no line of its own changed, only the very same input tells a fix from luck.
    const isSame = pass.input !== undefined && pass.input === attempt.input;
    const code = edits.filter(({ isCode }) => isCode);
    if (!code.some((edit) => SIDES.some((side) => isNewTo(side, edit)))) {
      if (code.some(({ at }) => at > attempt.startedAt)) return notLoaded;
      return { reason: 'passed once, code unchanged', isLikely: isSame && pass.isRepeatable };
    }
    if (!isSame) return { reason: OTHER_INPUT };
    if (blame.evidence === 'logged' && files.length > 0)
      return { reason: `${pass.subject}, during which it was logged, has passed`, isLikely: true };
    return undefined;
  }
}

/**
 * The state of every error. `fixed` needs each subject that it failed to have passed again, in like circumstances, on
 * later code that was really loaded. Anything less is said as it is.
 */
export function problemsOf(history: History, now: number): Problem[] {
  const sightings = new Map(grouped(history.sightings, ({ key }) => key));
  const bySubject = new Map(grouped(history.attempts, ({ subject }) => subject));
  const blames = history.attempts.flatMap(({ subject, errors }) => errors.map(({ key }) => ({ key, subject })));
  const blamed = new Map(grouped(blames, ({ key }) => key));
  return [...sightings].flatMap(([key, own]) => {
    const subjects = new Set(blamed.get(key)?.map(({ subject }) => subject));
    const attempts = [...subjects].flatMap((subject) => bySubject.get(subject) ?? []);
    // A failure is known at its end. A pass speaks only of the code that ran from its start.
    const timeOf = (fact: Sighting | Attempt): number =>
      'subject' in fact && !fact.errors.some((blame) => blame.key === key) ? fact.startedAt : fact.time;
    const course = new Course(history, now, (other) => sightings.get(other)?.at(-1));
    for (const fact of [...own, ...attempts].toSorted((a, b) => timeOf(a) - timeOf(b) || a.order - b.order)) {
      if ('subject' in fact) course.attempted(fact);
      else course.sighted(fact);
    }
    return course.conclusion() ?? [];
  });
}

import type { Call } from '../core/call.ts';
import { placeText, type Diagnostic } from '../core/diagnostic.ts';
import { ToolError } from '../core/errors.ts';
import { distinctCauses, isSameCause } from '../errors/timeline/causes.ts';
import { standingBuildErrors } from '../errors/timeline/current-errors.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import { OUTLINE_BUDGET, type Glance } from '../protocol/commands.ts';
import { NOT_SUBMITTED } from '../protocol/dom.ts';
import { DevServers } from '../servers/dev-servers.ts';
import { busyText } from './busy-script.ts';
import type { DialogAnswer, PageDriver } from './driver.ts';
import { hasEffects, type Effects } from './effects.ts';
import { loadsDocument, performStep, type Step, type StepOutcome } from './steps.ts';
import type { NoChange } from './symptoms/no-change.ts';
import type { Tab } from './tab.ts';
import type { Path } from './trace/path.ts';
import { pathOf } from './urls.ts';

export interface ActionOptions {
  dialog?: DialogAnswer;
  /** Characters of outline to give when the page is another one afterwards. 0 for none. */
  outline?: number;
  /** Narration for a person who is watching. */
  message?: string;
  /** Record which of the user's functions run. */
  trace?: boolean;
}

export interface ActionResult extends Effects {
  tab: string;
  url: string;
  /** One for each step that was done. */
  steps: StepOutcome[];
  /** Why the next step could not be done. */
  failure?: string;
  /** Set when the tab shows another page now. */
  page?: { title: string; status?: number; outline: string; cut: boolean };
  /** What changed on the page, if it is still the same one. */
  changes: string[];
  noChange?: NoChange;
  buildErrors: Diagnostic[];
  /** The server behind the page, if its build may be broken without our knowing. */
  uncheckedBuild?: string;
  /** Still going on when the wait ended. */
  pending: string[];
  /** What happened between the previous reply and this action, or during it from a timer or request that is older. */
  late: Effects;
  trace?: Path;
}

/** Follows what is done in a tab: a recording, or a display for the person watching. */
export interface ActionWatcher {
  /** What the agent has to say to a person who is watching. */
  narrated?(message: string): void;
  stepBegins?(step: Step, driver: PageDriver, options: ActionOptions): Promise<void> | void;
  /** After the page has settled. */
  stepEnded?(step: Step, outcome: StepOutcome | ToolError, driver: PageDriver): Promise<void> | void;
  /** Each effect is handed over once. */
  effectsSeen?(effects: Effects): void;
  actionEnded?(result: ActionResult): void;
  pictureTaken?(png: Buffer, name: string | undefined): void;
  tabClosing?(): Promise<void>;
}

/** A route may be compiled at its first request, which a click may well be. */
const SETTLE_MS = { load: 15_000, compiling: 30_000, other: 5000 };
const CHANGES_BUDGET = 900;
/** Leaves most of a reply to its trace. */
const OUTLINE_BESIDE_TRACE = 400;

/** The page may be gone or stuck by now; what was learnt before that is still worth a reply. */
export async function unlessGone<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ToolError) return undefined;
    throw error;
  }
}

class Action {
  readonly outcomes: StepOutcome[] = [];
  pending: string[] = [];
  /** Of the page as the latest step left it. */
  glance: Glance | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly driver: PageDriver,
    private readonly call: Call,
    private readonly options: ActionOptions,
  ) {}

  /** Gives why it failed, if it did. */
  async step(step: Step): Promise<string | undefined> {
    const { tab, driver, call } = this;
    this.glance = undefined;
    for (const watcher of tab.watchers) await watcher.stepBegins?.(step, driver, this.options);
    const outcome = await this.perform(step).catch((error: unknown) => {
      call.signal.throwIfAborted();
      if (error instanceof ToolError) return error;
      throw error;
    });
    for (const watcher of tab.watchers) await watcher.stepEnded?.(step, outcome, driver);
    return outcome instanceof ToolError ? outcome.message : undefined;
  }

  private async perform(step: Step): Promise<StepOutcome> {
    const { tab, driver, call } = this;
    call.signal.throwIfAborted();
    const loads = loadsDocument(step);
    const hasSettled = tab.attempts.begin(step, driver, this.options.dialog?.accept ?? false);
    if (loads) call.progress(`loading ${step.value ?? tab.url}`);
    const outcome = await performStep(step, { app: tab.app, driver, signal: call.signal });
    this.outcomes.push(outcome);
    const mayCompile = tab.app
      .use(DevServers)
      .packageAt(tab.url)
      ?.frameworks.some(({ dev }) => dev?.compilesOnRequest);
    ({ pending: this.pending } = await driver.settle(SETTLE_MS[mayCompile ? 'compiling' : loads ? 'load' : 'other']));
    this.glance = driver.glance;
    await tab.attempts.learnLogin(driver);
    hasSettled(outcome, this.pending.length === 0);
    return outcome;
  }
}

async function readPage(driver: PageDriver, budget: number): Promise<Partial<Glance>> {
  if (driver.busy) return {};
  const [{ title }, outline] = await Promise.all([
    driver.call('about'),
    budget > 0 ? driver.call('snapshot', { view: 'tree', budget }) : undefined,
  ]);
  return { title, outline };
}

async function describePage(
  tab: Tab,
  driver: PageDriver,
  { outcomes, glance }: Action,
  budget: number,
  isNewDocument: boolean,
): Promise<ActionResult['page']> {
  const { title = '', outline } = glance && budget === OUTLINE_BUDGET ? glance : await readPage(driver, budget);
  // Only a document has a status: a route that a script drew has none, whatever was once answered at its address.
  const status = isNewDocument ? (outcomes.at(-1)?.status ?? tab.documentRequest?.status) : undefined;
  return { title, status, outline: outline?.text ?? '', cut: outline?.cursor !== undefined };
}

export function joinedLate(late: Effects, { errors, failedRequests, notes }: Effects): Effects {
  const isNew =
    <Seen extends { count: number }>(known: Seen[], isSame: (a: Seen, b: Seen) => boolean) =>
    (one: Seen): boolean => {
      const same = known.find((other) => isSame(one, other));
      if (same) same.count += one.count;
      return !same;
    };
  return {
    ...late,
    notes: [...late.notes, ...notes],
    errors: [...late.errors, ...errors.filter(isNew(late.errors, isSameCause))],
    failedRequests: [
      ...late.failedRequests,
      ...failedRequests.filter(isNew(late.failedRequests, (a, b) => a.url === b.url && a.status === b.status)),
    ],
  };
}

async function whyNoChange(
  { app }: Tab,
  driver: PageDriver,
  steps: Step[],
  outcomes: StepOutcome[],
): Promise<NoChange | undefined> {
  const { action, button = 'left' } = steps.at(-1) ?? {};
  const ref = outcomes.at(-1)?.target?.ref;
  if (action !== 'click' || button !== 'left' || !ref) return undefined;
  return (await import('./symptoms/no-change.ts')).explainNoChange(app, driver, ref);
}

/** Why a control is disabled stands in its source. */
async function withDisabledPlace({ app }: Tab, driver: PageDriver, failure: string): Promise<string> {
  const ref = / (e\d+) is disabled\.$/.exec(failure)?.[1];
  const place = ref && (await unlessGone((await import('./symptoms/no-change.ts')).placeOfControl(app, driver, ref)));
  return place && place.line ? `${failure} It is written at ${placeText(place)}.` : failure;
}

/** Does the steps in order, stopping at the first that fails, and gathers what they caused. */
export async function runAction(
  tab: Tab,
  driver: PageDriver,
  steps: Step[],
  call: Call,
  options: ActionOptions,
): Promise<ActionResult> {
  await tab.app.use(Timeline).catchUp('build');
  tab.noteEdits(driver);
  if (steps[0]?.action !== 'navigate') await tab.awaitHotUpdate(driver);
  if (!options.trace) return doSteps(tab, driver, steps, call, options);
  const { traceAction } = await import('./trace/traced-action.ts');
  const brief = { outline: OUTLINE_BESIDE_TRACE, ...options };
  return traceAction(tab, driver, steps, () => doSteps(tab, driver, steps, call, brief));
}

async function doSteps(
  tab: Tab,
  driver: PageDriver,
  steps: Step[],
  call: Call,
  options: ActionOptions,
): Promise<ActionResult> {
  const staysOnPage = steps[0]?.action !== 'navigate';
  const late = await tab.takeEffects();
  const startedAt = Date.now();
  const before = { documents: tab.documents, path: pathOf(tab.url) };
  const watching = staysOnPage ? unlessGone(driver.call('watchChanges')) : undefined;
  // The page takes its commands in order, and a fill is nothing but one.
  if (steps[0]?.action === 'fill') watching?.catch(() => {});
  else await watching;

  const action = new Action(tab, driver, call, options);
  let failure: string | undefined;
  driver.answerDialogs(options.dialog ?? { accept: false });
  try {
    for (const step of steps) if ((failure = await action.step(step))) break;
  } finally {
    driver.answerDialogs({ accept: false });
  }

  const hasMoved = tab.documents !== before.documents || pathOf(tab.url) !== before.path || (!staysOnPage && !failure);
  const shown = driver.busy ? undefined : unlessGone(tab.symptoms.take(driver, action.glance));
  // It is awaited below, unless something else has failed first.
  shown?.catch(() => {});
  const page = hasMoved
    ? await unlessGone(
        describePage(tab, driver, action, options.outline ?? OUTLINE_BUDGET, tab.documents !== before.documents),
      )
    : undefined;
  const changes =
    staysOnPage && !driver.busy
      ? await unlessGone(driver.call('takeChanges', hasMoved ? 0 : CHANGES_BUDGET))
      : undefined;
  const told = [...action.outcomes.map(({ text }) => text), ...(changes ?? [])];
  const unsent = told.some((line) => line.startsWith(NOT_SUBMITTED)) ? 'the form was not submitted' : undefined;
  // On a page that did not load, or behind a form that was not sent, nothing had the chance to go wrong again.
  const doubt = (page?.status ?? 0) >= 400 ? 'the page did not load' : unsent;
  const symptoms = await shown;
  if (symptoms) {
    // An error page quotes code, and a trace slows down what it follows.
    if ((page?.status ?? 0) >= 400) symptoms.values = [];
    if (options.trace) symptoms.longTasks = [];
    tab.effects.addFound((await unlessGone(tab.symptoms.notesOf(driver, symptoms, steps))) ?? []);
  }
  const [effects, earlier] = await tab.takeEffectsSince(startedAt, doubt);
  const buildErrors = standingBuildErrors(tab.app);
  const { outcomes } = action;
  const pending = driver.busy
    ? [await busyText(driver.busy, tab.effects)]
    : await Promise.all(action.pending.map((one) => tab.effects.serverSide.withHandler(one)));
  const isQuiet = !failure && !hasMoved && changes?.length === 0 && pending.length + effects.writes.length === 0;
  const noChange =
    isQuiet && !hasEffects(effects) ? await unlessGone(whyNoChange(tab, driver, steps, outcomes)) : undefined;
  return {
    tab: tab.name,
    url: tab.url,
    steps: outcomes,
    failure: failure && (await withDisabledPlace(tab, driver, failure)),
    page,
    changes: hasMoved ? [] : (changes ?? []),
    noChange,
    buildErrors: distinctCauses(tab.app, buildErrors),
    uncheckedBuild: tab.app.use(DevServers).serviceAt(tab.url)?.uncheckedBuild(),
    pending,
    ...effects,
    late: joinedLate(late, earlier),
  };
}

import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, duration, oneLine } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import { unlessGone, type ActionOptions, type ActionResult, type ActionWatcher } from '../action.ts';
import type { PageDriver } from '../driver.ts';
import type { Effects } from '../effects.ts';
import type { Step, StepOutcome } from '../steps.ts';
import type { Looked, Tab } from '../tab.ts';
import { learnTyped } from '../typed-secrets.ts';
import { judge, toExpression, type Condition, type Verdict } from './conditions.ts';
import { Journal, type NewEntry } from './journal.ts';
import { Passwords } from './passwords.ts';
import { prepareReplay, type Replay } from './replay.ts';
import type { Written } from './reports/write.ts';
import { errorOf, errorsIn } from './run-errors.ts';
import { hasFailed, type ConditionKind, type Entry } from './run.ts';
import { attemptSentence, CONDITION_SENTENCES, doneSentence } from './sentences.ts';

const PICTURE_SIDE = 1280;
/** These change too little to be worth a picture each. */
const UNPICTURED: Step['action'][] = ['fill', 'type', 'eval'];
const DRAFT_DELAY_MS = 1000;
const LAST_SETTLE_MS = 2000;

/** Follows one tab, and keeps reports of it on disk: a draft as it goes, in case this process never gets to the end. */
export class Recording implements ActionWatcher {
  readonly journal: Journal;
  /** Set once the run has ended. */
  result?: Promise<Written>;
  private readonly passwords = new Passwords();
  private readonly followed = new WeakSet<PageDriver>();
  private readonly writes = new Queue();
  private draftTimer?: NodeJS.Timeout;
  private begun?: { replay: Replay; startedAt: number };

  constructor(
    readonly tab: Tab,
    about: { target: string; failOnErrors: boolean },
  ) {
    this.journal = new Journal({ sessionId: tab.name, ...about });
    tab.watchers.add(this);
  }

  /** Listens for the death of the page, which fails the run even if no action meets it. */
  follow(driver: PageDriver): void {
    if (this.followed.has(driver)) return;
    this.followed.add(driver);
    driver.onEvent((event) => {
      if (event.type !== 'notice' || event.kind !== 'crashed') return;
      this.add({ kind: 'event', text: 'Lost the page', status: 'failed', reason: event.text });
    });
  }

  async stepBegins(step: Step, driver: PageDriver, { dialog }: ActionOptions): Promise<void> {
    this.follow(driver);
    const replay = { ...(await prepareReplay(step, driver)), dialog };
    const { field } = replay;
    if (field && step.value && learnTyped(this.tab.app.redactor, step.value, field)) {
      this.passwords.add(step.value, field.isPassword ? 'UI_PASSWORD' : 'UI_SECRET');
      // The report's pictures would show it.
      if (!field.isPassword) await unlessGone(driver.call('concealField', field.ref));
    }
    this.begun = { replay, startedAt: Date.now() };
  }

  async stepEnded(step: Step, outcome: StepOutcome | ToolError, driver: PageDriver): Promise<void> {
    const { startedAt, replay: prepared } = this.begun ?? {};
    const done = outcome instanceof ToolError ? undefined : outcome;
    if (done?.secret) this.passwords.add(step.value ?? '', 'UI_PASSWORD');
    const threw = done?.result?.thrown ? `it threw ${done.result.text}` : undefined;
    const reason = outcome instanceof ToolError ? outcome.message : threw;
    const entry = this.add({
      kind: 'action',
      text: done && !reason ? doneSentence(step, done) : attemptSentence(step),
      status: reason ? 'failed' : 'passed',
      reason: reason && clip(reason, 1000),
      startedAt,
      replay: { ...prepared, outcome: done, screen: driver.screen, surroundings: { ...driver.surroundings } },
    });
    if (!driver.busy && (reason || !UNPICTURED.includes(step.action))) await this.takePicture(entry, driver);
  }

  effectsSeen(effects: Effects): void {
    for (const error of errorsIn(effects)) this.journal.addError(error);
    this.journal.addNotes(effects.notices);
  }

  actionEnded({ changes, buildErrors }: ActionResult): void {
    for (const error of buildErrors) this.journal.addError(errorOf(error, 'build'));
    // Refs mean nothing to the reader of a report.
    this.journal.addNotes(changes.map((change) => change.replace(/ e\d+(?=$|[ :,])/gm, '')));
  }

  pictureTaken(png: Buffer, name: string | undefined): void {
    const text = name ? `Took the screenshot "${name}"` : 'Took a screenshot';
    this.journal.addPicture(this.add({ kind: 'screenshot', text }), png, 'wanted');
  }

  async tabClosing(): Promise<void> {
    const cause = this.tab.owner.left?.aborted
      ? 'its client left'
      : 'the server stopped, or the tab was closed or unused for too long';
    // Whoever ends the run is told if its reports cannot be written; the tab must close all the same.
    await this.finish(cause).catch(() => {});
  }

  /** Runs an action. One that is turned down before it reaches the page fails the run like any other. */
  async attempt(step: Step, action: () => Promise<ActionResult>): Promise<ActionResult> {
    try {
      return await action();
    } catch (error) {
      if (error instanceof ToolError)
        this.add({
          kind: 'action',
          text: attemptSentence(step),
          status: 'failed',
          reason: error.message,
          replay: { step },
        });
      throw error;
    }
  }

  async test(
    kind: ConditionKind,
    { condition, description, timeoutMs }: Condition,
    call: Call,
  ): Promise<Looked<Verdict>> {
    const expression = await toExpression(condition);
    const startedAt = Date.now();
    const record = ({ holds, broken, reason }: Verdict): Entry => {
      const status = holds ? 'passed' : kind === 'check' && !broken ? 'unmet' : 'failed';
      const replay = { code: expression.code, timeoutMs };
      const text = CONDITION_SENTENCES[kind] + (description ? ` ${description}:` : '');
      return this.add({ kind, text, condition: oneLine(condition, 500), status, reason, startedAt, replay });
    };
    try {
      return await this.tab.look(call, async (driver) => {
        this.follow(driver);
        const verdict = await judge(driver, expression, { timeoutMs, signal: call.signal });
        if (timeoutMs && !verdict.holds)
          verdict.reason = `after ${duration(Date.now() - startedAt)}, ${verdict.reason}`;
        const entry = record(verdict);
        if (kind === 'wait' || !verdict.holds) await this.takePicture(entry, driver);
        return verdict;
      });
    } catch (error) {
      if (error instanceof ToolError) record({ holds: false, broken: true, reason: error.message });
      throw error;
    }
  }

  /** Lets the calls ahead of it finish, and takes in what the last of them set off. */
  async catchUp(call: Call): Promise<void> {
    if (this.tab.isOpen && this.tab.url)
      await unlessGone(this.tab.withDriver(call, (driver) => driver.settle(LAST_SETTLE_MS)));
  }

  /** Ends the run, once. `abandoned` says why it is not `ui_end_session` that does so. */
  finish(abandoned?: string): Promise<Written> {
    return (this.result ??= this.tab.takeEffects().then(() => {
      this.tab.watchers.delete(this);
      clearTimeout(this.draftTimer);
      return this.write(abandoned);
    }));
  }

  private add(entry: NewEntry): Entry {
    this.draftTimer ??= setTimeout(() => this.writeDraft(), DRAFT_DELAY_MS).unref();
    return this.journal.add(entry, this.tab.url);
  }

  private async takePicture(entry: Entry, driver: PageDriver): Promise<void> {
    const why = hasFailed(entry) ? 'wanted' : 'passing';
    if (!driver.url().startsWith('http') || !this.journal.wantsPicture(why)) return;
    // A run is no worse for a picture that could not be taken.
    const picture = await driver.screenshot({ maxSide: PICTURE_SIDE }).catch(() => undefined);
    if (picture) this.journal.addPicture(entry, picture.fitted, why);
  }

  private writeDraft(): void {
    this.draftTimer = undefined;
    if (!this.result) this.write('it had not been ended when this was written').catch(() => {});
  }

  private write(abandoned: string | undefined): Promise<Written> {
    return this.writes.run(async () => {
      const { writeReports } = await import('./reports/write.ts');
      return writeReports(this.tab.app, this.journal, this.passwords, abandoned);
    });
  }
}

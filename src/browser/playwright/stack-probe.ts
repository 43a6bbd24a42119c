import { within } from '../../core/waiting.ts';
import { OwnScripts } from '../../errors/catching/code.ts';
import { isAtException, muteStatement, type Exchange, type Pause } from '../../errors/catching/exchange.ts';
import { BACKED_OFF, Throws } from '../../errors/catching/throws.ts';
import type { ParsedScript, WatchOrder } from '../driver.ts';
import { stackOf } from './call-frames.ts';
import { InputGuard } from './input-guard.ts';
import { PageWatches } from './page-watches.ts';
import { ignore, type Session } from './session.ts';

/** A running script pauses at once, but a loaded machine may be slow to say so. */
const PAUSE_WAIT_MS = 5000;
const IDLE_MS = 300;
/** A pause takes a page five times as long as it does Node, so a loop is given up after four throws. */
const LOOP_COST = 9;
const NOTE_PAUSE = { expression: 'window.__webdev?.notePause()', silent: true, disableBreaks: true };
const MAX_SCRIPTS = 20_000;
const MAX_ADDRESSES = 1000;

/**
 * The page's debugger: it tells where a running script is, follows what is thrown, and watches lines. It has to be
 * attached beforehand, and slows down loading. So it is on for all but a load that repeats an uneventful one.
 */
export class StackProbe {
  /** Emptied when the code changes, and by whatever else may make a load go otherwise. */
  readonly loadedBefore = new Set<string>();
  readonly input: InputGuard;
  /** Reads a script's text, which a page gives out while it is paused, and not while it is busy. */
  keepText: (url: string) => Promise<unknown> | undefined = ignore;
  followsThrows = false;
  /** A person may have opened the browser's own tools, and their pauses are theirs to end. */
  isAttended = false;
  readonly scripts = new OwnScripts<ParsedScript>();
  private readonly scriptUrls = new Map<string, string>();
  private readonly throws = new Throws(this.scripts, LOOP_COST);
  private readonly watches: PageWatches;
  private onPause: ((stack: string | undefined) => void) | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private debugging = false;
  private isShared = false;
  /** The page is in a pause that a trace has to end. */
  private isLeftToTrace = false;
  private wasNeeded = false;
  /** A pause that we have asked for is yet to come. */
  private hasAsked = false;
  private flood: 'none' | 'now' | 'told' = 'none';

  constructor(private readonly session: Session) {
    const { cdp } = session;
    this.input = new InputGuard(session, (isOn) => this.pauseAtThrows(isOn));
    this.watches = new PageWatches(session, this.scripts, (exchange) => this.run(exchange));
    cdp.on('Debugger.scriptParsed', (script) => {
      if (script.url && this.scriptUrls.size < MAX_SCRIPTS) this.scriptUrls.set(script.scriptId, script.url);
      // An inline map is as large as its script, which has it anyway.
      const known = {
        ...script,
        sourceMapURL: script.sourceMapURL?.startsWith('data:') ? 'data:' : script.sourceMapURL,
      };
      if (this.scripts.add(known)) this.watches.add(known);
    });
    cdp.on('Debugger.paused', (pause) => {
      this.isLeftToTrace = this.isShared && !isAtException(pause.reason);
      // No frame is drawn while a script is held for its breakpoints.
      if (pause.reason !== 'instrumentation') cdp.send('Runtime.evaluate', NOTE_PAUSE).catch(ignore);
      this.input.pausing = this.serve(pause).catch(ignore);
    });
    cdp.on('Debugger.resumed', () => (this.isLeftToTrace = false));
    cdp.on('Runtime.executionContextsCleared', () => {
      this.scriptUrls.clear();
      // A breakpoint would keep the old document's script in memory.
      void Promise.all([this.run(this.throws.disarm()), this.watches.disarm()]);
      this.forget();
      if (this.flood === 'told') this.flood = 'none';
    });
  }

  prepareForLoad(url: string): Promise<void> {
    // A trace keeps the engine pausing at throws, and leaves those pauses to us.
    const wanted = this.wasNeeded || this.isShared || this.watches.isWatching || !this.loadedBefore.has(url);
    if (this.loadedBefore.size < MAX_ADDRESSES) this.loadedBefore.add(url);
    return this.prepare(wanted);
  }

  prepareForAction(): void {
    this.loadedBefore.clear();
    void this.prepare();
  }

  /** Attaching takes a while on a large app, and the caller is about to spend longer than that on its next step. */
  prepareWhenIdle(): void {
    clearTimeout(this.idleTimer);
    if (!this.debugging) this.idleTimer = setTimeout(() => void this.prepare(), IDLE_MS).unref();
  }

  /** A trace has a session of its own, which ends every pause but those at exceptions, for as long as it lasts. */
  share(isShared: boolean): void {
    this.isShared = isShared;
    if (!isShared && this.isLeftToTrace) this.session.cdp.send('Debugger.resume').catch(ignore);
  }

  async watch(order: WatchOrder): Promise<void> {
    const placed = this.watches.order(order, this.debugging);
    await this.prepare();
    await Promise.all([placed, this.activate(), this.watches.placed()]);
  }

  /** `over` comes when the page answers, which it does if the script has ended, and also in the pause. */
  async peek(over: Promise<unknown>): Promise<string | undefined> {
    this.wasNeeded = true;
    if (!this.debugging) return undefined;
    const stack = new Promise<string | undefined>((resolve) => (this.onPause = resolve));
    this.hasAsked = true;
    this.session.cdp.send('Debugger.pause').catch(ignore);
    await within(PAUSE_WAIT_MS, Promise.race([stack, over]));
    const hasPaused = this.onPause === undefined;
    this.onPause = undefined;
    return hasPaused ? within(PAUSE_WAIT_MS, stack) : undefined;
  }

  private async prepare(wanted = true): Promise<void> {
    clearTimeout(this.idleTimer);
    this.throws.renew();
    const { cdp } = this.session;
    const hadBackedOff = this.flood === 'now';
    if (hadBackedOff) this.flood = 'told';
    if (wanted === this.debugging) {
      if (wanted) await Promise.all([hadBackedOff && this.pauseAtThrows(true), this.watches.renew()]);
      return;
    }
    this.debugging = wanted;
    this.forget();
    if (!wanted) return void cdp.send('Debugger.disable').catch(ignore);
    await Promise.all([
      cdp.send('Debugger.enable', { maxScriptsCacheSize: 0 }).catch(ignore),
      cdp.send('Debugger.setBlackboxPatterns', { patterns: this.scripts.libraries, skipAnonymous: true }).catch(ignore),
      this.pauseAtThrows(true),
      this.watches.holdScripts(),
    ]);
    // This overtakes other messages, so it has to wait for their answers.
    void this.activate();
  }

  private forget(): void {
    this.scripts.clear();
    this.throws.forget();
    this.watches.forget();
  }

  /** While they are not, a `debugger` statement costs nothing. */
  private async activate(): Promise<void> {
    const active = this.throws.hasBreakpoints || this.watches.isWatching;
    await this.session.cdp.send('Debugger.setBreakpointsActive', { active }).catch(ignore);
  }

  private async pauseAtThrows(isOn: boolean): Promise<void> {
    if (!this.followsThrows || !this.debugging || this.flood === 'now') return;
    await this.session.cdp.send('Debugger.setPauseOnExceptions', { state: isOn ? 'all' : 'none' }).catch(ignore);
    if (!isOn) await this.input.pausing?.then(() => this.run(this.throws.dropPassing()));
  }

  /** The page goes on at once, unless another debugger has paused it. */
  private async serve(pause: Pause): Promise<void> {
    const { onPause, hasAsked, isLeftToTrace } = this;
    [this.onPause, this.hasAsked] = [undefined, hasAsked && isAtException(pause.reason)];
    const frames = pause.callFrames.map(({ location, functionName }) => {
      return { ...location, functionName, url: this.scriptUrls.get(location.scriptId) ?? '' };
    });
    const urls = new Set(onPause ? frames.map(({ url }) => url) : []);
    const [isOurs] = await Promise.all([
      this.handle(pause).catch(() => true),
      Promise.allSettled([...urls].map(async (url) => this.keepText(url))),
    ]);
    const isLeft = isLeftToTrace || (this.isAttended && !isOurs && !hasAsked);
    if (!isLeft) await this.session.cdp.send('Debugger.resume').catch(ignore);
    this.throws.noteResumed();
    onPause?.(stackOf(frames));
  }

  /** False if nothing of ours has caused it. */
  private async handle(pause: Pause): Promise<boolean> {
    // To pause at exceptions is to pause at `console.assert` too.
    if (pause.reason === 'assert' || (await this.watches.serve(pause))) return true;
    if (!this.throws.isOurs(pause)) return !this.isShared && this.run(muteStatement(pause));
    this.loadedBefore.clear();
    const hadBreakpoints = this.throws.hasBreakpoints;
    if (!(await this.run(this.throws.serve(pause)))) {
      if (this.flood === 'none') this.session.notice('limit', `not observed: ${BACKED_OFF}`);
      this.flood = 'now';
    }
    if (hadBreakpoints !== this.throws.hasBreakpoints) await this.activate();
    return true;
  }

  private async run<Result>(exchange: Exchange<Result>): Promise<Result> {
    const send = ([method, params]: [string, object]): Promise<unknown> | undefined => {
      const reply = this.session.cdp.send(method as 'Debugger.enable', params).catch(ignore);
      // A page that holds a script for its breakpoints does not answer this one until it goes on.
      return method === 'Debugger.setBlackboxedRanges' ? undefined : reply;
    };
    let step = exchange.next();
    while (!step.done) step = exchange.next(await Promise.all(step.value.map(async (message) => send(message))));
    return step.value;
  }
}

import { within } from '../../core/waiting.ts';
import { stackOf } from './call-frames.ts';
import { ignore, type Session } from './session.ts';

/** A running script pauses at once, but a loaded machine may be slow to say so. */
const PAUSE_WAIT_MS = 5000;
const IDLE_MS = 300;
const MAX_SCRIPTS = 20_000;
const MAX_ADDRESSES = 1000;

export const isAtException = (reason: string): boolean => reason === 'exception' || reason === 'promiseRejection';

/**
 * Tells where a running script is. Only a debugger that was attached beforehand can, and one slows down loading.
 * So it is on for all but the load of an address that has been loaded before, unless scripts here have been slow.
 */
export class StackProbe {
  /** Emptied when the code changes. */
  readonly loadedBefore = new Set<string>();
  /** Reads a script's text, which a page gives out while it is paused, and not while it is busy. */
  keepText: (url: string) => Promise<unknown> | undefined = ignore;
  /** A trace has a session of its own, which ends every pause but those at an exception. */
  isShared = false;
  private readonly scriptUrls = new Map<string, string>();
  private onPause: ((stack: string | undefined) => void) | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private debugging = false;
  private wasNeeded = false;

  constructor(private readonly session: Session) {
    session.cdp.on('Debugger.scriptParsed', ({ scriptId, url }) => {
      if (url && this.scriptUrls.size < MAX_SCRIPTS) this.scriptUrls.set(scriptId, url);
    });
    // Whatever paused it, a `debugger` statement included, the page goes on at once.
    session.cdp.on('Debugger.paused', ({ callFrames, reason }) => {
      const frames = callFrames.map(({ functionName, location }) => {
        return { ...location, functionName, url: this.scriptUrls.get(location.scriptId) ?? '' };
      });
      const { onPause } = this;
      this.onPause = undefined;
      const urls = new Set(onPause ? frames.map(({ url }) => url) : []);
      void Promise.allSettled([...urls].map(async (url) => this.keepText(url)))
        .then(() =>
          this.isShared && !isAtException(reason) ? undefined : session.cdp.send('Debugger.resume').catch(ignore),
        )
        .then(() => onPause?.(stackOf(frames)));
    });
    session.cdp.on('Runtime.executionContextsCleared', () => this.scriptUrls.clear());
  }

  prepareForLoad(url: string): Promise<void> {
    const wanted = this.wasNeeded || !this.loadedBefore.has(url);
    if (this.loadedBefore.size < MAX_ADDRESSES) this.loadedBefore.add(url);
    return this.prepare(wanted);
  }

  async prepare(wanted = true): Promise<void> {
    clearTimeout(this.idleTimer);
    if (wanted === this.debugging) return;
    this.debugging = wanted;
    const { cdp } = this.session;
    if (!wanted) return void cdp.send('Debugger.disable').catch(ignore);
    // Deactivating breakpoints overtakes other messages, so it has to wait for the answer.
    await cdp.send('Debugger.enable', { maxScriptsCacheSize: 0 }).catch(ignore);
    cdp.send('Debugger.setBreakpointsActive', { active: false }).catch(ignore);
  }

  /** Attaching takes a while on a large app, and the caller is about to spend longer than that on its next step. */
  prepareWhenIdle(): void {
    clearTimeout(this.idleTimer);
    if (!this.debugging) this.idleTimer = setTimeout(() => void this.prepare(), IDLE_MS).unref();
  }

  /** `over` comes when the page answers, which it does if the script has ended, and also in the pause. */
  async peek(over: Promise<unknown>): Promise<string | undefined> {
    this.wasNeeded = true;
    if (!this.debugging) return undefined;
    const stack = new Promise<string | undefined>((resolve) => (this.onPause = resolve));
    this.session.cdp.send('Debugger.pause').catch(ignore);
    await within(PAUSE_WAIT_MS, Promise.race([stack, over]));
    const hasPaused = this.onPause === undefined;
    this.onPause = undefined;
    return hasPaused ? within(PAUSE_WAIT_MS, stack) : undefined;
  }
}

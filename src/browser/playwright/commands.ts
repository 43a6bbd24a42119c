import { setTimeout as delay } from 'node:timers/promises';
import { ToolError } from '../../core/errors.ts';
import {
  ACTIONS,
  type Box,
  type CommandName,
  type CommandResult,
  type Evaluated,
  type ModuleCall,
} from '../../protocol/commands.ts';
import type { Point, PointerTarget, SnapshotRequest, Wait } from '../../protocol/dom.ts';
import {
  acrossDocuments,
  ANSWER_MS,
  HEAVY_ANSWER_MS,
  ifDocumentGone,
  NAVIGATED,
  NO_RESULT,
  withRetries,
} from '../retries.ts';
import type { EarlyRest } from './early-rest.ts';
import { showsInFrames, snapshotThroughFrames } from './frames.ts';
import type { Navigation } from './navigation.ts';
import type { PageScript, RunOptions } from './page-script.ts';
import { ignore, type Session } from './session.ts';
import type { Watchdog } from './watchdog.ts';

const FRAME_POLL_MS = 100;
const NAVIGATING_ANSWER_MS = 10_000;
/** The app's handlers run inside a fill or a submit, which so has no answer until they end. */
const HANDLERS_MS = 10_000;
const HEAVY = { heavy: true, limitMs: HEAVY_ANSWER_MS };

/** Sends each command to the frame that it is about, and tries again where that is what the caller would do. */
export class Commands {
  /** The cross-origin frame of the latest action, which has its own settling and its own changes. */
  actedIn: string | undefined;
  /** While changes are being noted: the cross-origin frames that note them too. */
  private watched: Set<string> | undefined;

  constructor(
    private readonly session: Session,
    private readonly script: PageScript,
    private readonly watchdog: Watchdog,
    private readonly navigation: Navigation,
    private readonly earlyRest: EarlyRest,
  ) {}

  async call<Name extends CommandName>(name: Name, args: unknown[]): Promise<CommandResult<Name>> {
    return (await this.dispatch(name, args)) as CommandResult<Name>;
  }

  private dispatch(name: CommandName, args: unknown[]): Promise<unknown> {
    switch (name) {
      case 'snapshot':
        return snapshotThroughFrames(this.script, args[0] as SnapshotRequest, (request, frameId) =>
          this.run('snapshot', [{ ...request, loading: this.session.holds.outlasting }], frameId),
        );
      case 'waitFor':
        return this.waitFor(args[0] as Wait);
      case 'aim':
      case 'aimDrop':
        return this.aim(name, args);
      case 'prepareScreenshot':
        return this.prepareScreenshot(args[0] as string | undefined);
      case 'evaluate':
        return this.evaluate(args);
      case 'callModule':
        return this.run(name, args, this.script.frameOf(args[0]), (args[1] as ModuleCall).heavy ? HEAVY : {});
      case 'watchChanges':
        this.watched = new Set();
        return this.run(name, args, undefined, { yieldsAfterMs: 0 });
      case 'fill':
      case 'submit':
        return this.runHandlers(name, args);
      case 'takeChanges':
        return this.takeChanges(args[0] as number);
      default:
        return this.run(name, args, this.script.frameOf(args[0]));
    }
  }

  private async run<Name extends CommandName>(
    name: Name,
    args: unknown[],
    frameId?: string,
    options?: RunOptions,
  ): Promise<CommandResult<Name>> {
    if (ACTIONS.has(name)) await this.prepareAction(frameId);
    const send = (): Promise<CommandResult<Name>> => {
      const result = this.script.run(name, args, { frameId, ...this.patience(), ...options });
      if (name === 'fill' && frameId === undefined) this.earlyRest.askBehindFill();
      else this.earlyRest.forget();
      return result;
    };
    return withRetries(name, send, () => this.session.holds.labels(false).length > 0);
  }

  /** Gives a point of the page's viewport, whichever frame the element is in. */
  private async aim(name: 'aim' | 'aimDrop', args: unknown[]): Promise<Point> {
    const selector = args[0] as string;
    const frameId = this.script.frameOf(selector);
    const aimOnce = async (): Promise<Point | PointerTarget> => {
      const target = await this.run(name, args, frameId);
      for (const ref of this.script.ownersOf(selector))
        Object.assign(target, await this.run('aimThrough', [ref, target], this.script.frameOf(ref)));
      return target;
    };
    if (frameId === undefined) return aimOnce();
    // The frame cannot tell that it is itself out of view, but scrolling in it moves the page too.
    return aimOnce().catch(async (error: unknown) => {
      await this.run('scroll', [selector], frameId).catch(() => Promise.reject(error));
      return aimOnce();
    });
  }

  private async prepareScreenshot(selector: string | undefined): Promise<Box | undefined> {
    let box = await this.run('prepareScreenshot', [selector], this.script.frameOf(selector));
    for (const ref of this.script.ownersOf(selector))
      box = await this.run('boxThrough', [ref, box], this.script.frameOf(ref));
    return box;
  }

  private async runHandlers(name: CommandName, args: unknown[]): Promise<unknown> {
    // A script that is busy already is in the way; one that this sets off is left to run.
    if (this.watchdog.busy) await this.run('about', []);
    return this.run(name, args, this.script.frameOf(args[0]), { yieldsAfterMs: HANDLERS_MS });
  }

  /** The browser holds back every command while a navigation waits for its server. */
  private patience(): RunOptions {
    const awaited = this.navigation.awaited;
    if (!awaited) return {};
    const late = (): string => `The page is still waiting for ${awaited}. Try again, or navigate elsewhere.`;
    return { limitMs: NAVIGATING_ANSWER_MS, late };
  }

  private async prepareAction(frameId: string | undefined): Promise<void> {
    this.watchdog.probe.prepareForAction();
    this.watchdog.sampler.prepare();
    this.actedIn = frameId;
    if (frameId === undefined) return;
    await this.script.run('beginAction', []);
    if (!this.watched || this.watched.has(frameId)) return;
    this.watched.add(frameId);
    await this.script.run('watchChanges', [], { frameId });
  }

  private async takeChanges(budget: number): Promise<string[]> {
    const frames = this.watched ?? [];
    this.watched = undefined;
    const changes = await this.run('takeChanges', [budget]);
    for (const frameId of frames) {
      const left = budget - changes.join('\n').length;
      changes.push(...((await this.script.run('takeChanges', [left], { frameId }).catch(ignore)) ?? []));
    }
    return changes;
  }

  /** The page watches its own document, and cross-origin frames are looked into from here. */
  private async waitFor(wanted: Wait): Promise<void> {
    const deadline = performance.now() + wanted.timeoutMs;
    const isInFrames = (): Promise<boolean> => showsInFrames(this.script, wanted);
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, ...(this.session.signal ? [this.session.signal] : [])]);
    const inPage = acrossDocuments(wanted.timeoutMs, (timeoutMs) => {
      const options = { limitMs: timeoutMs + ANSWER_MS, yieldsAfterMs: timeoutMs, signal };
      return this.run('waitFor', [{ ...wanted, timeoutMs }], this.script.frameOf(wanted.selector), options);
    });
    const inFrames = async (): Promise<void> => {
      while ((await isInFrames()) === (wanted.gone ?? false)) {
        if (wanted.gone && performance.now() > deadline)
          throw new ToolError(`After ${wanted.timeoutMs} ms, it is still shown, in a cross-origin frame.`);
        await delay(FRAME_POLL_MS);
        signal.throwIfAborted();
      }
    };
    let isWatching = true;
    const watched = inPage.finally(() => (isWatching = signal.aborted));
    try {
      if (wanted.gone) return await watched.then(inFrames);
      const lastLook = async (error: unknown): Promise<void> => {
        if (signal.aborted || !(await isInFrames())) throw error;
      };
      await Promise.race([watched.catch(lastLook), inFrames()]);
    } finally {
      over.abort();
      const frameId = this.script.frameOf(wanted.selector);
      if (isWatching) this.script.run('stopWaiting', [], { frameId, yieldsAfterMs: 0 }).catch(ignore);
    }
  }

  private evaluate(args: unknown[]): Promise<Evaluated> {
    const options = { limitMs: ANSWER_MS, late: () => NO_RESULT, signal: this.session.signal, ...this.patience() };
    return this.run('evaluate', args, undefined, options).catch(ifDocumentGone(NAVIGATED));
  }
}

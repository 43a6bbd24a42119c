import { setTimeout as delay } from 'node:timers/promises';
import {
  ACTIONS,
  type CommandName,
  type CommandResult,
  type Evaluated,
  type ModuleCall,
} from '../../../protocol/commands.ts';
import type { DomCommands, SnapshotRequest } from '../../../protocol/dom.ts';
import { snapshotThroughFrames } from './frames.ts';
import type { Navigation } from './navigation.ts';
import { DocumentGone, Refused, type PageScript, type RunOptions } from './page-script.ts';
import { ignore, type Session } from './session.ts';
import type { Watchdog } from './watchdog.ts';

type Wanted = Parameters<DomCommands['waitFor']>[0];

/** These do nothing when they refuse, so they can be tried again. */
const LOOKUPS = new Set<CommandName>(['locate', 'aim', 'focus', 'fill', 'planFill', 'scroll', 'prepareScreenshot']);
/** These mean as much in the next document as in the one that has just gone. */
const READS = new Set<CommandName>(['about', 'snapshot', 'locate', 'watchChanges', 'takeChanges', 'beginAction']);
const GRACE_MS = 1500;
const RETRY_MS = 50;
const MAX_DOCUMENTS = 5;
const ANSWER_MS = 30_000;
const NAVIGATING_ANSWER_MS = 10_000;
const HEAVY = { heavy: true, limitMs: 90_000 };

/** Sends each command to the frame that it is about, and tries again where that is what the caller would do. */
export class Commands {
  /** The cross-origin frame of the latest action, which has its own settling and its own changes. */
  actedIn: string | undefined;
  readonly #session: Session;
  readonly #script: PageScript;
  readonly #watchdog: Watchdog;
  readonly #navigation: Navigation;
  /** While changes are being noted: the cross-origin frames that note them too. */
  #watched: Set<string> | undefined;

  constructor(session: Session, script: PageScript, watchdog: Watchdog, navigation: Navigation) {
    this.#session = session;
    this.#script = script;
    this.#watchdog = watchdog;
    this.#navigation = navigation;
  }

  async call<Name extends CommandName>(name: Name, args: unknown[]): Promise<CommandResult<Name>> {
    return (await this.#dispatch(name, args)) as CommandResult<Name>;
  }

  #dispatch(name: CommandName, args: unknown[]): Promise<unknown> {
    switch (name) {
      case 'snapshot':
        return snapshotThroughFrames(this.#session, this.#script, args[0] as SnapshotRequest, (request, frameId) =>
          this.#run('snapshot', [request], frameId),
        );
      case 'waitFor':
        return this.#waitFor(args[0] as Wanted);
      case 'evaluate':
        return this.#evaluate(args);
      case 'callModule':
        return this.#run(name, args, this.#script.frameOf(args[0]), (args[1] as ModuleCall).heavy ? HEAVY : {});
      case 'watchChanges':
        this.#watched = new Set();
        return this.#run(name, args);
      case 'takeChanges':
        return this.#takeChanges(args[0] as number);
      default:
        return this.#run(name, args, this.#script.frameOf(args[0]));
    }
  }

  async #run<Name extends CommandName>(
    name: Name,
    args: unknown[],
    frameId?: string,
    options?: RunOptions,
  ): Promise<CommandResult<Name>> {
    if (ACTIONS.has(name)) await this.#prepareAction(frameId);
    let graceEnds: number | undefined;
    for (let documents = 1; ;) {
      try {
        return await this.#script.run(name, args, { frameId, ...this.#patience(), ...options });
      } catch (error) {
        if (error instanceof DocumentGone && READS.has(name) && documents++ < MAX_DOCUMENTS) continue;
        if (!(error instanceof Refused && LOOKUPS.has(name))) throw error;
        const busy = error.pageWasBusy || this.#session.holds.labels(false).length > 0;
        graceEnds ??= busy ? performance.now() + GRACE_MS : 0;
        if (performance.now() >= graceEnds) throw error;
        await delay(RETRY_MS);
      }
    }
  }

  /** The browser holds back every command while a navigation waits for its server. */
  #patience(): RunOptions {
    const awaited = this.#navigation.awaited;
    if (!awaited) return {};
    const late = (): string => `The page is still waiting for ${awaited}. Try again, or navigate elsewhere.`;
    return { limitMs: NAVIGATING_ANSWER_MS, late };
  }

  async #prepareAction(frameId: string | undefined): Promise<void> {
    this.#watchdog.prepareFor('action');
    this.actedIn = frameId;
    if (frameId === undefined) return;
    await this.#script.run('beginAction', []);
    if (!this.#watched || this.#watched.has(frameId)) return;
    this.#watched.add(frameId);
    await this.#script.run('watchChanges', [], { frameId });
  }

  async #takeChanges(budget: number): Promise<string[]> {
    const frames = this.#watched ?? [];
    this.#watched = undefined;
    const changes = await this.#run('takeChanges', [budget]);
    for (const frameId of frames) {
      const left = budget - changes.join('\n').length;
      changes.push(...((await this.#script.run('takeChanges', [left], { frameId }).catch(ignore)) ?? []));
    }
    return changes;
  }

  async #waitFor(wanted: Wanted): Promise<void> {
    const deadline = performance.now() + wanted.timeoutMs;
    for (let { timeoutMs } = wanted; ;) {
      try {
        const frameId = this.#script.frameOf(wanted.selector);
        return await this.#run('waitFor', [{ ...wanted, timeoutMs }], frameId, { limitMs: timeoutMs + ANSWER_MS });
      } catch (error) {
        if (!(error instanceof DocumentGone) || timeoutMs === 0) throw error;
        timeoutMs = Math.max(Math.round(deadline - performance.now()), 0);
      }
    }
  }

  async #evaluate(args: unknown[]): Promise<Evaluated> {
    const late = (): string =>
      `The code gave no result within ${ANSWER_MS / 1000} s. Does it await something that never comes?`;
    try {
      return await this.#run('evaluate', args, undefined, { limitMs: ANSWER_MS, late, ...this.#patience() });
    } catch (error) {
      if (error instanceof DocumentGone) return { text: 'no result: the page navigated before the code finished' };
      throw error;
    }
  }
}

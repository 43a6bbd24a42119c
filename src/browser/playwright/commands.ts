import {
  ACTIONS,
  type CommandName,
  type CommandResult,
  type Evaluated,
  type ModuleCall,
} from '../../protocol/commands.ts';
import type { DomCommands, SnapshotRequest } from '../../protocol/dom.ts';
import {
  acrossDocuments,
  ANSWER_MS,
  HEAVY_ANSWER_MS,
  ifDocumentGone,
  NAVIGATED,
  NO_RESULT,
  withRetries,
} from '../retries.ts';
import { snapshotThroughFrames } from './frames.ts';
import type { Navigation } from './navigation.ts';
import type { PageScript, RunOptions } from './page-script.ts';
import { ignore, type Session } from './session.ts';
import type { Watchdog } from './watchdog.ts';

type Wanted = Parameters<DomCommands['waitFor']>[0];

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
  ) {}

  async call<Name extends CommandName>(name: Name, args: unknown[]): Promise<CommandResult<Name>> {
    return (await this.dispatch(name, args)) as CommandResult<Name>;
  }

  private dispatch(name: CommandName, args: unknown[]): Promise<unknown> {
    switch (name) {
      case 'snapshot':
        return snapshotThroughFrames(this.session, this.script, args[0] as SnapshotRequest, (request, frameId) =>
          this.run('snapshot', [{ ...request, loading: this.session.holds.outlasting }], frameId),
        );
      case 'waitFor':
        return this.waitFor(args[0] as Wanted);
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
    return withRetries(
      name,
      () => this.script.run(name, args, { frameId, ...this.patience(), ...options }),
      () => this.session.holds.labels(false).length > 0,
    );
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

  private waitFor(wanted: Wanted): Promise<void> {
    return acrossDocuments(wanted.timeoutMs, (timeoutMs) => {
      const frameId = this.script.frameOf(wanted.selector);
      return this.run('waitFor', [{ ...wanted, timeoutMs }], frameId, {
        limitMs: timeoutMs + ANSWER_MS,
        yieldsAfterMs: timeoutMs,
      });
    });
  }

  private evaluate(args: unknown[]): Promise<Evaluated> {
    const options = { limitMs: ANSWER_MS, late: () => NO_RESULT, ...this.patience() };
    return this.run('evaluate', args, undefined, options).catch(ifDocumentGone(NAVIGATED));
  }
}

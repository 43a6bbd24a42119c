import { BoundedMap } from '../../core/bounded-map.ts';
import { CATCHER, type Sighting } from '../../protocol/caught/sites.ts';
import { ancestorsOf, isFunction } from '../../source/syntax/walk.ts';
import { catchesIn, MAY_CATCH, type Catch } from './catches.ts';
import type { OwnScripts } from './code.ts';
import {
  askAll,
  isAtException,
  removeBreakpoints,
  together,
  type Exchange,
  type Pause,
  type PausedFrame,
  type Remote,
} from './exchange.ts';
import { catchesItself } from './library-catches.ts';
import { isRethrowAt, readsAt } from './line-names.ts';
import { valuesIn } from './paused-values.ts';

/** A pause takes some milliseconds. So many may come at once, and then one in so much time of the app's own. */
const ALLOWANCE = { pauses: 30, regainedInMs: 100 };
/** A place that throws again has told all that it will, so its pauses count for more. */
const REPEAT_COST = 4;
/** Throws from one stack that follow each other within this time are a loop's. */
const LOOP_MS = 50;
const MOST = { scripts: 5000, frames: 40 };
/** A renderer calls a component without props to learn its place, and a selector whose item may be gone. */
const DRY_RUN = /^(?:DetermineComponentFrameRoot|describeNativeComponentFrame|checkIfSnapshotChanged)$/;

export const BACKED_OFF = 'swallowed errors and values, while errors are thrown too often to follow';

/**
 * Follows errors from throw to catch. The engine pauses at a throw, which gives the values. A breakpoint in each of the
 * user's catches tells the `Catcher` where the error has ended, without a pause.
 */
export class Throws {
  private readonly catches = new BoundedMap<string, Catch[]>(MOST.scripts);
  private readonly armed = new Set<string>();
  private standing: string[] = [];
  /** Those after empty catches. Healthy code passes them too, so they go at their first hit. */
  private passing: string[] = [];
  private lastStack: string[] = [];
  private spent = { pauses: 0, at: 0 };

  constructor(
    private readonly scripts: OwnScripts,
    private readonly loopCost = REPEAT_COST,
  ) {}

  get hasBreakpoints(): boolean {
    return this.standing.length + this.passing.length > 0;
  }

  /** False once the app has waited for us too often. */
  spend(pauses: number): boolean {
    const regained = (performance.now() - this.spent.at) / ALLOWANCE.regainedInMs;
    this.spent = { pauses: Math.max(0, this.spent.pauses - regained) + pauses, at: performance.now() };
    return this.spent.pauses <= ALLOWANCE.pauses;
  }

  /** The time of a pause is not the app's own. */
  noteResumed(): void {
    this.spent.at = performance.now();
  }

  renew(): void {
    this.spent.pauses = 0;
  }

  /** The engine has dropped its scripts, or our breakpoints. */
  forget(): void {
    this.catches.clear();
    this.armed.clear();
    [this.standing, this.passing] = [[], []];
  }

  /** A session is told only of its own breakpoints, which it may have removed meanwhile. */
  isOurs({ reason, hitBreakpoints = [] }: Pause): boolean {
    return isAtException(reason) || hitBreakpoints.length > 0;
  }

  /** False if it has backed off. */
  *serve(pause: Pause, cost?: number): Exchange<boolean> {
    const isThrow = isAtException(pause.reason);
    const isFlood = pause.hitBreakpoints?.some((id) => this.standing.includes(id) && !this.spend(1));
    if (isThrow ? !this.spend(cost ?? this.costOf(pause)) : isFlood) {
      yield* this.stop();
      return false;
    }
    yield* isThrow ? this.sight(pause) : this.dropPassing();
    return true;
  }

  *stop(): Exchange {
    yield [['Debugger.setPauseOnExceptions', { state: 'none' }]];
    yield* this.disarm();
  }

  disarm(): Exchange {
    this.armed.clear();
    return removeBreakpoints([...this.standing.splice(0), ...this.passing.splice(0)]);
  }

  dropPassing(): Exchange {
    return removeBreakpoints(this.passing.splice(0));
  }

  /** Sets the breakpoints in the catches of these scripts, and gives those catches. */
  *arm(scriptIds: Iterable<string>): Exchange<Catch[]> {
    const due = [...new Set(scriptIds)].filter((id) => this.scripts.known.has(id) && !this.armed.has(id));
    for (const id of due) this.armed.add(id);
    const all = (yield* together(due.map((id) => this.catchesOf(id)))).flat();
    const filled = all.filter(({ isEmpty }) => !isEmpty);
    // The engine does not stop for what is thrown at a breakpoint whose condition is false.
    const call = ({ site, parameter, throwsAtOnce }: Catch): string =>
      `caught(${JSON.stringify(site)}, ${parameter ?? ''})${throwsAtOnce ? ' || true' : ''}`;
    this.standing.push(...(yield* this.set(filled, call)));
    return all;
  }

  private costOf({ callFrames }: Pause): number {
    const [last, stack] = [this.lastStack, callFrames.map(({ location }) => JSON.stringify(location))];
    this.lastStack = stack;
    if (stack[0] !== last[0]) return 1;
    const isLoop = stack.join() === last.join() && performance.now() - this.spent.at < LOOP_MS;
    return isLoop ? this.loopCost : REPEAT_COST;
  }

  private *catchesOf(scriptId: string): Exchange<Catch[]> {
    if (!this.catches.has(scriptId)) {
      const code = yield* this.scripts.codeOf(scriptId, MAY_CATCH);
      this.catches.set(scriptId, code ? catchesIn(code) : []);
    }
    return this.catches.get(scriptId) ?? [];
  }

  private *set(catches: Catch[], call: (one: Catch) => string): Exchange<string[]> {
    const asked = catches.flatMap((one) =>
      one.stops.map((location) => ({ location, condition: `globalThis.${CATCHER}?.${call(one)}` })),
    );
    const replies = yield* askAll<{ breakpointId: string }>('Debugger.setBreakpoint', asked);
    return replies.flatMap((reply) => reply?.breakpointId ?? []);
  }

  private *sight({ reason, callFrames, data }: Pause): Exchange {
    const error = data as (Remote & { uncaught?: boolean }) | undefined;
    // A component throws a promise in order to wait.
    if (!error || error.subtype === 'promise') return;
    const frames = callFrames.slice(0, MOST.frames);
    if (frames.some(({ functionName }) => DRY_RUN.test(functionName))) return;
    const isRejection = reason === 'promiseRejection';
    // Nothing tells who awaits a promise.
    yield* this.arm(isRejection ? this.scripts.known.keys() : frames.map(({ location }) => location.scriptId));
    const empty = isRejection
      ? [...this.catches.values()].flat().filter(({ isEmpty, site }) => isEmpty && site.awaits)
      : yield* this.emptyAround(frames);
    if (empty.length > 0) {
      yield* this.dropPassing();
      this.passing = yield* this.set(empty, ({ site }) => `passed(${JSON.stringify(site)}, ${isRejection})`);
    }
    const tell = (thrown: string, sighting: Sighting): string =>
      `globalThis.${CATCHER}?.thrown(${thrown}, ${JSON.stringify(sighting)})`;
    const { objectId, value, unserializableValue = JSON.stringify(value) } = error;
    const sighting = yield* this.sightingIn(frames);
    yield [
      objectId
        ? [
            'Runtime.callFunctionOn',
            { objectId, functionDeclaration: `function () { ${tell('this', sighting)} }`, silent: true },
          ]
        : [
            'Debugger.evaluateOnCallFrame',
            { callFrameId: frames[0]?.callFrameId, expression: tell(unserializableValue, sighting), silent: true },
          ],
    ];
  }

  private *sightingIn(frames: PausedFrame[]): Exchange<Sighting> {
    for (const [depth, { callFrameId, location }] of frames.entries()) {
      const code = yield* this.scripts.codeOf(location.scriptId);
      const offset = code?.offsetOf(location) ?? 0;
      const node = code?.nodeAt(offset);
      if (!code || !node) continue;
      if (isRethrowAt(code, offset)) break;
      const mayStray = depth === 0 && node.type !== 'ThrowStatement';
      return { at: code.spotAt(offset), values: yield* valuesIn(callFrameId, readsAt(code, offset)), mayStray };
    }
    return {};
  }

  /** The nearest catch, if it is empty and no library between the user's functions may take the error first. */
  private *emptyAround(frames: PausedFrame[]): Exchange<Catch[]> {
    if (!frames.some(({ location }) => this.catches.get(location.scriptId)?.some(({ isEmpty }) => isEmpty))) return [];
    let firstOwn: number | undefined;
    for (const [depth, { location }] of frames.entries()) {
      const code = yield* this.scripts.codeOf(location.scriptId);
      const node = code?.nodeAt(code.offsetOf(location));
      if (!node && firstOwn !== undefined) break;
      if (!node) continue;
      firstOwn ??= depth;
      const from = ancestorsOf(node).find(isFunction)?.start ?? 0;
      const catches = this.catches.get(location.scriptId) ?? [];
      const nearest = catches.findLast(
        ({ guards }) => guards && guards.start >= from && guards.start <= node.start && node.end <= guards.end,
      );
      if (!nearest) continue;
      return nearest.isEmpty && !(yield* catchesItself(frames.slice(0, firstOwn), this.scripts)) ? [nearest] : [];
    }
    return [];
  }
}

import { grouped } from '../../core/grouped.ts';
import { RECORDER, type Entering, type Leaving, type Wants } from '../../protocol/trace/marks.ts';
import type { Planned } from './plan.ts';
import type { Position } from './positions.ts';
import type { NamePath } from './scopes.ts';

export type Message = [method: string, params: object];
/** Yields messages of the DevTools protocol, and gets their replies. Node answers at once, and a browser later. */
export type Exchange = Generator<Message[], void, (Reply | undefined)[]>;

interface Remote {
  objectId?: string;
  value?: unknown;
  unserializableValue?: string;
  subtype?: string;
}

interface Property {
  name: string;
  value?: Remote;
}

export interface Reply {
  breakpointId?: string;
  actualLocation?: Position;
  result?: Remote | Property[];
  internalProperties?: Property[];
}

export interface Pause {
  hitBreakpoints?: string[];
  callFrames: { returnValue?: Remote }[];
}

export interface ScriptHandle {
  scriptId: string;
  executionContextId: number;
}

/** A function with its breakpoints. */
export interface Traced extends Planned {
  script: ScriptHandle;
  breakpoints: string[];
}

/** Setting one costs about 0.1 ms. */
const MOST_FUNCTIONS = 3000;
const OBJECT_GROUP = 'web-dev-mcp-trace';

const looksCode = (paths: NamePath[]): string =>
  `[${paths.map(([name, ...keys]) => `[()=>${[name, ...keys.map((key) => JSON.stringify(key))].join()}]`).join()}]`;

/** One for each position, since an entry may be an exit too. */
function conditionsOf(traced: Planned, fn: number): { at: Position; isExact: boolean; condition: string }[] {
  const waits = traced.isAsync || traced.isGenerator || undefined;
  const args = looksCode(traced.params.map((name) => [name]));
  const calls = traced.stops.map(({ at, isExact, reads, result, ...stop }) => {
    const looks = reads ? looksCode(traced.exits[stop.exit]?.looks ?? []) : 'void 0';
    const about = JSON.stringify({ fn, waits, ...stop } satisfies Leaving);
    return { at, isExact, code: `leave(${about},${args},${looks}${result ? `,[()=>${result}]` : ''})` };
  });
  if (traced.entry) {
    const { at, repeats } = traced.entry;
    calls.unshift({
      at,
      isExact: false,
      code: `enter(${JSON.stringify({ fn, waits, repeats, mayThrow: !traced.isRender } satisfies Entering)},${args})`,
    });
  }
  return grouped(calls, ({ at }) => `${at.lineNumber}:${at.columnNumber}`).map(([, all]) => ({
    at: all[0].at,
    isExact: all.some(({ isExact }) => isExact),
    // A browser would log what a condition throws.
    condition: `try{${all.map(({ code }) => `${RECORDER}.${code}`).join('|')}}catch{false}`,
  }));
}

const argumentOf = ({ objectId, value, unserializableValue }: Remote): object =>
  objectId ? { objectId } : { value, unserializableValue };

function* propertiesOf(
  owner: Remote | undefined,
): Generator<Message[], Map<string, Remote | undefined>, (Reply | undefined)[]> {
  if (!owner?.objectId) return new Map();
  const [reply] = yield [['Runtime.getProperties', { objectId: owner.objectId, ownProperties: true }]];
  const all = [...(Array.isArray(reply?.result) ? reply.result : []), ...(reply?.internalProperties ?? [])];
  return new Map(all.map(({ name, value }) => [name, value]));
}

/** The breakpoints of one trace, in a page or in a server. */
export class Breakpoints {
  /** By the number that their marks give. */
  readonly functions: Traced[] = [];
  /** How many functions have got none, for lack of room. */
  leftOut = 0;
  private readonly owners = new Map<string, Traced>();

  *add(script: ScriptHandle, plan: Planned[]): Exchange {
    const added = plan.slice(0, MOST_FUNCTIONS - this.functions.length);
    this.leftOut += plan.length - added.length;
    const traced = added.map((planned) => ({ ...planned, script, breakpoints: [] }));
    this.functions.push(...traced);
    yield* this.set(traced, this.functions.length - traced.length);
  }

  /** Gives those that were muted their breakpoints again. */
  *restore(): Exchange {
    for (const [fn, traced] of this.functions.entries())
      if (traced.breakpoints.length === 0) yield* this.set([traced], fn);
  }

  isOwn({ hitBreakpoints = [] }: Pause): boolean {
    return hitBreakpoints.some((id) => this.owners.has(id));
  }

  /** Does what the recorder has paused for. */
  *serve({ hitBreakpoints = [], callFrames }: Pause): Exchange {
    const traced = hitBreakpoints.map((id) => this.owners.get(id)).find(Boolean);
    if (!traced) return;
    const call = (code: string, args: (Remote | undefined)[], returnByValue = true): Message[] => {
      const [functionDeclaration, { executionContextId }] = [`function(){return ${RECORDER}.${code}}`, traced.script];
      const given = args.flatMap((arg) => (arg ? argumentOf(arg) : []));
      const params = { functionDeclaration, executionContextId, arguments: given, returnByValue };
      return [['Runtime.callFunctionOn', { ...params, objectGroup: OBJECT_GROUP, silent: true }]];
    };
    let result = callFrames[0]?.returnValue;
    if (traced.isAsync && result?.subtype === 'promise') {
      const promise = yield* propertiesOf(result);
      result = promise.get('[[PromiseState]]')?.value === 'fulfilled' ? promise.get('[[PromiseResult]]') : undefined;
    }
    const [answer] = yield call('paused(...arguments)', [result]);
    const { mute = [], peek } = ((answer?.result as Remote | undefined)?.value ?? {}) as Partial<Wants>;
    if (peek) {
      const [getter] = yield call('getter', [], false);
      const scopes = yield* propertiesOf((yield* propertiesOf(getter?.result as Remote)).get('[[Scopes]]'));
      const closure = yield* propertiesOf(scopes.get('0'));
      const zod3 = yield* propertiesOf((yield* propertiesOf(closure.get('ctx'))).get('common'));
      yield call('peek(...arguments)', [closure.get('error'), closure.get('issues') ?? zod3.get('issues')]);
      yield [['Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP }]];
    }
    const muted = mute.flatMap((fn) => (fn === 'all' ? this.functions : (this.functions[fn] ?? [])));
    for (const one of muted) one.mayLeaveUnseen = true;
    if (muted.length > 0) yield* this.remove(muted.flatMap(({ breakpoints }) => breakpoints.splice(0)));
  }

  private *set(all: Traced[], firstNumber: number): Exchange {
    const wanted = all.flatMap((traced, index) =>
      conditionsOf(traced, firstNumber + index).map((one) => ({ ...one, traced })),
    );
    const replies = yield wanted.map(({ at, condition, traced }) => [
      'Debugger.setBreakpoint',
      { location: { scriptId: traced.script.scriptId, ...at }, condition },
    ]);
    const strays: string[] = [];
    for (const [index, { at, isExact, traced }] of wanted.entries()) {
      const { breakpointId, actualLocation: actual } = replies[index] ?? {};
      const isAstray = isExact && (actual?.lineNumber !== at.lineNumber || actual.columnNumber !== at.columnNumber);
      if (!breakpointId || isAstray) traced.mayLeaveUnseen = true;
      if (!breakpointId) continue;
      (isAstray ? strays : traced.breakpoints).push(breakpointId);
      this.owners.set(breakpointId, traced);
    }
    if (strays.length > 0) yield* this.remove(strays);
  }

  private *remove(ids: string[]): Exchange {
    yield ids.map((breakpointId) => ['Debugger.removeBreakpoint', { breakpointId }]);
  }
}

import type { Entering, Leaving, Look, Mark, Seen, Wants } from './marks.ts';
import { descriptorOf, isObject, valueText, type Reader } from './value-text.ts';

interface Site {
  getScriptNameOrSourceURL(): string | null;
  getEnclosingLineNumber(): number | null;
  getEnclosingColumnNumber(): number | null;
  getPosition(): number;
  isAsync(): boolean;
}

interface OpenRun {
  id: number;
  fn: number;
  waits?: boolean;
  args: unknown[];
  /** Tells its function in a stack. */
  key: string;
  /** Where it was called from. A run that goes on after an `await` has lost that. */
  from: string;
  /** The exit that it has come to, and not yet left by. */
  exit?: number;
}

/** A condition costs about 0.1 ms, and a pause some milliseconds. */
const MOST = { runsOfOne: 20, runs: 800, resultsOfOne: 4, results: 40, peeks: 5, frames: 40, shapes: 30 };
const UNREAD = Symbol('unread');

/** From the function whose breakpoint this is. The app never sees the two settings changed. */
function stackBelow(top: (...args: never[]) => unknown): Site[] {
  const engine = Error as unknown as { captureStackTrace(holder: object, top: unknown): void } & Record<
    string,
    unknown
  >;
  const { stackTraceLimit, prepareStackTrace } = engine;
  const holder: { stack?: unknown } = {};
  try {
    Object.assign(engine, { stackTraceLimit: MOST.frames, prepareStackTrace: (_: unknown, sites: unknown) => sites });
    engine.captureStackTrace(holder, top);
    // The first is the condition's own. At a throw, that of a built-in such as `JSON.parse` may follow.
    const sites = Array.isArray(holder.stack) ? (holder.stack.slice(1) as Site[]) : [];
    return sites.slice(sites.findIndex((site) => site.getScriptNameOrSourceURL()));
  } finally {
    Object.assign(engine, { stackTraceLimit, prepareStackTrace });
  }
}

const keyOf = (site?: Site): string =>
  `${site?.getEnclosingLineNumber()}:${site?.getEnclosingColumnNumber()} ${site?.getScriptNameOrSourceURL()}`;
const spotOf = (site?: Site): string => (site && !site.isAsync() ? `${site.getPosition()} ${keyOf(site)}` : '');

function read([look]: Look): unknown {
  try {
    return look();
  } catch {
    return UNREAD;
  }
}

/** The runs of one page, or of one request. */
export class Recording {
  readonly open: OpenRun[] = [];
  readonly runs = new Map<number, number>();
  readonly results = new Map<number, number>();
  /** Each breakpoint that has paused for a throw's sake, with the shape of its arguments then. */
  readonly shapes = new Set<string>();
  readonly counts = { runs: 0, results: 0, peeks: 0 };
  isFull = false;

  constructor(readonly send: (mark: Mark) => void) {}
}

function countIn(counts: Map<number, number>, fn: number): number {
  counts.set(fn, (counts.get(fn) ?? 0) + 1);
  return counts.get(fn) ?? 0;
}

/** What the conditions of a trace's breakpoints call. Each of `enter` and `leave` answers whether to pause. */
export class Recorder implements Reader {
  readonly peeked = new WeakMap<object, unknown>();
  /** While `Wants.peek` holds. */
  getter: unknown;
  private lazy: object | undefined;
  private mute: Wants['mute'] = [];
  /** Marks that wait for the pause. */
  private held: ((result: unknown[]) => void)[] = [];
  private result: unknown[] = [];
  private lastRun = 0;
  /** Hits that may only be repeats. The pause that follows tells. */
  private doubted: (() => void)[] = [];

  constructor(
    private readonly recording: () => Recording,
    private readonly now: () => number,
    readonly isProxy: (value: unknown) => boolean = () => false,
    /** At a throw, the engine runs that statement's conditions once more, and stops only if one of them gives true. */
    private readonly repeatsAtThrows = false,
  ) {}

  enter(at: Entering, args: Look[]): boolean {
    const recording = this.recording();
    // oxlint-disable-next-line typescript/unbound-method
    const stack = stackBelow(this.enter);
    const from = spotOf(stack[1]);
    const isOpen = recording.open.some((run) => run.fn === at.fn && (run.from === from || !from));
    // A loop's head is hit at each turn, and counts as often.
    this.unlessRepeat(isOpen, () =>
      isOpen && at.repeats ? this.admits(recording, at.fn) : this.begin(recording, at, args, stack),
    );
    return this.mustPause || this.uncoversThrow(recording, at, args);
  }

  leave(at: Leaving, args: Look[], looks?: Look[], result?: Look): boolean {
    const recording = this.recording();
    const open = this.leaving(recording, at, args);
    // oxlint-disable-next-line typescript/unbound-method
    const stack = open ? [] : stackBelow(this.leave);
    this.unlessRepeat(!!at.mayThrow && (!open || open.exit === at.exit), () => {
      const run = this.leaving(recording, at, args) ?? this.begin(recording, at, args, stack);
      if (run) this.end(recording, run, at, looks, result);
    });
    return this.mustPause || this.uncoversThrow(recording, at, args);
  }

  /** In a pause at a throw, which is then why the last conditions have run. */
  threw(): void {
    this.doubted = [];
  }

  private unlessRepeat(mayBe: boolean, record: () => void): void {
    if (this.repeatsAtThrows && (mayBe || this.doubted.length > 0)) this.doubted.push(record);
    else record();
  }

  /**
   * A newer engine passes over a throw in a statement whose breakpoint has just declined to pause. To pause at each
   * would be slow, and a throw mostly comes with the first arguments of their shape.
   */
  private uncoversThrow({ shapes }: Recording, at: Entering | Leaving, args: Look[]): boolean {
    if (this.repeatsAtThrows || !at.mayThrow || shapes.size >= MOST.shapes) return false;
    const given = args.map((arg) => this.seen([read(arg), 0])?.[0]).join();
    const shape = JSON.stringify(at) + given.replace(/"(?:[^"\\]|\\.)*"/g, '""').replace(/-?[\d.]+/g, '0');
    return !shapes.has(shape) && Boolean(shapes.add(shape));
  }

  private end(recording: Recording, run: OpenRun, at: Leaving, looks?: Look[], result?: Look): void {
    run.exit = at.exit;
    if (!at.staysOpen) recording.open.splice(recording.open.indexOf(run), 1);
    const values = looks?.map((look) => this.follow(look));
    const known = result ? [read(result)].filter((value) => value !== UNREAD) : [];
    const asks =
      at.hasResult &&
      countIn(recording.results, at.fn) <= MOST.resultsOfOne &&
      ++recording.counts.results <= MOST.results;
    this.spot(recording, [...known, ...(values ?? []).map(([value]) => value)]);
    this.send(asks, (returned) => {
      const [text] = (asks ? returned : known).map((value) => valueText(this, value));
      const seen = values?.map((value) => this.seen(value));
      const isOver = !at.staysOpen || !!at.mayGoOn;
      recording.send({ kind: 'left', run: run.id, exit: at.exit, isOver, values: seen, result: text });
    });
  }

  /** In a pause: takes the returned value, if there is one. */
  paused(...result: unknown[]): Wants {
    for (const record of this.doubted.splice(0)) record();
    this.result = result;
    this.spot(this.recording(), result);
    const wants = { mute: this.mute.splice(0), peek: this.lazy !== undefined };
    if (!wants.peek) this.peek();
    return wants;
  }

  /** Takes what the getter's closure holds, and sends what has waited. */
  peek(...found: unknown[]): void {
    if (this.lazy) this.peeked.set(this.lazy, found.find(isObject));
    for (const send of this.held.splice(0)) send(this.result);
    [this.lazy, this.getter, this.result] = [undefined, undefined, []];
  }

  private get mustPause(): boolean {
    return this.held.length + this.mute.length + this.doubted.length > 0;
  }

  private send(waits: boolean | undefined, send: (result: unknown[]) => void): void {
    if (waits || this.lazy || this.held.length > 0) this.held.push(send);
    else send([]);
  }

  private admits(recording: Recording, fn: number): boolean {
    const count = countIn(recording.runs, fn);
    const fills = recording.counts.runs >= MOST.runs && !recording.isFull;
    recording.isFull ||= fills;
    if (fills || count === MOST.runsOfOne + 1) {
      recording.send({ kind: 'muted', fn: fills ? undefined : fn });
      this.mute.push(fills ? 'all' : fn);
    }
    return count <= MOST.runsOfOne && !recording.isFull;
  }

  private begin(recording: Recording, { fn, waits }: Entering, looks: Look[], stack: Site[]): OpenRun | undefined {
    if (!this.admits(recording, fn)) return undefined;
    recording.counts.runs++;
    const args = looks.map(read);
    const run = { id: ++this.lastRun, fn, waits, args, key: keyOf(stack[0]), from: spotOf(stack[1]) };
    const [caller, time] = [this.callerIn(recording, stack), this.now()];
    recording.open.push(run);
    this.spot(recording, args);
    this.send(false, () => {
      recording.send({ kind: 'began', run: run.id, fn, caller, time, args: args.map((arg) => this.seen([arg, 0])) });
    });
    return run;
  }

  /** Where several runs of a function wait side by side, a stack does not tell which has gone on, so none is named. */
  private callerIn({ open }: Recording, stack: Site[]): number | undefined {
    for (let at = 1; at < stack.length && open.length > 0; at++) {
      const key = keyOf(stack[at]);
      const runs = open.filter((run) => run.key === key);
      const last = runs.at(-1);
      const isSure = runs.length === 1 || !last?.waits || (last.from !== '' && last.from === spotOf(stack[at + 1]));
      if (last && isSure) return last.id;
    }
    return undefined;
  }

  /** The open run whose arguments are most like these. An earlier one of the same may have thrown, as before a retry. */
  private leaving({ open }: Recording, { fn, waits, exit, staysOpen }: Leaving, looks: Look[]): OpenRun | undefined {
    const runs = open.filter((run) => run.fn === fn);
    if (runs.length < 2 || !waits) return runs.at(-1);
    const args = looks.map(read);
    const fitOf = (run: OpenRun): number =>
      run.args.filter((arg, index) => Object.is(arg, args[index])).length * 3 +
      (run.exit === undefined ? 1 : run.exit === exit && !staysOpen ? 2 : 0);
    return runs.reduce((best, run) => (fitOf(run) >= fitOf(best) ? run : best));
  }

  /** Stops before a getter, and at a failed outcome, of which the whole says more than `parsed.success`. */
  private follow(look: Look): [value: unknown, keys: number] {
    const [, ...keys] = look;
    let value = read(look);
    for (const [count, key] of keys.entries()) {
      const field = (name: string): PropertyDescriptor | undefined => descriptorOf(this, value, name);
      const found = key === 'value' && field('__v_isRef') ? field('_value') : field(key);
      const hasFailed = field('success')?.value === false;
      if (!isObject(value) || this.isProxy(value) || found?.get || hasFailed || typeof found?.value === 'function')
        return [value, count];
      // A page's proxy, such as Vue's `this`, may give what it has no descriptor for.
      if (!found && (key in value || Object.getPrototypeOf(value) === Promise.prototype)) return [value, count];
      value = found?.value;
    }
    return [value, keys.length];
  }

  private seen([value, keys]: [unknown, number]): Seen {
    return value === UNREAD ? null : [valueText(this, value), keys];
  }

  /** Zod makes the `error` of a refusal only when it is read. Until then, the getter's closure holds the issues. */
  private spot({ counts }: Recording, values: unknown[]): void {
    for (const value of values) {
      if (this.lazy || !isObject(value) || this.peeked.has(value)) continue;
      // oxlint-disable-next-line typescript/unbound-method
      const getter = descriptorOf(this, value, 'success')?.value === false && descriptorOf(this, value, 'error')?.get;
      if (getter && ++counts.peeks <= MOST.peeks) [this.lazy, this.getter] = [value, getter];
    }
  }
}

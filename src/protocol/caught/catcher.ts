import { CATCHER, type Sighting, type Site } from './sites.ts';
import { isFault, verdictOn } from './verdict.ts';

export interface Swallowed extends Sighting {
  /** Undefined if the catch gives it no name, and the debugger did not see it thrown. */
  error: unknown;
  /** Absent if none of the user's catches has taken it. */
  site?: Site;
  expected: boolean;
}

export interface Runtime {
  /** See `PageFacts`. */
  controlFlow: RegExp[];
  microtask(work: () => void): void;
  /** Once the microtasks have run out. */
  afterwards(work: () => void): void;
  /** As the action or the request ends. */
  atEnd(work: () => void): void;
  textOf(value: unknown): string;
  swallowed(what: Swallowed): void;
  watched(watch: string, values: Record<string, string>): void;
  /** Told of each catch that runs. True if they are too many. */
  isFlooded?(): boolean;
  /** Where the runtime can tell: what the `await` that has just ended was rejected with, since a rejection was seen. */
  awaited?(): { error: unknown } | undefined;
}

/** An error on its way to a catch. */
interface Flying {
  error: unknown;
  sighting: Sighting;
  /** A microtask has run since it was thrown, so only a promise can still carry it. */
  isLate?: boolean;
  /** The same for errors that were thrown with no microtask between them. */
  batch: number;
}

const MOST_STRAYS = 50;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/**
 * Runs inside the app, called by a debugger: where something is thrown, and by the conditions of breakpoints in the
 * user's catches and watched lines. A condition that gives true pauses the app for a moment.
 */
export class Catcher {
  private readonly sightings = new WeakMap<object, Sighting>();
  private readonly settled = new WeakSet<object>();
  private readonly flying = new Set<Flying>();
  private readonly strays = new Set<Error>();
  /** Faults of the user's code, and causes of a 5xx, whose catches are about to log them. */
  private readonly logging = new Set<Error>();
  private batch = 0;
  private handed: { error: unknown } | undefined;

  constructor(private readonly runtime: Runtime) {
    Object.defineProperty(globalThis, CATCHER, { value: this, configurable: true });
  }

  /** What the names in the line that threw it held. */
  valuesOf(error: unknown): Sighting['values'] {
    return isObject(error) ? this.sightings.get(error)?.values : undefined;
  }

  /** The fault of the user's own code that a log line tells of, by the error or by its message, at whatever level. */
  faultIn(values: unknown[]): Error | undefined {
    // As by `.catch(console.log)`.
    if (values.length === 1 && this.strays.has(values[0] as Error)) return values[0] as Error;
    return [...this.logging].find((fault) =>
      values.some((value) => value === fault || (typeof value === 'string' && value.includes(fault.message))),
    );
  }

  /** These have been logged, or have reached the top. */
  noteReported(values: unknown[]): void {
    if (this.flying.size > 0) for (const value of values) this.land(value);
    for (const stray of this.strays) {
      const tellsOf = (value: unknown): boolean => {
        const text = value instanceof Error ? value.message : value;
        return typeof text === 'string' && text.includes(stray.message);
      };
      if (values.some(tellsOf)) this.strays.delete(stray);
    }
  }

  thrown(error: unknown, seen: Sighting): void {
    if (seen.mayStray && isFault(error) && !this.sightings.has(error)) this.followStray(error, seen);
    const sighting = (isObject(error) && this.sightings.get(error)) || seen;
    if (isObject(error)) this.sightings.set(error, sighting);
    this.land(error);
    if ([...this.flying].every(({ isLate }) => isLate)) this.batch++;
    const flying: Flying = { error, sighting, batch: this.batch };
    this.flying.add(flying);
    this.runtime.microtask(() => {
      flying.isLate = true;
      this.runtime.afterwards(() => this.flying.delete(flying));
    });
  }

  /** Runs a promise's handler, so that one without a parameter is known to have this error. */
  handing<Result>(error: unknown, handler: (error: unknown) => Result): Result {
    this.handed = { error };
    try {
      return handler(error);
    } finally {
      this.handed = undefined;
    }
  }

  /** At the start of a catch. `named` holds its parameter, if it has one. */
  caught(site: Site, ...named: unknown[]): boolean {
    const found = named.length > 0 ? { error: named[0] } : (site.isHandler && this.handed) || this.heading(site);
    // A schema's `catch` is no promise's.
    const isRejection = found && (found.error instanceof Error || this.handed || this.flightOf(found.error));
    if (!site.isHandler || isRejection) this.judge(site, found?.error);
    return this.runtime.isFlooded?.() ?? false;
  }

  /** After a catch that is empty, and so has no place for a breakpoint. It ran if an error is on its way. */
  passed(site: Site, isRejection: boolean): boolean {
    const found = isRejection ? this.resumedBy() : this.exception();
    const isNews = found !== undefined && this.flightOf(found.error) !== undefined;
    if (isNews) this.judge(site, found.error);
    return isNews || this.flying.size === 0;
  }

  /** `isAsked`: the expressions are the caller's, and not just the names in the line. */
  watched(watch: string, reads: [string, () => unknown][], isAsked: boolean): boolean {
    const values = reads.flatMap(([name, read]): [string, string][] => {
      try {
        const value = read();
        return typeof value === 'function' && !isAsked ? [] : [[name, this.runtime.textOf(value)]];
      } catch (error) {
        return isAsked ? [[name, `threw ${String(error)}`]] : [];
      }
    });
    this.runtime.watched(watch, Object.fromEntries(values));
    // The engine does not stop for what is thrown at a breakpoint whose condition is false.
    return true;
  }

  private followStray(error: Error, sighting: Sighting): void {
    if (this.strays.size >= MOST_STRAYS) return;
    this.strays.add(error);
    this.runtime.atEnd(() => {
      if (this.strays.delete(error)) this.runtime.swallowed({ ...sighting, error, expected: false });
    });
  }

  /** Those thrown together arrive in their order. Earlier ones have most likely ended where no breakpoint is. */
  private rejection(): Flying | undefined {
    const late = [...this.flying].filter(({ isLate }) => isLate);
    return late.find(({ batch }) => batch === late.at(-1)?.batch);
  }

  /** An exception goes straight to its catch. */
  private exception(): Flying | undefined {
    return [...this.flying].findLast(({ isLate }) => !isLate);
  }

  /** A library may have kept its rejections to itself, which only some runtimes can tell. */
  private resumedBy(): { error: unknown } | undefined {
    return this.runtime.awaited ? this.runtime.awaited() : this.rejection();
  }

  private heading({ isHandler, awaits }: Site): { error: unknown } | undefined {
    return isHandler ? this.rejection() : (this.exception() ?? (awaits ? this.resumedBy() : undefined));
  }

  private flightOf(error: unknown): Flying | undefined {
    return [...this.flying].find((one) => one.error === error);
  }

  private land(error: unknown): Flying | undefined {
    const flying = this.flightOf(error);
    if (flying) this.flying.delete(flying);
    return flying;
  }

  private judge(site: Site, error: unknown): void {
    const sighting = this.land(error)?.sighting ?? (isObject(error) ? this.sightings.get(error) : undefined);
    if (site.handling !== 'rethrows') this.strays.delete(error as Error);
    if (isObject(error) && this.settled.has(error)) return;
    // Once logged, it is no news wherever it ends.
    const isLogged = site.handling === 'reports' || site.handling === 'explains';
    if (isObject(error) && isLogged) this.settled.add(error);
    const matters = site.handling === 'explains' || (sighting?.mayStray && isFault(error));
    if (isLogged && matters && error instanceof Error && error.message) {
      this.logging.add(error);
      this.runtime.afterwards(() => this.logging.delete(error));
    }
    const verdict = verdictOn(error, site, this.runtime.controlFlow);
    if (verdict) this.runtime.swallowed({ ...sighting, error, site, expected: verdict === 'expected' });
  }
}

export const UNNAMED_ERROR = 'an error that was not seen, as the catch gives it no name';

// Built to a file of its own, which the probe loads at the first request.
import inspector from 'node:inspector';
import path from 'node:path';
import { types } from 'node:util';
import { originalPositionFor, LEAST_UPPER_BOUND } from '@jridgewell/trace-mapping';
import facts from 'virtual:facts';
import { BoundedMap } from '../../../../core/bounded-map.ts';
import type { Frame } from '../../../../core/frame.ts';
import { OwnScripts, type Script } from '../../../../errors/catching/code.ts';
import { isAtException, muteStatement, type Exchange, type Pause } from '../../../../errors/catching/exchange.ts';
import { BACKED_OFF, Throws } from '../../../../errors/catching/throws.ts';
import { WatchPoints, type Sources } from '../../../../errors/catching/watch-points.ts';
import {
  neverRan,
  OTHER_LANGUAGE,
  type ProbeEvent,
  type Thrown,
  type Watch,
} from '../../../../project/abilities/probe.ts';
import { Catcher, UNNAMED_ERROR, type Swallowed } from '../../../../protocol/caught/catcher.ts';
import type { Spot } from '../../../../protocol/caught/sites.ts';
import { valueText } from '../../../../protocol/trace/value-text.ts';
import { safely, wrap } from '../patch.ts';
import { mayBeOwn, sourcesOf, withoutEdited, type Parsed } from '../trace/server-plans.ts';
import { Blackbox } from './blackbox.ts';
import { DroppedWrites } from './dropped-writes.ts';
import { SettledPromises } from './settled-promises.ts';

/** What it needs of the probe, whose state is in another file. */
export interface Host {
  folder: string;
  now(): number;
  describe(error: unknown): Thrown;
  /** For the request that is running. */
  record(event: ProbeEvent): void;
  announce(event: ProbeEvent): void;
  atEnd(work: () => void): void;
  outsideRequests(work: () => void): void;
}

const REST_MS = 3000;
/** A framework throws dozens of times as it compiles a route and looks for files, just before the user's turn. */
const TOOLING_COST = 0.1;
/** A catch's condition costs this much of a pause. */
const CATCH_COST = 0.1;
const MAPS_KEPT = 20;
const MODULES_KEPT = 5000;
const HIDES_LIBRARY_THROWS = parseInt(process.versions.v8) < 13;
const RESTING: ProbeEvent = { kind: 'unobserved', what: BACKED_OFF, passes: true };
const reader = { isProxy: types.isProxy, peeked: new WeakMap<object, unknown>() };

function isBlackboxing(method: string, params: object): params is { scriptId: string } {
  return method === 'Debugger.setBlackboxedRanges' && (params as { positions: unknown[] }).positions.length > 0;
}

/** Follows throws and watches lines through a session on this very thread. It opens no port. */
export class ServerDebugger {
  private readonly session = new inspector.Session();
  private readonly scripts = new OwnScripts<Script & Parsed & { loadedAt: number }>();
  private readonly throws = new Throws(this.scripts);
  private readonly points = new WatchPoints(this.scripts);
  private readonly sources = new BoundedMap<string, Sources>(MAPS_KEPT);
  /** The latest script of each module that has been evaluated from a text, with its map, under its file's name. */
  private readonly evaluated = new BoundedMap<string, string>(MODULES_KEPT);
  private readonly origins = new BoundedMap<string, Frame | undefined>(MODULES_KEPT);
  private readonly dropped = new DroppedWrites(this.scripts, (method, at) => this.tellDropped(method, at));
  private readonly settled = new SettledPromises();
  /** The scripts whose `try` blocks open the blackbox. */
  private readonly opening = new WeakSet<Script>();
  private readonly blackbox: Blackbox;
  private readonly catcher: Catcher;
  /** They count only if the pause that follows is their breakpoint's. */
  private readonly hits = new Map<string, ProbeEvent>();
  /** The engine stops in these whoever calls them. */
  private readonly builtIns = new Set<string>();
  private watches: Watch[] = [];
  private isListing = true;
  /** While it has backed off. `isTooling`: from throws that were not the user's code's own. */
  private rest: { timer: NodeJS.Timeout; isTooling: boolean } | undefined;

  constructor(private readonly host: Host) {
    this.scripts.leaveOut(facts.frameworkScripts);
    this.blackbox = new Blackbox(this.scripts.libraries);
    this.catcher = new Catcher({
      controlFlow: facts.controlFlow,
      microtask: queueMicrotask,
      afterwards: (work) => process.nextTick(work),
      atEnd: (work) => host.atEnd(work),
      textOf: (value) => valueText(reader, value),
      swallowed: (what) => safely(() => this.tell(what)),
      watched: (watch, values) => this.hits.set(watch, { kind: 'watched', watch, values }),
      isFlooded: () => !this.throws.spend(CATCH_COST),
      awaited: this.settled.canTell ? () => this.run(this.settled.rejection()) : undefined,
    });
    this.session.connect();
    // It is told before the script runs.
    this.session.on('Debugger.scriptParsed', ({ params }) => safely(() => this.take(params as Script & Parsed)));
    this.session.on('Debugger.paused', ({ params }) => {
      safely(() => this.serve(params));
      this.post('Debugger.resume', {});
      this.throws.noteResumed();
    });
    this.post('Debugger.enable', { maxScriptsCacheSize: 0 });
    this.run(this.blackbox.apply());
    this.isListing = false;
    this.follow();
  }

  beginRequest(watches: Watch[]): void {
    if (this.rest && !this.rest.isTooling) this.host.record(RESTING);
    this.run(this.points.renew());
    if (watches === this.watches) return;
    const added = watches.filter(({ id }) => !this.watches.some((known) => known.id === id));
    this.watches = watches;
    this.run(this.points.keepOnly(watches));
    for (const scriptId of this.scripts.known.keys()) this.place(scriptId, added);
  }

  /** Undefined if the frames seem to have been mapped already: the engine gives only positions at which something begins. */
  inSource(frames: Frame[], isSure: boolean): Frame[] | undefined {
    const spots = frames.map(({ location: url, line = 0, column = 0 }): Spot | undefined => {
      const scriptId = this.evaluated.get(url);
      return scriptId === undefined ? undefined : { scriptId, url, lineNumber: line - 1, columnNumber: column - 1 };
    });
    const isEngines = (spot: Spot): boolean => {
      const code = this.run(this.scripts.codeOf(spot.scriptId));
      const offset = code?.offsetOf(spot) ?? 0;
      const isOnLine = code?.spotAt(offset).lineNumber === spot.lineNumber;
      return isOnLine && (code.nodeAt(offset)?.start === offset || /[([=`]/.test(code.text.charAt(offset)));
    };
    if (!isSure && !spots.every((spot) => !spot || isEngines(spot))) return undefined;
    return frames.map((frame, index) => {
      const spot = spots[index];
      const found = spot && this.originOf(spot);
      return spot ? { ...frame, line: found?.line, column: found?.column } : frame;
    });
  }

  withoutPauses<Result>(work: () => Result): Result {
    this.post('Debugger.setSkipAllPauses', { skip: true });
    try {
      return work();
    } finally {
      this.post('Debugger.setSkipAllPauses', { skip: false });
    }
  }

  stop(): void {
    this.session.disconnect();
  }

  private follow(): void {
    clearTimeout(this.rest?.timer);
    this.rest = undefined;
    this.throws.renew();
    // One by one, so that no more than one tree is held.
    for (const scriptId of this.scripts.known.keys()) this.arm(scriptId);
    this.post('Debugger.setPauseOnExceptions', { state: 'all' });
  }

  /** A compiler's flood ends as the user's code loads, and then nothing was missed. */
  private admitRest(): void {
    if (this.rest) this.host.record({ kind: 'unobserved', what: BACKED_OFF });
  }

  private take({ scriptId, url, hash, startLine, startColumn, sourceMapURL, hasSourceURL }: Script & Parsed): void {
    if (url.startsWith('node:')) this.builtIns.add(scriptId);
    // An inline map is as large as its script, which has it anyway.
    const map = sourceMapURL?.startsWith('data:') ? 'data:' : sourceMapURL;
    const loadedAt = this.isListing ? performance.timeOrigin : this.host.now();
    const script = { scriptId, url, hash, startLine, startColumn, sourceMapURL: map, loadedAt };
    if (!mayBeOwn(script) || !this.scripts.add(script)) return;
    const isLatest = Number(scriptId) > Number(this.evaluated.get(url) ?? 0);
    if (hasSourceURL && map === 'data:' && path.isAbsolute(url) && isLatest) this.evaluated.set(url, scriptId);
    if (this.isListing) return;
    if (this.rest?.isTooling) this.follow();
    else if (!this.rest) this.arm(scriptId);
    this.place(scriptId, this.watches);
  }

  /** Ahead of any throw, since Node 20 does not pause at a library's. */
  private arm(scriptId: string): void {
    const catches = this.run(this.throws.arm([scriptId]));
    this.run(this.dropped.arm(scriptId));
    const script = this.scripts.known.get(scriptId);
    if (HIDES_LIBRARY_THROWS && script && !this.opening.has(script)) {
      this.opening.add(script);
      this.run(this.blackbox.openAt(catches.flatMap(({ blindFrom }) => blindFrom ?? [])));
    }
    if (!catches.some(({ site, parameter }) => site.isHandler && !parameter)) return;
    const { catcher } = this;
    wrap(Promise.prototype, 'catch', (original) => {
      return function (handler) {
        if (typeof handler !== 'function' || handler.length > 0) return original.call(this, handler);
        return original.call(this, (error: unknown) => catcher.handing(error, handler as () => unknown));
      };
    });
  }

  private place(scriptId: string, watches: Watch[]): void {
    const wanted = watches.filter(({ file }) => !OTHER_LANGUAGE.test(file));
    if (wanted.length === 0) return;
    const { loadedAt = 0 } = this.scripts.known.get(scriptId) ?? {};
    const sources = withoutEdited(this.sourcesOf(scriptId), loadedAt, this.host.now());
    for (const { id } of this.run(this.points.add(scriptId, sources, wanted)))
      this.host.announce({ kind: 'watched', watch: id });
  }

  private serve(given: Pause): void {
    const pause = this.run(this.dropped.serve(this.run(this.blackbox.serve(given))));
    const hits = [...this.hits.values()];
    this.hits.clear();
    if (this.run(this.points.serve(pause))) return hits.forEach((hit) => this.host.record(hit));
    if (!this.throws.isOurs(pause)) return pause === given ? void this.run(muteStatement(pause)) : undefined;
    if (isAtException(pause.reason)) this.noteThrow(pause);
    const caller = pause.callFrames.find(({ location }) => !this.builtIns.has(location.scriptId));
    const isTooling = !this.scripts.known.has(caller?.location.scriptId ?? '');
    if (this.run(this.throws.serve(pause, isTooling ? TOOLING_COST : undefined))) return;
    if (isTooling) this.host.atEnd(() => this.admitRest());
    else this.host.announce(RESTING);
    this.host.outsideRequests(() => {
      const timer = setTimeout(() => safely(() => this.follow()), REST_MS);
      this.rest = { timer: timer.unref(), isTooling };
    });
  }

  private noteThrow({ reason, callFrames: [top] }: Pause): void {
    if (reason === 'promiseRejection') this.host.outsideRequests(() => this.settled.follow());
    const closes = this.scripts.known.has(top?.location.scriptId ?? '') ? undefined : this.blackbox.noteThrow();
    const close = (): void => safely(() => this.run(this.blackbox.close()));
    if (closes === 'atOnce') close();
    else if (closes) this.host.atEnd(close);
  }

  private tell({ error, site, at, values, expected }: Swallowed): void {
    const [caughtAt, thrownAt] = [site && this.frameAt(site.at), at && this.frameAt(at)];
    if (site ? !caughtAt : !thrownAt) return;
    const { message, frames } =
      error === undefined ? { message: UNNAMED_ERROR, frames: [] } : this.host.describe(error);
    const where = thrownAt ? { frames: [thrownAt, ...frames], values } : { frames };
    this.host.record({ kind: 'swallowed', message, ...where, caughtAt, expected });
  }

  private tellDropped(method: string, at: Spot): void {
    const frame = this.frameAt(at);
    if (frame) this.host.record({ kind: 'refused', message: neverRan(method), frames: [frame] });
  }

  /** In the source: a loader's script has the name of its file, and other lines. Undefined in a library. */
  private frameAt(spot: Spot): Frame | undefined {
    const frame = this.originOf(spot);
    return frame && { location: frame.location, line: frame.line };
  }

  private originOf(spot: Spot): Frame | undefined {
    const key = `${spot.scriptId} ${spot.lineNumber}:${spot.columnNumber}`;
    if (!this.origins.has(key)) this.origins.set(key, this.findOrigin(spot));
    return this.origins.get(key);
  }

  private findOrigin({ scriptId, lineNumber, columnNumber: column }: Spot): Frame | undefined {
    const { map, originals } = this.sourcesOf(scriptId);
    const needle = { line: lineNumber + 1, column };
    const found =
      map &&
      ([undefined, LEAST_UPPER_BOUND] as const)
        .map((bias) => originalPositionFor(map, { ...needle, bias }))
        .find(({ source }) => source);
    const location = originals[map ? map.resolvedSources.indexOf(found?.source ?? '') : 0]?.location;
    return location ? { location, line: found?.line ?? needle.line, column: (found?.column ?? column) + 1 } : undefined;
  }

  private sourcesOf(scriptId: string): Sources {
    const read = (): Sources | undefined => {
      const script = this.scripts.known.get(scriptId);
      if (script?.sourceMapURL !== 'data:') return script && sourcesOf(script, this.host.folder);
      const text = this.run(this.scripts.textOf(scriptId));
      return sourcesOf(
        {
          ...script,
          sourceMapURL: /data:\S+/.exec(text.slice(text.lastIndexOf('sourceMappingURL=data:')))?.[0],
        },
        this.host.folder,
      );
    };
    const sources = this.sources.get(scriptId) ?? safely(read) ?? { originals: [] };
    this.sources.set(scriptId, sources);
    return sources;
  }

  private run<Result>(exchange: Exchange<Result>): Result {
    let step = exchange.next();
    while (!step.done) step = exchange.next(step.value.map((message) => this.post(...message)));
    return step.value;
  }

  private post(method: string, params: object): unknown {
    let reply: unknown;
    if (isBlackboxing(method, params) && !this.blackbox.admits(params)) return reply;
    safely(() => this.session.post(method, params, (_, given) => (reply = given)));
    return reply;
  }
}

// Built to a file of its own, which the probe loads at its first trace.
import inspector from 'node:inspector';
import path from 'node:path';
import { types } from 'node:util';
import { isAtException } from '../../../../errors/catching/exchange.ts';
import { Breakpoints, type Exchange, type Reply, type ScriptHandle } from '../../../../errors/tracing/breakpoints.ts';
import { runsOf } from '../../../../errors/tracing/runs.ts';
import type { ProbeEvent, ProbeRecord } from '../../../../project/abilities/probe.ts';
import { RECORDER, type Mark } from '../../../../protocol/trace/marks.ts';
import { Recorder, Recording } from '../../../../protocol/trace/recorder.ts';
import { safely } from '../patch.ts';
import { mayBeOwn, planFor, type Parsed } from './server-plans.ts';

type Script = Parsed & ScriptHandle & { executionContextAuxData?: { isDefault?: boolean } };

/** Next takes a look at the clock during a render for a fault of the app. */
const NO_CLOCK = (): number => 0;
const REPEATS_AT_THROWS = parseInt(process.versions.v8) < 13;

/** Records the user's functions, request by request, through a session on this very thread. It opens no port. */
export class Tracer {
  private readonly session = new inspector.Session();
  private readonly breakpoints = new Breakpoints();
  private readonly recordings = new WeakMap<object, Recording>();
  /** What runs for no traced request is only counted, so that a hot function loses its breakpoints all the same. */
  private unheard = new Recording(() => {});
  private readonly unseen = new Set<string>();
  private waiting: Script[] | undefined = [];

  constructor(
    private readonly folder: string,
    requestNow: () => object | undefined,
  ) {
    if (inspector.url()) throw new Error('A real debugger would stop at our pauses.');
    const recording = (): Recording => this.recordings.get(requestNow() ?? this) ?? this.unheard;
    const recorder = new Recorder(recording, NO_CLOCK, types.isProxy, REPEATS_AT_THROWS);
    Object.defineProperty(globalThis, RECORDER, { value: recorder, configurable: true });
    this.session.connect();
    // It is told before the script runs.
    this.session.on('Debugger.scriptParsed', ({ params }) => safely(() => this.take(params as Script)));
    this.session.on('Debugger.paused', ({ params }) => {
      if (isAtException(params.reason)) recorder.threw();
      safely(() => this.drive(this.breakpoints.serve(params)));
      this.post('Debugger.resume', {});
    });
    this.post('Debugger.enable', { maxScriptsCacheSize: 0 });
    // The engine passes over a throw only where every session lets it. Breakpoints hold all the same.
    this.post('Debugger.setBlackboxPatterns', { patterns: ['^'], skipAnonymous: true });
    const { waiting = [] } = this;
    this.waiting = undefined;
    for (const script of waiting) this.take(script);
  }

  /** Gives the function that ends a request's recording. */
  follow(request: object): () => Pick<ProbeRecord, 'events' | 'dropped'> {
    const marks: Mark[] = [];
    const recording = new Recording((mark) => marks.push(mark));
    this.recordings.set(request, recording);
    this.unheard = new Recording(() => {});
    this.drive(this.breakpoints.restore());
    return () => {
      this.recordings.delete(request);
      const unseen = [...this.unseen].slice(0, 1).map((what): ProbeEvent => ({ kind: 'unobserved', what }));
      const events = [...runsOf(marks, this.breakpoints.functions), ...unseen];
      return { events, dropped: Number(recording.isFull) + this.breakpoints.leftOut };
    };
  }

  stop(): void {
    this.session.disconnect();
    Reflect.deleteProperty(globalThis, RECORDER);
  }

  private take(script: Script): void {
    if (!mayBeOwn(script)) return;
    if (this.waiting) return void this.waiting.push(script);
    const { scriptId, executionContextId, url } = script;
    const textOf = (): string =>
      (this.post('Debugger.getScriptSource', { scriptId }) as { scriptSource: string }).scriptSource;
    const plan = safely(() => planFor(script, this.folder, textOf));
    if (!plan) this.unseen.add(`a trace of ${path.basename(url)}, which could not be read`);
    // The recorder is not in such a context, as Next makes for the edge runtime.
    else if (plan.length > 0 && script.executionContextAuxData?.isDefault === false)
      this.unseen.add(`a trace of ${path.basename(plan[0]?.source.location ?? '')}, which runs in a sandbox`);
    else this.drive(this.breakpoints.add({ scriptId, executionContextId }, plan));
  }

  private drive(exchange: Exchange): void {
    for (let step = exchange.next(); !step.done;)
      step = exchange.next(step.value.map((message) => this.post(...message)));
  }

  private post(method: string, params: object): Reply | undefined {
    let reply: Reply | undefined;
    safely(() => this.session.post(method, params, (_, given) => (reply = given)));
    return reply;
  }
}

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Caller, Question } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import type { Job } from '../core/runner/job.ts';
import { duration } from '../core/text.ts';
import { within } from '../core/waiting.ts';
import type { Asking, CallContext, Image, Outcome, Reply } from './reply.ts';
import type { ToolCall } from './tool.ts';

const HEARTBEAT_MS = 2000;
const ANSWER_TIMEOUT_MS = 10 * 60_000;

/** A handler at work. It can outlive the request that began it: past the call budget, or across a question. */
export class RunningCall implements ToolCall {
  readonly caller: Caller;
  readonly jobs: Job[] = [];
  readonly images: Image[] = [];
  readonly startedAt = Date.now();
  readonly ask?: (question: Question) => Promise<string>;
  readonly finished: Promise<Reply>;
  asking?: Asking & { answer(text: string | undefined): void };
  /** Set once it has outlasted a request. */
  job?: Job;
  lastProgress?: string;
  readOnly?: boolean;
  private reply?: Reply;
  private mirrored = 0;
  private readonly controller = new AbortController();
  private readonly events = new EventEmitter().setMaxListeners(0);

  /** `work` never rejects. */
  constructor(
    readonly toolName: string,
    context: CallContext,
    work: (call: RunningCall) => Promise<Reply>,
  ) {
    this.caller = context.caller;
    if (context.canSample) this.ask = (question) => this.suspend(question);
    this.finished = work(this).then((reply) => {
      this.reply = reply;
      this.events.emit('outcome');
      return reply;
    });
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get isFinished(): boolean {
    return this.reply !== undefined;
  }

  progress(message: string): void {
    this.lastProgress = message;
    this.events.emit('progress', message);
    this.mirrorOutput();
  }

  /** Makes the output of this call's programs the output of its job. */
  mirrorOutput(): void {
    const { job } = this;
    if (!job) return;
    for (const child of this.jobs.slice(this.mirrored)) {
      for (const line of child.output.lines()) job.output.write('stdout', `${line}\n`);
      const stop = child.output.onChunk(({ stream, text }) => job.output.write(stream, text));
      void job.ended.then(stop);
    }
    this.mirrored = this.jobs.length;
  }

  attach(image: Image): void {
    this.images.push(image);
  }

  cancel(): void {
    this.controller.abort(new ToolError(`${this.toolName} was cancelled.`));
    this.asking?.answer(undefined);
  }

  /** Waits on behalf of one request. Undefined when the budget runs out or the request is cancelled first. */
  async watch({ signal, progress }: CallContext, budgetMs: number): Promise<Outcome | undefined> {
    const known = this.reply ?? this.asking;
    if (known) return known;
    const done = new AbortController();
    const leave = (): void => done.abort();
    const beat = (): void =>
      progress?.(`${this.lastProgress ?? this.toolName} (${duration(Date.now() - this.startedAt)})`);
    const heartbeat = setInterval(beat, HEARTBEAT_MS);
    if (progress) this.events.on('progress', progress);
    signal.addEventListener('abort', leave);
    if (signal.aborted) leave();
    await within(
      budgetMs,
      once(this.events, 'outcome', { signal: done.signal }).catch(() => {}),
    );
    leave();
    clearInterval(heartbeat);
    if (progress) this.events.off('progress', progress);
    signal.removeEventListener('abort', leave);
    return this.reply ?? this.asking;
  }

  private async suspend(question: Question): Promise<string> {
    this.signal.throwIfAborted();
    const answered = new Promise<string | undefined>((resolve) => {
      const answer = (text: string | undefined): void => {
        this.asking = undefined;
        resolve(text);
      };
      this.asking = { question, questionId: randomUUID(), answer };
    });
    this.events.emit('outcome');
    const text = await within(ANSWER_TIMEOUT_MS, answered);
    this.asking = undefined;
    this.signal.throwIfAborted();
    if (text === undefined) throw new ToolError("The client's model gave no answer.");
    return text;
  }
}

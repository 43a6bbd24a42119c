import { createHash } from 'node:crypto';
import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import type { Caller } from '../core/call.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import { withMaskNote } from '../core/secrets/patterns.ts';
import { clip, duration, lines } from '../core/text.ts';
import { Revisions } from '../source/revisions/revisions.ts';
import { Cutter } from './cut.ts';
import type { Host } from './host.ts';
import { isAsking, type CallContext, type Outcome, type Reply } from './reply.ts';
import { RunningCall } from './running-call.ts';
import type { Arguments, Tool } from './tool.ts';

const SLOW_CALLS_KEPT = 50;

/** The one way in, for every front end: validate, apply policy, run within the budget, mask, cap. */
export class Dispatcher {
  private readonly cutters = new WeakMap<Caller, Cutter>();
  private readonly running = new Map<RunningCall, { key: string }>();
  private readonly slowCalls = new BoundedMap<string, RunningCall>(SLOW_CALLS_KEPT);

  constructor(readonly host: Host) {}

  /** Never rejects: a failure is a reply with `isError`. */
  call(name: string, args: unknown, context: CallContext): Promise<Outcome> {
    return this.conclude(context, () => this.route(name, args, context));
  }

  /** Continues the call that asked a question. An undefined answer means that the client refused. */
  answer(questionId: string, text: string | undefined, context: CallContext): Promise<Outcome> {
    return this.conclude(context, async () => {
      const call = [...this.running.keys()].find(
        ({ asking, caller }) => asking?.questionId === questionId && caller === context.caller,
      );
      if (!call) throw new ToolError('That question is no longer open. Call the tool again.');
      call.asking?.answer(text);
      return this.follow(call, context);
    });
  }

  /** For a relay: runs another tool under the same policy. */
  async route(name: string, given: unknown, context: CallContext): Promise<Outcome> {
    const entry = (await this.host.catalog()).entry(name);
    const refusal = this.host.roster.refusal(name, this.host.settings);
    if (refusal) throw new ToolError(refusal);
    const { tool } = entry;
    const args = entry.parse(given);
    return tool.relay?.(args, this, context) ?? this.follow(await this.begin(tool, args, context), context);
  }

  /** For a relay: waits again for a call that turned into a job. Undefined unless it is this caller's. */
  rejoin(processId: string, context: CallContext): Promise<Outcome> | undefined {
    const call = this.slowCalls.get(processId);
    return call?.caller === context.caller ? this.follow(call, context) : undefined;
  }

  cutterOf(caller: Caller): Cutter {
    const cutter = this.cutters.get(caller) ?? new Cutter();
    this.cutters.set(caller, cutter);
    return cutter;
  }

  slowCall(processId: string): RunningCall | undefined {
    return this.slowCalls.get(processId);
  }

  private async begin(tool: Tool, args: Arguments, context: CallContext): Promise<RunningCall> {
    const app = this.host.app();
    const key = createHash('sha1')
      .update(JSON.stringify([context.caller.id, tool.name, args]))
      .digest('hex');
    const twin = [...this.running].findLast(([call, about]) => call.job && about.key === key)?.[0];
    // Callers without a session cannot be told apart, and two strangers must not share one new tab.
    const opensTab = context.caller.sessionless && 'tab' in tool.input && args.tab === undefined;
    if (twin && !opensTab) {
      await app.use(Revisions).current();
      if (app.use(Revisions).lastEditAt.any <= twin.startedAt) return twin;
    }

    const call = new RunningCall(tool.name, context, (self) => this.execute(tool, args, app, self));
    this.running.set(call, { key });
    void call.finished.then(() => this.running.delete(call));
    return call;
  }

  private async execute(tool: Tool, args: Arguments, app: App, call: RunningCall): Promise<Reply> {
    call.readOnly = tool.effect === 'read';
    try {
      await this.host.tidy(app);
      const consequence = args.confirm === true ? undefined : await tool.confirm?.(args, app, call);
      if (consequence)
        throw new ToolError(`Refused: this would ${consequence}. To go ahead, repeat with confirm: true.`);
      const data = (await tool.run?.(args, app, call)) as object;
      const masker = await app.redactor.quickMasker(tool.shows);
      const worded = tool.text?.(data, args) ?? '';
      const text =
        typeof worded === 'string'
          ? masker.text(worded)
          : lines(masker.text(worded.text), this.cutterOf(call.caller).keep(masker.text(worded.rest), worded.restIs));
      const wantsData = this.host.structured;
      return {
        text: tool.shows === 'source' ? withMaskNote(text) : text,
        data: wantsData ? masker.data(data) : undefined,
        images: call.images,
        isError: tool.failed?.(data),
      };
    } catch (error) {
      return this.failure(call.signal.aborted ? call.signal.reason : error);
    }
  }

  private async follow(call: RunningCall, context: CallContext): Promise<Outcome> {
    const outcome = await call.watch(context, this.host.settings.callBudgetMs);
    if (outcome) return outcome;
    // Cancelling a wait for a job leaves the job; stop_process ends that.
    if (context.signal.aborted && !call.job) {
      call.cancel();
      return { text: `${call.toolName} was cancelled.`, isError: true };
    }
    const processId = this.asJob(call);
    const doing = call.lastProgress ? ` (${clip(call.lastProgress, 100)})` : '';
    const text = lines(
      `${call.toolName} is still running after ${duration(Date.now() - call.startedAt)}${doing}, as processId ${processId}.`,
      `For its reply: get_process_logs {processId: "${processId}", wait: true}`,
    );
    return { text: await this.masked(text), data: { processId, status: 'running' } };
  }

  private asJob(call: RunningCall): string {
    if (call.job) return call.job.id;
    const job = this.host.app().runner.track({
      label: `${call.toolName} call`,
      halt: async (force) => {
        call.cancel();
        await Promise.all(call.jobs.map((child) => child.stop({ force })));
        job.finish({ exitCode: null });
      },
    });
    call.job = job;
    call.mirrorOutput();
    void call.finished.then(() => job.finish({ exitCode: null }));
    this.slowCalls.set(job.id, call);
    return job.id;
  }

  private async conclude({ caller }: CallContext, work: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await work().catch((error: unknown) => this.failure(error));
    if (isAsking(outcome)) {
      const prompt = this.host.app().redactor.masker('source').text(outcome.question.prompt);
      return { questionId: outcome.questionId, question: { ...outcome.question, prompt } };
    }
    const warnings = this.host.takeWarnings().map((warning) => `warning: ${warning}`);
    return {
      ...outcome,
      text: this.cutterOf(caller).fit(lines(outcome.text, warnings), this.host.settings.maxOutputChars),
    };
  }

  private async failure(error: unknown): Promise<Reply> {
    if (error instanceof ToolError) return { text: await this.masked(error.message), isError: true };
    const stack = error instanceof Error ? (error.stack ?? error.message) : String(error);
    process.stderr.write(`${await this.masked(stack)}\n`);
    const text = `Unexpected failure: ${clip(messageOf(error), 1000)}\nThe server's stderr has the stack trace.`;
    return { text: await this.masked(text), isError: true };
  }

  private async masked(text: string): Promise<string> {
    return (await this.host.appIfOpen()?.redactor.quickMasker())?.text(text) ?? text;
  }
}

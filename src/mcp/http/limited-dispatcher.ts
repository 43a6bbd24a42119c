import { counted } from '../../core/text.ts';
import { Dispatcher } from '../../toolkit/dispatcher.ts';
import type { CallContext, Outcome } from '../../toolkit/reply.ts';

/** Refuses a call beyond the limit as a tool error, which reaches the model on every transport. */
export class LimitedDispatcher extends Dispatcher {
  private answering = 0;

  override async call(name: string, args: unknown, context: CallContext): Promise<Outcome> {
    const limit = this.host.settings.maxConcurrentCalls;
    if (this.answering >= limit) {
      const cause = `the server is busy with ${counted(limit, 'call')}, its limit (--max-concurrent-calls)`;
      return { text: `Not run: ${cause}. Repeat the call in a moment.`, isError: true };
    }
    this.answering++;
    try {
      return await super.call(name, args, context);
    } finally {
      this.answering--;
    }
  }
}

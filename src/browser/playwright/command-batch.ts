import type { CommandName } from '../../protocol/commands.ts';
import type { CommandRequest } from '../../protocol/runtime.ts';

export interface Evaluation {
  result: { value?: unknown; objectId?: string };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

/** Those that an action sends without waiting for one another. */
export const BATCHED = new Set<CommandName>([
  'watchChanges',
  'fill',
  'restsAtOnce',
  'endAction',
  'takeSymptoms',
  'takeChanges',
  'about',
  'snapshot',
]);

export const expressionOf = (request: CommandRequest): string => `window.__webdev?.run(${JSON.stringify(request)})`;

/** Sends the commands of one moment as one message. Under the debugger, each message costs more than such a command. */
export class CommandBatch {
  private waiting: { request: CommandRequest; answer(evaluation: Promise<Evaluation>): void }[] = [];

  constructor(private readonly evaluate: (expression: string) => Promise<Evaluation>) {}

  add(request: CommandRequest): Promise<Evaluation> {
    if (this.waiting.length === 0) setImmediate(() => this.send());
    return new Promise((answer) => this.waiting.push({ request, answer }));
  }

  /** Comes before any other command, so that the page gets them all in their order. */
  send(): void {
    const all = this.waiting.splice(0);
    if (all.length < 2) return all[0]?.answer(this.evaluate(expressionOf(all[0].request)));
    const sent = this.evaluate(`window.__webdev?.runAll(${JSON.stringify(all.map(({ request }) => request))})`);
    for (const [index, { answer }] of all.entries())
      answer(
        sent.then((whole) => ({ ...whole, result: { value: (whole.result.value as unknown[] | undefined)?.[index] } })),
      );
  }
}

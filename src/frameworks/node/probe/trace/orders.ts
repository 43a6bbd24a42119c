import { channelFolder, orders, refreshOrders, write } from '../channel.ts';
import { safely } from '../patch.ts';
import { contexts, storyListeners, type Story } from '../story.ts';
import type { Tracer } from './tracer.ts';

/** No request may come to find that a trace is over, and until then the app runs slower. */
const CHECK_MS = 250;
/** With its parser, it is larger than the rest of the probe. */
const TRACER_FILE = './node-tracer.cjs';

let tracer: Tracer | undefined;
let timer: NodeJS.Timeout | undefined;

function stopIfOver(): void {
  if (orders().trace) return;
  clearInterval(timer);
  safely(() => tracer?.stop());
  tracer = timer = undefined;
}

function begin(story: Story): void {
  if (tracer) stopIfOver();
  if (!orders().trace || !story.isTold) return;
  if (!tracer) {
    tracer = safely(
      () =>
        new (require(TRACER_FILE) as typeof import('./tracer.ts')).Tracer(
          channelFolder(),
          () => contexts.getStore()?.story,
        ),
    );
    timer ??= contexts.exit(() => setInterval(() => refreshOrders() && stopIfOver(), CHECK_MS).unref());
  }
  const take = safely(() => tracer?.follow(story));
  if (!take) return story.add({ kind: 'unobserved', what: 'a trace, since the debugger is not free' });
  // A handler goes on after it has answered: `return res.json(…)` has yet to return.
  story.endsLater = (ending) =>
    setImmediate(() => write({ id: story.id, time: story.time, ...ending, ...safely(take) }));
}

export function traceOnOrder(): void {
  storyListeners.begin.add(begin);
}

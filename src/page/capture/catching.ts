import { Catcher, UNNAMED_ERROR, type Swallowed } from '../../protocol/caught/catcher.ts';
import type { Spot } from '../../protocol/caught/sites.ts';
import { INPUT_KINDS } from '../../protocol/runtime.ts';
import { valueText } from '../../protocol/trace/value-text.ts';
import { epochTime, microtask, startTimer } from '../natives.ts';
import { isError } from '../serialize.ts';
import type { Activity } from '../settle/activity.ts';
import { framesOf } from '../stack.ts';
import { formatValue } from './format.ts';
import type { Outbox } from './outbox.ts';

const MODIFIER = /^(?:Shift|Control|Alt|Meta)$/;
const reader = { isProxy: () => false, peeked: new WeakMap<object, unknown>() };

const frameAt = ({ url, lineNumber, columnNumber }: Spot): string =>
  `    at ${url}:${lineNumber + 1}:${columnNumber + 1}`;

/** The page's half of what the driver's debugger does. Without one, nothing calls it. */
export function captureCatches(outbox: Outbox, activity: Activity): Catcher {
  function swallowed({ error, site, at, values, expected }: Swallowed): void {
    const message = error === undefined ? UNNAMED_ERROR : formatValue(error);
    const stack = [at && frameAt(at), isError(error) && framesOf(error)].filter(Boolean).join('\n');
    const [time, { causedAt }, caughtStack] = [epochTime(), activity, frameAt(site.at)];
    outbox.send({ type: 'note', kind: 'swallowed', time, causedAt, message, stack, caughtStack, values, expected });
  }

  for (const type of [...INPUT_KINDS, 'drop'] as const) {
    const note = (event: Event): void => {
      if (event.isTrusted && !MODIFIER.test((event as KeyboardEvent).key ?? ''))
        activity.lastInput = type === 'drop' ? 'pointerup' : type;
    };
    addEventListener(type, note, true);
  }
  return new Catcher({
    microtask,
    afterwards: (work) => startTimer(work),
    textOf: (value) => valueText(reader, value),
    swallowed,
    watched: (watch, values) => outbox.send({ type: 'watched', time: epochTime(), watch, values }),
  });
}

import facts from 'virtual:facts';
import { Catcher, UNNAMED_ERROR, type Swallowed } from '../../protocol/caught/catcher.ts';
import type { Spot } from '../../protocol/caught/sites.ts';
import { INPUT_BINDING, INPUT_KINDS } from '../../protocol/runtime.ts';
import { valueText } from '../../protocol/trace/value-text.ts';
import { epochTime, microtask, startTimer } from '../natives.ts';
import { isError } from '../serialize.ts';
import type { Activity } from '../settle/activity.ts';
import { framesOf } from '../stack.ts';
import { formatValue } from './format.ts';
import type { Outbox } from './outbox.ts';

const reader = { isProxy: () => false, peeked: new WeakMap<object, unknown>() };

const frameAt = ({ url, lineNumber, columnNumber }: Spot): string =>
  `    at ${url}:${lineNumber + 1}:${columnNumber + 1}`;

/** The page's half of what the driver's debugger does. Without one, nothing calls it. */
export function captureCatches(outbox: Outbox, activity: Activity): { catcher: Catcher; tellStrays(): void } {
  const due: (() => void)[] = [];

  function swallowed({ error, site, at, values, expected }: Swallowed): void {
    const message = error === undefined ? UNNAMED_ERROR : formatValue(error);
    const stack = [at && frameAt(at), isError(error) && framesOf(error)].filter(Boolean).join('\n');
    const [time, { causedAt }, caughtStack] = [epochTime(), activity, site && frameAt(site.at)];
    outbox.send({ type: 'note', kind: 'swallowed', time, causedAt, message, stack, caughtStack, values, expected });
  }

  for (const type of [...INPUT_KINDS, 'drop'] as const) {
    const note = (event: Event): void => {
      const confirm = (window as { [INPUT_BINDING]?: (kind: string) => void })[INPUT_BINDING];
      if (event.isTrusted) confirm?.(type === 'drop' ? 'pointerup' : type);
    };
    // Marked, so that it is not taken for the app's when a click does nothing.
    addEventListener(type, Object.assign(note, { isOurs: true }), true);
  }
  const catcher = new Catcher({
    controlFlow: facts.controlFlow,
    microtask,
    afterwards: (work) => startTimer(work),
    atEnd: (work) => due.push(work),
    textOf: (value) => valueText(reader, value),
    swallowed,
    watched: (watch, values) => outbox.send({ type: 'watched', time: epochTime(), watch, values }),
  });
  return { catcher, tellStrays: () => due.splice(0).forEach((work) => work()) };
}

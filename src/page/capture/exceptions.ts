import type { Catcher } from '../../protocol/caught/catcher.ts';
import type { ExceptionEvent } from '../../protocol/events.ts';
import { isCompiling } from '../inline-script.ts';
import { epochTime } from '../natives.ts';
import { isError } from '../serialize.ts';
import type { Activity } from '../settle/activity.ts';
import { deepenStacks, framesOf } from '../stack.ts';
import { formatValue } from './format.ts';
import type { Outbox } from './outbox.ts';
import { currentOwners } from './owners.ts';
import { reported } from './workers.ts';

/** Numbers do not tell a flood's messages apart, but the same message from another line is another error. */
const lettered = (place = ''): string => place.slice(-40).replace(/\d/g, (digit) => 'ghijklmnop'.charAt(Number(digit)));

export function captureExceptions(outbox: Outbox, activity: Activity, catcher: Catcher): void {
  deepenStacks();

  function record(event: Event, kind: ExceptionEvent['kind'], thrown: unknown, place?: string): void {
    catcher.noteReported([thrown]);
    const time = epochTime();
    const causedAt = kind === 'rejection' ? activity.rejectionCausedAt : activity.causedAt;
    const message = formatValue(thrown);
    const owners = currentOwners();
    const kept = outbox.offer('exception', message.slice(0, 200) + lettered(place), false, () => () => {
      const frames = isError(thrown) ? framesOf(thrown) : undefined;
      return {
        type: 'exception',
        time,
        causedAt,
        kind,
        message,
        stack: (frames ?? place ?? '') + owners || undefined,
        values: catcher.valuesOf(thrown),
        count: 1,
      };
    });
    // All that a page is told of another origin's error. A driver pairs it with the browser's account, which is next.
    if (message === 'Script error.') outbox.flush();
    // Keeps a flood out of the browser's console, which would pass every one on to the driver.
    if (!kept && !outbox.echoAll) event.preventDefault();
  }

  addEventListener('error', (event) => {
    if (!(event instanceof ErrorEvent) || isCompiling()) return;
    const place = event.filename ? `    at ${event.filename}:${event.lineno}:${event.colno}` : undefined;
    record(event, 'error', event.error ?? event.message.replace(/^Uncaught /, ''), place);
  });
  // Marked, so that it is not taken for the app's when a click does nothing.
  const noteInput = Object.assign(() => activity.noteInput(), { isOurs: true });
  for (const type of ['pointerdown', 'click', 'keydown', 'input', 'submit']) addEventListener(type, noteInput, true);
  addEventListener('unhandledrejection', (event) => {
    if (!reported.has(event.reason as object)) record(event, 'rejection', event.reason);
  });
}

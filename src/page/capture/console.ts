import type { Catcher } from '../../protocol/caught/catcher.ts';
import type { ConsoleLevel } from '../../protocol/events.ts';
import { epochTime, microtask } from '../natives.ts';
import { isError } from '../serialize.ts';
import type { Activity } from '../settle/activity.ts';
import { framesOf } from '../stack.ts';
import { formatArguments, gistOf } from './format.ts';
import type { Outbox } from './outbox.ts';
import { currentOwners } from './owners.ts';

const LEVELS = {
  debug: 'debug',
  log: 'log',
  info: 'info',
  warn: 'warn',
  error: 'error',
  assert: 'error',
  trace: 'log',
  dir: 'log',
  table: 'log',
} as const satisfies Record<string, ConsoleLevel>;

export function captureConsole(outbox: Outbox, activity: Activity, catcher: Catcher): void {
  // Formatting reads the app's objects, whose getters may log in turn.
  let formatting = false;
  function format(args: unknown[]): string {
    formatting = true;
    try {
      return formatArguments(args);
    } catch {
      return '[unreadable]';
    } finally {
      formatting = false;
    }
  }

  function record(level: ConsoleLevel, args: unknown[]): boolean {
    if (formatting) {
      // A script that is stopped in the middle of formatting runs no `finally`.
      microtask(() => (formatting = false));
      return false;
    }
    const fault = catcher.faultIn(args);
    catcher.noteReported(args);
    const weight = fault ? 'error' : level;
    const serious = weight === 'warn' || weight === 'error';
    const { gist, exact } = gistOf(args);
    return outbox.offer(serious ? weight : 'log', level + gist, exact, () => {
      const [time, causedAt] = [epochTime(), serious ? activity.causedAt : undefined];
      const call = serious ? new Error() : undefined;
      const owners = serious ? currentOwners(args) : '';
      return () => {
        const logged = call && (fault ?? args.find(isError));
        const frames = (logged && framesOf(logged)) ?? (call && framesOf(call));
        const stack = (frames ?? '') + owners || undefined;
        return {
          type: 'console',
          time,
          causedAt,
          level,
          text: format(args),
          stack,
          values: catcher.valuesOf(logged),
          isFault: fault && true,
          count: 1,
        };
      };
    });
  }

  for (const method of Object.keys(LEVELS) as (keyof typeof LEVELS)[]) {
    const native = console[method].bind(console) as (...args: unknown[]) => void;
    console[method] = (...args: unknown[]): void => {
      if (method === 'assert' && args[0]) return;
      const shown = method === 'assert' ? assertionFailure(args.slice(1)) : args;
      if ((record(LEVELS[method], shown) && outbox.echo) || outbox.echoAll) native(...args);
    };
  }
}

function assertionFailure([first, ...rest]: unknown[]): unknown[] {
  if (first === undefined) return ['Assertion failed'];
  return typeof first === 'string' ? [`Assertion failed: ${first}`, ...rest] : ['Assertion failed:', first, ...rest];
}

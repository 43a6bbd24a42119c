import { startTimer, stopTimer } from '../natives.ts';
import { calledByTooling } from '../stack.ts';
import type { Activity } from './activity.ts';

type Callback = (...args: unknown[]) => unknown;

/** A shorter timer is not worth a stack trace to learn whose it is. */
const NOTICEABLE_MS = 20;

/** Reports timers to the activity: a one-shot may be worth waiting for, an interval never is. */
export function trackTimers(activity: Activity): void {
  const startInterval = window.setInterval.bind(window);
  const endings = new Map<number | undefined, () => void>();
  function end(id: number | undefined): void {
    endings.get(id)?.();
    endings.delete(id);
  }

  window.setTimeout = function setTimeout(handler, delay, ...args: unknown[]): number {
    if (typeof handler !== 'function') return startTimer(handler, delay);
    const source = (): string => Function.prototype.toString.call(handler);
    const delayMs = Math.max(Number(delay) || 0, 0);
    const tooling = delayMs >= NOTICEABLE_MS && calledByTooling(new Error());
    const task = tooling ? activity.background(window) : activity.timer(window, delayMs, source);
    const id = startTimer(() => {
      task.resume();
      end(id);
      (handler as Callback).apply(window, args);
    }, delay);
    const passed = tooling ? undefined : activity.upcoming.add(delayMs);
    endings.set(id, () => {
      task.finish();
      passed?.();
    });
    return id;
  };

  window.setInterval = function setInterval(handler, delay, ...args: unknown[]): number {
    if (typeof handler !== 'function') return startInterval(handler, delay);
    const task = activity.background(window);
    let unfinished = false;
    const id = startInterval(() => {
      // Only a tick that a driver had to stop skips its `finally`. Running it again would freeze the page again.
      if (unfinished) return stopTimer(id);
      unfinished = true;
      try {
        task.resume();
        (handler as Callback).apply(window, args);
      } finally {
        unfinished = false;
      }
    }, delay);
    if (!calledByTooling(new Error())) endings.set(id, activity.upcoming.add(Number(delay) || 0));
    return id;
  };

  // Either function clears either kind of timer.
  window.clearTimeout = window.clearInterval = function clearTimeout(id): void {
    end(id);
    stopTimer(id);
  };
}

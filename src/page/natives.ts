/** The browser's own functions, taken before we wrap them and before the app can fake them. */
export const startTimer = window.setTimeout.bind(window);
export const stopTimer = window.clearTimeout.bind(window);
export const requestFrame = window.requestAnimationFrame.bind(window);
export const nativeFetch = window.fetch.bind(window);
export const microtask = window.queueMicrotask.bind(window);
export const now = performance.now.bind(performance);
export const epochTime = Date.now.bind(Date);

/** Resolves when `start` calls back or the time is up, whichever is first; true if it called back. */
export function within(limitMs: number, start: (done: () => void) => void): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = startTimer(() => resolve(false), limitMs);
    start(() => {
      stopTimer(timer);
      resolve(true);
    });
  });
}

/**
 * The engine notices a request to stop a script when a script function is entered, but hardly ever in a loop that
 * only calls the browser's own. These wrappers are what lets a driver end `for (;;) alert()`.
 */
export function makeDialogsInterruptible(): void {
  for (const name of ['alert', 'confirm', 'prompt'] as const) {
    const native = window[name].bind(window) as (...args: unknown[]) => unknown;
    Object.assign(window, { [name]: (...args: unknown[]): unknown => native(...args) });
  }
}

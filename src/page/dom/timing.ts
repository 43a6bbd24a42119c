/** A background tab draws no frames, so a timer stands in. */
const LONGEST_FRAME_MS = 100;
const POLL_MS = 10;

export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, LONGEST_FRAME_MS);
  });
}

/** Lets the app render what an event caused. Unlike a timer, a message is not delayed in a background tab. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** The first truthy result of the check, or undefined at the deadline. */
export async function until<Result>(check: () => Result, timeoutMs: number): Promise<Result | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const started = performance.now();
    const result = check();
    if (result) return result;
    const now = performance.now();
    if (now >= deadline) return undefined;
    // A check that is slow on a huge page must leave the app most of the time.
    await new Promise((resolve) =>
      setTimeout(resolve, Math.min(deadline - now, Math.max(POLL_MS, 3 * (now - started)))),
    );
  }
}

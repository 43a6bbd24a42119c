const CHECK_EVERY_MS = 10_000;
const SLACK_BYTES = 20 * 2 ** 20;

/** Through the inspector, since changing V8's flags would void the compiled code that a start relies on. */
async function collectGarbage(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // V8 holds a lock on the session while it answers.
  setImmediate(() => session.disconnect());
}

/** On a machine with much memory, V8 lets garbage grow to several times the live heap. A server beside an editor must not. */
export function keepHeapTrim(): void {
  let trimmed = process.memoryUsage().heapTotal;
  const timer = setInterval(() => {
    if (process.memoryUsage().heapTotal < trimmed + SLACK_BYTES) return;
    collectGarbage().then(
      () => (trimmed = process.memoryUsage().heapTotal),
      // This Node was built without an inspector.
      () => clearInterval(timer),
    );
  }, CHECK_EVERY_MS).unref();
}

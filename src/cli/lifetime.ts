import { constants } from 'node:os';
import type { Launch } from '../core/settings/launch.ts';
import { within } from '../core/waiting.ts';
import { Host } from '../toolkit/host.ts';
import { keepHeapTrim } from './trim-heap.ts';

/** After this the watchdog finishes the job. */
const SHUTDOWN_MS = 15_000;
export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
export const KILLED_BY_SIGNAL = 128;

/** Resolves when a signal asks us to end, with the exit code that a shell gives to that signal. */
export function signalled(): Promise<number> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve(KILLED_BY_SIGNAL + constants.signals[signal]));
  });
}

export function newHost(launch: Launch): Host {
  return new Host(launch, async () => (await import('../tools/index.ts')).catalog, process.cwd());
}

/** Lends a Host to `work`, and afterwards ends all that was started. */
export async function withHost<Result>(launch: Launch, work: (host: Host) => Promise<Result>): Promise<Result> {
  const host = newHost(launch);
  // A stray failure in a listener must not take the user's dev servers and tabs down with it.
  const report = (error: unknown): void => {
    const text = error instanceof Error ? (error.stack ?? error.message) : String(error);
    process.stderr.write(`web-dev-mcp: ${host.appIfOpen()?.redactor.masker().text(text) ?? text}\n`);
  };
  process.on('unhandledRejection', report).on('uncaughtException', report);
  keepHeapTrim();
  try {
    return await work(host);
  } finally {
    await within(SHUTDOWN_MS, host.dispose());
  }
}

import type { CommandReply } from '../protocol/runtime.ts';
import { PageError } from './dom/page-error.ts';
import { lastRef, startRefsAt } from './dom/refs.ts';

/** Calls a function with arguments that came as JSON, which has turned each undefined into null. */
export function callWith(command: unknown, args: unknown[]): unknown {
  return (command as (...given: unknown[]) => unknown)(...args.map((argument) => argument ?? undefined));
}

/** What `run` gives or throws, as a driver is told of it. `usedRefs` is the last ref that the driver knows of. */
export async function replyTo(usedRefs: number, busy: boolean, run: () => unknown): Promise<CommandReply> {
  if (usedRefs > lastRef()) startRefsAt(usedRefs);
  try {
    return { value: await run(), lastRef: lastRef() };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { error: { message, expected: error instanceof PageError, busy }, lastRef: lastRef() };
  }
}

import facts from 'virtual:facts';
import { matchesAny } from '../protocol/page-facts.ts';
import { cut } from './serialize.ts';

const MAX_FRAMES = 50;
const MAX_LINE = 1000;

/** However this script was delivered, its frames carry the address that it has in a stack of its own. */
const ownUrl = /([a-z-]+:\/\/\S+?):\d+:\d+/.exec(new Error().stack ?? '')?.[1];

/** The default of ten frames often ends inside a framework, before the app's own. */
export function deepenStacks(): void {
  const { stackTraceLimit } = Error as { stackTraceLimit?: number };
  if (stackTraceLimit !== undefined && stackTraceLimit < MAX_FRAMES)
    Object.assign(Error, { stackTraceLimit: MAX_FRAMES });
}

/** The frames of an error without this script's, or undefined if none are left. */
export function framesOf(error: Error): string | undefined {
  const frames = framesIn(error).filter((frame) => !isOurs(frame));
  return (
    frames
      .slice(0, MAX_FRAMES)
      .map((frame) => cut(frame, MAX_LINE))
      .join('\n') || undefined
  );
}

/** Whether the function that made this error was called by this script or by a framework's development overlay. */
export function calledByTooling(error: Error): boolean {
  const caller = framesIn(error)[1] ?? '';
  return isOurs(caller) || matchesAny(facts.overlayScripts, caller);
}

function framesIn({ stack }: Error): string[] {
  return typeof stack === 'string' ? stack.split('\n').filter((line) => /^\s+at |@.*:\d+:\d+$/.test(line)) : [];
}

function isOurs(frame: string): boolean {
  return ownUrl !== undefined && frame.includes(ownUrl);
}

import { cut } from '../serialize.ts';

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
  const lines = typeof error.stack === 'string' ? error.stack.split('\n') : [];
  const frames = lines.filter((line) => /^\s+at |@.*:\d+:\d+$/.test(line) && !(ownUrl && line.includes(ownUrl)));
  return (
    frames
      .slice(0, MAX_FRAMES)
      .map((frame) => cut(frame, MAX_LINE))
      .join('\n') || undefined
  );
}

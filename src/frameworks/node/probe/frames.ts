import type { Frame } from '../../../core/frame.ts';
import { parseStack } from '../../../errors/frames/javascript.ts';
import { isObject, safely } from './patch.ts';

const DEPTH = { searched: 60, kept: 16 };
const LIBRARY = /^node:|[\\/]node_modules[\\/]/;

/** False for Node, the probe and packages. A bundle may still hold a library, which only its source map tells. */
export function mayBeOwn(location: string | null | undefined): boolean {
  return !!location && location !== __filename && !LIBRARY.test(location);
}

/** The app never sees the two settings changed: nothing of its runs in between. */
export function callSites(depth = DEPTH.searched): NodeJS.CallSite[] {
  const { stackTraceLimit, prepareStackTrace } = Error as { stackTraceLimit: number; prepareStackTrace: unknown };
  const holder: { stack?: unknown } = {};
  try {
    Object.assign(Error, { stackTraceLimit: depth, prepareStackTrace: (_: Error, sites: unknown) => sites });
    Error.captureStackTrace(holder, callSites);
    return Array.isArray(holder.stack) ? (holder.stack as NodeJS.CallSite[]) : [];
  } finally {
    Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  }
}

const blank = new Error();

/**
 * Set once the server listens. Gives frames of modules that Vite has evaluated the lines of their source. `isSure`: they
 * are as the engine has them.
 */
export const evaluated: { inSource?(frames: Frame[], isSure: boolean): Frame[] | undefined } = {};

function inSource(frames: Frame[], isSure: boolean): Frame[] {
  const format: unknown = Reflect.get(Error, 'prepareStackTrace');
  const mayBeMapped =
    process.sourceMapsEnabled || (typeof format === 'function' && format.name !== 'ErrorPrepareStackTrace');
  return (mayBeMapped ? undefined : safely(() => evaluated.inSource?.(frames, isSure))) ?? frames;
}

/** As the app's own errors would print them, so through whatever source maps its loader applies. */
export function framesAt(sites: NodeJS.CallSite[]): Frame[] {
  const own = sites.filter((site) => mayBeOwn(site.getScriptNameOrSourceURL())).slice(0, DEPTH.kept);
  if (own.length === 0) return [];
  const printed = safely((): unknown => Error.prepareStackTrace?.(blank, own));
  const frames = parseStack(
    typeof printed === 'string' ? printed : own.map((site) => `at ${site as unknown as string}`).join('\n'),
  );
  return own.some((site) => site.isEval()) ? inSource(frames, true) : frames;
}

/** The running stack and the functions that await it, without what is plainly a library's. */
export function framesHere(): Frame[] {
  return safely(() => framesAt(callSites())) ?? [];
}

export function framesOf(error: unknown): Frame[] {
  const stack = safely(() => isObject(error) && error.stack);
  if (typeof stack !== 'string') return [];
  const frames = parseStack(stack).filter(({ location }) => location !== __filename);
  // `ssrFixStacktrace` leaves the stack enumerable.
  return Object.prototype.propertyIsEnumerable.call(error, 'stack') ? frames : inSource(frames, false);
}

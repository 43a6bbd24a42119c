import { callSites } from '../frames.ts';
import { tellOnce } from '../once.ts';
import { blame, fromOrigin } from '../origins.ts';
import { isObject, safely, wrap, type Fields, type Method } from '../patch.ts';
import { storyListeners, type Origin } from '../story.ts';
import { fruitful } from './statement.ts';

// Prisma hands each operation to the tracer in one of these globals. Its statements go through a driver that we hook.
const GLOBALS = ['PRISMA_INSTRUMENTATION', 'V6_PRISMA_INSTRUMENTATION', 'V7_PRISMA_INSTRUMENTATION'] as const;

/** What Prisma does without a tracer. */
const IDLE_TRACER: Fields = {
  isEnabled: () => false,
  getTraceParent: () => '00-10-10-00',
  getActiveContext: () => undefined,
  createEngineSpan: () => undefined,
  dispatchEngineSpans: (_: unknown, logs: unknown[] = [], emit?: (log: unknown) => void) =>
    logs.forEach((log) => emit?.(log)),
  runInChildSpan: (_: unknown, work: () => unknown) => work(),
};

let hasSeenStatement = false;
/** The error that Prisma made where the user's code asked for the operation that is about to begin. */
let callsite: unknown;

export function watchPrismaCall(call: Fields): void {
  callsite = (call.callsite as Fields | undefined)?._error;
}

function withOrigin(runInChildSpan: Method): Method {
  return function (...args) {
    if (!isObject(args[0]) || args[0].name !== 'operation') return runInChildSpan.apply(this, args);
    const origin: Origin = { sites: [], madeAt: callsite };
    callsite = undefined;
    const result = fromOrigin(origin, () => runInChildSpan.apply(this, args));
    // Only from a promise's callback does V8 show the functions that await it.
    const placed = Promise.resolve().then(() => {
      origin.sites = safely(callSites) ?? [];
      return result;
    });
    return placed.then(
      (value) => {
        hasSeenStatement ||= fruitful.has(origin);
        if (!hasSeenStatement)
          tellOnce({ kind: 'unobserved', what: "SQL through Prisma's own engine or this adapter" });
        return value;
      },
      (error: unknown) => {
        blame(error, origin);
        return Promise.reject(error as Error);
      },
    );
  };
}

export function watchPrisma(): void {
  const globals = globalThis as Fields;
  if (!(GLOBALS[0] in globals))
    Object.defineProperty(globals, GLOBALS[0], { value: { helper: IDLE_TRACER }, configurable: true, writable: true });
  // The app may set a tracer of its own at any time.
  storyListeners.begin.add(() => {
    for (const name of GLOBALS) wrap((globals[name] as Fields | undefined)?.helper, 'runInChildSpan', withOrigin);
  });
}

import type { Spot } from '../../protocol/caught/sites.ts';

export type Message = [method: string, params: object];
/** Yields messages of the DevTools protocol and gets their replies, undefined for one that failed. Node answers at once, and a browser later. */
export type Exchange<Result = void> = Generator<Message[], Result, unknown[]>;

export interface Preview {
  overflow: boolean;
  properties: { name: string; type: string; subtype?: string; value?: string }[];
}

/** A value in the app, as the protocol describes it. */
export interface Remote {
  type: string;
  subtype?: string;
  className?: string;
  value?: unknown;
  unserializableValue?: string;
  description?: string;
  objectId?: string;
  preview?: Preview;
}

export interface PausedFrame {
  callFrameId: string;
  functionName: string;
  location: Pick<Spot, 'scriptId' | 'lineNumber'> & { columnNumber?: number };
  functionLocation?: PausedFrame['location'];
}

export interface Pause {
  reason: string;
  callFrames: PausedFrame[];
  hitBreakpoints?: string[];
  data?: object;
}

export const isAtException = (reason: string): boolean => reason === 'exception' || reason === 'promiseRejection';

export function* askAll<Reply>(method: string, all: object[]): Exchange<(Reply | undefined)[]> {
  return all.length === 0 ? [] : ((yield all.map((params) => [method, params])) as (Reply | undefined)[]);
}

export function* ask<Reply>(method: string, params: object): Exchange<Reply | undefined> {
  return (yield* askAll<Reply>(method, [params]))[0];
}

/** Lets exchanges share their round trips. */
export function* together<Result>(exchanges: Exchange<Result>[]): Exchange<Result[]> {
  let steps = exchanges.map((exchange) => exchange.next());
  while (steps.some(({ done }) => !done)) {
    const replies = yield steps.flatMap((step) => (step.done ? [] : step.value));
    steps = steps.map((step, at) =>
      step.done ? step : (exchanges[at]?.next(replies.splice(0, step.value.length)) ?? step),
    );
  }
  return steps.map(({ value }) => value as Result);
}

export function* removeBreakpoints(ids: Iterable<string>): Exchange {
  yield* askAll(
    'Debugger.removeBreakpoint',
    Array.from(ids, (breakpointId) => ({ breakpointId })),
  );
}

/** Removes breakpoints that have had their one pause, and gives that pause without them. The same pause if there are none. */
export function* withoutSpent(pause: Pause, spent: string[]): Exchange<Pause> {
  if (spent.length === 0) return pause;
  yield* removeBreakpoints(spent);
  return { ...pause, hitBreakpoints: pause.hitBreakpoints?.filter((id) => !spent.includes(id)) };
}

/** False unless the pause is at a `debugger` statement, which then pauses no more. */
export function* muteStatement({ callFrames: [top] }: Pause): Exchange<boolean> {
  if (!top) return true;
  const { location } = top;
  const range = { start: location, end: { ...location, columnNumber: (location.columnNumber ?? 0) + 1 } };
  const found = yield* ask<{ locations: { type?: string }[] }>('Debugger.getPossibleBreakpoints', range);
  if (found && !found.locations.some(({ type }) => type === 'debuggerStatement')) return false;
  yield* ask('Debugger.setBreakpoint', { location, condition: 'false' });
  return true;
}

import { ToolError } from './errors.ts';

/** A place in the one order of everything this process has seen: log output, page events, errors. */
export interface Moment {
  order: number;
  time: number;
}

let lastOrder = 0;

export function nextMoment(time = Date.now()): Moment {
  return { order: ++lastOrder, time };
}

/** Passed back as `since`, it selects what happens from now on. */
export function currentCursor(): string {
  return `c${lastOrder}`;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Turns a `since` argument, a cursor or a duration, into a test. Without one, everything passes. */
export function after(since: string | undefined): (moment: Moment) => boolean {
  if (since === undefined) return () => true;
  const order = /^c?(\d+)$/.exec(since)?.[1];
  if (order !== undefined && Number(order) <= lastOrder) return (moment) => moment.order > Number(order);
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(since) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs === undefined) {
    throw new ToolError(`since: "${since}" is neither a cursor from this server nor a duration such as 30s or 5m.`);
  }
  const start = Date.now() - Number(amount) * unitMs;
  return (moment) => moment.time >= start;
}

import type { ProbeEvent } from '../../../project/abilities/probe.ts';
import { isAwake, write } from './channel.ts';
import { epochTime } from './clock.ts';

const MOST_FACTS = 40;
const facts = new Map<string, ProbeEvent>();

/** For a fact about the whole process. One that is learnt before a server listens waits for that. */
export function tellOnce(event: ProbeEvent): void {
  const key = JSON.stringify(event);
  if (facts.has(key) || facts.size >= MOST_FACTS) return;
  facts.set(key, event);
  if (isAwake()) write({ time: epochTime(), events: [event] });
}

export function tellEarlyFacts(): void {
  if (facts.size > 0) write({ time: epochTime(), events: [...facts.values()] });
}

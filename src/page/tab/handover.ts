import type { Claim } from '../../protocol/broker.ts';
import type { PageEvent } from '../../protocol/events.ts';
import type { DialogAnswer } from '../../protocol/user-tab.ts';
import type { FeedEntry } from './hud/panel.ts';

/** What a tab remembers from one document to the next. */
export interface Memory {
  key: string;
  tabId?: string;
  claim?: Claim;
  /** A claim that the person has ended, which the broker may not have heard. */
  refusedClaim?: string;
  acting?: DialogAnswer;
  /** The URL that a form was posted to on the way out. */
  posted?: string;
  /** What happened under the claim and did not reach its agent. */
  unsent: PageEvent[];
  feed: FeedEntry[];
  narration?: string;
  collapsed?: boolean;
}

const NAME = '__webdevTab';

// The memory is in storage only between two documents. So the app never sees it there, clearing the storage does not
// lose it, and a duplicated tab does not inherit it. A page may be denied storage; it is then a new tab at each load.

export function handOver(memory: Memory): void {
  try {
    sessionStorage.setItem(NAME, JSON.stringify(memory));
  } catch {
    if (memory.unsent.length > 0) handOver({ ...memory, unsent: [] });
  }
}

export function takeOver(): Memory | undefined {
  try {
    const stored = sessionStorage.getItem(NAME);
    sessionStorage.removeItem(NAME);
    return stored ? (JSON.parse(stored) as Memory) : undefined;
  } catch {
    return undefined;
  }
}

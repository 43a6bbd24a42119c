/** What tabs and agents say to the broker, which passes messages between a tab and the agent that holds it. */
import { RESERVED_PREFIX } from './reports.ts';

/** The number changes when the messages do, so that an older bridge or broker is turned away rather than misread. */
export const TAB_PATH = `${RESERVED_PREFIX}tab-1`;
export const AGENT_PATH = `${RESERVED_PREFIX}agent-1`;
/** Answers 204 while a broker is there. */
export const PING_PATH = `${RESERVED_PREFIX}ping`;
/** Room for a screenshot or an upload. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/** The close code for a tab whose id another page has: it comes back with a new key. */
export const ID_TAKEN = 4001;

export const TAB_ID_PREFIX = 'user-';

export function isUserTabId(name: string): boolean {
  return name.startsWith(TAB_ID_PREFIX) && /^[\da-f]{6}$/.test(name.slice(TAB_ID_PREFIX.length));
}

export interface Claim {
  claimId: string;
  tabId: string;
  agentId: string;
  agentName: string;
  intent: string;
}

export interface ListedTab {
  tabId: string;
  url: string;
  title: string;
  /** False between two documents. A tab that nobody holds is not listed then. */
  connected: boolean;
  /** Held before the broker was restarted, and kept a moment for that agent. */
  reserved: boolean;
  claim?: Claim;
}

export type TabToBroker<Body> =
  /** `key` is the tab's secret, from which its id is made. `held` says that it was claimed when last connected. */
  | { type: 'hello'; key: string; held: boolean; url: string; title: string }
  | { type: 'about'; url: string; title: string; focused: boolean }
  | { type: 'take-back' }
  | { type: 'relay'; body: Body };

export type BrokerToTab<Body> = { type: 'state'; tabId: string; claim?: Claim } | { type: 'relay'; body: Body };

/** Each but `relay` is answered by a `tabs` message with the same `turn`. */
export type AgentToBroker<Body> =
  | { type: 'hello'; turn: number; origins: string[]; claim?: Claim }
  | { type: 'claim'; turn: number; claim: Claim }
  | { type: 'release'; turn: number }
  | { type: 'relay'; body: Body };

export type BrokerToAgent<Body> =
  /** The tab that the person used last comes first. */
  | { type: 'tabs'; turn?: number; tabs: ListedTab[]; pid: number; ageMs: number }
  | { type: 'taken-back'; claimId: string }
  | { type: 'relay'; body: Body };

const FIRST_RETRY_MS = 100;
export const LONGEST_RETRY_MS = 2000;

/** How long a tab or an agent waits before it connects again. */
export function retryDelay(failures: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS) * (0.75 + Math.random() / 4);
}

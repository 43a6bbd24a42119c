import type { Caller } from '../../core/call.ts';
import type { Moment } from '../../core/cursor.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';

/** What set a problem off. When the same thing happens again without it, the problem is fixed. */
export interface Trigger {
  key: string;
  /** A repeat may differ in what matters, as the same click does with other input, so it counts only after an edit. */
  needsEdit?: boolean;
}

/** One error, however often it was seen. */
export interface Problem {
  diagnostic: Diagnostic;
  /** The service or log that printed it. */
  service?: string;
  /** Whose tab saw it. What a build or a log tells has no owner, and is for everyone. */
  owner?: Caller;
  count: number;
  /** When it appeared, or came back after being fixed. */
  first: Moment;
  last: Moment;
  fixed?: Moment;
  triggers: Trigger[];
  /** A build check vouches for it at every look, so an edit does not make it stale. */
  verified?: boolean;
  /** It was in a log before we began to follow that. */
  historic?: boolean;
  /** For a failed request: what the server logged while it ran. */
  explanation?: Problem;
}

export interface Sighting extends Moment {
  problem: Problem;
  /** A reply has shown it, so that other tabs' replies need not. */
  told?: boolean;
}

export function isFor(caller: Caller | undefined, { owner }: { owner?: Caller }): boolean {
  return owner === undefined || owner === caller;
}

export function isBuild({ diagnostic }: Problem): boolean {
  return diagnostic.source === 'build';
}

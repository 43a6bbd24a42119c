import type { Diagnostic } from '../core/diagnostic.ts';
import type { Note } from '../core/note.ts';
import type { FailedRequest } from './failed-requests.ts';
import type { Write } from './server-side.ts';

export interface SeenError extends Diagnostic {
  count: number;
  /** Set for a server's error. Without `during`, the match with this action is by time alone. */
  service?: string;
  /** What a probe saw it in: `POST /api/notes`, `another request, GET /feed`, or `background work`. */
  during?: string;
}

/** What happened in and behind a page between two replies. */
export interface Effects {
  errors: SeenError[];
  failedRequests: FailedRequest[];
  /** The requests that changed data and passed. */
  writes: Write[];
  notes: Note[];
  /** What the watched lines held, or that they did not run. Only in an action's reply. */
  watched?: string[];
  /** That the page or a server ran a file as it was before an edit, and what to do. Only in an action's reply. */
  oldCode?: string[];
  /** Dialogs, popups, downloads, a stopped script, a lost browser. */
  notices: string[];
  warnings: number;
  /** Console messages and failures that were counted and not kept. */
  dropped: number;
  /** What a cap left out of the servers' logs: `12 errors in api's log`. */
  unread?: string[];
}

export function hasEffects({ errors, failedRequests, notices, notes }: Effects): boolean {
  return errors.length + failedRequests.length + notices.length + notes.length > 0;
}

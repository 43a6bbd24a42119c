import type { Caller } from '../../core/call.ts';
import type { Moment } from '../../core/cursor.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';

// What was observed. A fact is never changed, and every state is derived from them: see verdict.ts.

/** An error was seen. */
export interface Sighting extends Moment {
  /** The same for every sighting of one error. */
  key: string;
  diagnostic: Diagnostic;
  count: number;
  /** The service or log that printed it. */
  service?: string;
  /** Set if a probe saw it: the id and `POST /api/notes` of the request that it belongs to, or neither in the background. */
  request?: { id?: string; label?: string };
  /** Whose tab saw it. What a build or a log tells has no owner, and is for everyone. */
  owner?: Caller;
  /** A check vouches for it at every look, so an edit does not put it in doubt. */
  verified?: boolean;
  /** It was in a log before we began to follow that. */
  historic?: boolean;
  /** A failed request or a console message, of which a flood must not push out an exception. */
  isMinor?: boolean;
}

/** An error that an attempt met. */
export interface Blame {
  key: string;
  /**
   * `seen`: in the attempt's own page, reply, story or check. `logged`: by its service while it failed, which is a match by
   * time. `meanwhile`: by any service while it ran, which says next to nothing.
   */
  evidence: 'seen' | 'logged' | 'meanwhile';
  /** For a failed request: the key of the error that explains it. */
  cause?: string;
  /** The attempt sent this request, to an address that does not take it. Once that is put right, it is never sent again. */
  isMisaddressed?: boolean;
  /** The error with a place that only this attempt could give it. */
  placed?: Diagnostic;
  /** The code that threw it has been edited since it was loaded. */
  isOld?: boolean;
  /** How long after the attempt began it came, if that was after the attempt had ended. */
  lateMs?: number;
}

/** A repeat is a like one if it has every value that the attempt had. */
export type Circumstances = Partial<Record<'tab' | 'login' | 'screen' | 'mocks' | 'dialog' | 'requests', string[]>>;

/** A load, an action or a request ran to its end; or a check did, such as a build or a server's start. */
export interface Attempt extends Moment {
  /** What was tried, in words: `click button "Save" on /orders`, `POST /api/orders`. */
  subject: string;
  owner?: Caller;
  startedAt: number;
  errors: Blame[];
  /** It tests the present state of something, so its passing needs no edit. */
  isCheck?: boolean;
  circumstances?: Circumstances;
  /** What was typed or sent. Undefined where that is not known. */
  input?: string;
  /** Whether its input is all that it depends on besides the server, as with a load and unlike a click. */
  isRepeatable?: boolean;
  /** Up to when the page, and each server that does not follow edits, had the code. Default: its start. */
  loaded?: { page?: number; servers?: Record<string, number> };
  /** Why its having no error says nothing: `the build was broken`. */
  doubt?: string;
}

export interface Edit {
  file: string;
  at: number;
  isCode: boolean;
}

/** A tab left its page, and that page's timers with it. */
export interface Departure {
  tab: string;
  at: number;
}

export interface History {
  sightings: readonly Sighting[];
  attempts: readonly Attempt[];
  edits: readonly Edit[];
  departures: readonly Departure[];
}

export function isFor(caller: Caller | undefined, { owner }: { owner?: Caller }): boolean {
  return owner === undefined || owner === caller;
}

export function isBuild({ diagnostic }: { diagnostic: Diagnostic }): boolean {
  return diagnostic.source === 'build';
}

export function filesOf({ file, callers = [] }: Diagnostic): string[] {
  return [file, ...callers.map((caller) => caller.file)].flatMap((name) => name ?? []);
}

/** Dates, times, ids and other numbers that differ each time that the same thing goes wrong. */
const VARYING =
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{16,}\b|\d{4}-\d\d-\d\d|\d+:\d\d:\d\d(?:\.\d+)?|\d{6,}|\d+\.\d{4,}|\d+(?:\.\d+)? ?ms\b/gi;

export function withoutVarying(text: string): string {
  return text.replace(VARYING, '#');
}

/** By the text of the line rather than its number, so that an error stays itself when lines are added above it. */
export function keyOf({ source, message, file, excerpt, line }: Diagnostic, owner?: Caller): string {
  return JSON.stringify([source, withoutVarying(message), file, excerpt, source === 'build' && line, owner?.id]);
}

/** What a page reports, whichever driver carries it. Times are epoch milliseconds; stacks are raw, not yet mapped. */

export type ConsoleLevel = 'debug' | 'log' | 'info' | 'warn' | 'error';

interface Caused {
  /** If a timer or a request called the code back: when the action or load began that started that. */
  causedAt?: number;
}

export interface ConsoleEvent extends Caused {
  type: 'console';
  time: number;
  level: ConsoleLevel;
  /** Formatted as a console would, `%s` and `%o` filled in, bounded. */
  text: string;
  /** Warnings and errors only: the stack of a logged Error, else of the call. */
  stack?: string;
  /** Of the names in the line that threw a logged Error. */
  values?: Record<string, string>;
  /** It tells of a fault of the user's code, which makes it an error at any level. */
  isFault?: boolean;
  /** How many identical messages in a row this stands for. */
  count: number;
}

export interface ExceptionEvent extends Caused {
  type: 'exception';
  time: number;
  kind: 'error' | 'rejection';
  /** With the error's name: `TypeError: x is not a function`. */
  message: string;
  stack?: string;
  /** Of the names in the line that threw it. */
  values?: Record<string, string>;
  count: number;
}

/** Messages that were counted and not kept, in a flood. */
export interface DroppedEvent {
  type: 'dropped';
  time: number;
  count: number;
}

export interface StreamMessage {
  /** Since the request was sent. */
  afterMs: number;
  direction: 'sent' | 'received';
  /** A server-sent event's name. */
  event?: string;
  data: string;
}

export interface StreamMessages {
  /** The first few and the latest. */
  kept: StreamMessage[];
  count: number;
  /** The stream had ended, and the browser had let go of it, before we could listen. */
  isUnobserved?: boolean;
}

/** Sent when a request ends, and for a long-lived one also when its headers arrive. Later events replace earlier ones. */
export interface RequestEvent extends Caused {
  type: 'request';
  /** When it was sent. */
  time: number;
  id: string;
  method: string;
  url: string;
  resource: 'document' | 'fetch' | 'script' | 'stylesheet' | 'image' | 'font' | 'stream' | 'socket' | 'other';
  status?: number;
  /** Why no complete response came: `net::ERR_CONNECTION_REFUSED`, or the CORS rule that blocked it. Or GraphQL's errors. */
  failure?: string;
  /** The GraphQL operations that it carried, by name. Known once its reply has been read. */
  operation?: string;
  /** The page itself gave it up, by an AbortController or by navigating away. */
  cancelled?: boolean;
  /** A framework's overlay or hot reload made it for itself. */
  tooling?: boolean;
  /** `http_request` sent it with the tab's login, and the page knows nothing of it. */
  direct?: boolean;
  /** Absent while it is still open. */
  durationMs?: number;
  requestHeaders: Record<string, string>;
  responseHeaders: Record<string, string>;
  /** Bounded. */
  requestBody?: string;
  /** Bounded text, kept for every failed request and for textual replies to `fetch` and XHR. */
  responseBody?: string;
  /** Of a WebSocket or an event stream. */
  messages?: StreamMessages;
  /** Where the page sent it from. */
  stack?: string;
}

export interface NavigationEvent {
  type: 'navigation';
  time: number;
  url: string;
  /** False for `pushState` and hash changes. */
  newDocument: boolean;
}

/** Something that is no error but that the agent must hear of. `text` is a whole clause: `alert "Hi" dismissed`. */
export interface NoticeEvent {
  type: 'notice';
  time: number;
  /** `limit`: what a user's tab cannot do as our own browser would. */
  kind: 'dialog' | 'popup' | 'download' | 'interrupted' | 'crashed' | 'limit';
  text: string;
  /** For `interrupted`: where the script was when it was stopped. */
  stack?: string;
}

/** Something in the page that threw nothing and is probably wrong. */
export interface NoteEvent extends Caused {
  type: 'note';
  time: number;
  kind: 'swallowed' | 'value' | 'slow';
  message: string;
  /** Leads to the line to name. For what was swallowed: where it was thrown. */
  stack?: string;
  /** Where it was caught, if that is known. Unless the first frame is the user's, there is no note. */
  caughtStack?: string;
  /** Short texts, by the expression as the source spells it. */
  values?: Record<string, string>;
  /** The code looks as if it means this. */
  expected?: boolean;
}

/** A watched line ran. Without `values`, its code is loaded and being watched. */
export interface WatchedEvent {
  type: 'watched';
  time: number;
  watch: string;
  values?: Record<string, string>;
}

export type PageEvent = (
  ConsoleEvent | ExceptionEvent | DroppedEvent | RequestEvent | NavigationEvent | NoticeEvent | NoteEvent | WatchedEvent
) & {
  /** Only for the log: a popup's opener has reported it, or an open stream has only gained messages. */
  told?: boolean;
};

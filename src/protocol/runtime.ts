/** How a transport talks to the page script, which installs itself as `window.__webdev`. */
import type { CommandName } from './commands.ts';
import type { ConsoleEvent, DroppedEvent, ExceptionEvent, NoteEvent, WatchedEvent } from './events.ts';
import type { ReplyErrors } from './graphql.ts';

/** The page script's name in stack traces when a driver injects it. Such frames are never the app's. */
export const PAGE_SCRIPT_URL = 'web-dev-mcp://page.js';

/** How many characters of a request or response body are kept. */
export const BODY_LIMIT = 16_000;
export const URL_LIMIT = 4000;

/** What the messages of a flood have in common: all but their numbers and ids. */
export const shapeOf = (text: string): string => text.slice(0, 400).replace(/[\da-f-]*\d[\da-f-]*/gi, '');

/** A fetch or XHR is about to be sent. */
interface SendingMessage {
  type: 'sending';
  method: string;
  url: string;
  causedAt?: number;
  stack?: string;
  /** For a fetch: a `received` message with this id follows, unless the document goes away first. */
  id?: string;
}

interface ReceivedMessage {
  type: 'received';
  id: string;
  /** Present if the reply is text and ended soon enough, or filled the limit. */
  body?: string;
  /** The body was read to its end. */
  complete: boolean;
  /** From the whole of the body, which `body` may not be. */
  errors?: ReplyErrors;
}

/** A download link was followed; the browser fetches it out of the page's sight. */
interface DownloadingMessage {
  type: 'downloading';
}

/** A dedicated or shared worker is about to be started. */
interface WorkerMessage {
  type: 'worker';
}

/** The page is about to use something that needs a permission. */
interface AskingMessage {
  type: 'asking';
  permission: string;
}

export type PageMessage =
  | ConsoleEvent
  | ExceptionEvent
  | NoteEvent
  | WatchedEvent
  | DroppedEvent
  | SendingMessage
  | ReceivedMessage
  | DownloadingMessage
  | WorkerMessage
  | AskingMessage;

/** Through which a page tells its driver that an event has arrived. */
export const INPUT_BINDING = '__webdevInput';
export const INPUT_KINDS = ['pointermove', 'pointerdown', 'pointerup', 'keydown', 'keyup'] as const;
export type InputKind = (typeof INPUT_KINDS)[number];

export interface CommandRequest {
  name: CommandName;
  args: unknown[];
  /** The highest ref given out in any document of the tab. New refs count on from it. */
  lastRef: number;
}

export interface CommandReply {
  value?: unknown;
  /** `expected` marks a message written for the caller; `busy` says that the page was still at work. */
  error?: { message: string; expected: boolean; busy: boolean };
  lastRef: number;
}

export interface PageRuntime {
  /** Sends what has been captured so far, and all that follows. With `echo`, kept messages also reach the console. */
  connect(emit: (messages: PageMessage[]) => void, options: { echo: boolean | 'all' }): void;
  /** Overhears what the transport is sent. */
  observe(observer: (messages: PageMessage[]) => void): void;
  run(request: CommandRequest): Promise<CommandReply>;
}

/** In a stack, what follows this line are the components that were being rendered. */
export const OWNERS_MARK = '\n    rendered by:\n';
/** Where a framework knows no owners, they are an element and its parents instead. */
export const PARENTS_MARK = '\n    rendered in:\n';

/** A later timer is a heartbeat or a time-out. */
export const LAST_TIMER_MS = 15_000;

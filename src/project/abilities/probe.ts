import type { App } from '../../core/app.ts';
import type { Frame } from '../../core/frame.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Mock } from '../../protocol/mocks.ts';
import type { Package } from '../package.ts';

// A probe is a script of ours inside a dev server. It opens no port: the two sides share a private folder, in which
// the probe appends records to one file and reads its orders from another. This file has the format.

/** Names the folder, in the server's environment. */
export const PROBE_VARIABLE = 'WEB_DEV_MCP_PROBE';
/** One `ProbeRecord` a line, each appended by a single write. */
export const RECORDS_FILE = 'records.jsonl';
/** Once the records have passed this size, a probe renames their file to `records.jsonl.1`. */
export const RECORDS_BYTES = 4_000_000;
/** Holds `ProbeOrders`, and is replaced whole. It is absent while there are none. */
export const ORDERS_FILE = 'orders.json';
/**
 * Holds a copy of each bundle and its source map as the server loaded them, under the bundle's own absolute path. A
 * bundler rewrites its files, and a server that takes hot updates goes on running the rest as it was.
 */
export const loadedCopyOf = (folder: string, file: string): string =>
  `${folder}/loaded/${file.replace(/^([a-z]):|^\/+/i, '$1')}`;
/** A response names its request's story with `Server-Timing: wdm;desc=<id>`, after whatever that header holds. */
export const STORY_ID = /\bwdm;desc="?([\w-]{1,40})/g;

/** Gives the command that starts a server with the probe in it. The variable is set already. */
export type Probe = (command: Command, about: { app: App; pkg: Package; folder: string }) => Command;

/** Short texts by the expression as the source spells it: `{ 'draft.to': 'null', $total: '"12"' }`. */
export type Values = Record<string, string>;

interface Located {
  /** The stack, nearest first. Some of it may be libraries' frames. */
  frames: Frame[];
}

export interface Thrown extends Located {
  /** With the name of its class: `TypeError: x is not a function`. */
  message: string;
  values?: Values;
}

export interface Statement extends Located {
  kind: 'sql';
  text: string;
  /** Each as `Values` has it, in the order of the placeholders. */
  params?: string[];
  /** Returned by a read, or matched by a write. Absent where the driver does not tell, or counts only changed rows. */
  rows?: number;
  ms: number;
  error?: string;
  /** Why it cannot have done what was meant, though it ran, as a whole clause. */
  fault?: string;
  /** The library made it for itself: a session, a cache, a schema look-up, a pivot table's sync. It gets no note. */
  internal?: boolean;
}

export interface Outgoing extends Located {
  kind: 'outgoing';
  method: string;
  url: string;
  status?: number;
  /** Why no response came. */
  failure?: string;
  ms: number;
  /** The opening of a failed call's reply, where it can be had without taking it from the app. */
  body?: string;
  /** The reply's `Server-Timing` header, which may name the story of another of our servers. */
  timing?: string;
  mocked?: boolean;
}

/** One run of a function of the user's. They come in the order in which they began. */
export interface Ran extends Located {
  kind: 'ran';
  /** Counts the user's functions only, from 0. The first frame is the function's own first line, with its name. */
  depth: number;
  args?: Values;
  result?: string;
  /** Empty where only the line of the `throw` is known. */
  threw?: string;
  leftAt?: Frame;
  /** What the names that it tested or worked out held as it left, the most telling first. */
  values?: Values;
  /** It was seen to begin and not to end. */
  unfinished?: boolean;
  /** It draws a component. */
  isRender?: boolean;
  /** It ran so often that its later runs were not recorded. */
  ranOn?: boolean;
  /** Its lines are those of a text that the file no longer has. */
  isOld?: boolean;
}

export type ProbeEvent =
  /** It escaped the user's code, or that code logged it. Never what a framework throws to redirect or to refuse. */
  /** `wrapper`: the message of a library's error around it, which is what the log will have. */
  | (Thrown & { kind: 'exception'; wrapper?: string })
  /**
   * The user's code caught it, and neither threw nor logged it. `expected`: it caught this narrow kind by name. Without
   * `caughtAt`, it is a fault of the user's code that something else has kept.
   */
  | (Thrown & { kind: 'swallowed'; caughtAt?: Frame; expected?: boolean })
  /**
   * A whole clause: `validation refused email (The email field is required.)`. `thrown`: the exception that the log will
   * have for it. `values`: those of the line that decided. `expected`: the app may well live with it.
   */
  | (Located & { kind: 'refused'; message: string; thrown?: string; values?: Values; expected?: boolean })
  | { kind: 'log'; level: 'debug' | 'info' | 'warn' | 'error'; text: string }
  /** Text with a stack, as a logger wrote it to the process's output. It is read as a log is. */
  | { kind: 'printed'; text: string }
  /** A job or a mail, as a whole clause: `queued App\Jobs\Resize`. */
  | (Located & { kind: 'announced'; message: string })
  | Statement
  | Outgoing
  | Ran
  /** A watched line ran. Without `values`, its code is loaded and being watched. */
  | { kind: 'watched'; watch: string; values?: Values }
  /** What it cannot see, completing "not observed: ": `SQL through sqlite3`. That is told once, unless it `passes`. */
  | { kind: 'unobserved'; what: string; passes?: boolean }
  /** A database that the app has opened, as a URL with its password, or `sqlite:` and an absolute path. */
  | { kind: 'connection'; url: string };

/**
 * A part of a request's story; those with one id add up. The one with `status` is written before the response's last
 * byte where the runtime allows that. Without an id, its events are background work.
 */
export interface ProbeRecord {
  id?: string;
  /** Epoch milliseconds: when the request came, or the background event happened. */
  time: number;
  method?: string;
  /** The path and query. */
  url?: string;
  status?: number;
  ms?: number;
  /** The function that the framework gave the request to: its first line, or a stack that leads to it. */
  handler?: Frame[];
  /** The stack that gave a status of 400 or above. */
  answeredAt?: Frame[];
  events?: ProbeEvent[];
  /** Events that a cap left out. */
  dropped?: number;
}

/** The files whose watches a JavaScript debugger leaves to their own runtime's probe. */
export const OTHER_LANGUAGE = /\.(?:php|py|e?rb)$/;

export interface Watch {
  id: string;
  /** Absolute, as this machine has it. */
  file: string;
  /** From the package's folder, for a server that sees other paths. */
  relative: string;
  line: number;
  /** The line's text, trimmed, by which it is found in another version of the file. */
  code: string;
  /** Empty for the names in that line. */
  expressions: string[];
}

/** Where a watch's line is in this version of its file, if it is there. */
export function watchedLineIn(text: string, { line, code }: Watch): number | undefined {
  const same = text.split('\n').flatMap((one, at) => (one.trim() === code ? at + 1 : []));
  return same.toSorted((a, b) => Math.abs(a - line) - Math.abs(b - line))[0];
}

/** The note on a write that lacks its `await`. */
export const neverRan = (verb: string): string => `this ${verb} never ran: a query runs only when it is awaited`;

/** A probe looks for new orders as each request begins. */
export interface ProbeOrders {
  /** For the server's own outgoing calls. The last that fits holds. */
  mocks: Mock[];
  /** Record `ran` events. */
  trace: boolean;
  watches: Watch[];
}

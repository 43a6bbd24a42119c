// A trace is taken by breakpoints whose conditions call a recorder, which lives beside the app's code and answers
// whether to pause. Only what a condition cannot do needs a pause: to read a returned value, and to remove a breakpoint.

/** The recorder's name in the global scope. */
export const RECORDER = '__webdevTrace';
/** The function through which a page's recorder sends its marks. */
export const MARK_BINDING = '__webdevMark';

/** Reads a name, which may throw, and then these keys from what it holds. */
export type Look = [read: () => unknown, ...keys: string[]];

export interface Entering {
  fn: number;
  /** The breakpoint is in the head of a loop. */
  repeats?: boolean;
  /** It can wait, so several of its runs may be open side by side. */
  waits?: boolean;
  /** It stands at the start of a statement that may throw. */
  mayThrow?: boolean;
}

export interface Leaving extends Entering {
  /** Which of the function's exits. */
  exit: number;
  /** Another breakpoint may follow in this run. */
  staysOpen?: boolean;
  /** This is the last that is seen of its `return`, but a `catch` of its own may take it further. */
  mayGoOn?: boolean;
  /** The debugger holds the result here. */
  hasResult?: boolean;
}

/** A value's text, and how many of a look's keys led to it. */
export type Seen = [text: string, keys: number] | null;

export type Mark =
  | { kind: 'began'; run: number; fn: number; caller?: number; time: number; args: Seen[] }
  | { kind: 'left'; run: number; exit: number; isOver: boolean; values?: Seen[]; result?: string }
  /** That function's later runs, or without one all later runs, are not recorded. */
  | { kind: 'muted'; fn?: number };

/** What the recorder asks of the debugger that has paused for it. */
export interface Wants {
  mute: (number | 'all')[];
  /** Its `getter` has to be looked into, and what that holds be given to `peeked`. */
  peek: boolean;
}

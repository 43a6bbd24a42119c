/** The global through which a debugger's breakpoints reach the `Catcher`, in a page and in Node alike. */
export const CATCHER = '__webdevCatcher';

/** A position in a script as the engine has it, counting from zero. */
export interface Spot {
  scriptId: string;
  url: string;
  lineNumber: number;
  columnNumber: number;
}

/** What a catch does with its error, as far as its text tells. */
export type Handling =
  /** Logs it, or hands it to a function. */
  | 'reports'
  /** The same, and answers 5xx. */
  | 'explains'
  /** Logs words of its own, without it. */
  | 'mentions'
  | 'rethrows'
  /** Answers 5xx. */
  | 'fails'
  /** Shows, returns or keeps it. */
  | 'uses'
  /** Tells the user or the client of a failure, in words of its own. */
  | 'tells'
  /** Asks what kind it is. */
  | 'tests'
  /** Gives false or null. */
  | 'denies'
  /** Does the work in another way. */
  | 'recovers'
  | 'ignores';

/** A `catch` clause, or a promise's handler for a rejection. */
export interface Site {
  at: Spot;
  handling: Handling;
  isHandler?: boolean;
  /** Its `try` is short and awaits nothing. */
  isTrial?: boolean;
  awaits?: boolean;
}

/** What the debugger saw where an error was first thrown. */
export interface Sighting {
  /** The user's nearest line, unless the error was made elsewhere. */
  at?: Spot;
  values?: Record<string, string>;
  /** The user's own code has stumbled, and not thrown on purpose. A library or a promise may keep the error for good. */
  mayStray?: boolean;
}

/** A watched line that has run so often is let go until the next action or request. */
export const MOST_HITS = 50;

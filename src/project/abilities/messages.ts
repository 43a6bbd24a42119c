import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import type { LoggedError } from './log-format.ts';

/** How a framework words its errors, in a page, a reply or a log. Every project's messages are read with all of them. */
export interface MessageFacts {
  /** What it appends to a message, which costs tokens and says nothing of this fault. */
  advice?: RegExp[];
  /** A shorter or plainer account, for a message that it knows. */
  reword?(message: string): string | undefined;
  /** Says only that some other error happened, which is reported in its own right. */
  echo?: RegExp;
  /** Matches the message and stack of an error that its own tooling meets in a page. */
  toolingError?: RegExp;
  /** Whether one error only follows from another. */
  follows?(effect: string, cause: string): boolean;
  /** Matches an error of an app that has not been set up: no key, no database, no generated client. */
  unprepared?: RegExp;
  /** Only a warning by its level: the page is wrong all the same. */
  graveWarning?: RegExp;
  /** A warning around an error that it has caught, which is the first group. */
  caught?: RegExp;
  /** What it puts before a message that it passes on from the server to the page's console. */
  relayed?: RegExp;
  /** Logged as an error of a request that it answers all the same. */
  advisory?: RegExp;
  /** What its client logs once a hot update is in place. */
  hotUpdate?: RegExp;
  /** A compile error, as its client logs one in the page. */
  buildError?(message: string): LoggedError | undefined;
  /** Whether this is how it answers for a module that does not compile, if not with a 500. */
  isBrokenModule?(request: RequestEvent): boolean;
  /** The error in a reply of its own format. */
  errorInBody?(body: string): LoggedError | undefined;
  /** Matches `name=value` of a form field that it adds for itself. */
  ownField?: RegExp;
  /** The place of an element, from the stack of its parents that the page script took. */
  placeByParents?(app: App, stack: string): Promise<Partial<Diagnostic>>;
  /** Adds the line to an error of which only the file is known. */
  placeInFile?(app: App, error: Diagnostic): Diagnostic;
  /** Guesses the place of an error without a stack from the request that it failed. The note says that it is a guess. */
  placeByRequest?(app: App, error: Diagnostic, request: RequestEvent): Promise<Diagnostic>;
}

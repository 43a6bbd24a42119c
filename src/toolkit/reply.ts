import type { Caller, Question } from '../core/call.ts';

export interface Image {
  bytes: Buffer;
  mimeType: 'image/png' | 'image/jpeg';
}

export interface Reply {
  text: string;
  data?: object;
  images?: Image[];
  isError?: boolean;
}

/** The tool waits for the client's model. `Dispatcher.answer` continues it. */
export interface Asking {
  question: Question;
  questionId: string;
}

export type Outcome = Reply | Asking;

export function isAsking(outcome: Outcome): outcome is Asking {
  return 'question' in outcome;
}

/** What a front end (MCP, the command line) knows about one request. */
export interface CallContext {
  caller: Caller;
  signal: AbortSignal;
  /** Present if the client wants progress. */
  progress?: (message: string) => void;
  /** Whether the client can answer a Question. */
  canSample?: boolean;
}

import type { Job } from './runner/job.ts';

/** Whose defaults apply ("the tab", "the last run"): the stdio client, or an HTTP session. Key state by this object. */
export interface Caller {
  readonly id: string;
  /** Stands for every HTTP request that has no session, so it may be several clients: it must get no default tab. */
  readonly sessionless?: boolean;
  /** Aborted when the caller's session ends. Absent for a caller that lasts as long as the process. */
  readonly left?: AbortSignal;
}

export interface Question {
  system: string;
  prompt: string;
  maxTokens: number;
}

/** One tool call, as the features see it. */
export interface Call {
  readonly caller: Caller;
  /** Aborted when the client cancels, or when the call is stopped as a job. */
  readonly signal: AbortSignal;
  /** Set for a read-only tool, which must start nothing that outlasts it. */
  readOnly?: boolean;
  /** Tells the client what is going on, if it asked to know. */
  progress(message: string): void;
  /** The programs run for this call, whose output shows while it is still running. The Runner adds to it. */
  readonly jobs: Job[];
  /** Asks the client's model. Absent when the client offers no sampling. */
  readonly ask?: (question: Question) => Promise<string>;
}

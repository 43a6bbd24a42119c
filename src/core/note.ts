import type { Place } from './diagnostic.ts';

/** Something that threw nothing and is probably wrong. It never fails a verdict. */
export interface Note extends Partial<Place> {
  kind: 'swallowed' | 'sql' | 'outgoing' | 'refused' | 'value' | 'slow';
  message: string;
  /** For what was swallowed: where it was caught. The note's own place is where it was thrown, if the user's code did that. */
  caughtAt?: Place;
  /** The lines that led to its own, nearest first. */
  callers?: Place[];
  /** The code looks as if it means this, so it is told once at most. */
  expected?: boolean;
  /** The request during which a server saw it: `POST /api/notes 200`. */
  request?: string;
  handledAt?: string;
  /** An earlier reply has told it, and no code has changed since. */
  isRepeat?: boolean;
}

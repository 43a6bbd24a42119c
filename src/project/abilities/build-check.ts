import type { Diagnostic } from '../../core/diagnostic.ts';
import type { LoggedError } from './log-format.ts';

export interface BuildState {
  /** Every build error that stands now. */
  errors: Diagnostic[];
  /** When code last changed, if it has since the last check: a hot update may be on its way to the pages. */
  editedAt?: number;
}

/** Asks a dev server whether the code compiles. It runs before every browser action, so it is cheap when nothing changed. */
export interface BuildCheck {
  /**
   * `suspects` are build errors that a log or a page has told of. A `thorough` check may take its time.
   * Undefined when the server could not tell.
   */
  check(suspects: Diagnostic[], thorough: boolean): Promise<BuildState | undefined>;
  /** For a server whose output we cannot see: the errors that it has logged since this was last asked. */
  unseenLog?(): Promise<(LoggedError & { time: number })[]>;
}

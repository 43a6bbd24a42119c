import type { Diagnostic } from '../../core/diagnostic.ts';

export interface BuildState {
  /** Every build error that stands now. */
  errors: Diagnostic[];
  /** Whether code has changed since the last check, so that a hot update may be on its way to the pages. */
  edited: boolean;
}

/** Asks a dev server whether the code compiles. It runs before every browser action, so it is cheap when nothing changed. */
export interface BuildCheck {
  /** `suspects` are files that the server's log has blamed. Undefined when the server could not tell. */
  check(suspects: string[]): Promise<BuildState | undefined>;
}

import type { Diagnostic } from '../../core/diagnostic.ts';

export interface BuildState {
  /** Every build error that stands now. */
  errors: Diagnostic[];
  /** When code last changed, if it has since the last check: a hot update may be on its way to the pages. */
  editedAt?: number;
}

/** Asks a dev server whether the code compiles. It runs before every browser action, so it is cheap when nothing changed. */
export interface BuildCheck {
  /** `suspects` are files that the server's log has blamed. Undefined when the server could not tell. */
  check(suspects: string[]): Promise<BuildState | undefined>;
}

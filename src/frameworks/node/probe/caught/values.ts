import type { Values } from '../../../../project/abilities/probe.ts';
import type { Catcher } from '../../../../protocol/caught/catcher.ts';
import { CATCHER } from '../../../../protocol/caught/sites.ts';

/** For an error that is being told: what the names in its line held, if the debugger saw it thrown. */
export function reportedValues(error: unknown): Values | undefined {
  const catcher = (globalThis as { [CATCHER]?: Catcher })[CATCHER];
  catcher?.noteReported([error]);
  return catcher?.valuesOf(error);
}

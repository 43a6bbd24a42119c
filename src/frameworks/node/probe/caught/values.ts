import type { Values } from '../../../../project/abilities/probe.ts';
import type { Catcher } from '../../../../protocol/caught/catcher.ts';
import { CATCHER } from '../../../../protocol/caught/sites.ts';

const catcherHere = (): Catcher | undefined => (globalThis as { [CATCHER]?: Catcher })[CATCHER];

export function loggedFault(values: unknown[]): Error | undefined {
  return catcherHere()?.faultIn(values);
}

/** For an error that is being told: what the names in its line held, if the debugger saw it thrown. */
export function reportedValues(error: unknown): Values | undefined {
  const catcher = catcherHere();
  catcher?.noteReported([error]);
  return catcher?.valuesOf(error);
}

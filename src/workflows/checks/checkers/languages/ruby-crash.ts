import { readErrors } from '../../../../errors/logs/read-errors.ts';
import type { Finding } from '../../../../project/abilities/checker.ts';

/** What ended Ruby before any test ran. */
export function rubyCrash(output: string): Finding[] {
  return readErrors(output.split('\n'), [])
    .slice(0, 1)
    .map(({ message, frames }) => ({ message, frames }));
}

import hooks from 'virtual:hooks';
import { cut } from '../serialize.ts';

const MAX_LENGTH = 3000;

/** The components being rendered now, as a stack's sequel. They place an error whose own frames are all a library's. */
export function currentOwners(logged: unknown[] = []): string {
  try {
    return cut(hooks.map(({ owners }) => owners?.(logged)).find(Boolean) ?? '', MAX_LENGTH);
  } catch {
    return '';
  }
}

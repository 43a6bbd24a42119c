import type { Place } from '../../../../core/diagnostic.ts';
import type { LoggedError } from '../format.ts';

export function serverError(message: string, places: Place[]): LoggedError {
  return { source: 'server', message, frames: places.map(({ file, ...rest }) => ({ location: file, ...rest })) };
}

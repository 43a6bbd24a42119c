import { skipWhile } from '../../project/abilities/log-format.ts';

const TRACE_LINES = 3000;

/**
 * The index after the last line of a trace, looking as far as the next entry's `header`. Other lines may stand between
 * its own: the arguments of a call, or the message of a previous exception.
 */
export function endOfTrace(lines: readonly string[], start: number, header: RegExp, own: RegExp): number {
  const end = skipWhile(lines, start, (line) => !header.test(line), TRACE_LINES);
  return start + lines.slice(start, end).findLastIndex((line) => own.test(line)) + 1;
}

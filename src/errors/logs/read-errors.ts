import type { LogFormat, LoggedError } from '../../project/abilities/log-format.ts';
import type { Framework } from '../../project/framework.ts';
import { monologEntry } from './monolog.ts';
import { nodeLogFormats } from './node.ts';
import { phpError } from './php.ts';
import { pythonTraceback } from './python.ts';
import { rubyUncaught } from './ruby.ts';

/** Node's are the least particular. */
const LANGUAGES: LogFormat[] = [monologEntry, phpError, pythonTraceback, rubyUncaught, ...nodeLogFormats];

const LONGEST_LINE = 20_000;
/** `[api] ` from concurrently, `web:dev: ` from turbo, `apps/web dev: ` from pnpm. */
const RUNNER_PREFIX = /^(?:\[(?!stacktrace\]|[A-Z_]+\])([\w:./ -]{1,18})\] |[\w@/.-]{1,60}[: ]dev: )/;

/**
 * The errors in a burst of log lines, each with the index of the line where it begins. Every format is tried on every
 * log, since one script can start anything.
 */
export function readErrors(
  burst: readonly string[],
  frameworks: readonly Framework[],
): (LoggedError & { index: number })[] {
  const formats = [...frameworks.flatMap(({ errors }) => errors?.logFormats ?? []), ...LANGUAGES];
  const tags = frameworks.flatMap(({ errors }) => errors?.logTags ?? []);
  const lines = burst.map((line) =>
    line.slice(0, LONGEST_LINE).replace(RUNNER_PREFIX, (prefix, tag: string) => (tags.includes(tag) ? prefix : '')),
  );
  const errors: (LoggedError & { index: number })[] = [];
  for (let index = 0; index < lines.length;) {
    const reading = formats.reduce<ReturnType<LogFormat>>((found, format) => found ?? format(lines, index), undefined);
    if (reading?.error) errors.push({ ...reading.error, index });
    index = Math.max(index + 1, reading?.next ?? 0);
  }
  return errors;
}

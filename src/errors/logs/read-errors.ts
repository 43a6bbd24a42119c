import type { LogFormat, LoggedError } from '../../project/abilities/log-format.ts';
import type { Framework } from '../../project/framework.ts';
import { jsonLine } from './json.ts';
import { monologEntry } from './monolog.ts';
import { nodeLogFormats } from './node.ts';
import { phpError } from './php.ts';
import { pythonTraceback } from './python.ts';
import { rubyUncaught } from './ruby.ts';

/** Node's are the least particular. */
const LANGUAGES: LogFormat[] = [monologEntry, jsonLine, phpError, pythonTraceback, rubyUncaught, ...nodeLogFormats];

/** A line of JSON holds a whole trace, and cannot be read in part. */
const LONGEST_LINE = { text: 20_000, json: 1_000_000 };
/** `[api] ` from concurrently, `web:dev: ` from turbo, `apps/web dev: ` from pnpm. */
const RUNNER_PREFIX = /^(?:\[(?!stacktrace\]|[A-Z_]+\])([\w:./ -]{1,18})\] |[\w@/.-]{1,60}[: ]dev: )/;

/**
 * The errors in a burst of log lines, each with the indices of the lines where it begins and after it. Every format is tried on every
 * log, since one script can start anything.
 */
export function readErrors(
  burst: readonly string[],
  frameworks: readonly Pick<Framework, 'errors'>[],
): (LoggedError & { index: number; next: number })[] {
  const formats = [...frameworks.flatMap(({ errors }) => errors?.logFormats ?? []), ...LANGUAGES];
  const tags = frameworks.flatMap(({ errors }) => errors?.logTags ?? []);
  const lines = burst.map((printed) => {
    const line = printed.replace(RUNNER_PREFIX, (prefix, tag: string) => (tags.includes(tag) ? prefix : ''));
    return line.slice(0, LONGEST_LINE[line.startsWith('{"') ? 'json' : 'text']);
  });
  const errors: (LoggedError & { index: number; next: number })[] = [];
  for (let index = 0; index < lines.length;) {
    const reading = formats.reduce<ReturnType<LogFormat>>((found, format) => found ?? format(lines, index), undefined);
    if (reading?.error) errors.push({ ...reading.error, index, next: reading.next });
    index = Math.max(index + 1, reading?.next ?? 0);
  }
  return errors;
}

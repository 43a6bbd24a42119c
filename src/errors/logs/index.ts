import { nextLogFormats } from '../../frameworks/next/log.ts';
import { nuxtLogFormats } from '../../frameworks/nuxt/log.ts';
import { viteLogFormats } from '../../frameworks/vite/log.ts';
import { webpackLogFormats } from '../../frameworks/webpack/log.ts';
import type { LogFormat, LoggedError } from '../../project/abilities/log-format.ts';
import { frameworkLogFormats } from './frameworks/index.ts';
import { nodeLogFormats } from './node.ts';
import { phpLogFormats } from './php/index.ts';

/** Every format is tried on every log, since one script can start anything. Node's is the least particular. */
const FORMATS: LogFormat[] = [
  ...viteLogFormats,
  ...nextLogFormats,
  ...nuxtLogFormats,
  ...webpackLogFormats,
  ...phpLogFormats,
  ...frameworkLogFormats,
  ...nodeLogFormats,
];

const LONGEST_LINE = 20_000;
/** `[api] ` from concurrently, `web:dev: ` from turbo, `apps/web dev: ` from pnpm. */
const RUNNER_PREFIX =
  /^(?:\[(?!stacktrace\]|browser\]|nitro\]|postcss\]|[A-Z_]+\])[\w:./ -]{1,18}\] |[\w@/.-]{1,60}[: ]dev: )/;

/** The errors in a burst of log lines, each with the index of the line where it begins. */
export function readErrors(burst: readonly string[]): (LoggedError & { index: number })[] {
  const lines = burst.map((line) => line.slice(0, LONGEST_LINE).replace(RUNNER_PREFIX, ''));
  const errors: (LoggedError & { index: number })[] = [];
  for (let index = 0; index < lines.length;) {
    const reading = FORMATS.reduce<ReturnType<LogFormat>>((found, format) => found ?? format(lines, index), undefined);
    if (reading?.error) errors.push({ ...reading.error, index });
    index = Math.max(index + 1, reading?.next ?? 0);
  }
  return errors;
}

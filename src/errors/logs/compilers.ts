import { frameAt } from '../../core/frame.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';

// How compilers word their reports. An app may print such lines for reasons of its own, so they are read only in the log
// of a server that is known to compile this way, or of which nothing is known.

const PLACE = String.raw`((?:[A-Z]:)?[^\s:'"(][^:'"]{0,300}?\.\w{1,10})`;
const TYPESCRIPT = new RegExp(
  String.raw`^${PLACE}(?:\((\d+),(\d+)\):|:(\d+):(\d+) -) error (?:TS-99|(?=[A-Z]))(\w+: .*)`,
);
/** gcc, Go, Sass and many more. Go names no level. */
const ONE_LINE = new RegExp(
  String.raw`^(?:\[[\w:/ -]+\] |\w*Error: )*${PLACE}:(\d+):(\d+)(?:(?::| -) (?:fatal )?error:|(?<=\.go:\d+:\d+):) (.+)`,
  'i',
);
const HEADLINE = /^\s*(?:[×✖✘x🚨] |error(?:\[\w+\])?: |\w*Error: +[×x] |@parcel\/[\w-]+: )\s*(.+)/iu;
const PLACE_BELOW = /^\s*(?:--> |[╭,┌][─-]\[ ?|File: )?((?:[A-Z]:)?[^\s:]+\.\w+:\d+:\d+)(?: ?\]|:)?$/;
const FAILURE =
  /^\W{0,4}(?:\[[^\]]{1,40}\] |error:? +)*(?:(?:re)?build|compilation|compile|bundling) (?:has )?(?:failed|error)|^\W{0,4}failed to (?:compile|build|bundle)\b/i;
const NEAR = 6;

function buildError(message: string, location: string, line: string, column: number): LoggedError {
  return { source: 'build', message, frames: [{ location, line: Number(line), column }] };
}

/** `src/a.ts:3:7 - error TS2322: …`, or without `--pretty` `src/a.ts(3,7): error TS2322: …`. */
export const typeScriptError: LogFormat = (lines, index) => {
  const [, file, ...rest] = TYPESCRIPT.exec(lines[index] ?? '') ?? [];
  const [line, column, message] = rest.filter(Boolean);
  return file && line && message
    ? { next: index + 1, error: buildError(message, file, line, Number(column)) }
    : undefined;
};

/** `✘ [ERROR] …`, and below it the place, whose column counts from 0. */
export const esbuildError: LogFormat = (lines, index) => {
  const [, sentence] = /^[✘X] \[ERROR\] (.*)/.exec(lines[index] ?? '') ?? [];
  if (!sentence) return undefined;
  const next = skipWhile(lines, index + 1, (line) => /^(?:\s|$)/.test(line));
  const message = sentence.replace(/ \[plugin [\w-]+\]$/, '');
  const [, file, line, column] = /^ {4}(\S.*):(\d+):(\d+):$/m.exec(lines.slice(index + 1, next).join('\n')) ?? [];
  const unplaced: LoggedError = { source: 'build', message, frames: [] };
  return { next, error: file && line ? buildError(message, file, line, Number(column) + 1) : unplaced };
};

const oneLineError: LogFormat = (lines, index) => {
  const [, file, line, column, message] = ONE_LINE.exec(lines[index] ?? '') ?? [];
  return file && line && message
    ? { next: index + 1, error: buildError(message, file, line, Number(column)) }
    : undefined;
};

/** rustc, SWC, Oxc and Parcel. */
const placeBelow: LogFormat = (lines, index) => {
  const [, message] = HEADLINE.exec(lines[index] ?? '') ?? [];
  if (!message) return undefined;
  const at = skipWhile(lines, index + 1, (line) => !line.trim(), 2);
  const frame = frameAt(PLACE_BELOW.exec(lines[at] ?? '')?.[1] ?? '');
  return frame && { next: at + 1, error: { source: 'build', message, frames: [frame] } };
};

const PLACED = [typeScriptError, esbuildError, oneLineError, placeBelow];

/** Only that it failed, in words that we cannot take apart. A placed report nearby says it better. */
const failure: LogFormat = (lines, index) => {
  if (!FAILURE.test(lines[index] ?? '')) return undefined;
  const nearby = Array.from({ length: 3 * NEAR }, (_, offset) => index - 2 * NEAR + offset);
  if (nearby.some((at) => at >= 0 && PLACED.some((format) => format(lines, at)))) return undefined;
  const said = lines.slice(index, index + NEAR).filter((line) => line.trim() && !/^\s+at /.test(line));
  const message = said.slice(0, 3).join('\n');
  const frame = frameAt(/[^\s:'"([]+\.\w+:\d+(?::\d+)?/.exec(message)?.[0] ?? '');
  return { next: index + 1, error: { source: 'build', message, frames: frame ? [frame] : [] } };
};

export const compilerFormats: LogFormat[] = [...PLACED, failure];

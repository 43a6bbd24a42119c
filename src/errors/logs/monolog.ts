import { frameAt, type Frame } from '../../core/frame.ts';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import { serverError, skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { phpFrames } from '../frames/php.ts';
import { endOfTrace } from './end-of-trace.ts';
import { hasErrorLevel, jsonEntry } from './json.ts';

// `[time] channel.ERROR: message {"exception":"[object] (Class(code: 0): … at file:1)`, or a line of JSON.

const HEADER = /^\[\d{4}-\d\d-\d\d[T ][^\]]{5,30}\] [\w.-]+\.([A-Z]+): (.*)$/;
const ERROR_LEVEL = /^(?:ERROR|CRITICAL|ALERT|EMERGENCY)$/;
const EXCEPTION = /^\(([^\s(]+)\(code: [^)]*\): (.*?) at ((?:[A-Z]:)?[\\/](?:(?! at [\\/])[^\n])*?):(\d+)\)/s;
const TRACE = /^(?:#\d+ |\[stacktrace\]$|\[previous exception\] |"[},])/;
const MESSAGE_LINES = 100;

export interface Thrown {
  className: string;
  message: string;
  frames: Frame[];
}

function thrownIn(entry: string): Thrown[] {
  const [, ...chain] = entry.replace(/\\([\\"/])/g, '$1').split('[object] ');
  return chain.flatMap((text) => {
    const [head, className = '', message = '', file = '', line] = EXCEPTION.exec(text) ?? [];
    if (!head) return [];
    return {
      className,
      message,
      frames: phpFrames(text.slice(head.length).split('\n'), { location: file, line: Number(line) }),
    };
  });
}

/** An exception as the JSON formatters write it. It has a `trace` only if they are asked for one. */
function thrownAs(exception: unknown): Thrown[] {
  const { class: className, message = '', file = '' } = stringEntries(exception);
  if (!isObject(exception) || !className) return [];
  const frames = phpFrames(strings(exception.trace), frameAt(file));
  return [{ className, message, frames }, ...thrownAs(exception.previous)];
}

/** An entry with its exception and that one's causes. Below the level of an error, it has no message. */
export function monologRecord(
  lines: readonly string[],
  index: number,
): { next: number; message?: string; chain: Thrown[] } | undefined {
  const entry = lines[index]?.includes('"class"') ? jsonEntry(lines[index]) : undefined;
  const chain = entry && isObject(entry.context) && hasErrorLevel(entry) ? thrownAs(entry.context.exception) : [];
  if (chain[0]) return { next: index + 1, message: chain[0].message, chain };
  const [, level, first = ''] = HEADER.exec(lines[index] ?? '') ?? [];
  if (!level) return undefined;
  const isOwn = (line: string): boolean => !HEADER.test(line) && line !== '[stacktrace]';
  const traceStart = skipWhile(lines, index + 1, isOwn, MESSAGE_LINES);
  const next = lines[traceStart] === '[stacktrace]' ? endOfTrace(lines, traceStart, HEADER, TRACE) : index + 1;
  if (!ERROR_LEVEL.test(level)) return { next, chain: [] };
  return { next, message: first.replace(/(?: \[\])* *$/, ''), chain: thrownIn(lines.slice(index, next).join('\n')) };
}

export function monologError(cause: Thrown, chain: Thrown[]): LoggedError {
  const name = cause.className.endsWith('\\FatalError') ? 'Fatal error' : shortName(cause.className);
  const frames = [cause, ...chain.filter((other) => other !== cause)].flatMap((thrown) => thrown.frames);
  return serverError(`${name}: ${cause.message}`, frames);
}

export const monologEntry: LogFormat = (lines, index) => {
  const record = monologRecord(lines, index);
  if (record?.message === undefined) return record;
  const { next, message, chain } = record;
  return { next, error: chain[0] ? monologError(chain[0], chain) : serverError(message) };
};

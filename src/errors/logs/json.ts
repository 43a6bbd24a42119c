import { isObject, stringEntries, strings, tryParseJson, type JsonObject } from '../../core/json.ts';
import { serverError, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';
import { framesIn } from '../frames/any-language.ts';
import { errorInStack } from './node.ts';
import { isTracebackFrame, pythonTraceback } from './python.ts';

// A line of JSON from pino, winston, bunyan, python-json-logger, structlog, zap, slog, Semantic Logger and their like.

const LEVELS = ['level_name', 'levelname', 'severity', 'log.level', 'level'];
const ERROR_LEVEL = /^(?:err|crit|alert|emerg|fatal|d?panic)/i;
/** pino and bunyan count in tens. */
const ERROR_NUMBERS = new Set<unknown>([50, 60]);
const TRACES = ['stack', 'stacktrace', 'stack_trace', 'error.stack_trace', 'backtrace', 'exc_info', 'exception'];

export function jsonEntry(line = ''): JsonObject | undefined {
  const entry = line.startsWith('{') && line.trimEnd().endsWith('}') ? tryParseJson(line) : undefined;
  return isObject(entry) ? entry : undefined;
}

export function hasErrorLevel(entry: JsonObject): boolean {
  const level = LEVELS.map((key) => entry[key]).find((value) => value !== undefined);
  return typeof level === 'string' ? ERROR_LEVEL.test(level) : ERROR_NUMBERS.has(level);
}

function errorOf(entry: JsonObject): LoggedError | undefined {
  const holders = [entry.err, entry.error, entry.exception, entry].filter(isObject);
  // An `Error` object counts at any level: servers log the one behind a 400 as mere information.
  const stack = holders.map((holder) => stringEntries(holder).stack).find((text) => text?.includes('\n    at '));
  if (stack) return errorInStack(stack);
  if (!hasErrorLevel(entry)) return undefined;

  const traces = holders.flatMap((holder) => TRACES.map((key) => strings([holder[key]].flat()).join('\n')));
  const trace = traces.find(Boolean) ?? '';
  const rows = trace.split('\n');
  const python = pythonTraceback(rows, rows.findIndex(isTracebackFrame))?.error;
  const { msg, message = msg, event, err, error = err } = stringEntries(entry);
  const said = [...new Set([message ?? event, error ?? stringEntries(holders[0]).message])].filter(Boolean).join(': ');
  return python ?? (said ? serverError(said, framesIn(trace)) : undefined);
}

export const jsonLine: LogFormat = (lines, index) => {
  const entry = jsonEntry(lines[index]);
  return entry && { next: index + 1, error: errorOf(entry) };
};

import { frameAt, type Frame } from '../../core/frame.ts';
import { isObject, stringEntries, tryParseJson } from '../../core/json.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';
import { parseFrame, parseStack } from '../frames/javascript.ts';
import { isServed } from '../source-maps/source-paths.ts';

const ERROR_NAME = /\b(?:[A-Z]\w{0,60})?(?:Error|Exception)(?: \[\w+\])?(?::|$)/;
const LONGEST_MESSAGE = 20;

const isFrameLine = (line: string): boolean => /^\s+at \S/.test(line);
/** Some servers print the code around the first frame below the stack. */
const isCodeLine = (line: string): boolean => /^[\s>]+\d* +\|/.test(line);

/** Places that a message names where the stack has only Node's own frames: a compiler's report, a failed import. */
function framesInMessage(message: string[]): { frames: Frame[]; text?: string } {
  const compiler = message.map((line) => /^(.+:\d+):(\d+): ERROR: (.*)$/.exec(line)).find(Boolean);
  const frame = compiler && frameAt(`${compiler[1]}:${Number(compiler[2]) + 1}`);
  if (frame) return { frames: [frame], text: compiler[3] };
  const importer = / imported from (.+)$/.exec(message[0] ?? '')?.[1];
  return { frames: importer ? [{ location: importer }] : [] };
}

function errorFrom(message: string[], stack: Frame[]): LoggedError | undefined {
  // A stack from the browser, which the dev server only passed on.
  if (stack.some(({ location }) => isServed(location))) return undefined;
  const { frames, text } = framesInMessage(message);
  const own = message.filter((line) => line.trim() && !/^(?:Require stack:|- )/.test(line));
  return {
    source: text ? 'build' : 'server',
    message: text ?? own.join('\n'),
    frames: [...frames, ...stack],
    fatal: !!text,
  };
}

/** An error as `console.error` prints it: a message, which may have several lines, and its frames. */
const stackTrace: LogFormat = (lines, index) => {
  const first = lines[index] ?? '';
  if (!first.trim() || isFrameLine(first)) return undefined;
  const isNamed = ERROR_NAME.test(first);
  const continues = (line: string): boolean => isNamed && !isFrameLine(line) && !/^\w*Error\b/.test(line);
  const start = skipWhile(lines, index + 1, continues, LONGEST_MESSAGE);
  if (!isFrameLine(lines[start] ?? '')) return undefined;
  const end = skipWhile(lines, skipWhile(lines, start, isFrameLine), isCodeLine);
  // Properties and causes follow in braces, with stacks of their own.
  const hasDetails = lines[end - 1]?.endsWith(' {');
  const next = hasDetails ? skipWhile(lines, end, (line) => /^\s/.test(line)) : end;
  const cause = lines
    .slice(end, next)
    .map((line) => /\[cause\]: (.+)/.exec(line)?.[1])
    .find(Boolean);

  const message = [first.slice(Math.max(0, first.search(ERROR_NAME))), ...lines.slice(index + 1, start)];
  const error = errorFrom(
    cause ? [`${message[0]} (cause: ${cause})`, ...message.slice(1)] : message,
    lines.slice(start, next).flatMap((line) => parseFrame(line) ?? []),
  );
  const isLastWords = lines.slice(next, next + 4).some((line) => /^Node\.js v\d/.test(line));
  return { next, error: error && { ...error, fatal: error.fatal || isLastWords } };
};

/** An uncaught error: Node first prints the place, its line of code and a caret. For a syntax error that is all. */
const uncaught: LogFormat = (lines, index) => {
  const caret = lines[index + 2] ?? '';
  const place = /^\s*\^+$/.test(caret) ? frameAt(lines[index] ?? '') : undefined;
  if (!place) return undefined;
  const reading = stackTrace(
    lines,
    skipWhile(lines, index + 3, (line) => !line.trim(), 2),
  );
  const isInCode = /[\\/]/.test(place.location) && !place.location.startsWith('node:');
  if (!reading?.error?.message.startsWith('SyntaxError') || !isInCode) return reading;
  const frames = [{ ...place, column: caret.indexOf('^') + 1 }];
  return { ...reading, error: { ...reading.error, frames, source: 'build', fatal: true } };
};

/** A line from pino, winston or bunyan that carries a stack. */
const jsonLine: LogFormat = (lines, index) => {
  const line = lines[index] ?? '';
  const entry = line.startsWith('{') && line.includes('"stack"') ? tryParseJson(line) : undefined;
  if (!isObject(entry)) return undefined;
  const stack = [entry.err, entry.error, entry].map((holder) => stringEntries(holder).stack).find(Boolean);
  return { next: index + 1, error: stack ? errorFrom(stack.split('\n', 1), parseStack(stack)) : undefined };
};

export const nodeLogFormats: LogFormat[] = [jsonLine, uncaught, stackTrace];

import { frameAt, type Frame } from '../../core/frame.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';
import { parseFrame, parseStack } from '../frames/javascript.ts';
import { isServed } from '../source-maps/source-paths.ts';

const ERROR_NAME = /\b(?:[A-Z]\w{0,60})?(?:Error|Exception)(?: \[\w+\])?(?::|$)/;
/** Begins an error of its own, perhaps after a mark, a tag or a time. */
const ANOTHER_ERROR = /^\w*Error\b|^ ?(?:(?:\[[^\]]{1,40}\]|[^\sa-z]{1,30}) ){1,3}\w*Error:/;
const LONGEST_MESSAGE = { prose: 20, data: 500 };
/** Windows PowerShell puts its own position after the first line that a program writes to stderr. */
const SHELL_POSITION = /\nAt .{1,300} char:\d+\n[^]{0,2000}?NativeCommandError/;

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
  const own = message
    .slice(
      0,
      skipWhile(message, 0, (line) => line !== 'Require stack:', message.length),
    )
    .filter((line) => line.trim());
  return {
    source: text ? 'build' : 'server',
    message: text ?? own.join('\n').replace(SHELL_POSITION, ''),
    frames: [...frames, ...stack],
    fatal: !!text,
  };
}

/** An error as `console.error` prints it: a message, which may have several lines, and its frames. */
const stackTrace: LogFormat = (lines, index) => {
  const first = lines[index] ?? '';
  if (!first.trim() || isFrameLine(first)) return undefined;
  const isNamed = ERROR_NAME.test(first);
  const continues = (line: string): boolean => isNamed && !isFrameLine(line) && !ANOTHER_ERROR.test(line);
  const isData = (line: string): boolean => continues(line) && /^(?:\s|[\]}]|$)/.test(line);
  const start = skipWhile(
    lines,
    skipWhile(lines, index + 1, continues, LONGEST_MESSAGE.prose),
    isData,
    LONGEST_MESSAGE.data,
  );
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

/** The `stack` of an error object. */
export function errorInStack(stack: string): LoggedError | undefined {
  const rows = stack.split('\n');
  return errorFrom(
    rows.slice(
      0,
      skipWhile(rows, 0, (row) => !isFrameLine(row)),
    ),
    parseStack(stack),
  );
}

export const nodeLogFormats: LogFormat[] = [uncaught, stackTrace];

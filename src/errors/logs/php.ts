import { serverError, type LogFormat } from '../../project/abilities/log-format.ts';
import { phpFrames } from '../frames/php.ts';

const START = /^\s*(?:\[[^\]]{5,40}\] )*(?:PHP )?(Fatal error|Parse error|Warning): +(.*)$/;
const PLACE = /^(.*) in ((?:[A-Z]:)?[\\/].*?)(?: on line |:)(\d+)$/s;
const TRACE = /^\s*(?:Stack trace:$|#\d+ |thrown in )/;
const MESSAGE_LINES = 20;

/** An error as PHP itself prints it. */
export const phpError: LogFormat = (lines, index) => {
  const [, level, first = ''] = START.exec(lines[index] ?? '') ?? [];
  if (!level) return undefined;
  const isUncaught = first.startsWith('Uncaught ');
  const body = [first, ...lines.slice(index + 1, index + (isUncaught ? MESSAGE_LINES : 1))];
  const last = body.findIndex((line) => PLACE.test(line));
  const [, text, file, line] = PLACE.exec(body.slice(0, last + 1).join('\n')) ?? [];
  if (text === undefined || !file) return undefined;
  let next = index + last + 1;
  while (TRACE.test(lines[next] ?? '')) next++;
  const trace = lines.slice(index + last + 1, next).map((entry) => entry.trim());
  const message = isUncaught ? text.slice('Uncaught '.length) : `${level}: ${text}`;
  return { next, error: serverError(message, phpFrames(trace, { location: file, line: Number(line) })) };
};

import type { Frame } from '../../core/frame.ts';
import { appFrames } from './frames.ts';

const START = /^\s*(?:\[[^\]]{5,40}\] )*(?:PHP )?(Fatal error|Parse error|Warning): +(.*)$/;
const PLACE = /^(.*) in ((?:[A-Z]:)?[\\/].*?)(?: on line |:)(\d+)$/s;
const TRACE = /^\s*(?:Stack trace:$|#\d+ |thrown in )/;
const MESSAGE_LINES = 20;

export interface PhpError {
  message: string;
  frames: Frame[];
  /** The index of the first line after it. */
  next: number;
}

/** An error as PHP itself prints it, beginning at `lines[index]`. */
export function phpErrorAt(lines: readonly string[], index: number): PhpError | undefined {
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
  return { message, frames: appFrames(trace, { location: file, line: Number(line) }), next };
}

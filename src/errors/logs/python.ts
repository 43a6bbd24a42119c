import type { Frame } from '../../core/frame.ts';
import { serverError, skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';
import { pythonFrame } from '../frames/python.ts';

const EXCEPTION = /^(?:[\w<>]+\.)*(\w+)(:.*)?$/;
const CHAINED = /^(?:The above exception was the direct cause|During handling of the above exception)/;
const TRACE_LINES = 3000;
const MESSAGE_LINES = 20;
const LONGEST_CHAIN = 10;

export interface Traceback {
  message: string;
  /** Innermost first. */
  frames: Frame[];
  next: number;
}

/** A message may quote a traceback, with another indent. */
export const isTracebackFrame = (line: string): boolean =>
  line.startsWith('  File ') && pythonFrame(line) !== undefined;

/** From its first frame on. The heading is not needed, since a slow traceback can arrive in pieces. */
function tracebackAt(lines: readonly string[], index: number): Traceback | undefined {
  if (!isTracebackFrame(lines[index] ?? '')) return undefined;
  const end = skipWhile(lines, index, (line) => line.startsWith(' '), TRACE_LINES);
  const [, name, text = ''] = EXCEPTION.exec(lines[end] ?? '') ?? [];
  if (!name) return undefined;
  // Where a message ends is not marked, but one that introduces a list has more.
  const isListed = (line: string): boolean => /^(?:\s+\S|[-*] )/.test(line) && !isTracebackFrame(line);
  const next = text.trimEnd().endsWith(':') ? skipWhile(lines, end + 1, isListed, MESSAGE_LINES) : end + 1;
  const message = [name + text, ...lines.slice(end + 1, next)].join('\n');
  const own = lines.slice(index, end).filter(isTracebackFrame);
  return { message, frames: own.flatMap((line) => pythonFrame(line) ?? []).toReversed(), next };
}

/** A traceback and those that it caused, the last first: that is what went unhandled. */
export function tracebacksAt(lines: readonly string[], index: number): Traceback[] {
  const chain: Traceback[] = [];
  for (let last = tracebackAt(lines, index); last && chain.unshift(last) <= LONGEST_CHAIN;) {
    const link = skipWhile(lines, last.next, (line) => !CHAINED.test(line) && !isTracebackFrame(line), MESSAGE_LINES);
    const start = skipWhile(lines, link, (line) => !isTracebackFrame(line), 4);
    last = CHAINED.test(lines[link] ?? '') ? tracebackAt(lines, start) : undefined;
  }
  return chain;
}

export const pythonTraceback: LogFormat = (lines, index) => {
  const chain = tracebacksAt(lines, index);
  const frames = chain.flatMap((traceback) => traceback.frames);
  return chain[0] && { next: chain[0].next, error: serverError(chain[0].message, frames) };
};

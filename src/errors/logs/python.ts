import type { Frame } from '../../core/frame.ts';
import { skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';
import { pythonFrame } from '../frames/python.ts';

const EXCEPTION = /^(?:[\w<>]+\.)*(\w+)(:.*)?$/;
/** Added by the script that starts the server. */
const TEMPLATE = /^In template "(.{1,1000})", line (\d{1,9})$/;
const CHAINED = /^(?:The above exception was the direct cause|During handling of the above exception)/;
const SERVER_THREAD = 'Exception in thread django-main-thread:';
const TRACE_LINES = 3000;
const MESSAGE_LINES = 20;
const LONGEST_CHAIN = 10;

interface Traceback {
  message: string;
  /** Innermost first. */
  frames: Frame[];
  next: number;
}

/** A message may quote a traceback, with another indent. */
const isFrame = (line: string): boolean => line.startsWith('  File ') && pythonFrame(line) !== undefined;

/** Puts a template's line where the template engine's innermost frame is, below any code that the template called. */
function withTemplate(frames: Frame[], following: readonly string[]): Frame[] {
  const own = following.slice(
    0,
    skipWhile(following, 0, (line) => !isFrame(line)),
  );
  const [, location, line] = own.map((text) => TEMPLATE.exec(text)).find(Boolean) ?? [];
  const engine = frames.findIndex((frame) => /django.template.base\.py$/.test(frame.location));
  return location ? frames.toSpliced(Math.max(0, engine), 0, { location, line: Number(line) }) : frames;
}

/** From its first frame on. The heading is not needed, since a slow traceback can arrive in pieces. */
function tracebackAt(lines: readonly string[], index: number): Traceback | undefined {
  if (!isFrame(lines[index] ?? '')) return undefined;
  const end = skipWhile(lines, index, (line) => line.startsWith(' '), TRACE_LINES);
  const [, name, text = ''] = EXCEPTION.exec(lines[end] ?? '') ?? [];
  if (!name) return undefined;
  // Django's system checks list what they found under the exception.
  const isReport = name === 'SystemCheckError';
  const next = isReport
    ? skipWhile(lines, end + 1, (line) => !line.startsWith('System check'), MESSAGE_LINES)
    : end + 1;
  const message = [name + text, ...lines.slice(end + 1, next)].join(' ');
  const frames = lines
    .slice(index, end)
    .filter(isFrame)
    .flatMap((line) => pythonFrame(line) ?? [])
    .filter(({ location }) => !location.endsWith('manage.py'))
    .toReversed();
  return { message, frames: withTemplate(frames, lines.slice(next, next + MESSAGE_LINES)), next };
}

/** A traceback, with those that it caused. The last is what went unhandled. */
export const pythonTraceback: LogFormat = (lines, index) => {
  let last = tracebackAt(lines, index);
  if (!last) return undefined;
  const frames = [...last.frames];
  for (let depth = 0; depth < LONGEST_CHAIN; depth++) {
    const link = skipWhile(lines, last.next, (line) => !CHAINED.test(line) && !isFrame(line), MESSAGE_LINES);
    const start = skipWhile(lines, link, (line) => !isFrame(line), 4);
    const following: Traceback | undefined = CHAINED.test(lines[link] ?? '') ? tracebackAt(lines, start) : undefined;
    if (!following) break;
    last = following;
    frames.unshift(...last.frames);
  }
  const { message, next } = last;
  const fatal = lines[index - 2] === SERVER_THREAD || frames.some(({ location }) => location.endsWith('autoreload.py'));
  const isSyntax = /^(?:Syntax|Indentation|Tab)Error/.test(message);
  return { next, error: { source: fatal && isSyntax ? 'build' : 'server', message, frames, fatal } };
};

import type { Frame } from '../../core/frame.ts';
import { isTracebackFrame, tracebacksAt, type Traceback } from '../../errors/logs/python.ts';
import { skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';

/** Added by the script that starts the server. */
const TEMPLATE = /^In template "(.{1,1000})", line (\d{1,9})$/;
const SERVER_THREAD = 'Exception in thread django-main-thread:';
const MESSAGE_LINES = 20;

/** Puts a template's line where the template engine's innermost frame is, below any code that the template called. */
function withTemplate({ frames, next }: Traceback, lines: readonly string[]): Frame[] {
  const end = skipWhile(lines, next, (line) => !isTracebackFrame(line), MESSAGE_LINES);
  const [, location, line] = lines.slice(next, end).flatMap((text) => TEMPLATE.exec(text) ?? []);
  const engine = frames.findIndex((frame) => /django.template.base\.py$/.test(frame.location));
  return location ? frames.toSpliced(Math.max(0, engine), 0, { location, line: Number(line) }) : frames;
}

export const djangoTraceback: LogFormat = (lines, index) => {
  const chain = tracebacksAt(lines, index);
  const [last] = chain;
  const all = chain.flatMap((traceback) => withTemplate(traceback, lines));
  if (!last || !all.some(({ location }) => /django|manage\.py$/.test(location))) return undefined;
  const frames = all.filter(({ location }) => !location.endsWith('manage.py'));
  // The system checks list what they found under the exception.
  const isListed = (line: string): boolean =>
    last.message.startsWith('SystemCheckError') && !line.startsWith('System check');
  const next = skipWhile(lines, last.next, isListed, MESSAGE_LINES);
  const message = [last.message, ...lines.slice(last.next, next)].join(' ');
  const fatal = lines[index - 2] === SERVER_THREAD || frames.some(({ location }) => location.endsWith('autoreload.py'));
  const isSyntax = /^(?:Syntax|Indentation|Tab)Error/.test(message);
  return { next, error: { source: fatal && isSyntax ? 'build' : 'server', message, frames, fatal } };
};

import { rubyFrame } from '../../errors/frames/ruby.ts';
import { rubyError, tellingFrame } from '../../errors/logs/ruby.ts';
import { skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';

/** Python and Django have headings of this shape too. */
const HEAD = /^(?!Traceback |Forbidden \(.*\): \/)((?:[A-Z]\w*::)*[A-Z]\w*) \((.*)$/;
const CAUSE = /^(?:Caused by|Information for(?: cause)?): |^Causes:$/;
/** Ruby 3.1 repeats the line of code under the message. */
const HIGHLIGHT = /\n.*\n *\^+$/m;
const MESSAGE_LINES = 40;
const TRACE_LINES = 1000;

/** What Rails logs in development: `Class (message):` between blank lines, then a template's lines, then the trace. */
export const railsException: LogFormat = (lines, index) => {
  const [, name, first = ''] = HEAD.exec(lines[index] ?? '') ?? [];
  if (!name || lines[index - 1]?.trim()) return undefined;
  const isMessage = (line: string): boolean => !line.endsWith('):') && !CAUSE.test(line);
  const last = skipWhile(lines, index, isMessage, MESSAGE_LINES);
  if (last >= lines.length || isMessage(lines[last] ?? '')) return undefined;
  const isEntry = (line: string): boolean => !line.startsWith('Started ');
  const start = skipWhile(lines, last, (line) => isEntry(line) && !rubyFrame(line), MESSAGE_LINES * 2);
  const next = Math.max(
    last + 1,
    skipWhile(lines, start, (line) => rubyFrame(line) !== undefined, TRACE_LINES),
  );
  // The request's own 404 says as much.
  if (name === 'ActionController::RoutingError') return { next };
  const more = lines.slice(index + 1, last + 1).filter((line) => !CAUSE.test(line));
  const text = [first, ...more].join('\n').trim().replace(/\):?$/, '').replace(HIGHLIGHT, '');
  return {
    next,
    error: { source: 'server', ...rubyError(name, text, lines.slice(start, next).flatMap(tellingFrame)) },
  };
};

import type { Frame } from '../../core/frame.ts';
import { skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';
import { rubyFrame } from '../frames/ruby.ts';

/** How Ruby's two parsers begin the message of a syntax error. */
const SYNTAX = /((?:[A-Z]:)?\/[^:]{1,500}\.\w+):(\d{1,9}): ((?:syntax error|unterminated|unexpected|Invalid).*)/;
const RAILS_HEAD = /^(?!Traceback )((?:[A-Z]\w*::)*[A-Z]\w*) \((.*)$/;
const CAUSE = /^(?:Caused by|Information for(?: cause)?): |^Causes:$/;
const UNCAUGHT = /^((?:[A-Z]:)?[^\s:][^:]{0,500}):(\d{1,9}):in [`']([^']*)': (.*) \(((?:[A-Z]\w*::)*[A-Z]\w*)\)$/;
/** Ruby 3.1 repeats the line of code under the message. */
const HIGHLIGHT = /\n.*\n *\^+$/m;
const ENTRY_POINT = /(?:^|\/)(?:bin\/\w+|config\.ru|config\/environment\.rb)$/;
const MESSAGE_LINES = 40;
const TRACE_LINES = 1000;

function frameOf(line: string): Frame[] {
  const frame = rubyFrame(line);
  return frame && !ENTRY_POINT.test(frame.location) ? [frame] : [];
}

/** A syntax error has its place in its message, and a trace that only leads to the `require`. */
function described(name: string, text: string, frames: Frame[]): { message: string; frames: Frame[] } {
  const [, location, line, reason] = name.includes('SyntaxError') ? (SYNTAX.exec(text) ?? []) : [];
  if (!location) return { message: `${name}: ${text}`, frames };
  return { message: `SyntaxError: ${reason}`, frames: [{ location, line: Number(line) }] };
}

/** What Rails logs in development: `Class (message):` between blank lines, then a template's lines, then the trace. */
export const railsException: LogFormat = (lines, index) => {
  const [, name, first = ''] = RAILS_HEAD.exec(lines[index] ?? '') ?? [];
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
  return { next, error: { source: 'server', ...described(name, text, lines.slice(start, next).flatMap(frameOf)) } };
};

/** The exception that ends a Ruby program. */
export const rubyUncaught: LogFormat = (lines, index) => {
  const [, location, line, label, text = '', name = ''] = UNCAUGHT.exec(lines[index] ?? '') ?? [];
  if (!location) return undefined;
  const isFrom = (row: string): boolean => /^\s+from \S/.test(row);
  const start = skipWhile(lines, index + 1, (row) => !isFrom(row) && !UNCAUGHT.test(row), MESSAGE_LINES);
  const next = skipWhile(lines, start, isFrom, TRACE_LINES);
  const frames = [`${location}:${line}:in '${label}'`, ...lines.slice(start, next)].flatMap(frameOf);
  return {
    next: next > start ? next : index + 1,
    error: { source: 'server', ...described(name, text, frames), fatal: true },
  };
};

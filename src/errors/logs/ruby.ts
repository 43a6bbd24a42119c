import type { Frame } from '../../core/frame.ts';
import { skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';
import { rubyFrame } from '../frames/ruby.ts';

/** How Ruby's two parsers begin the message of a syntax error. */
const SYNTAX = /((?:[A-Z]:)?\/[^:]{1,500}\.\w+):(\d{1,9}): ((?:syntax error|unterminated|unexpected|Invalid).*)/;
const UNCAUGHT = /^((?:[A-Z]:)?[^\s:][^:]{0,500}):(\d{1,9}):in [`']([^']*)': (.*) \(((?:[A-Z]\w*::)*[A-Z]\w*)\)$/;
const ENTRY_POINT = /(?:^|\/)(?:bin\/\w+|config\.ru)$/;
const MESSAGE_LINES = 40;
const TRACE_LINES = 1000;

export function tellingFrame(line: string): Frame[] {
  const frame = rubyFrame(line);
  return frame && !ENTRY_POINT.test(frame.location) ? [frame] : [];
}

/** A syntax error has its place in its message, and a trace that only leads to the `require`. */
export function rubyError(name: string, text: string, frames: Frame[]): { message: string; frames: Frame[] } {
  const [, location, line, reason] = name.includes('SyntaxError') ? (SYNTAX.exec(text) ?? []) : [];
  if (!location) return { message: `${name}: ${text}`, frames };
  return { message: `SyntaxError: ${reason}`, frames: [{ location, line: Number(line) }] };
}

/** The exception that ends a Ruby program. */
export const rubyUncaught: LogFormat = (lines, index) => {
  const [, location, line, label, text = '', name = ''] = UNCAUGHT.exec(lines[index] ?? '') ?? [];
  if (!location) return undefined;
  const isFrom = (row: string): boolean => /^\s+from \S/.test(row);
  const start = skipWhile(lines, index + 1, (row) => !isFrom(row) && !UNCAUGHT.test(row), MESSAGE_LINES);
  const next = skipWhile(lines, start, isFrom, TRACE_LINES);
  const frames = [`${location}:${line}:in '${label}'`, ...lines.slice(start, next)].flatMap(tellingFrame);
  return {
    next: next > start ? next : index + 1,
    error: { source: 'server', ...rubyError(name, text, frames), fatal: true },
  };
};

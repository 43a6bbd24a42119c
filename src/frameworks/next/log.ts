import { stripVTControlCharacters } from 'node:util';
import type { Frame } from '../../core/frame.ts';
import { stringEntries, tryParseJson } from '../../core/json.ts';
import { parseStack } from '../../errors/frames/javascript.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';

/** `./app/page.tsx:4:35`, alone on its line but for what a log or a console puts before it. */
const REPORT_HEAD = /^(?:\[browser\] )?(?:Uncaught )?(?:\w*Error: )? ?(?:⨯ )?(\.\.?\/[^:]+\.\w+)(?::(\d+):(\d+))?\s*$/;
const NEXT_RECORD = /^ ?(?:[⨯○✓⚠] |\[browser\] |[A-Z]{3,7} \/)/;
const CODE_FRAME = /^\s*>?\s*\d*\s*[|:│·]|^\s*(?:[,╭][-─]|[`╰][-─])/;
const SAYS_NOTHING =
  /^(?:Module build failed|Parsing \w+ source code failed|Ecmascript file had an error|Failed to compile|Error:$|$)/i;
const STACKLESS = /^ ?⨯ \[(\w+)(?: \[(\w+)\])?: (.*)\]( \{)?$/;
const LONGEST_REPORT = 80;

/** SWC under webpack names the place only by drawing it: a numbered line with a caret below. */
function drawnPlace(body: string[]): Pick<Frame, 'line' | 'column'> {
  const caret = body.findIndex((line) => /^\s*[:|·]\s+[\^─▲]/.test(line));
  const [gutter, line] = /^\s*>?\s*(\d+) [|│] /.exec(body[caret - 1] ?? '') ?? [];
  if (gutter) return { line: Number(line), column: (body[caret]?.search(/[\^─▲]/) ?? 0) - gutter.length + 1 };
  const [, row, column] = /\((\d+):(\d+)\)/.exec(body.join('\n')) ?? [];
  return { line: Number(row) || undefined, column: Number(column) || undefined };
}

/** One wording for a compile error, whether it came as Markdown from Next's MCP endpoint or as text. */
export function compilerSentence(text: string): string {
  return text.replace(/^\s*(?:\w*Error: +)*(?:[x×] )?/, '').replace(/\*\*|`|\n[^]*/g, '');
}

/** A compiler's report as Next words it, with either bundler. Undefined for any other text. */
export function nextBuildError(report: string): LoggedError | undefined {
  const [head = '', ...body] = stripVTControlCharacters(report).trim().split('\n');
  const [, location, line, column] = REPORT_HEAD.exec(head) ?? [];
  const sentence = body.find((text) => !CODE_FRAME.test(text) && !SAYS_NOTHING.test(text.trim()));
  if (!location || !sentence) return undefined;
  const place = line ? { line: Number(line), column: Number(column) } : drawnPlace(body);
  return { source: 'build', message: compilerSentence(sentence), frames: [{ location, ...place }] };
}

const compileReport: LogFormat = (lines, index) => {
  const head = lines[index] ?? '';
  // A bare path is also what an import trace lists, and what a warning begins with.
  if (!/⨯|\[browser\]|Error: /.test(head) || !REPORT_HEAD.test(head)) return undefined;
  const next = skipWhile(lines, index + 1, (line) => !NEXT_RECORD.test(line), LONGEST_REPORT);
  // The browser also passes on warnings, in the same form.
  return { next, error: head.includes('[browser]') ? undefined : nextBuildError(lines.slice(index, next).join('\n')) };
};

function browserError(text: string): LoggedError | undefined {
  const message = /^(?:Uncaught |⨯ unhandledRejection: )([^]*)/.exec(text)?.[1];
  return message && !nextBuildError(message) ? { source: 'browser', message, frames: parseStack(message) } : undefined;
}

/** Next repeats in its own log what the browser's console shows. */
const forwarded: LogFormat = (lines, index) => {
  if (!lines[index]?.startsWith('[browser] ')) return undefined;
  // A loader's failure goes on with the compiler's own error, which is reported apart.
  const isLoaderFailure = lines[index].includes('Module build failed');
  const continues = (line: string): boolean =>
    !NEXT_RECORD.test(line) && (isLoaderFailure || !/^\w*Error\b/.test(line));
  const next = skipWhile(lines, index + 1, continues, LONGEST_REPORT);
  if (isLoaderFailure) return { next };
  return { next, error: browserError(lines.slice(index, next).join('\n').slice('[browser] '.length)) };
};

/** A line of `.next/dev/logs/next-development.log`, which keeps a server error's message and not its stack. */
const logFileLine: LogFormat = (lines, index) => {
  const line = lines[index] ?? '';
  if (!/^\{"timestamp":"[\d:.]+","source":"(?:Server|Browser)"/.test(line)) return undefined;
  const { source, level, message = '' } = stringEntries(tryParseJson(line));
  const next = index + 1;
  if (level !== 'ERROR') return { next };
  if (source === 'Browser') return { next, error: browserError(message) };
  const thrown = /^ ?⨯ ([^]+)/.exec(message)?.[1];
  if (!thrown) return { next };
  return { next, error: nextBuildError(message) ?? { source: 'server', message: thrown, frames: parseStack(thrown) } };
};

/** Next hides the frames of libraries. An error that has no others, as a database driver's, is printed in brackets. */
const stackless: LogFormat = (lines, index) => {
  const [, kind, name = kind, text, details] = STACKLESS.exec(lines[index] ?? '') ?? [];
  if (text === undefined) return undefined;
  const next = details ? skipWhile(lines, index + 1, (line) => line.startsWith('  '), LONGEST_REPORT) : index + 1;
  const frames = parseStack(lines.slice(index + 1, next).join('\n'));
  return { next, error: { source: 'server', message: `${name}: ${text}`, frames } };
};

export const nextLogFormats: LogFormat[] = [logFileLine, compileReport, forwarded, stackless];

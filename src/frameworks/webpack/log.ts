import { stripVTControlCharacters } from 'node:util';
import { frameAt, type Frame } from '../../core/frame.ts';
import { statementAt } from '../../errors/logs/statement.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';

/** The browser's console repeats it under the dev server's name. A position here may be one in compiled code. */
const HEAD = /^(?:\[webpack-dev-server\] )?ERROR(?:\[\w+\])? in (\S+)(?: \(.*\))?(?: \d+:\S+)?\s*$/;
const NEXT_RECORD = /^(?:(?:ERROR|WARNING)(?:\[\w+\])? in |webpack (?:[\d.]+ )?compiled |Compiling\.\.\.)/;
const SAYS_NOTHING = /^(?:Module build failed|\w*Error$|$)/;
/** Babel ends its sentence with the place, and PostCSS begins with it. */
const PLACE = / \((\d+):(\d+)\)$|^\((\d+):(\d+)\) \S+ /;
const LINT = /^ +Line (\d+):(\d+): +(.*)/;
const LONGEST_REPORT = 120;

/** In Create React App a lint error fails the build. One that is a syntax error is Babel's to tell. */
function lintError(body: string[]): LoggedError | undefined {
  const at = body.findIndex((text) => LINT.test(text) && !text.includes('Parsing error'));
  const [, line, column, message] = LINT.exec(body[at] ?? '') ?? [];
  const location = body.slice(0, at).findLast((text) => /^\S/.test(text));
  if (!message || !location) return undefined;
  return { source: 'build', message, frames: [{ location, line: Number(line), column: Number(column) }] };
}

/** Rspack and SWC mark each cause with a cross, the deepest last, and point at the code from the line below it. */
function drawnError(location: string, body: string[]): LoggedError | undefined {
  const sentence = body.flatMap((text) => /^[\s│╰├─▶]*(?:\w*Error: +)?[×x] (.+)/.exec(text)?.[1] ?? []).at(-1);
  if (!sentence) return undefined;
  const [, line] = /(\d+) [│|].*\n[\s│]*[·:] /.exec(body.join('\n')) ?? [];
  const message = sentence.replace(/ in '[^']*'$/, '');
  return { source: 'build', message, frames: [{ location, line: Number(line) || undefined }] };
}

/** A report as webpack 5 words it. Undefined for any other text. */
export function webpackBuildError(report: string): LoggedError | undefined {
  const [head = '', ...body] = stripVTControlCharacters(report).trim().split('\n');
  const [, location] = HEAD.exec(head) ?? [];
  if (location === '[eslint]') return lintError(body);
  const drawn = location ? drawnError(location, body) : undefined;
  if (drawn) return drawn;
  const start = body.findIndex((text) => !SAYS_NOTHING.test(text.trim()));
  const first = body[start]?.trim();
  const sentence = first?.endsWith(':') ? statementAt(body, start) : first;
  if (!location || !sentence) return undefined;
  const [line] = (PLACE.exec(sentence) ?? []).slice(1).filter(Boolean);
  const frame: Frame = frameAt(location) ?? { location, line: Number(line) || undefined };
  const message = sentence
    .replace(PLACE, '')
    .replace(/^\w*Error: \S+: |(?<=^Module not found: )Error: | in '[^']*'$/g, '');
  return { source: 'build', message, frames: [frame] };
}

const compileReport: LogFormat = (lines, index) => {
  if (!HEAD.test(lines[index] ?? '')) return undefined;
  const next = skipWhile(lines, index + 1, (line) => !NEXT_RECORD.test(line), LONGEST_REPORT);
  return { next, error: webpackBuildError(lines.slice(index, next).join('\n')) };
};

export const webpackLogFormats: LogFormat[] = [compileReport];

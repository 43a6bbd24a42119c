import { frameAt, type Frame } from '../../core/frame.ts';
import { parseStack } from '../../errors/frames/javascript.ts';
import { statementAt } from '../../errors/logs/statement.ts';
import { serverError, skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';

/** How each of Vite's compilers writes the place into its message. */
const PLACES = [
  /─\[ ?(?<place>.+?:\d+:\d+) ?\]/, // Oxc
  /^(?<place>.+?:\d+):(?<column0>\d+): ERROR: /m, // esbuild
  /^(?<file>(?:\/|[A-Z]:).+?): .* \((?<line>\d+):(?<column0>\d+)\)$/m, // Babel
  /^\[postcss\] (?:[\w-]+: )?(?<place>.+?:\d+:\d+):/m,
];

/** Vue's compiler counts lines from the start of the script block. Only its drawing of the code has the file's own. */
const DRAWN = /^((?:\/|[A-Z]:).+)\n(?:\d+ *\|.*\n)*?(\d+) *\| {2}(.*)\n +\| {2}( *)\^/m;

function drawnPlace(message: string): Frame | undefined {
  const [, location, line, code = '', indent = ''] = DRAWN.exec(message) ?? [];
  if (!location) return undefined;
  // A line's first character is marked past the end of the line before.
  const isNext = indent.length > code.length;
  return { location, line: Number(line) + (isNext ? 1 : 0), column: isNext ? 1 : indent.length + 1 };
}

function placeInMessage(message: string): Frame | undefined {
  const { place, file, line, column0 } = PLACES.map((pattern) => pattern.exec(message)?.groups).find(Boolean) ?? {};
  const start = place ?? (file && `${file}:${line}`);
  return start ? frameAt(column0 ? `${start}:${Number(column0) + 1}` : start) : drawnPlace(message);
}

/** A compiler's report, cut down to its sentence and its place. `reported` is where Vite says it happened. */
export function viteBuildError(report: string, reported: Frame | undefined): LoggedError {
  const rows = report.split('\n');
  const start = Math.max(
    0,
    rows.findIndex((line) => line.trim() && !/^(?:Transform|Build) failed with/.test(line)),
  );
  const inMessage = placeInMessage(report);
  // A compiler goes on to draw the code. A plugin's message may have any number of lines.
  const sentence = inMessage ? (rows[start] ?? '') : statementAt(rows, start);
  const message = sentence
    .replace(/^.*?: ERROR: |^\[[A-Z_]+\] (?:Error: )?/, '')
    .replace(/(?:^|(?<= ))(?:\/|[A-Z]:)[^:\n]+(?::\d+:\d+)?: |^(?:\/|[A-Z]:)[^:\n]+:\d+:\d+ | \(\d+:\d+\)$/gm, '');
  return { source: 'build', message, frames: [inMessage, reported].flatMap((frame) => frame ?? []).slice(0, 1) };
}

const LONGEST_REPORT = 200;

const isViteLine = (line: string): boolean => line.includes('[vite] ');
const isFrameLine = (line: string): boolean => /^\s+at /.test(line);

const transformError: LogFormat = (lines, index) => {
  const [, stage, first] =
    /(?:\[vite\] (?:\(\w+\) )?|ERROR +)(Internal server|Pre-transform) error:(.*)/.exec(lines[index] ?? '') ?? [];
  if (first === undefined) return undefined;
  const isReport = (line: string): boolean => !isViteLine(line) && !isFrameLine(line);
  const isDetail = (line: string): boolean => /^ {2}(?:Plugin|File): /.test(line);
  const said = skipWhile(lines, index + 1, (line) => isReport(line) && !isDetail(line), LONGEST_REPORT);
  // With no details and no stack, nothing marks the end of the message.
  const isClosed = isDetail(lines[said] ?? '') || isFrameLine(lines[said] ?? '');
  const goesOn = (line: string): boolean => isReport(line) && /^(?:\s|$|\d+ *\||(?:\/|[A-Z]:).*\.\w+$)/.test(line);
  const end = skipWhile(lines, isClosed ? said : index + 1, goesOn);
  const next = skipWhile(lines, end, isFrameLine);
  const report = [first, ...lines.slice(index + 1, isClosed ? said : end)].join('\n').trim();
  const file = lines
    .slice(said, end)
    .map((line) => /^ {2}File: ((?:\/|[A-Z]:).+)/.exec(line)?.[1])
    .find(Boolean);
  // Without a file, a plugin failed on a virtual module, or the app's own code threw in server-side rendering.
  if (stage !== 'Pre-transform' && !file && !report.startsWith('Failed to') && !placeInMessage(report))
    return { next, error: serverError(report, parseStack(lines.slice(end, next).join('\n'))) };
  return { next, error: viteBuildError(report, file ? (frameAt(file) ?? { location: file }) : undefined) };
};

/** A server that loads modules through Vite gets a compiler's error thrown at it. Vite logs that, and then the server may. */
const thrownReport: LogFormat = (lines, index) => {
  const first = /(?:Error when evaluating SSR module \S+|\bError): (Transform failed with .*)/.exec(
    lines[index] ?? '',
  )?.[1];
  if (!first) return undefined;
  const said = skipWhile(lines, index + 1, (line) => !isViteLine(line) && !isFrameLine(line), LONGEST_REPORT);
  const report = [first, ...lines.slice(index + 1, said)].join('\n');
  // esbuild's form is also that of a loader such as tsx, and ends the server.
  if (!isFrameLine(lines[said] ?? '') || !(isViteLine(lines[index] ?? '') || report.includes('─['))) return undefined;
  const end = skipWhile(lines, said, isFrameLine);
  const next = lines[end - 1]?.endsWith(' {') ? skipWhile(lines, end, (line) => /^\s/.test(line)) : end;
  return placeInMessage(report) && { next, error: viteBuildError(report, undefined) };
};

const proxyError: LogFormat = (lines, index) => {
  const path = /\[vite\] http proxy error:? (?:at )?(\S+)/.exec(lines[index] ?? '')?.[1];
  if (!path) return undefined;
  const cause = (lines[index + 1] ?? '').replace(/^Error: |^AggregateError \[(\w+)\]:.*/, '$1').trim();
  const hint = cause.includes('ECONNREFUSED') ? ' Is the API running?' : '';
  const message = `Vite could not proxy ${path}: ${cause}.${hint}`;
  return { next: skipWhile(lines, index + 2, isFrameLine), error: { source: 'server', message, frames: [] } };
};

/** Vite repeats the browser's errors when it thinks an agent is reading. We have them from the browser itself. */
const forwardedConsole: LogFormat = (lines, index) => {
  if (!/\[vite\] \(client\) \[(?:Unhandled|console\.)/.test(lines[index] ?? '')) return undefined;
  return { next: skipWhile(lines, index + 1, (line) => /^\s|^$/.test(line)) };
};

export const viteLogFormats: LogFormat[] = [transformError, thrownReport, proxyError, forwardedConsole];

import { frameAt, type Frame } from '../../core/frame.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';

/** How each of Vite's compilers writes the place into its message. */
const PLACES = [
  /─\[ ?(?<place>.+?:\d+:\d+) ?\]/, // Oxc
  /^(?<place>.+?:\d+):(?<column0>\d+): ERROR: /m, // esbuild
  /^(?<file>(?:\/|[A-Z]:).+?): .* \((?<line>\d+):(?<column0>\d+)\)$/m, // Babel
  /^\[postcss\] (?:[\w-]+: )?(?<place>.+?:\d+:\d+):/m,
];

function placeInMessage(message: string): Frame | undefined {
  const { place, file, line, column0 } = PLACES.map((pattern) => pattern.exec(message)?.groups).find(Boolean) ?? {};
  const start = place ?? (file && `${file}:${line}`);
  return start ? frameAt(column0 ? `${start}:${Number(column0) + 1}` : start) : undefined;
}

/** A compiler's report, cut down to its sentence and its place. `reported` is where Vite says it happened. */
export function viteBuildError(report: string, reported: Frame | undefined): LoggedError {
  const sentence =
    report.split('\n').find((line) => line.trim() && !/^(?:Transform|Build) failed with/.test(line)) ?? report;
  const message = sentence
    .replace(/^.*?: ERROR: |^\[[A-Z_]+\] (?:Error: )?/, '')
    .replace(/(?:^|(?<= ))(?:\/|[A-Z]:)[^:]+(?::\d+:\d+)?: |^(?:\/|[A-Z]:)[^:]+:\d+:\d+ | \(\d+:\d+\)$/g, '');
  const inMessage = placeInMessage(report);
  return { source: 'build', message, frames: [inMessage, reported].flatMap((frame) => frame ?? []).slice(0, 1) };
}

const isViteLine = (line: string): boolean => line.includes('[vite] ');
const isFrameLine = (line: string): boolean => /^\s+at /.test(line);

const transformError: LogFormat = (lines, index) => {
  const first = /(?:\[vite\] (?:\(\w+\) )?|ERROR +)(?:Internal server|Pre-transform) error: (.*)/.exec(
    lines[index] ?? '',
  )?.[1];
  if (first === undefined) return undefined;
  const end = skipWhile(lines, index + 1, (line) => !isViteLine(line) && !isFrameLine(line), 40);
  const body = lines.slice(index + 1, end);
  const file = body.map((line) => /^ {2}File: (.+)/.exec(line)?.[1]).find(Boolean);
  // Without a plugin or a file it is the app's own code that threw, in server-side rendering.
  if (!file && !first.startsWith('Failed to')) return undefined;
  const reported = file ? (frameAt(file) ?? { location: file }) : undefined;
  return { next: skipWhile(lines, end, isFrameLine), error: viteBuildError([first, ...body].join('\n'), reported) };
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

export const viteLogFormats: LogFormat[] = [transformError, proxyError, forwardedConsole];

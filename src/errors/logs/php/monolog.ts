import type { Frame } from '../../../core/frame.ts';
import { serverError, skipWhile, type LogFormat } from '../../../project/abilities/log-format.ts';
import { shortName } from '../../../source/syntax/php-source.ts';
import { appFrames } from '../../php/frames.ts';
import { endOfTrace } from './end-of-trace.ts';

// The log of Laravel and Symfony: `[time] channel.ERROR: message {"exception":"[object] (Class(code: 0): … at file:1)`

const HEADER = /^\[\d{4}-\d\d-\d\d[T ][^\]]{5,30}\] [\w.-]+\.([A-Z]+): (.*)$/;
const ERROR_LEVEL = /^(?:ERROR|CRITICAL|ALERT|EMERGENCY)$/;
const EXCEPTION = /^\(([^\s(]+)\(code: [^)]*\): (.*?) at ((?:[A-Z]:)?[\\/](?:(?! at [\\/])[^\n])*?):(\d+)\)/s;
const TRACE = /^(?:#\d+ |\[stacktrace\]$|\[previous exception\] |"[},])/;
const MESSAGE_LINES = 50;

interface Thrown {
  className: string;
  message: string;
  frames: Frame[];
}

function thrownIn(entry: string): Thrown[] {
  const [, ...chain] = entry.replace(/\\([\\"/])/g, '$1').split('[object] ');
  return chain.flatMap((text) => {
    const [head, className = '', message = '', file = '', line] = EXCEPTION.exec(text) ?? [];
    if (!head) return [];
    return {
      className,
      message,
      frames: appFrames(text.slice(head.length).split('\n'), { location: file, line: Number(line) }),
    };
  });
}

export const monologEntry: LogFormat = (lines, index) => {
  const [, level, first = ''] = HEADER.exec(lines[index] ?? '') ?? [];
  if (!level) return undefined;
  const own = lines.slice(
    index,
    skipWhile(lines, index + 1, (line) => !HEADER.test(line), MESSAGE_LINES * 2),
  );
  const traceStart = own.indexOf('[stacktrace]');
  const next = traceStart > 0 ? endOfTrace(lines, index + traceStart, HEADER, TRACE) : index + 1;
  if (!ERROR_LEVEL.test(level)) return { next };

  const chain = thrownIn(lines.slice(index, next).join('\n'));
  // Each view that an exception passes through wraps it once more.
  const cause = chain.find(({ className }) => !className.endsWith('\\ViewException')) ?? chain.at(-1);
  if (!cause) return { next, error: serverError(first.replace(/(?: \[\])* *$/, '')) };
  // Symfony logs every 404, which the request itself shows.
  if (cause.className.endsWith('\\NotFoundHttpException')) return { next };
  const name = cause.className.endsWith('\\FatalError') ? 'Fatal error' : shortName(cause.className);
  const frames = [cause, ...chain.filter((other) => other !== cause)].flatMap((thrown) => thrown.frames);
  return { next, error: serverError(`${name}: ${cause.message}`, frames) };
};

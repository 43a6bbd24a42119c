import type { Frame } from '../../core/frame.ts';

export interface LoggedError {
  /** `browser` for an error in a page that the dev server only passed on. */
  source: 'build' | 'server' | 'browser';
  message: string;
  /** Innermost first. Paths may be absolute, or relative to the server's package. */
  frames: Frame[];
  /** The server did not survive it, or never came up. It counts as fixed once the server listens again. */
  fatal?: boolean;
  /** It may be a worse account of an error that was logged just before, and then counts for nothing. */
  mayRepeat?: boolean;
}

export interface Reading {
  /** The index of the first line after what was read. */
  next: number;
  /** Absent for lines that only look like an error, so that no later format takes them for one. */
  error?: LoggedError;
}

/** Recognises an error that begins at `lines[index]`. Lines come in bursts, without colours or a task runner's prefix. */
export type LogFormat = (lines: readonly string[], index: number) => Reading | undefined;

export function serverError(message: string, frames: Frame[] = []): LoggedError {
  return { source: 'server', message, frames };
}

/** The index of the first line from `start` that fails the test, looking at most `most` lines ahead. */
export function skipWhile(
  lines: readonly string[],
  start: number,
  test: (line: string) => boolean,
  most = 200,
): number {
  let index = start;
  while (index < lines.length && index < start + most && test(lines[index] ?? '')) index++;
  return index;
}

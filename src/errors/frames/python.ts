import type { Frame } from '../../core/frame.ts';

/** pytest puts `E` before the lines of a traceback that it quotes. */
const FRAME = /^\s*(?:E\s+)?File "([^"]{1,1000})", line (\d{1,9})(?:, in (\S+))?/;

/** One line of a traceback, which lists its innermost frame last. */
export function pythonFrame(line: string): Frame | undefined {
  const [, location, row, name] = FRAME.exec(line) ?? [];
  return location ? { location, line: Number(row), function: name?.startsWith('<') ? undefined : name } : undefined;
}

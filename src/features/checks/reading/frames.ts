import type { Place } from '../../../core/diagnostic.ts';

const LONGEST_LINE = 1000;
const PYTHON = /^\s*(?:E\s+)?File "([^"]+)", line (\d+)/;
const FORMS = [
  // at name (file:1:2); the path may have brackets of its own, as app/(shop)/ does
  /^\s*at [^(/]* \((.+?):(\d+):(\d+)\)(?: \{)?$/,
  /^\s*(?:at (?:async )?|❯ (?:[\w.<>]+ )?)(.+?):(\d+)(?::(\d+))?(?: \{)?$/,
  // PHP's #0 file(1), then the bare file:1 of PHPUnit, pytest, Ruby and Go
  /^#\d+ (.+?)\((\d+)\)/,
  /^\s*(?:# |from )?((?:[A-Z]:|file:)?[^\s:][^:]*\.\w+):(\d+)(?::(\d+))?(?:$|: ?in |: \w*$| \+0x)/,
];

export function frameIn(line: string): Place | undefined {
  if (line.length > LONGEST_LINE) return undefined;
  for (const form of [PYTHON, ...FORMS]) {
    const [, file, row, column] = form.exec(line.trimEnd()) ?? [];
    if (file) return { file, line: Number(row), column: column ? Number(column) : undefined };
  }
  return undefined;
}

/** The frames of a JavaScript, Python, PHP, Ruby or Go stack trace, nearest first. */
export function framesIn(trace: string): Place[] {
  const lines = trace.split('\n', 2000);
  const frames = lines.flatMap((line) => frameIn(line) ?? []);
  return lines.some((line) => PYTHON.test(line.slice(0, LONGEST_LINE))) ? frames.toReversed() : frames;
}

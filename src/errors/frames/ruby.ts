import type { Frame } from '../../core/frame.ts';

/** RSpec puts `#` before each line. */
const FRAME = /^\s*(?:from |# )?((?:[A-Z]:)?[^\s:][^:]{0,500}\.\w+):(\d{1,9})(?::in [`']([^']*)'|$)/;

export function rubyFrame(line: string): Frame | undefined {
  const [, location, row, label = ''] = FRAME.exec(line) ?? [];
  const isNamed = /^[\w:#.]+[?!=]?$/.test(label) && !label.startsWith('_');
  return location ? { location, line: Number(row), function: isNamed ? label : undefined } : undefined;
}

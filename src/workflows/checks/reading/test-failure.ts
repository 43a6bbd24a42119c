import { stripVTControlCharacters } from 'node:util';
import { clip, oneLine } from '../../../core/text.ts';
import { frameIn, framesIn } from '../../../errors/frames/any-language.ts';
import type { Finding } from '../../../project/abilities/checker.ts';

export interface TestFailure extends Pick<Finding, 'test' | 'file' | 'line' | 'expected' | 'actual'> {
  message: string;
  /** Default: the message, which often ends in one. */
  stack?: string;
}

const SHORT_VALUE = 80;
const DETAIL_LINES = 6;
const PREAMBLE = /^(?:Error|TestingLibraryElementError|AssertionError(?: \[ERR_ASSERTION\])?): /;
const CODE_FRAME = /^\s*(?:>? *\d+ )?\s*\|/;
const NOISE =
  /^(?:[-+] (?:Expected|Received)\b|[-+] (?:actual|expected)\b|--- Expected|\+\+\+ Actual|@@ |● |Call log:|Use -v)/;
/** Testing Library prints the whole document after these. */
const DOCUMENT_DUMP = /\n\s*(?:Ignored nodes:|Here are the (?:accessible roles|matching elements))/;

/** The lines that differ between two printed values, once their common start and end are cut. */
function difference(expected: string, actual: string): string[] {
  const [wanted, got] = [expected.split('\n'), actual.split('\n')];
  const only = (mark: string, own: string[], other: Set<string>): string[] =>
    own
      .filter((line) => !other.has(line))
      .slice(0, DETAIL_LINES / 2)
      .map((line) => `${mark} ${line.trim()}`);
  return [...only('expected', wanted, new Set(got)), ...only('got', got, new Set(wanted))];
}

function labelled(lines: string[], label: RegExp): string | undefined {
  const line = lines.find((one) => label.test(one));
  return line?.replace(label, '');
}

/** A failed test as a finding: one line of message, the two values, and no more than a few lines besides. */
export function testFinding({ message: raw, stack = raw, ...failure }: TestFailure): Finding {
  const [beforeDump = ''] = stripVTControlCharacters(raw.slice(0, 20_000)).split(DOCUMENT_DUMP);
  const lines = beforeDump.split('\n').map((line) => clip(line.trim(), 500));
  const [first = 'failed', ...rest] = lines.filter(
    (line) => line && !frameIn(line) && !line.startsWith('at ') && !CODE_FRAME.test(line) && !NOISE.test(line),
  );
  const [expectedLabel, actualLabel] = [/^Expected(?: \w+)?: +/, /^(?:Received|Actual)(?: \w+)?: +/];
  const expected = failure.expected ?? labelled(rest, expectedLabel);
  const actual = failure.actual ?? labelled(rest, actualLabel);
  const hasValues = expected !== undefined && actual !== undefined;
  const changed = rest.filter((line) => /^[-+] /.test(line)).map((line) => line.replace(/ +/, ' '));
  const isLong = hasValues && [expected, actual].some((value) => oneLine(value, 1000).length > SHORT_VALUE);
  const others = hasValues
    ? rest.filter((line) => /^(?:Locator|Error):/.test(line))
    : changed.length > 0
      ? changed
      : rest;
  const detail = (isLong && expected.includes('\n') ? difference(expected, actual) : others).slice(0, DETAIL_LINES);
  return {
    ...failure,
    message: first.replace(PREAMBLE, '').replace(/ This could be because the text is broken up.*/, ''),
    expected: hasValues ? oneLine(expected, 400) : undefined,
    actual: hasValues ? oneLine(actual, 400) : undefined,
    detail: detail.map((line) => clip(line, 160)).join('\n') || undefined,
    frames: framesIn(stripVTControlCharacters(stack.slice(-50_000))),
  };
}

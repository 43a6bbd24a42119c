import { clip } from '../../../../core/text.ts';
import { phpFrames } from '../../../../errors/frames/php.ts';
import type { Finding } from '../../../../project/abilities/checker.ts';
import type { FailedCase } from '../../reading/junit.ts';
import { testFinding } from '../../reading/test-failure.ts';

export interface Comparison {
  message: string;
  expected: string;
  actual: string;
}

const SCALARS =
  /^Failed asserting that (.{1,80}) (?:is identical to|matches expected|is equal to|is(?= (?:true|false|null)\.)) (.{1,80})\.$/;
/** Laravel adds the exception behind an unexpected status to the assertion's message. */
const REQUEST_EXCEPTION =
  /\nThe following exception occurred during the (?:last )?request:\s+(?:\w+\\)*(.*?) in (\S[^\n]*?):(\d+)\nStack trace:\n((?:#[^\n]*\n)*)/s;

/** The failed comparisons of a TeamCity log, in order. */
export function comparisonsIn(log: string): Comparison[] {
  const unescaped = (value: string): string =>
    value.replace(/\|(.)/g, (_, letter: string) => ({ n: '\n', r: '' })[letter] ?? letter);
  return log
    .split('\n')
    .filter((line) => line.startsWith('##teamcity[testFailed ') && line.includes(" type='comparisonFailure'"))
    .map((line) => {
      const field = (name: string): string =>
        unescaped(new RegExp(` ${name}='(.*?)'(?= \\w+='|\\]$)`).exec(line)?.[1] ?? '');
      return { message: field('message'), expected: field('expected'), actual: field('actual') };
    });
}

/** Takes its own comparison out of `comparisons`: both reports are in the order of the run. */
export function phpTestFinding({ name, className, file, line, body }: FailedCase, comparisons: Comparison[]): Finding {
  // PHPUnit begins with a line that names the test; Pest runs the name into the message.
  const text = body.startsWith(name) ? body.slice(name.length) : body.replace(/^.*::.*\n/, '');
  const comparison = comparisons[0] && text.includes(comparisons[0].message.trim()) ? comparisons.shift() : undefined;
  const [message = ''] = text.split(/\n+(?:The following exception occurred|Caused by\n)/);
  const [, actual, expected] = SCALARS.exec(message.split('\n', 1)[0] ?? '') ?? [];
  const finding = testFinding({
    test: [className.split(/[.\\]/).at(-1), name].filter(Boolean).join(' > '),
    // Pest writes `path::name`.
    file: file?.replace(/::.*/s, ''),
    line,
    message: message.replace(/^(?:\w+\\)+(?=\w+: )/, ''),
    expected: comparison?.expected ?? expected,
    actual: comparison?.actual ?? actual,
  });
  const frames = phpFrames(
    text
      .replace(/\nCaused by\n.*/s, '')
      .split('\n')
      .filter((entry) => !entry.startsWith('#')),
  );
  const [, cause, thrownIn = '', thrownAt, trace = ''] = REQUEST_EXCEPTION.exec(text.slice(0, 100_000)) ?? [];
  if (cause === undefined) return { ...finding, frames };
  const own = phpFrames(trace.split('\n'), { location: thrownIn, line: Number(thrownAt) });
  return {
    ...finding,
    message: `${finding.message} ${clip(cause, 300)}`,
    detail: undefined,
    frames: [...own, ...frames],
  };
}

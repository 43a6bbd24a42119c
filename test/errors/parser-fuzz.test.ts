import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ToolError } from '../../src/core/errors.ts';
import { PARSERS } from '../support/parsers.ts';

const HANG_MS = 20_000;
const LONG_RUN = 200_000;

/** What the parser threw, unless it is a clear refusal. A vm's deadline also interrupts a regular expression. */
function crashOf(parse: (text: string) => unknown, text: string) {
  try {
    runInNewContext('parse(text)', { parse, text }, { timeout: HANG_MS });
  } catch (error) {
    if (!(error instanceof ToolError)) return `${error.message} on ${JSON.stringify(text.slice(0, 200))}`;
  }
  return undefined;
}

/** Cuts pieces out of a valid input, and puts in noise, or pieces from elsewhere in it. */
function mutationsOf(sample: string) {
  const place = fc.nat(sample.length);
  const piece = fc.tuple(place, fc.nat(60)).map(([at, length]) => sample.slice(at, at + length));
  const noise = fc.oneof(piece, fc.string({ unit: 'binary' }), fc.constantFrom('\n', '\r', '\0', '9'.repeat(30), '\\'));
  const edits = fc.array(fc.tuple(place, fc.nat(20), noise), { maxLength: 8 });
  return edits.map((all) =>
    all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
  );
}

describe.each(PARSERS)('the reader of $name', ({ sample, parse }) => {
  test('finds something in its sample', () => {
    expect(parse(sample)).not.toHaveLength(0);
  });

  test('survives mutations of it', () => {
    const property = fc.property(mutationsOf(sample), (text) => {
      expect(crashOf(parse, text)).toBeUndefined();
    });
    fc.assert(property, { seed: 7331, numRuns: 300 });
  });

  test('does not hang on a long run of one thing', () => {
    const run = fc.constantFrom(' ', 'a', '1', ':', '(', '/', '\n', '"', '[', 'a:1', 'at ', '\\', '-', 'a.');
    const property = fc.property(fc.nat(sample.length), run, (at, piece) => {
      const text = sample.slice(0, at) + piece.repeat(LONG_RUN / piece.length) + sample.slice(at);
      expect(crashOf(parse, text)).toBeUndefined();
    });
    fc.assert(property, { seed: 7331, numRuns: 20, endOnFailure: true });
  });
});

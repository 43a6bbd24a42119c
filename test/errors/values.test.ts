import { expect, test } from 'vitest';
import { withValues } from '../../src/errors/values.ts';

test.each(['const zip = input.address.zip;', 'const { zip } = input.address;'])(
  'of the names in a compiled line, only those that the source reads are given: %s',
  (excerpt) => {
    const held = { 'input.address': 'undefined', zip: 'undefined', total: '3' };
    expect(withValues({ excerpt }, held)).toEqual({ excerpt, values: { 'input.address': 'undefined' } });
  },
);

import { expect, test } from 'vitest';
import { frameIn, framesIn } from '../../src/errors/frames/any-language.ts';
import { pathIn } from '../../src/errors/source-maps/source-paths.ts';

test.each([
  ['    at Page (/srv/app/(shop)/page.tsx:3:9) {', '/srv/app/(shop)/page.tsx', 3],
  ['    at async file:///srv/a.mjs:4:1', 'file:///srv/a.mjs', 4],
  [' ❯ Cart.add src/cart.ts:5:2', 'src/cart.ts', 5],
  ['add@http://localhost:5173/src/cart.ts:6:2', 'http://localhost:5173/src/cart.ts', 6],
  ['E     File "/srv/views.py", line 7, in index', '/srv/views.py', 7],
  ['tests/test_cart.py:8: in test_add', 'tests/test_cart.py', 8],
  ['tests/test_cart.py:9: AssertionError', 'tests/test_cart.py', 9],
  ['#0 /srv/app/Cart.php(10): App\\Tax->rate()', '/srv/app/Cart.php', 10],
  ['at tests/CartTest.php:11', 'tests/CartTest.php', 11],
  ["# ./spec/cart_spec.rb:12:in 'block (2 levels) in <top (required)>'", './spec/cart_spec.rb', 12],
  ["\tfrom C:/app/cart.rb:13:in `add'", 'C:/app/cart.rb', 13],
  ['\t/srv/internal/cart.go:14 +0x1d\r', '/srv/internal/cart.go', 14],
])('%j is a frame', (text, location, line) => expect(frameIn(text)).toMatchObject({ location, line }));

test.each(['Expected: 3', '2 items(3): too many', '#1 {main}', 'at least one'])('%j is none', (text) =>
  expect(frameIn(text)).toBeUndefined(),
);

test('a traceback is turned to have its nearest frame first', () => {
  const trace = '  File "outer.py", line 1, in <module>\n    run()\n  File "inner.py", line 2, in run\nKeyError: 1';
  expect(framesIn(trace)).toEqual([
    { location: 'inner.py', line: 2, function: 'run' },
    { location: 'outer.py', line: 1 },
  ]);
});

test('a file URL is decoded, and one that cannot be is taken as it is', () => {
  expect(pathIn('file:///srv/my%20app/a.js?t=1')).toBe('/srv/my app/a.js');
  expect(pathIn('file:///srv/100%/a.js')).toBe('/srv/100%/a.js');
});

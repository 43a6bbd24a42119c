import { expect, test } from 'vitest';
import { meaningOf } from '../../src/browser/page-errors.ts';
import { distinctCauses } from '../../src/errors/timeline/causes.ts';
import { Messages } from '../../src/errors/messages.ts';
import { formatArguments } from '../../src/page/capture/format.ts';
import { appAt } from '../support/app.ts';
import { makeProject } from '../support/projects.ts';

const app = appAt(makeProject());

const error = (source: string, message: string, file?: string, line?: number) =>
  ({ source, severity: 'error', message, file, line }) as const;

test("a fault told by the page and by the server is one, in the server's words", () => {
  const logged = error('server', 'TypeError: x is undefined');
  expect(
    distinctCauses(app, [error('browser', 'Unhandled rejection: TypeError: x is undefined', 'a.ts', 3), logged]),
  ).toEqual([{ ...logged, file: 'a.ts', line: 3 }]);
});

test('the same words at two places, and two faults at one place, stay apart', () => {
  const errors = [
    error('browser', 'TypeError: x is undefined', 'a.ts', 3),
    error('server', 'TypeError: x is undefined', 'b.ts', 3),
    error('server', 'RangeError: too far', 'b.ts', 3),
    error('build', 'Unexpected token', 'b.ts', 3),
  ];
  expect(distinctCauses(app, errors)).toEqual(errors);
});

test('a vague hydration error goes only when an exact one is there', () => {
  const vague = error('browser', 'Hydration completed but contains mismatches.');
  const exact = error('browser', 'Hydration mismatch in <p>: server rendered "a", client "b"');
  expect(distinctCauses(app, [vague])).toEqual([vague]);
  expect(distinctCauses(app, [vague, exact])).toEqual([exact]);
});

test("advice is cut from a message, and the app's own words and URLs are not", () => {
  expect(
    app.use(Messages).essenceOf('Error: no width. Learn more: https://example.test/width\n    at f (a.js:1:1)'),
  ).toBe('Error: no width.');
  expect(app.use(Messages).essenceOf('Error: GET https://example.test/a failed\n  after 3 tries')).toBe(
    'Error: GET https://example.test/a failed after 3 tries',
  );
});

test.each([['React Router caught the following error during render'], []])(
  'what an error boundary logs is the error, without its component stack',
  (...lead) => {
    const text = formatArguments([
      ...lead,
      new TypeError('no user'),
      { componentStack: '\n    at Profile\n    at App' },
    ]);
    expect(meaningOf(app, { type: 'console', level: 'error', text, time: 0, count: 1 })).toEqual({
      error: 'TypeError: no user',
    });
  },
);

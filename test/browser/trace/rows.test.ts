import { expect, test } from 'vitest';
import { rowsOf } from '../../../src/tools/browser/trace-rows.ts';
import { withTrace } from '../../../src/tools/browser/trace-text.ts';

const run = (name: string, line: number, depth: number, more: object = {}) => ({
  name,
  file: 'App.tsx',
  line,
  depth,
  ...more,
});
const textsOf = (page: any[]) => rowsOf({ page, servers: [], caveats: [] }).map(({ text }) => text);

test('what only makes handlers for a render is left out, and what works out a value is not', () => {
  const texts = textsOf([
    run('App', 1, 0, { isRender: true }),
    run('handlerFor', 2, 1, { args: { id: '1' }, result: 'ƒ' }),
    run('handlerFor', 2, 1, { args: { id: '2' } }),
    run('priceOf', 3, 1, { args: { id: '1' }, result: '12' }),
  ]);
  expect(texts).toEqual(['App.tsx:1 render of App', 'App.tsx:3 priceOf(id = 1) returned 12', 'rendered App']);
});

test("a module's methods are left out, and a few handlers are not", () => {
  const values = { fs: '{open: ƒ, close: ƒ, read: ƒ, write: ƒ, promises: (getter), …}', props: '{onPress: ƒ}' };
  expect(textsOf([run('load', 1, 0, { values })])).toEqual(['App.tsx:1 load()', 'with props = {onPress: ƒ}']);
});

test('of a trace that does not fit, what ran in a file that was just edited is kept', () => {
  const steps = Array.from({ length: 150 }, (_, line) => run(`step${line}`, line, 0, { result: '1' }));
  const page: any[] = [...steps, run('Cart', 1, 0, { isRender: true }), run('total', 2, 1, { result: '0' })];
  const shown = () => (withTrace('clicked', { page, servers: [], caveats: [] }) as any).text;
  expect(shown()).not.toContain('total()');
  page.at(-1).isEdited = true;
  expect(shown()).toContain('total() returned 0');
});

test('a request that is kept stands under the function that it was sent in, and not under an earlier one', () => {
  const steps = Array.from({ length: 150 }, (_, line) => run(`step${line}`, line, 0, { result: '1', time: 1 }));
  const page: any[] = [...steps, run('load', 200, 0, { time: 2 }), run('parse', 201, 1, { time: 4 })];
  const servers = [{ request: 'GET /me 200', time: 3, runs: [run('me', 1, 0, { result: '1' })] }] as any;
  expect((withTrace('clicked', { page, servers, caveats: [] }) as any).text).toContain('load()\n    GET /me 200');
});

import { expect, test } from 'vitest';
import { rowsOf } from '../../../src/tools/browser/trace-rows.ts';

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

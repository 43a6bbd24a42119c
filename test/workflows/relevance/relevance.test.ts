import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FileKinds } from '../../../src/core/file-kinds.ts';
import { Workspace } from '../../../src/core/workspace.ts';
import { excerptsOf, linesOf } from '../../../src/workflows/fix-loop/excerpts.ts';
import { findHits } from '../../../src/workflows/relevance/hits.ts';
import { ImportGraph } from '../../../src/workflows/relevance/import-graph.ts';
import { parseQuery } from '../../../src/workflows/relevance/query.ts';
import { rankFiles } from '../../../src/workflows/relevance/rank.ts';
import { FRAMEWORKS } from '../../../src/frameworks/index.ts';
import { makeProject } from '../../support/projects.ts';

describe('words of a task', () => {
  const found = (task: string, text: string) =>
    findHits(text, parseQuery(task).terms).map(({ start, end }) => text.slice(start, end));

  test.each([
    ['deleting categories', 'deleteCategory(DELETED_CATEGORIES)', ['delete', 'Category', 'DELETED', 'CATEGORIES']],
    ['the IP address', 'getIPAddress(zip, ship)', ['IPAddress', 'IP', 'Address']],
    ['animated GIFs', 'isGif(gift)', ['Gif']],
    ['cannot sign in', 'LoginForm', ['Login']],
    ['time zone', 'timezone', ['timezone']],
    ['the cart', 'cartography, Descartes', []],
    ['größe', 'İ const größe', ['größe']],
    ['修复购物车', '// 购物车', ['购物车', '购物', '车']],
  ])('%s in %s', (task, text, words) => expect(found(task, text)).toEqual(words));
});

describe('import graph', () => {
  const graph = (files: Record<string, string>) =>
    new ImportGraph(
      new Workspace(makeProject(files), undefined, new FileKinds(FRAMEWORKS)),
      new Map(Object.entries(files)),
    );

  test('follows relative paths, inherited tsconfig paths, conventions and workspace packages', () => {
    const targets = ['web/src/a.ts', 'web/lib/b/index.tsx', 'web/src/C.vue', 'web/src/lib/d.js', 'ui/src/index.ts'];
    const files = {
      ...Object.fromEntries(targets.map((file) => [file, ''])),
      'tsconfig.base.json': '{ /* shared */ "compilerOptions": { "paths": { "#lib/*": ["./web/lib/*"] }, } }',
      'web/tsconfig.json': '{ "extends": "../tsconfig.base" }',
      'web/package.json': '{}',
      'ui/package.json': '{ "name": "@shop/ui" }',
      'web/src/Page.svelte': `import a from './a.js'; import { b } from "#lib/b"; import('@/C.vue');
        require('$lib/d'); export * from '@shop/ui'; import React from 'react'; import '../../../outside.ts';`,
    };
    expect(graph(files).importsOf('web/src/Page.svelte')).toEqual(targets);
  });

  test('follows PHP classes and views, Python modules, Go packages and Rust modules', () => {
    const all = graph({
      'app/Http/Orders.php': `<?php use App\\Models\\Order; return view('orders.index');`,
      'app/Models/Order.php': '<?php namespace App\\Models;',
      'app/Events/Order.php': '<?php namespace App\\Events;',
      'resources/views/orders/index.blade.php': '',
      'shop/views.py': 'import json\nfrom . import forms\nfrom billing.tax import rate',
      'shop/forms.py': '',
      'billing/tax.py': '',
      'billing/json.py': '',
      'go.mod': 'module example.test/shop',
      'main.go': 'import (\n\t"example.test/shop/store"\n)\nfunc main() { store.Open() }',
      'store/open.go': 'func Open() {}',
      'store/close.go': 'func Close() {}',
      'src/main.rs': 'mod cart;\nuse crate::db::pool::connect;',
      'src/cart.rs': '',
      'src/db/pool.rs': '',
    });
    expect(all.importsOf('app/Http/Orders.php')).toEqual([
      'app/Models/Order.php',
      'resources/views/orders/index.blade.php',
    ]);
    expect(all.importsOf('shop/views.py')).toEqual(['shop/forms.py', 'billing/tax.py']);
    expect(all.importsOf('main.go')).toEqual(['store/open.go']);
    expect(all.importsOf('src/main.rs')).toEqual(['src/cart.rs', 'src/db/pool.rs']);
  });

  test('behind an index file, only those who use the name depend on a file', () => {
    const all = graph({
      'hooks/cart.ts': 'export function useCart() {}',
      'hooks/user.ts': 'export function useUser() {}',
      'hooks/index.ts': `export * from './cart'; export * from './user';`,
      'Basket.tsx': `import { useCart } from './hooks';`,
      'Profile.tsx': `import { useUser } from './hooks';`,
    });
    expect(all.dependantsOf('hooks/cart.ts')).toEqual(['hooks/index.ts', 'Basket.tsx']);
  });
});

describe('ranking', () => {
  const workspace = new Workspace(
    makeProject({
      'src/pricing.ts': 'export function applyCoupon(total) {\n  return total;\n}\n',
      'src/pricing.test.ts': `import { applyCoupon } from './pricing';\ntest('coupon', () => applyCoupon(1));\n`,
      'src/Checkout.tsx': `import { applyCoupon } from './pricing';\nimport './b/rates';\n\napplyCoupon(t('order_failed'));\n`,
      'src/a/rates.ts': 'export const delivery = 1;\n',
      'src/b/rates.ts': 'export const delivery = 1;\n',
      'src/c/rates.ts': 'export const delivery = 1;\n',
      'locales/en.json': '{\n  "order_failed": "Something went sideways"\n}\n',
      'dist/bundle.js': 'function applyCoupon(total) {}\n',
      'secrets.json': '{ "applyCoupon": 1 }',
    }),
  );
  const rank = async (task: string) =>
    (await rankFiles(workspace, task, { signal: new AbortController().signal })).files;
  const paths = async (task: string) => (await rank(task)).map(({ path }) => path);

  test('a definition comes before its users, tests and build output, and secrets never come', async () => {
    expect(await paths('applyCoupon rounds down')).toEqual([
      'src/pricing.ts',
      'src/Checkout.tsx',
      'src/pricing.test.ts',
      'dist/bundle.js',
    ]);
  });

  test('quoted text leads through its translation key to the code', async () => {
    expect(await rank('It says "Something went sideways"')).toContainEqual(
      expect.objectContaining({ path: 'src/Checkout.tsx', lines: [4] }),
    );
  });

  test('of equal files, the one that a strong file imports wins', async () => {
    expect((await paths('checkout delivery')).slice(0, 2)).toEqual(['src/Checkout.tsx', 'src/b/rates.ts']);
  });

  test('a file named in the task comes first, at its line', async () => {
    const [first] = await rank('applyCoupon throws (c/rates.ts:1:7)');
    expect(first).toMatchObject({ path: 'src/c/rates.ts', lines: [1] });
  });
});

test('excerpts are the lines they claim to be, within the budget', () => {
  const lines = fc.array(fc.string({ maxLength: 60 }), { minLength: 1, maxLength: 200, size: 'max' });
  const property = fc.property(lines, fc.array(fc.nat(220)), fc.nat(3000), (content, focus, budget) => {
    const text = `${content.join('\n')}\n`;
    const excerpts = excerptsOf(text, focus, budget);
    for (const { startLine, endLine, text: shown } of excerpts) {
      expect(shown).toBe(
        linesOf(text)
          .slice(startLine - 1, endLine)
          .join('\n'),
      );
    }
    expect(excerpts.map((excerpt) => excerpt.text).join('\n').length).toBeLessThanOrEqual(budget);
  });
  fc.assert(property, { seed: 3 });
});

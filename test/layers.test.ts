import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { REPOSITORY } from './support/client.ts';
import { makeProject } from './support/projects.ts';

async function faultsIn(files: Record<string, string>) {
  const script = path.join(REPOSITORY, 'scripts/check-layers.mjs');
  const { failed, stderr } = await execa(process.execPath, [script, makeProject(files)], { reject: false });
  return failed ? stderr : undefined;
}

test('imports down the layers, and between a folder and its subfolders, pass', async () => {
  const files = {
    'browser/tab.ts': `import '../core/app.ts'; import './proxy/a.ts';`,
    'browser/proxy/a.ts': `import type { Tab } from '../tab.ts';`,
  };
  expect(await faultsIn(files)).toBeUndefined();
});

test.each([
  `import { next } from '../frameworks/next/index.ts';`,
  `import type { Next } from '../frameworks/next/index.ts';`,
  `export * from '../frameworks/next/index.ts';`,
  `const load = () => import('../frameworks/next/index.ts');`,
  `type Next = import('../frameworks/next/index.ts').Next;`,
  `import '../page/runtime.ts';`,
])('an import against the order fails: %s', async (code) => {
  expect(await faultsIn({ 'errors/a.ts': code })).toMatch(/^errors\/a\.ts imports .*against the order/);
});

test('a circle of folders fails, although no files form one', async () => {
  const files = {
    'source/git/a.ts': `import '../edits/b.ts';`,
    'source/edits/c.ts': `import '../files/d.ts';`,
    'source/files/e.ts': `import type { F } from '../git/f.ts';`,
  };
  expect(await faultsIn(files)).toContain('source/git/a.ts imports source/edits/b.ts, in a circle');
});

test("below the frameworks, one file knows the bundlers' addresses and names, and none knows Next's", () => {
  const source = path.join(REPOSITORY, 'src');
  const shared = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll(path.sep, '/'))
    .filter((file) => /^(?:workflows|browser|servers|errors|project|source|core|protocol|page)\/.*\.ts$/.test(file));
  const codeOf = (file: string) => readFileSync(path.join(source, file), 'utf8').replace(/^\s*(?:\/\/|\/?\*).*/gm, '');
  const naming = (marks: RegExp) => shared.filter((file) => marks.test(codeOf(file)));
  expect(naming(/webpack|turbopack|__vite|@vite/i)).toEqual(['core/bundlers.ts']);
  expect(naming(/\b_{1,2}next|nextjs|NEXT_(?![A-Z])|NEXT_(?:REDIRECT|HTTP|NOT_FOUND)/)).toEqual([]);
});

import { beforeAll, expect, test } from 'vitest';
import { commitAll, git } from '../../support/git.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { javascriptTools } from './javascript-tools.ts';

let tools: string;
beforeAll(async () => {
  tools = await javascriptTools();
});

test.each([
  ['vitest run --globals', '', { passed: 1, failed: 0 }],
  ['jest', '', { passed: 1, failed: 0 }],
  ['node --test', "const { test } = require('node:test');", { failed: 0 }],
])("%s does not fail for another branch's worktree", async (script, start, tests) => {
  const root = copyOf(tools, {
    'package.json': { name: 'shop', scripts: { test: script } },
    '.gitignore': 'node_modules\n',
    'a.test.js': `${start} test('a', () => {});`,
  });
  commitAll(root);
  git(root, ['worktree', 'add', '-q', 'next']);
  writeFiles(root, { 'next/a.test.js': `${start} test('a', () => { throw new Error('not ours'); });` });
  const { data } = await (await serveProject({}, { root })).call('run_tests');
  expect(data).toMatchObject({ ok: true, tests, diagnostics: [] });
});

test("what PHPUnit's setUpBeforeClass throws is told, beside the other failures", async () => {
  const testCase = (name: string, body: string) =>
    `<?php\nnamespace Tests\\Unit;\nclass ${name} extends \\PHPUnit\\Framework\\TestCase {\n${body}\n}`;
  const root = copyOf(await laravelApp(), {
    'tests/Unit/ATest.php': testCase(
      'ATest',
      "static function setUpBeforeClass(): void { throw new \\RuntimeException('no fixtures'); }\nfunction testA() {}",
    ),
    'tests/Unit/BTest.php': testCase('BTest', 'function testB() { $this->assertTrue(false); }'),
  });
  const { data } = await (await serveProject({}, { root })).call('run_tests', { files: ['tests/Unit'] });
  expect(data.tests).toMatchObject({ passed: 1, failed: 2 });
  expect(data.diagnostics).toMatchObject([
    { test: 'ATest', message: 'RuntimeException: no fixtures', file: 'tests/Unit/ATest.php', line: 4 },
    { test: 'BTest > testB' },
  ]);
});

import { existsSync } from 'node:fs';
import path from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { AGENT_ENV } from '../../support/client.ts';
import { placeOf, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';

const nodeTest = (body: string) =>
  `const test = require('node:test'), assert = require('node:assert');\ntest('adds', () => {\n  ${body};\n});\n`;

test('one call names a type error, a lint error and a failed test in a create-vite app', async () => {
  const root = copyOf(await viteApp('react-ts', ['vitest@4']), {
    'src/lib/money.ts': 'export const withTax = (cents: number) => cents + 10;\n\nexport const label: string = 7;\n',
    'src/lib/money.test.ts': `import { expect, test } from 'vitest';
import { withTax } from './money.ts';

test('is a number', () => expect(withTax(0)).toBeTypeOf('number'));
test('adds tax', () => {
  expect(withTax(200)).toBe(220);
});
`,
    'src/Price.tsx': `import { useState } from 'react';

export function Price({ shown }: { shown: boolean }) {
  if (shown) useState(0);
  return null;
}
`,
    'server/index.ts': 'export const port = 3000;\n',
    'shared/rate.ts': 'export const rate = 1;\n',
    'src/rate.ts': "export { rate } from '../shared/rate.ts';\n",
  });
  const server = await serveProject({}, { root });

  const { text, data } = await server.call('run_project_checks');
  expect(text).toMatch(/^FAIL, 3 problems/);
  expect(text).toContain(`types (tsc -b) ${placeOf(root, 'src/lib/money.ts', 'label')}:14 TS2322`);
  expect(text).toContain(`lint (oxlint) ${placeOf(root, 'src/Price.tsx', 'if (shown)')}:`);
  expect(text).toContain(
    `1 of 2 passed) ${placeOf(root, 'src/lib/money.test.ts', '220')} "adds tax": expected 220, got 210`,
  );
  expect(text).toMatch(/^not type-checked: server\/$/m);
  expect(encode(text).length).toBeLessThan(300);
  expect(data).toMatchObject({ ok: false, tests: { passed: 1, failed: 1, skipped: 0 } });
  expect(data.diagnostics.map(({ source }) => source)).toEqual(['tsc', 'oxlint', 'vitest']);

  const underAgent = await serveProject({}, { root, env: AGENT_ENV });
  expect((await underAgent.call('run_project_checks')).data.diagnostics).toEqual(data.diagnostics);

  const causes = async (args) =>
    (await server.call('analyze_check_failures', args)).data.issues.map(({ cause }) => cause);
  const expected = ['type error', 'failed assertion', expect.stringMatching(/^lint rule .*rules-of-hooks$/)];
  expect(await causes({})).toEqual(expected);
  expect(await causes({ runId: data.runId })).toEqual(expected);
  expect(await causes({ checkResults: data })).toEqual(expected);

  // The template's tsconfig.json only lists references, so this script alone would exit 0.
  writeFiles(root, { 'package.json': { type: 'module', scripts: { typecheck: 'tsc --noEmit', test: 'vitest run' } } });
  expect((await server.call('run_project_checks', { checks: ['typecheck'] })).text).toContain('TS2322');
  const related = await server.call('run_tests', { files: ['src/lib/money.ts'], filter: 'number' });
  expect(related.data).toMatchObject({ ok: true, tests: { passed: 1 } });
});

describe('scripts', () => {
  test('a failure that names no place, and a run of no tests, are no pass', async () => {
    const server = await serveProject({
      'package.json': { scripts: { lint: 'node lint.js', test: 'node --test' } },
      'lint.js': "console.log('the licence server is away'); process.exit(3);",
    });
    const { text, data } = await server.call('run_project_checks');
    expect(text).toMatch(/^FAIL, 2 problems/);
    expect(text).toMatch(/lint \(npm run lint\) exited 3.*\n +the licence server is away/);
    expect(text).toContain('test (node --test) no test ran');
    expect(text).toContain('not type-checked: no type checker is set up');
    expect(data.ok).toBe(false);
    expect((await server.call('analyze_check_failures')).text).toContain('the licence server is away');
  });

  test('what a script does first is done first, and its variables apply', async () => {
    const server = await serveProject({
      'package.json': { scripts: { test: 'node generate.js && RATE=2 node --test' } },
      'generate.js': "require('fs').writeFileSync('rate.json', '2');",
      'rate.test.js': nodeTest("assert.equal(require('./rate.json'), process.env.RATE)"),
    });
    expect((await server.call('run_tests')).data).toMatchObject({ ok: true, tests: { passed: 1 } });
  });

  test('nothing destructive runs, and nothing is rewritten without fix', async () => {
    const server = await serveProject({
      'package.json': {
        scripts: { test: 'git reset --hard && node --test', format: 'node format.js', lint: 'eslint .' },
      },
      'format.js': "require('fs').writeFileSync('formatted', '');",
    });
    expect(await server.refusal('run_tests')).toContain('refused as destructive');
    expect(await server.refusal('run_lint')).toMatch(/eslint is not installed.*run_install/);
    expect(await server.refusal('run_format')).toMatch(/"format" would rewrite files/);
    expect(existsSync(path.join(server.root, 'formatted'))).toBe(false);
    await server.call('run_format', { fix: true });
    expect(existsSync(path.join(server.root, 'formatted'))).toBe(true);
  });

  test('a check that hangs is ended, and fails', async () => {
    const server = await serveProject(
      { 'package.json': { scripts: { test: 'node hang.js' } }, 'hang.js': 'setInterval(() => {}, 1000);' },
      { flags: ['--command-timeout-ms', '500'] },
    );
    expect((await server.call('run_tests')).text).toMatch(/^FAIL[^]*timed out/);
  });
});

test('an npm monorepo is checked by package, by file, or as a whole', async () => {
  const member = (name: string) => ({ name, scripts: { test: 'node --test' } });
  const server = await serveProject({
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'npm test --workspaces' } },
    'packages/api/package.json': member('@shop/api'),
    'packages/api/a.test.js': nodeTest('assert.strictEqual(1, 2)'),
    'packages/ui/package.json': member('@shop/ui'),
    'packages/ui/a.test.js': nodeTest('assert.ok(true)'),
    'packages/icons/package.json': { name: '@shop/icons' },
  });
  const whole = await server.call('run_tests');
  expect(whole.data.tests).toEqual({ passed: 1, failed: 1, skipped: 0 });
  expect(whole.text).toContain('packages/api/a.test.js:3 "adds": expected 2, got 1');
  expect(whole.text).toContain('not tested: packages/icons');
  for (const scope of [{ package: '@shop/ui' }, { files: ['packages/ui'] }, { package: 'ui', files: ['*.test.js'] }]) {
    expect((await server.call('run_tests', scope)).data).toMatchObject({ ok: true, tests: { passed: 1 } });
  }
  expect(await server.refusal('run_tests', { package: 'icons' })).toContain('no test runner is set up');
  expect(await server.refusal('run_tests', { files: ['gone.js'] })).toContain('"gone.js" is no file or folder');
  expect(await server.refusal('run_tests', { files: ['../other.js'] })).toContain('outside the workspace');
  expect(await server.refusal('analyze_check_failures', { runId: 'c99' })).toContain('Known: c4');
});

test('pasted output is grouped by cause, with its source', async () => {
  const server = await serveProject({ 'src/a.ts': "import './gone';\nprice.toFixed();\n" });
  expect(await server.refusal('analyze_check_failures')).toContain('run_project_checks');
  const checkResults = [
    "src/a.ts(2,1): error TS18048: 'price' is possibly 'undefined'.",
    "src/a.ts(1,8): error TS2307: Cannot find module './gone' or its corresponding type declarations.",
    "src/b.ts:4:8 - error TS2307: Cannot find module './gone' or its corresponding type declarations.",
  ].join('\n');
  const { text } = await server.call('analyze_check_failures', { checkResults });
  expect(text).toMatch(/1\. missing module \.\/gone \(2 errors\)[^]*2\. value may be absent/);
  expect(text).toContain('> 2 | price.toFixed();');
  expect((await server.call('analyze_check_failures', { checkResults: 'it broke' })).data.ok).toBe(false);
});

import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeProject, readText, serveProject, writeFiles } from '../../support/projects.ts';

const SECRET = 'plum-tree-4821-secret';
const MONEY = `export function withTax(cents) {
  return Math.round(cents * 1.05);
}

export function half(cents) {
  return cents / 2;
}
`;
const TESTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { half, withTax } from '../src/money.js';

test('adds tax', () => {
  assert.equal(withTax(200), 220);
});

test('halves', () => {
  assert.equal(half(200), 100);
});
`;
const FILES = {
  'package.json': { type: 'module', scripts: { test: 'node --test' } },
  'src/money.js': MONEY,
  'test/money.test.js': TESTS,
};

const replace = (file, oldText, newText) => JSON.stringify({ edits: [{ path: file, oldText, newText }] });
const FIX = `The rate is wrong.

\`\`\`diff
--- a/src/money.js
+++ b/src/money.js
@@ -1,9 +1,9 @@
 export function withTax(cents) {
-  return Math.round(cents * 1.05);
+  return Math.round(cents * 1.1);
\`\`\`

This makes it 10%.`;

/** A client whose model gives these answers in turn. A function may throw, as a user who declines makes it. */
async function serveWithModel(answers, options = {}, files = {}) {
  const prompts = [];
  const prepare = (client) =>
    client.setRequestHandler('sampling/createMessage', ({ params }) => {
      const answer = answers[prompts.push(params.messages[0].content.text) - 1];
      const given = typeof answer === 'function' ? answer() : answer;
      return {
        model: 'scripted',
        role: 'assistant',
        content: typeof given === 'string' ? { type: 'text', text: given } : given,
      };
    });
  const server = await serveProject({ ...FILES, ...files }, { capabilities: { sampling: {} }, prepare, ...options });
  return { ...server, prompts };
}

const decline = () => {
  throw new Error('User rejected sampling request');
};

describe.each(['legacy', 'modern'] as const)('fix_loop with a %s client', (era) => {
  test('rolls back a round that makes things worse, then turns the project green', async () => {
    const { call, root, prompts } = await serveWithModel([replace('src/money.js', '/ 2', '/ 3'), FIX], { era });
    const { text, data } = await call('fix_loop', { allowApply: true });
    expect(text).toMatch(/^PASS.*\nround 1 rolled back: 1 test fewer passed.*\nround 2 kept/);
    expect(data.tests).toEqual({ passed: 2, failed: 0, skipped: 0 });
    expect(readText(root, 'src/money.js')).toBe(MONEY.replace('1.05', '1.1'));
    expect(prompts).toHaveLength(2);
    expect(prompts[0]).toContain('Math.round(cents * 1.05)');
    expect(prompts[1]).toContain('which was rolled back');

    await call('restore_backup', { backupId: data.rounds[1].backupId });
    expect(readText(root, 'src/money.js')).toBe(MONEY);
  });

  test('changes nothing for nonsense or a refusal, and works afterwards', async () => {
    const image = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
    const { call, attempt, root } = await serveWithModel(['Bananas!', image, decline, FIX], { era });
    const { text } = await call('fix_loop', { allowApply: true, maxIterations: 2 });
    expect(text).toMatch(/^FAIL.*no file was changed\nround 1 not applied: .*Bananas.*\nround 2 not applied/);

    // A modern client fails its own call, and never tells the server.
    const refused = await attempt('fix_loop', { allowApply: true }).then((reply) => reply.text, String);
    expect(refused).toMatch(/rejected sampling|gave no answer/);
    expect(readText(root, 'src/money.js')).toBe(MONEY);
    expect((await call('fix_loop', { allowApply: true })).data.ok).toBe(true);
  });
});

test('without allowApply it asks nothing and writes nothing', async () => {
  const { call, root, prompts } = await serveWithModel([FIX]);
  expect((await call('fix_loop')).text).toMatch(/^FAIL.*allowApply is not set/);
  expect(prompts).toEqual([]);
  expect(readText(root, 'src/money.js')).toBe(MONEY);
});

test('without sampling it gives the failure, the code under test and the next calls', async () => {
  const { call, root } = await serveProject(FILES);
  const { text } = await call('fix_loop', { allowApply: true });
  expect(text).toMatch(/^FAIL.*offers no sampling/);
  expect(text).toContain('test/money.test.js:6');
  expect(text).toContain(MONEY);
  expect(text).toContain('Next: generate_patch');
  expect(readText(root, 'src/money.js')).toBe(MONEY);
});

test('getting rid of a test is not a fix', async () => {
  const answers = [
    JSON.stringify([{ path: 'test/money.test.js', delete: true }]),
    replace('test/money.test.js', `test('adds tax'`, `test.skip('adds tax'`),
    replace('package.json', 'node --test', 'node --version'),
    replace('test/money.test.js', `test('adds tax'`, `if (false) test('adds tax'`),
  ];
  const { call, root } = await serveWithModel(answers);
  const { data } = await call('fix_loop', { allowApply: true, maxIterations: 4 });
  expect(data.ok).toBe(false);
  expect(data.rounds.map(({ outcome, reason }) => `${outcome}: ${reason}`)).toEqual([
    expect.stringContaining('not applied: it removes a test'),
    expect.stringContaining('not applied: it skips a test'),
    expect.stringContaining("not applied: it changes the checks' settings"),
    'rolled back: fewer tests ran',
  ]);
  expect(readText(root, 'test/money.test.js')).toBe(TESTS);
  expect((await call('summarize_changes')).text).toContain('1 of 2 passed');
});

test("an answer cannot reach outside, touch a secret or overwrite the user's edit, and the model sees no secret", async () => {
  const [outside, root] = [makeProject(), makeProject()];
  symlinkSync(outside, path.join(root, 'link'));
  const source = `${MONEY}export const key = '${SECRET}';\n`;
  const answers = [
    JSON.stringify([{ path: 'link/new.js', content: 'x' }]),
    JSON.stringify([{ path: '.env.local', content: 'A=1' }]),
    JSON.stringify([{ path: 'src/money.js', content: source.replace(SECRET, '[REDACTED]') }]),
    () => {
      writeFiles(root, { 'src/money.js': `${source}// mine\n` });
      return JSON.stringify([{ path: 'src/money.js', content: MONEY }]);
    },
  ];
  const { call, prompts } = await serveWithModel(
    answers,
    { root },
    { '.env': `API_KEY=${SECRET}\n`, 'src/money.js': source },
  );
  const reply = await call('fix_loop', { allowApply: true, maxIterations: 4 });
  expect(reply.data.rounds.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('out of the workspace'),
    expect.stringContaining('may hold secrets'),
    expect.stringContaining('would write the mask'),
    expect.stringContaining('changed while the model was answering'),
  ]);
  expect(prompts[0]).toContain(`key = '[REDACTED]'`);
  expect(JSON.stringify([prompts, reply])).not.toContain(SECRET);
  expect(readdirSync(outside)).toEqual([]);
  expect(existsSync(path.join(root, '.env.local'))).toBe(false);
  expect(readText(root, 'src/money.js')).toBe(`${source}// mine\n`);
});

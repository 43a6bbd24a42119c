import { generateKeyPairSync } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { edit, makeProject, serveProject, writeFiles } from '../../support/projects.ts';
import { run } from '../../support/real-apps.ts';

const SHOP = {
  'package.json': { name: 'shop', type: 'module', scripts: { test: 'node --test' } },
  'src/cart/coupons.js':
    'export function applyCoupon(total) {\n  return total - Number(process.env.COUPON_CENTS ?? 5);\n}\n',
  'src/checkout.js': `import { applyCoupon } from './cart/coupons.js';\n\nexport const pay = (total) => applyCoupon(total);\n`,
  'test/discounts.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { applyCoupon } from '../src/cart/coupons.js';

test('takes some off', () => assert.ok(applyCoupon(100) < 100));
`,
};

describe('reading a project', () => {
  const outside = makeProject({ 'coupon.js': 'export const coupon = "from outside";\n' });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const filler = (from) => Array.from({ length: 2000 }, (_, index) => `const row${from + index} = 0;\n`).join('');
  const root = makeProject({
    ...SHOP,
    '.env': 'COUPON_SECRET=abc12\nPORT=3000\n',
    'secrets.json': { coupon: 'unguessable' },
    'src/long.js': `${filler(0)}function shippingZone() {}\n${filler(2000)}`,
    'src/signing.js': `${filler(0)}const key = \`${pem}\`;\n${filler(2000)}`,
    'blob.dat': Buffer.from('coupon\0\0'),
    'huge.txt': 'coupon\n'.repeat(500_000),
  });
  symlinkSync(outside, path.join(root, 'linked'));
  symlinkSync(path.join(root, '.env'), path.join(root, 'notes.txt'));
  let server: Server;
  beforeAll(async () => {
    server = await connect({ root, flags: ['--max-output-chars', '3000'] });
  });
  afterAll(() => server.close());

  test('read_relevant_files shows the best file first, and nothing secret, huge, binary or outside', async () => {
    const { text, data } = await server.call('read_relevant_files', {
      taskDescription: 'Coupons',
      allowSensitive: true,
    });
    expect(data.files.map((file) => file.path)).toEqual([
      'src/cart/coupons.js',
      'src/checkout.js',
      'test/discounts.test.js',
    ]);
    expect(text).toContain(SHOP['src/cart/coupons.js']);
  });

  test('of a long file it shows the part that matters, within the cap', async () => {
    const { text } = await server.call('read_relevant_files', { taskDescription: 'shipping zones' });
    expect(text).toContain('const row1999 = 0;\nfunction shippingZone() {}');
    expect(text).not.toContain('[cut:');
  });

  test('an excerpt from the middle of a private key shows none of it', async () => {
    const { text } = await server.call('read_relevant_files', { files: ['src/signing.js:2050'] });
    expect(text).toContain('END PRIVATE KEY');
    for (const line of pem.split('\n').slice(1, -2)) expect(text).not.toContain(line);
  });

  test('sensitive files open only with allowSensitive, and are masked', async () => {
    const files = ['.env', 'notes.txt', 'secrets.json'];
    expect((await server.refusal('read_relevant_files', { files })).match(/only with allowSensitive/g)).toHaveLength(3);
    const reply = await server.call('read_relevant_files', { files, allowSensitive: true });
    expect(reply.text).toContain('COUPON_SECRET=[REDACTED]\nPORT=3000');
    expect(JSON.stringify(reply)).not.toMatch(/abc12|unguessable/);
  });

  test.each([
    [{ files: ['linked/coupon.js'] }, 'out of the workspace'],
    [{ files: [path.relative(root, path.join(outside, 'coupon.js'))] }, 'is outside the workspace'],
    [{ taskDescription: 'coupon', package: 'linked' }, 'out of the workspace'],
    [{ files: ['blob.dat'] }, 'It is binary'],
    [{ files: ['huge.txt'] }, 'It is too big'],
    [{ files: ['gone.js'] }, 'does not exist'],
    [{}, 'Say what to look for'],
  ])('bad input %# is refused with its cause', async (args, cause) => {
    expect(await server.refusal('read_relevant_files', args)).toContain(cause);
  });

  test('create_change_plan gives the file, its dependants and tests, a risk and the checks', async () => {
    const { text, data } = await server.call('create_change_plan', { taskDescription: 'Coupons should expire' });
    expect(data.files[0]).toMatchObject({
      path: 'src/cart/coupons.js',
      dependants: ['src/checkout.js'],
      tests: ['test/discounts.test.js'],
    });
    expect(text).toContain('depends on the environment (COUPON_CENTS)');
    expect(text).toContain('No lint or typecheck check is set up');
    expect(data.checks.map(({ kind }) => kind)).toEqual(['test']);
    expect((await server.call('create_change_plan', { taskDescription: 'zebra' })).text).toMatch(/^None of \d+ files/);
  });

  test('inspect_project gives the checks, the tests and a tree of the depth asked for', async () => {
    const { text, data } = await server.call('inspect_project');
    expect(text).toMatch(/checks: test: node.*; lint: none/);
    expect(data.tests).toEqual({ count: 1, examples: ['test/discounts.test.js'] });
    expect(data.configFiles).toContain('package.json');
    expect(text).toContain('  cart/ (1) coupons.js');
    expect((await server.call('inspect_project', { depth: 1 })).text).not.toContain('coupons.js');
  });
});

test('summarize_changes tells what changed, and counts a check only while it is current', async () => {
  const { call, refusal, root } = await serveProject(SHOP);
  await run(root, ['git', 'init', '--quiet']);
  await run(root, ['git', 'add', '.']);
  await run(root, ['git', '-c', 'user.name=t', '-c', 'user.email=t@example.test', 'commit', '--quiet', '-m', 'start']);
  expect((await call('summarize_changes')).text).toBe('No uncommitted changes.');

  edit(root, 'src/cart/coupons.js', '?? 5', '?? 10');
  const unchecked = await call('summarize_changes');
  expect(unchecked.data.commitMessage).toBe('fix(cart): update applyCoupon');
  expect(unchecked.text).toContain('modified src/cart/coupons.js +1 -1: changes applyCoupon');
  expect(unchecked.text).toContain('No check has run');

  await call('run_tests');
  const checked = await call('summarize_changes', { taskDescription: 'Add bigger coupons. They were too small.' });
  expect(checked.data.commitMessage).toBe('feat(cart): add bigger coupons');
  expect(checked.text).toMatch(/Checks that ran:\n {2}PASS/);
  expect(checked.text).toContain('not run on these changes: lint, typecheck, build');

  edit(root, 'test/discounts.test.js', "test('", "test.skip('");
  writeFiles(root, { '.env': 'DB_PASSWORD=abc12\n', 'src/gift card.js': 'export const gift = 1;\n' });
  const stale = await call('summarize_changes');
  expect(stale.text).toMatch(/Out of date: run \w+ passed before the last edit/);
  expect(stale.text).toContain('not run on these changes: test,');
  expect(stale.text).toContain('This skips a test in test/discounts.test.js');
  expect(stale.text).toContain('.env may hold secrets');
  expect(stale.text).toContain('no test imports or is named after src/gift card.js');
  expect(JSON.stringify(stale)).not.toContain('abc12');
  const given = await call('summarize_changes', { checkResults: 'src/checkout.js:3:1: error: no such thing' });
  expect(given.text).toMatch(/not run by this server: failed\n +src\/checkout.js:3/);
  expect(await refusal('summarize_changes', { runId: 'nope' })).toContain('There is no run');
});

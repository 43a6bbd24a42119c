import * as fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.ts';
import { readText, serveProject, writeFiles } from '../support/projects.ts';
import { contentsOf, sharedWorkspace } from '../support/shared-workspace.ts';

const { parent, root, call, refusal, reset } = sharedWorkspace();

const change = (name: string, from: string, to: string) => `--- a/${name}\n+++ b/${name}\n@@\n-${from}\n+${to}\n`;
const creation = (name: string) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+new\n`;
const modeOf = (name: string) => fs.statSync(path.join(root, name)).mode & 0o777;

async function edit(...edits: object[]) {
  const { patchId } = (await call('generate_patch', { edits })).data;
  return (await call('apply_patch', { patchId, dryRun: false })).data;
}

test('generating and a dry run, the default, write nothing at all', async () => {
  reset({ 'a.txt': 'a\n' });
  const { patchId } = (await call('generate_patch', { edits: [{ path: 'a.txt', content: 'b\n' }] })).data;
  const reply = await call('apply_patch', { patchId });
  expect(reply.data.applied).toBe(false);
  expect(reply.text).toMatch(/^Dry run[^]*dryRun: false[^]*modified a.txt \+1 -1/);
  expect(fs.readdirSync(root)).toEqual(['a.txt']);
  expect(readText(root, 'a.txt')).toBe('a\n');
});

test('untouched bytes and the mode stay, new lines follow their neighbours, and $& is literal', async () => {
  reset({ 'run.sh': '\uFEFFone\r\ntwo\nthree\r\nfour' });
  fs.chmodSync(path.join(root, 'run.sh'), 0o750);
  const { backupId } = await edit({ path: 'run.sh', oldText: 'one\ntwo\nthree', newText: 'one\ntwo\n$&\n$$' });
  expect(readText(root, 'run.sh')).toBe('\uFEFFone\r\ntwo\n$&\r\n$$\r\nfour');
  expect(modeOf('run.sh')).toBe(0o750);
  await edit({ path: 'run.sh', renameTo: 'bin/run.sh' }, { path: 'bin/run.sh', renameTo: 'go.sh' });
  expect(modeOf('go.sh')).toBe(0o750);
  expect(await refusal('restore_backup', { backupId })).toContain('run.sh changed after backup');
});

test('a file that is not UTF-8 is never transcoded, and a binary one can only be moved or deleted', async () => {
  reset({ 'old.php': Buffer.from('caf\xe9\nb\n', 'latin1'), 'logo.png': Buffer.from([137, 80, 0, 1]) });
  const edits = [{ path: 'old.php', oldText: 'b', newText: 'c' }];
  await call('apply_patch', { patch: (await call('generate_patch', { edits })).data.patch, dryRun: false });
  expect(contentsOf(root)['old.php']).toBe('caf\xe9\nc\n');
  expect(await refusal('generate_patch', { edits: [{ path: 'old.php', oldText: '\nc', newText: 'é' }] })).toContain(
    'not UTF-8',
  );
  expect(await refusal('generate_patch', { edits: [{ path: 'logo.png', oldText: 'P', newText: 'Q' }] })).toContain(
    'binary',
  );
  await edit({ path: 'logo.png', renameTo: 'icon.png' });
  const { patch } = (await call('generate_patch', { edits: [{ path: 'icon.png', delete: true }] })).data;
  const { backupId } = (await call('apply_patch', { patch, dryRun: false })).data;
  await call('restore_backup', { backupId });
  expect(contentsOf(root)['icon.png']).toBe('\x89P\0\x01');
  git(root, ['apply'], patch);
  expect(Object.keys(contentsOf(root))).toEqual(['old.php']);
});

test.each([
  [{ oldText: 'let', newText: 'var' }, /more than once in a.ts \(lines 1, 2\)/],
  [{ oldText: 'let total = 3;', newText: '' }, /not in a.ts[^]*2 \| let total = 2;/],
  [{ oldText: 'let' }, /both oldText/],
  [{ content: 'x', delete: true }, /An edit is/],
  [{ renameTo: 'b.ts' }, /b.ts already exists/],
  [{ oldText: 'one', newText: 'one' }, /change nothing/],
])('the edit %j is refused', async (given, message) => {
  reset({ 'a.ts': 'let one = 1;\nlet total = 2;\n', 'b.ts': '' });
  expect(await refusal('generate_patch', { edits: [{ path: 'a.ts', ...given }] })).toMatch(message);
});

test.each([
  ['does not match', change('b.txt', 'wrong', 'B'), /b.txt: hunk 1 does not match/],
  ['is missing', change('c.txt', 'c', 'C'), /c.txt does not exist/],
  ['would be overwritten', creation('b.txt'), /b.txt already exists/],
  ['holds more than the patch deletes', '--- a/b.txt\n+++ /dev/null\n@@\n-b\n', /holds lines that the patch lacks/],
  ['lies under a file', creation('b.txt/c.txt'), /cannot be written: a part of its path is a file/],
  ['is also a new folder', creation('deep'), /deep cannot be written: it is a folder. Nothing was changed/],
  ['is a link', 'diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@\n+a.txt\n', /symbolic link/],
])('nothing changes when the last file %s', async (_, last, message) => {
  const files = { 'a.txt': 'a\n', 'b.txt': 'b\nmore\n', 'gone.txt': 'x\n' };
  reset(files);
  const patch = `${change('a.txt', 'a', 'A')}--- a/gone.txt\n+++ /dev/null\n@@\n-x\n${creation('deep/er/new.txt')}${last}`;
  expect(await refusal('apply_patch', { patch, dryRun: false })).toMatch(message);
  expect(contentsOf(root)).toEqual(files);
  expect(fs.existsSync(path.join(root, 'deep'))).toBe(false);
  expect((await call('restore_backup')).data.backups).toEqual([]);
});

test('mass deletion is refused, and moving as much is not', async () => {
  const names = Array.from({ length: 11 }, (_, index) => `f${index}.txt`);
  reset({ ...Object.fromEntries(names.map((name) => [name, 'x\n'])), 'long.txt': 'x\n'.repeat(1001) });
  const patch = names.map((name) => `--- a/${name}\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n`).join('');
  expect(await refusal('apply_patch', { patch, dryRun: false })).toContain('delete 11 files, and the limit is 10');
  expect(await refusal('write_file', { path: 'long.txt', content: '' })).toContain('delete 1,001 lines and add none');
  expect((await edit(...[...names, 'long.txt'].map((name) => ({ path: name, renameTo: `old/${name}` })))).applied).toBe(
    true,
  );
});

test('a backup outlives the server, and is not restored over later work', async () => {
  reset({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const { backupId } = await edit({ path: 'a.txt', content: 'A\n' }, { path: 'b.txt', content: 'B\n' });
  writeFiles(root, { 'b.txt': 'later\n' });
  const next = await serveProject({}, { root });
  expect((await next.call('restore_backup')).text).toContain(backupId);
  expect(await next.refusal('restore_backup', { backupId })).toContain('b.txt changed after');
  expect(contentsOf(root)).toEqual({ 'a.txt': 'A\n', 'b.txt': 'later\n' });
  writeFiles(root, { 'b.txt': 'B\n' });
  await next.call('restore_backup', { backupId });
  expect(contentsOf(root)).toEqual({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  expect((await next.call('restore_backup', { backupId })).text).toContain('already as they were');
  expect(await next.refusal('restore_backup', { backupId: '../../a' })).toContain('There is no backup');
  writeFiles(root, { [`.web-dev-mcp/backups/${backupId}.json`]: { version: 2 } });
  expect(await next.refusal('restore_backup', { backupId })).toContain('Upgrade');
});

test('patches sent together all land', async () => {
  const rows = ['a', 'b', 'c', 'd'];
  reset({ f: 'a\nb\nc\nd\n' });
  await Promise.all(
    rows.map((row) => call('apply_patch', { patch: change('f', row, row.toUpperCase()), dryRun: false })),
  );
  expect(readText(root, 'f')).toBe('A\nB\nC\nD\n');
});

test("git's diff applies where the workspace is a subfolder, with a change of mode", async () => {
  reset({ 'a.sh': 'a\n' });
  commitAll(parent);
  writeFiles(root, { 'a.sh': 'b\n' });
  fs.chmodSync(path.join(root, 'a.sh'), 0o755);
  const patch = git(root, ['-c', 'diff.mnemonicPrefix=true', 'diff']);
  git(root, ['checkout', '.']);
  expect(await refusal('apply_patch', { patch: patch + creation('other/x') })).toContain(
    'other/x is outside the workspace',
  );
  const { backupId } = (await call('apply_patch', { patch, dryRun: false })).data;
  expect([readText(root, 'a.sh'), modeOf('a.sh') & 0o100]).toEqual(['b\n', 0o100]);
  await call('restore_backup', { backupId });
  expect(git(root, ['status', '--porcelain'])).toBe('');
});

test('a mailed commit with a copy in it applies, and so does the output of diff -u', async () => {
  const body = 'one\ntwo\nthree\nfour\n';
  reset({ 'a.txt': body });
  commitAll(root);
  writeFiles(root, { 'copy.txt': `${body}five\n` });
  commitAll(root, 'Copy\n\n- a bullet');
  const mail = git(root, ['format-patch', '-1', '--stdout', '-C', '--find-copies-harder']);
  expect(mail).toContain('copy from a.txt');
  reset({ 'a.txt': body });
  const stamp = '\t2026-01-01 10:00:00.000000000 +0000';
  for (const patch of [mail, `--- a.txt.orig${stamp}\n+++ a.txt${stamp}\n@@ -1,2 +1,2 @@\n-one\n+1\n two\n`]) {
    await call('apply_patch', { patch, dryRun: false });
  }
  expect(contentsOf(root)).toEqual({ 'a.txt': body.replace('one', '1'), 'copy.txt': `${body}five\n` });
});

test('without edits, generate_patch gives a brief of the code to edit', async () => {
  reset({ 'src/coupon.ts': 'export function applyCoupon() {}\n', 'src/menu.ts': 'export const menu = [];\n' });
  const { text } = await call('generate_patch', { taskDescription: 'reject an expired coupon' });
  expect(text).toMatch(/^No patch yet[^]*src\/coupon.ts[^]*applyCoupon/);
  expect(text).not.toContain('menu');
  expect(await refusal('generate_patch')).toContain('Give edits, or taskDescription');
});

import * as fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.ts';
import { killedAt } from '../support/killed.ts';
import { readText, serveProject, writeFiles } from '../support/projects.ts';
import { contentsOf, sharedWorkspace } from '../support/shared-workspace.ts';

const { root, call, refusal, reset } = sharedWorkspace();

const change = (name: string, from: string, to: string) => `--- a/${name}\n+++ b/${name}\n@@\n-${from}\n+${to}\n`;
const rows = (count: number, word: string) => Array.from({ length: count }, (_, index) => `${word} ${index}\n`);
const generate = async (...edits: object[]) => (await call('generate_patch', { edits })).data.patchId;

test('every patch that two servers acknowledge is in the file', async () => {
  const filler = 'filler\n'.repeat(20_000);
  reset({ f: rows(60, 'old').join('') + filler });
  const servers = [{ call }, await serveProject({}, { root })];
  await Promise.all(
    rows(60, '').map((_, n) =>
      servers[n % 2].call('apply_patch', { patch: change('f', `old ${n}`, `new ${n}`), dryRun: false }),
    ),
  );
  expect(readText(root, 'f').replace(filler, '')).toBe(rows(60, 'new').join(''));
});

test('a patchId follows its own function, and never lands in a look-alike', async () => {
  const body = '  a();\n  b();\n  c();\n  return total;\n  d();\n  e();\n  f();\n}\n';
  const [gross, net] = [`function gross() {\n${body}`, `function net() {\n${body}`];
  const taxed = net.replace('total', 'total - tax');
  reset({ 'a.js': gross + net });
  const patchId = await generate({ path: 'a.js', oldText: net, newText: taxed });
  for (const changed of [gross, gross + net.replace('b()', 'x()'), net + net]) {
    writeFiles(root, { 'a.js': changed });
    expect(await refusal('apply_patch', { patchId, dryRun: false })).toContain('changed since this patch was made');
  }
  // The look-alike now stands at the line that the patch names.
  writeFiles(root, { 'a.js': net + gross });
  await call('apply_patch', { patchId, dryRun: false });
  expect(readText(root, 'a.js')).toBe(taxed + gross);
});

test('two patchIds for one file both apply, but a file that changed is not deleted', async () => {
  reset({ f: rows(20, 'row').join(''), 'logo.png': '\0a' });
  const ids = [
    await generate({ path: 'f', oldText: 'row 0\n', newText: 'one\ntwo\n' }),
    await generate({ path: 'f', oldText: 'row 15\n', newText: 'three\n' }),
  ];
  for (const patchId of ids) await call('apply_patch', { patchId, dryRun: false });
  expect(readText(root, 'f')).toMatch(/^one\ntwo\n[^]*row 14\nthree\nrow 16/);
  const patchId = await generate({ path: 'logo.png', delete: true });
  writeFiles(root, { 'logo.png': '\0b' });
  expect(await refusal('apply_patch', { patchId, dryRun: false })).toContain('changed since');
});

test("git's diff, cut at any character, applies only as whole files", async () => {
  const before = { 'a.txt': rows(16, 'a').join(''), 'r.txt': 'moved\n' };
  reset(before);
  commitAll(root);
  writeFiles(root, { 'a.txt': before['a.txt'].replace('a 1\n', 'one\n').replace('a 15', 'last'), 'n.txt': 'x\nyz\n' });
  fs.renameSync(path.join(root, 'r.txt'), path.join(root, 'z.txt'));
  git(root, ['add', '-A']);
  const patch = `${git(root, ['diff', '--cached', '-M']).trimEnd()}\n`;
  reset(before);
  const { attempt } = await serveProject({}, { root });
  const accepted = [];
  for (let end = 1; end <= patch.length; end++)
    if (!(await attempt('apply_patch', { patch: patch.slice(0, end) })).isError) accepted.push(end);
  const ends = [...patch.matchAll(/\n(?=diff --git |$)/g)].flatMap(({ index }) => [index, index + 1]);
  expect(ends).toHaveLength(6);
  expect(accepted.map((end) => patch.slice(0, end).slice(-30))).toEqual(ends.map((end) => patch.slice(end - 30, end)));
});

test('a file that is not UTF-8 is not written back without its letters', async () => {
  reset({ 'old.php': Buffer.from('caf\xe9\nb\n', 'latin1') });
  const content = (await call('read_file', { path: 'old.php' })).data.content.replace('b', 'c');
  const recreate = [
    { path: 'old.php', delete: true },
    { path: 'old.php', content },
  ];
  for (const [tool, args] of [
    ['write_file', { path: 'old.php', content }],
    ['write_file', { path: 'old.php', content: 'caf\nc\n' }],
    ['generate_patch', { edits: [{ path: 'old.php', content }] }],
    ['generate_patch', { edits: recreate }],
    ['apply_patch', { patch: change('old.php', 'caf\uFFFD', 'caf\uFFFD!'), dryRun: false }],
  ] as const)
    expect(await refusal(tool, args)).toContain('not UTF-8');
  expect(contentsOf(root)).toEqual({ 'old.php': 'caf\xe9\nb\n' });
});

const FILES = { 'src/a.txt': 'a\n', 'src/b.txt': 'b\n' };

async function killWhileItWrites(name: string, tool: string, args: object) {
  const doomed = await serveProject({}, { root, env: killedAt('rename', name) });
  await expect(doomed.call(tool, args)).rejects.toThrow(/closed/i);
}

const halfPatch = () => {
  reset(FILES);
  const patch = `${change('src/a.txt', 'a', 'A')}${change('src/b.txt', 'b', 'B')}--- /dev/null\n+++ b/new/c\n@@\n+c\n`;
  return killWhileItWrites('b.txt', 'apply_patch', { patch, dryRun: false, createBackup: false });
};

test('a kill in mid-patch leaves no draft among the sources, and the next call undoes the half', async () => {
  await halfPatch();
  expect(contentsOf(root)).toEqual({ ...FILES, 'src/a.txt': 'A\n' });
  expect((await call('read_file', { path: 'src/a.txt' })).text).toMatch(
    /killed during apply_patch.*undone.*src\/a.txt/,
  );
  expect(contentsOf(root)).toEqual(FILES);
  expect(fs.readdirSync(root)).toEqual(['.web-dev-mcp', 'src']);
  expect(fs.readdirSync(path.join(root, '.web-dev-mcp'))).toEqual(['.gitignore', 'state.json']);
  expect((await call('write_file', { path: 'src/a.txt', content: 'x' })).text).not.toContain('killed');
});

test('half a patch that the user has built on is told of, and left', async () => {
  await halfPatch();
  writeFiles(root, { 'src/b.txt': 'mine\n' });
  expect((await call('list_dir')).text).toMatch(/half applied.*Written: src\/a.txt.*src\/b.txt changed since/);
  expect(contentsOf(root)).toEqual({ 'src/a.txt': 'A\n', 'src/b.txt': 'mine\n' });
});

test('a restore that is killed can be repeated', async () => {
  reset(FILES);
  const patch = change('src/a.txt', 'a', 'A') + change('src/b.txt', 'b', 'B');
  const { backupId } = (await call('apply_patch', { patch, dryRun: false })).data;
  await killWhileItWrites('b.txt', 'restore_backup', { backupId });
  expect((await call('restore_backup', { backupId })).text).toMatch(/Put back 2 paths[^]*killed during restore_backup/);
  expect(contentsOf(root)).toEqual(FILES);
});

import * as fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { commitAll, git } from '../support/git.ts';
import { writeFiles } from '../support/projects.ts';
import { sharedWorkspace } from '../support/shared-workspace.ts';

const { parent, root, call, refusal, reset, resource } = sharedWorkspace();

const NAME = 'café menu.txt';
const text = async (tool: string, args: object = {}) => (await call(tool, args)).text;
const commit = (...paths: string[]) => call('git_commit', { message: '--amend #1 $(x)', paths, confirm: true });
const refusedCommit = (...paths: string[]) => refusal('git_commit', { message: 'x', paths, confirm: true });
const committedFiles = () =>
  git(root, ['show', '--format=', '--name-only', '--no-renames', '-z']).split('\0').filter(Boolean);

test('outside a repository the tools say so', async () => {
  reset();
  expect(await refusal('git_status')).toContain('not in a git repository');
});

describe.each([
  ['its root', root, ''],
  ['a subfolder', parent, 'app/'],
])('a workspace that is, of its repository, %s', (_, top, prefix) => {
  beforeEach(() => {
    reset({ [NAME]: 'one\n', 'b.txt': 'b\n', 'old.txt': 'some\nlines\n' });
    writeFiles(parent, { 'outside.txt': 'first\n' });
    git(top, ['init', '-q', '-b', 'main']);
  });

  test('with no commit', async () => {
    git(root, ['add', 'b.txt']);
    expect(await text('git_status')).toBe(
      `On main\nstaged: b.txt (added)\nuntracked: ${NAME}, old.txt\nno commits yet`,
    );
    expect(await text('git_log')).toBe('No commits yet.');
    expect(await text('git_branch')).toBe('* main (no commits yet)');
    expect(await resource('workspace://diff')).toMatch(/\+b\n[^]*\+one\n/);
    expect((await call('git_diff_summarize', { staged: true })).data.files).toEqual([
      { path: 'b.txt', insertions: 1, deletions: 0 },
    ]);
    expect(await refusal('git_branch', { name: 'x', confirm: true })).toContain('no commit to branch from');
    expect((await commit(NAME)).data.leftStaged).toEqual(['b.txt']);
    expect(committedFiles()).toEqual([prefix + NAME]);
  });

  test('with every kind of change, of which a commit takes only those named', async () => {
    commitAll(top);
    writeFiles(parent, { 'outside.txt': 'elsewhere\n' });
    writeFiles(root, { 'b.txt': 'B\n' });
    git(root, ['mv', 'old.txt', 'new é.txt']);
    git(top, ['add', '-A']);
    writeFiles(root, { [NAME]: 'one\ntwo\n', 'app/[id].ts': 'id\n', 'app/i.ts': 'i\n' });
    expect((await call('git_status')).data).toMatchObject({
      staged: [
        { path: 'b.txt', state: 'modified' },
        { path: 'new é.txt', state: 'renamed', from: 'old.txt' },
      ],
      unstaged: [{ path: NAME, state: 'modified' }],
      untracked: ['app/[id].ts', 'app/i.ts'],
    });
    expect(await text('git_diff_summarize', { staged: true })).toBe(
      '2 files with staged changes, +1 -1\nb.txt +1 -1\nold.txt -> new é.txt +0 -0',
    );
    expect((await call('git_diff_summarize', { staged: false })).data.files).toEqual([
      { path: NAME, insertions: 1, deletions: 0 },
    ]);
    const diff = await text('git_diff');
    expect(diff).toContain(`+++ b/${NAME}`);
    expect(diff).not.toContain('elsewhere');

    const paths = [NAME, 'app/[id].ts', 'old.txt', 'new é.txt'];
    expect(await refusal('git_commit', { message: 'x', paths, confirm: 'false' })).toContain('would commit 4 files');
    expect((await commit(...paths)).data.files).toEqual(paths.toSorted());
    expect(committedFiles().toSorted()).toEqual(paths.map((name) => prefix + name).toSorted());
    expect(git(top, ['diff', '--cached', '--name-only'])).toBe(prefix ? 'app/b.txt\noutside.txt\n' : 'b.txt\n');
    expect((await call('git_log')).data.commits.map(({ subject }) => subject)).toEqual(['--amend #1 $(x)', 'First']);
    expect((await call('git_log', { path: 'b.txt' })).data.commits).toHaveLength(1);
    expect(await text('git_diff', { ref: 'HEAD~1..HEAD', path: NAME })).toContain('+two');
  });

  test('in a merge conflict', async () => {
    commitAll(top);
    git(root, ['switch', '-qc', 'other']);
    writeFiles(root, { [NAME]: 'theirs\n', 'b.txt': 'merged\n' });
    commitAll(top, 'Theirs');
    git(root, ['switch', '-q', 'main']);
    writeFiles(root, { [NAME]: 'ours\n' });
    commitAll(top, 'Ours');
    expect(() => git(root, ['merge', 'other'])).toThrow('git merge');
    expect(await text('git_status')).toContain(`On main, merge in progress\nconflicted: ${NAME}\nstaged: b.txt`);
    for (const args of [{}, { staged: false }]) expect(await text('git_diff', args)).toContain('+<<<<<<< HEAD');
    expect((await call('git_diff_summarize', { staged: false })).data.files.map((file) => file.path)).toEqual([NAME]);
    expect(await refusedCommit(NAME, 'b.txt')).toContain('conflict markers');
    writeFiles(root, { [NAME]: 'both\n' });
    expect(await refusedCommit(NAME)).toContain('add to paths: b.txt');
    expect((await commit(NAME, 'b.txt')).data.files).toEqual(['b.txt', NAME]);
    expect(git(root, ['show', '-s', '--format=%p']).split(' ')).toHaveLength(2);
    expect(await text('git_status')).toContain('On main, clean');
  });
});

test('a detached head, branches, and an upstream', async () => {
  reset({ a: '1' });
  commitAll(root);
  git(root, ['switch', '-q', '--detach']);
  writeFiles(root, { a: '2' });
  expect((await commit('a')).text).toContain('on a detached HEAD');
  expect(await text('git_status')).toContain('Detached HEAD, clean');
  expect(await text('git_branch')).toMatch(/^\* \(detached HEAD\)\n {2}main/);
  expect(await refusal('git_branch', { name: 'fix/été' })).toContain('confirm: true');
  await call('git_branch', { name: 'fix/été', checkout: true, confirm: true });
  git(root, ['branch', '-q', '--set-upstream-to=main']);
  expect(await text('git_status')).toContain('On fix/été, 1 ahead and 0 behind main');
  expect(await refusal('git_branch', { name: 'main', confirm: true })).toContain('already exists');
});

test('a ref, name or path that begins with a dash is never an option', async () => {
  reset({ a: '1' });
  commitAll(root);
  for (const tool of ['git_diff', 'git_log', 'git_diff_summarize']) {
    for (const ref of ['--output=made', 'HEAD..--output=made'])
      expect(await refusal(tool, { ref })).toContain('names no commit');
    await call(tool, { path: '--output=made' });
  }
  expect(fs.readdirSync(root).toSorted()).toEqual(['.git', 'a']);
  expect(await refusal('git_branch', { name: '-D', confirm: true })).toContain('not a valid branch name');
  writeFiles(root, { a: '2', '--all': 'x' });
  await commit('--all');
  expect(committedFiles()).toEqual(['--all']);
});

test("reading runs no program that the repository's config names", async () => {
  reset({ 'a.txt': '1\n', '.gitattributes': '*.txt diff=mine filter=mine\n' });
  commitAll(root);
  const [program, trace] = [path.join(parent, 'program.sh'), path.join(parent, 'ran')];
  fs.writeFileSync(program, `#!/bin/sh\ntouch '${trace}'\n`, { mode: 0o755 });
  fs.copyFileSync(program, path.join(root, '.git/hooks/post-index-change'));
  for (const key of ['core.fsmonitor', 'diff.external', 'diff.mine.textconv', 'filter.mine.clean'])
    git(root, ['config', key, program]);
  git(root, ['config', 'filter.mine.required', 'true']);
  writeFiles(root, { 'a.txt': '2\n' });
  for (const tool of ['git_status', 'git_log', 'git_diff_summarize', 'git_branch']) await call(tool);
  expect(await text('git_diff')).toContain('-1\n+2');
  expect(fs.existsSync(trace)).toBe(false);
  git(root, ['status']);
  expect(fs.existsSync(trace)).toBe(true);
});

test('a commit that is refused leaves the index as it was', async () => {
  reset({ a: '1', same: '1' });
  commitAll(root);
  writeFiles(root, { a: '2', fresh: 'x', '.env': 'KEY=1' });
  const before = git(root, ['status', '--porcelain']);
  expect(await refusedCommit('.')).toContain('.env may hold secrets');
  expect(await refusedCommit('a', 'typo')).toContain('typo is neither');
  expect(await refusedCommit('same')).toContain('Nothing to commit');
  fs.writeFileSync(path.join(root, '.git/hooks/pre-commit'), '#!/bin/sh\necho lint failed\nexit 1\n', { mode: 0o755 });
  expect(await refusedCommit('a', 'fresh')).toContain('lint failed');
  expect(git(root, ['status', '--porcelain'])).toBe(before);
});

test('a file that was taken out of git but kept on disk stays out', async () => {
  reset({ '.env': 'KEY=1', a: '1' });
  commitAll(root);
  writeFiles(root, { '.gitignore': '.env\n', a: '2' });
  git(root, ['rm', '-q', '--cached', '.env']);
  expect((await commit('.env', '.gitignore')).data.files).toEqual(['.env', '.gitignore']);
  expect(git(root, ['ls-files'])).toBe('.gitignore\na\n');
  expect(git(root, ['status', '--porcelain'])).toBe(' M a\n');
});

describe('a commit and secrets', () => {
  const TOKEN = ['gh', 'p_', 'Zq3'.repeat(12)].join('');
  const OWN = ['Vt7', 'kQ2m', 'Xw9z'].join('-');
  const attempt = (paths: string[], more = {}) => ({ message: 'x', paths, confirm: true, ...more });
  const start = (files = {}) => {
    reset({ '.gitignore': '.env\n', '.env': `DB_PASSWORD=${OWN}\n`, 'a.ts': 'one\n', ...files });
    commitAll(root);
  };

  test('what a diff masks is refused by file and line, with the index as it was', async () => {
    start();
    writeFiles(root, {
      'a.ts': `one\nconnect('${OWN}');\n`,
      'new/é b.md': `\n\n${TOKEN}\n`,
      'deep/1/2/3/4/.mcp.json': `{\n"env": {"API_KEY": "${'f3a9'.repeat(5)}"}}`,
    });
    git(root, ['add', 'a.ts']);
    const before = git(root, ['status', '--porcelain']);
    for (const diff of [await text('git_diff'), await resource('workspace://diff')]) {
      expect(diff).toMatch(/^3 files .*the file itself still holds the real value/);
      expect(diff).not.toContain('f3a9');
    }
    const refused = await refusedCommit('.');
    expect(refused).toContain('a secret at a.ts:2, deep/1/2/3/4/.mcp.json:2, new/é b.md:3.');
    expect([OWN, TOKEN].filter((secret) => refused.includes(secret))).toEqual([]);
    expect(git(root, ['status', '--porcelain'])).toBe(before);
    expect(await text('git_commit', attempt(['a.ts'], { allowSensitive: true }))).toContain('the secrets at a.ts:2');
  });

  test('in the message', async () => {
    start();
    writeFiles(root, { 'a.ts': 'two\n' });
    expect(await refusal('git_commit', attempt(['a.ts'], { message: `Rotate\n\n${OWN}` }))).toContain('line 3 of');
  });

  test('in a merge', async () => {
    start();
    git(root, ['switch', '-qc', 'other']);
    writeFiles(root, { 'b.ts': `${TOKEN}\n` });
    commitAll(root, 'Theirs');
    git(root, ['switch', '-q', 'main']);
    git(root, ['merge', '--no-commit', '--no-ff', 'other']);
    expect(await refusedCommit('b.ts')).toContain('b.ts:1');
    expect(await text('git_status')).toContain('merge in progress');
  });

  test('one that is removed, moved or left alone does not block, nor do placeholders and defaults', async () => {
    const old = `key = '${TOKEN}'\n`;
    start({ 'kept.ts': old, 'cleaned.ts': `use('${OWN}')\n`, 'moved.ts': `moved('${OWN}')\n` });
    fs.renameSync(path.join(root, 'moved.ts'), path.join(root, 'there.ts'));
    const example = `API_KEY=your-api-key-here\nDB_PASSWORD=password\nSTRIPE_KEY=sk_${'test'}_${'x'.repeat(24)}\n`;
    writeFiles(root, {
      'kept.ts': `// above\n${old}`,
      'cleaned.ts': 'use(process.env.DB_PASSWORD)\n',
      '.env': `${example}OTHER_SECRET=${OWN}\n`,
      '.env.example': example,
      '.npmrc': 'save-exact=true\n//registry.example.com/:_authToken=${NPM_TOKEN}\n',
      'compose.yaml': 'POSTGRES_PASSWORD: postgres\nURL: postgres://postgres:postgres@localhost/app\n',
      'ca.crt': `-----BEGIN CERTIFICATE-----\n${'Ab3d'.repeat(16)}\n-----END CERTIFICATE-----\n`,
    });
    expect((await commit('.')).data.files).toHaveLength(8);
  });
});

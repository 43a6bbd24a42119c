import { generateKeyPairSync } from 'node:crypto';
import * as fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { readText, writeFiles } from '../support/projects.ts';
import { stateFolderOf } from '../support/state.ts';
import { contentsOf, sharedWorkspace } from '../support/shared-workspace.ts';

const { parent, root, call, refusal, reset, resource } = sharedWorkspace();

const link = (target: string, name: string) => fs.symlinkSync(target, path.join(root, name));
const places = async (args: object) =>
  (await call('search_code', args)).data.matches.map(({ file, line }) => `${file}:${line}`);

describe('paths', () => {
  test('no tool leaves the workspace, by any spelling', async () => {
    reset({ 'a.txt': 'a\n' });
    const sibling = path.join(parent, 'app-sibling');
    writeFiles(sibling, { 's.txt': 'elsewhere\n' });
    link(sibling, 'out');
    link(path.join(sibling, 's.txt'), 'file-link');
    link(path.join(sibling, 'none.txt'), 'dangling');
    commitAll(parent);
    for (const name of [
      '../app-sibling/s.txt',
      path.join(sibling, 's.txt'),
      'x/../../y',
      'out/s.txt',
      'out/new/n.txt',
      'file-link',
      'dangling',
    ]) {
      const calls: [string, object][] = [
        ['read_file', { path: name }],
        ['list_dir', { path: name }],
        ['search_code', { query: 'e', path: name }],
        ['write_file', { path: name, content: 'x' }],
        ['generate_patch', { edits: [{ path: name, delete: true }] }],
        ['generate_patch', { edits: [{ path: 'a.txt', renameTo: name }] }],
        ['apply_patch', { patch: `--- /dev/null\n+++ ${name}\n@@\n+x\n`, dryRun: false }],
        ['git_diff', { path: name }],
        ['git_commit', { message: 'x', paths: [name], confirm: true }],
      ];
      for (const [tool, args] of calls)
        expect(await refusal(tool, args), `${tool} ${name}`).toMatch(/(outside|out of) the workspace/);
    }
    expect(contentsOf(sibling)).toEqual({ 's.txt': 'elsewhere\n' });
    expect(await places({ query: 'elsewhere' })).toEqual([]);
    expect((await call('list_dir', { depth: 3 })).text).not.toContain('s.txt');
    link(path.join(sibling, 's.txt'), 'untracked-link');
    expect(await resource('workspace://diff')).not.toContain('elsewhere');
  });

  test('odd names inside it are fine, and a link stays a link', async () => {
    reset({ 'real.txt': 'a' });
    link('real.txt', 'alias.txt');
    for (const name of ['..notes.txt', 'app/[id]/(group)/page.tsx', '-v', 'alias.txt', path.join(root, 'é è.txt')]) {
      await call('write_file', { path: name, content: 'hello\n' });
      expect((await call('read_file', { path: name })).data.content).toBe('hello\n');
      expect(await places({ query: 'hello', path: name })).toHaveLength(1);
    }
    expect(readText(root, 'real.txt')).toBe('hello\n');
  });

  test.each(['.git/hooks/pre-commit', 'sub/.GIT/config', '.web-dev-mcp/x', 'web-dev-mcp.config.json'])(
    '%s is never written',
    async (name) => {
      reset();
      expect(await refusal('write_file', { path: name, content: 'x', allowSensitive: true })).toContain(
        'no tool writes',
      );
    },
  );
});

describe('secrets', () => {
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  }) as string;
  const keyLines = key.trim().split('\n').slice(1, -1);
  const SECRETS = [
    'long-secret-value',
    'tiny7',
    'json-held-value',
    'netrcword',
    ...keyLines.filter((line) => line.length > 4),
  ];
  const files = {
    '.env': 'PORT=3000\nAPI_KEY=long-secret-value\nDB_PASSWORD=tiny7\n',
    '.env.example': 'API_KEY=your-key-here\n',
    'server.pem': key,
    'credentials.json': '{\n  "client": "json-held-value"\n}\n',
    '.netrc': 'machine example.com login me password netrcword\n',
    'config.ts': `const a = 1;\nconst api = 'long-secret-value';\nconst key = \`${key}\`;\nconst z = 2;\n`,
  };
  function expectNoSecret(reply: unknown) {
    expect(SECRETS.filter((secret) => JSON.stringify(reply).includes(secret))).toEqual([]);
  }

  test('sensitive files open only on request, masked, in any range and under any name', async () => {
    reset(files);
    link('.env', 'settings.txt');
    for (const name of ['.env', 'settings.txt', 'server.pem', 'credentials.json', '.netrc']) {
      expect(await refusal('read_file', { path: name })).toContain('allowSensitive');
      expect(await refusal('write_file', { path: name, content: '' })).toContain('allowSensitive');
      expectNoSecret(await call('read_file', { path: name, allowSensitive: true }));
    }
    for (const name of ['server.pem', 'config.ts']) {
      expectNoSecret(await call('read_file', { path: name, startLine: 5, endLine: 8, allowSensitive: true }));
    }
    expect((await call('read_file', { path: '.env', allowSensitive: true })).text).toContain(
      'PORT=3000\nAPI_KEY=[REDACTED]',
    );
    expect((await call('read_file', { path: '.env.example' })).text).toContain('your-key-here');
    const last = files['config.ts'].split('\n').length - 1;
    expect((await call('read_file', { path: 'config.ts', startLine: last })).data.content).toBe('const z = 2;\n');
  });

  test('searches, previews, errors and diffs show none', async () => {
    reset({ ...files, 'min.js': `${'x'.repeat(300)}needle${'y'.repeat(140)}long-secret-value${'z'.repeat(300)}` });
    expectNoSecret(await call('search_code', { query: '.', regex: true, glob: '*', limit: 1000 }));
    expect((await call('search_code', { query: 'needle' })).text).toMatch(/needley+\[RE…/);
    expect(await places({ query: 'PORT' })).toEqual([]);
    expect(await refusal('search_code', { query: 'PORT', path: '.env' })).toContain('never searched');
    const edits = [
      { path: '.env', oldText: '3000', newText: '4000' },
      { path: 'server.pem', delete: true },
      { path: 'credentials.json', oldText: '{', newText: '{\n' },
      { path: 'config.ts', oldText: 'z = 2', newText: 'z = 3' },
    ];
    const generated = await call('generate_patch', { edits, allowSensitive: true });
    expectNoSecret(generated);
    expectNoSecret(
      await refusal('generate_patch', {
        edits: [{ path: '.env', oldText: 'PORT=3001', newText: '' }],
        allowSensitive: true,
      }),
    );
    expect(
      await refusal('generate_patch', { edits: [{ path: '.env', renameTo: 'env.txt' }], allowSensitive: true }),
    ).toContain('no longer be hidden');

    commitAll(root);
    const { backupId } = (await call('apply_patch', { patchId: generated.data.patchId, dryRun: false })).data;
    expect(readText(root, '.env')).toBe(files['.env'].replace('3000', '4000'));
    expectNoSecret(
      await call('read_file', { path: `${stateFolderOf(root)}/backups/${backupId}.json`, allowSensitive: true }),
    );
    writeFiles(root, { '.env.local': 'TOKEN=tiny7\n' });
    const diff = await call('git_diff');
    expect(diff.text).toContain('+const z = 3;');
    expectNoSecret([diff, await resource('workspace://diff')]);
    fs.renameSync(path.join(root, '.netrc'), path.join(root, 'plain.txt'));
    commitAll(root, 'Second');
    expectNoSecret(await call('git_diff', { ref: 'HEAD~1..HEAD' }));
    expect(await refusal('git_diff', { ref: 'HEAD~1:.env..HEAD:.env' })).toContain('names no commit');
  });

  test('a mask is never written over one, and a file that spells the mask stays editable', async () => {
    reset({ ...files, 'log.ts': "censor('[REDACTED]');\n" });
    const { content } = (await call('read_file', { path: 'config.ts' })).data;
    expect(await refusal('write_file', { path: 'config.ts', content })).toContain('would write the mask');
    const edits = [{ path: 'config.ts', oldText: 'a = 1', newText: 'a = 5' }];
    const { patch, patchId } = (await call('generate_patch', { edits })).data;
    expect(await refusal('apply_patch', { patch, dryRun: false })).toContain('Use the patchId');
    await call('apply_patch', { patchId, dryRun: false });
    expect(readText(root, 'config.ts')).toBe(files['config.ts'].replace('a = 1', 'a = 5'));
    expect((await call('write_file', { path: 'log.ts', content: "hide('[REDACTED]');\n" })).data.applied).toBe(true);
  });
});

describe('reading', () => {
  test('a long file comes in pages that add up to it', async () => {
    const whole = Array.from({ length: 1500 }, (_, index) => `line ${index} 🍵\n`).join('');
    reset({ 'long.txt': whole });
    let read = '';
    for (let startLine = 1; startLine;) {
      const { text, data } = await call('read_file', { path: 'long.txt', startLine });
      expect(text.endsWith(data.content)).toBe(true);
      read += data.content;
      startLine = Number(/startLine: (\d+)/.exec(text)?.[1]);
    }
    expect(read).toBe(whole);
    expect(await refusal('read_file', { path: 'long.txt', startLine: 1501 })).toContain('has 1,500 lines');
  });

  test('a huge, binary, UTF-16, empty or missing file gets a clear answer', async () => {
    reset({
      'huge.log': '',
      'a.png': Buffer.from([1, 0, 65]),
      'ps.txt': Buffer.from('\uFEFFhé', 'utf16le'),
      'be.txt': Buffer.from('\uFEFFhé', 'utf16le').swap16(),
      'src/empty.ts': '',
    });
    fs.truncateSync(path.join(root, 'huge.log'), 3 * 1024 ** 3);
    expect(await refusal('read_file', { path: 'huge.log' })).toContain('too large');
    expect(await refusal('generate_patch', { edits: [{ path: 'huge.log', oldText: 'a', newText: 'b' }] })).toContain(
      'too large',
    );
    expect(await refusal('read_file', { path: 'a.png' })).toContain('binary file (3 B)');
    expect((await call('search_code', { query: 'A', path: 'a.png' })).text).toContain('is binary');
    expect((await call('read_file', { path: 'ps.txt' })).data.content).toBe('hé');
    expect((await call('read_file', { path: 'be.txt' })).text).toBe('be.txt, 1 line, UTF-16\nhé');
    expect((await call('read_file', { path: 'src/empty.ts' })).text).toBe('src/empty.ts is empty');
    expect(await refusal('read_file', { path: 'src/emty.ts' })).toContain('Did you mean empty.ts?');
    expect(await refusal('read_file', { path: 'src' })).toContain('is a folder');
  });

  test.each([false, true])('listing and searching follow ignore files (in a repository: %s)', async (inRepository) => {
    const names = ['src/a.ts', 'src/x.log', 'src/keep.log', 'dist/a.js', 'node_modules/p/i.js', '.github/ci.yml'];
    reset({
      '.gitignore': 'dist\n*.log\n',
      'src/.gitignore': '!keep.log\n',
      ...Object.fromEntries(names.map((name) => [name, 'hit\n'])),
    });
    if (inRepository) commitAll(root);
    expect(await places({ query: 'hit' })).toEqual(['.github/ci.yml:1', 'src/a.ts:1', 'src/keep.log:1']);
    expect(await places({ query: 'hit', path: 'src' })).toEqual(['src/a.ts:1', 'src/keep.log:1']);
    expect(await places({ query: 'hit', path: 'node_modules/p' })).toEqual(['node_modules/p/i.js:1']);
    const { text } = await call('list_dir', { depth: 2 });
    expect(text.split('\n').slice(1)).toEqual([
      '.github/',
      '  ci.yml',
      '.gitignore',
      'src/',
      '  .gitignore',
      '  a.ts',
      '  keep.log',
    ]);
    expect((await call('list_dir', { path: 'dist' })).data.entries).toEqual([{ path: 'dist/a.js', type: 'file' }]);
  });

  test('a query is text unless it is said to be a pattern, and a flood is bounded', async () => {
    reset({ 'a.ts': 'f(a.b)\r\n--files\r\nAXB\r\n', 'b.css': 'f(a.b)\nnext\n', 'many.txt': 'flood\n'.repeat(200_000) });
    expect(await places({ query: 'f(a.b', glob: '*.ts' })).toEqual(['a.ts:1']);
    expect(await places({ query: '--files' })).toEqual(['a.ts:2']);
    expect(await places({ query: '^a.b$', regex: true, ignoreCase: true })).toEqual(['a.ts:3']);
    expect(await places({ query: 'b)\nnext' })).toEqual(['b.css:1', 'b.css:2']);
    expect(await refusal('search_code', { query: 'f(', regex: true })).toContain('unclosed group');
    expect((await call('search_code', { query: 'flood' })).text).toMatch(
      /^At least [\d,]+ matches in 1 file; 50 shown/,
    );
  });
});

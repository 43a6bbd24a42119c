import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../support/client.ts';
import { killedAt } from '../support/killed.ts';
import { makeProject, readText, serveProject, writeFiles } from '../support/projects.ts';
import { contentsOf } from '../support/shared-workspace.ts';
import { stateFolderOf } from '../support/state.ts';

const COOKIE = 'a-session-worth-stealing';
const stored = (content: object) => `${JSON.stringify({ version: 1, ...content }, null, 2)}\n`;
const login = (url: string, value = COOKIE) =>
  stored({ url, cookies: [{ name: 'sid', value, domain: '127.0.0.1', path: '/' }], local: [], session: [] });
const backup = (before: string, after: string) =>
  stored({
    label: 'write_file',
    createdAt: '2026-01-01T10:00:00.000Z',
    folders: [],
    files: [
      {
        path: 'a.txt',
        before: { base64: btoa(before), mode: 0o644 },
        afterSha256: createHash('sha256').update(after).digest('hex'),
      },
    ],
  });

/** As release 0.1 wrote them, oldest first. */
const PRIVATE = {
  'backups/bcccccc.json': backup('1', '2'),
  'backups/baaaaaa.json': backup('2', '3'),
  'backups/bbbbbbb.json': backup('3', '4'),
  'logins/admin.json': login('http://127.0.0.1:1/'),
  'downloads/users.csv': 'name\nada\n',
  'screenshots/recent/20260101100000000.png': 'picture',
  'diffs/home.diff.png': 'diff',
  'reports/2026-01-01T10-00-00-u1/report.html': '<h1>passed</h1>',
  'lighthouse/20260101100000000/audit.report.json': '{}',
};
const PUBLIC = {
  '.gitignore': '*\n!baselines/\n!baselines/**\n',
  'baselines/home.png': 'baseline',
  'docs/a.json': '{}',
};

function oldWorkspace() {
  const root = makeProject({ 'a.txt': '4' });
  const store = path.join(root, '.web-dev-mcp');
  writeFiles(store, { ...PRIVATE, ...PUBLIC });
  for (const [age, name] of Object.keys(PRIVATE).entries()) fs.utimesSync(path.join(store, name), 1e9 + age, 1e9 + age);
  return { root, store };
}

const namesIn = (folder: string) => Object.keys(contentsOf(folder)).toSorted();
const backupIds = async (server) => (await server.call('restore_backup')).data.backups.map(({ backupId }) => backupId);

function expectMoved(store: string, state: string) {
  expect(namesIn(store)).toEqual([...Object.keys(PUBLIC), 'state.json']);
  expect(contentsOf(state)).toEqual({ ...PRIVATE, 'workspace.json': expect.any(String) });
}

test('a login, a download, a screenshot and a backup stay out of the workspace, and can still be used', async () => {
  const site = createServer(({ url }, reply) => {
    if (url === '/users.csv') return reply.setHeader('content-disposition', 'attachment').end('name\nada\n');
    reply.writeHead(200, { 'content-type': 'text/html', 'set-cookie': `sid=${COOKIE}; HttpOnly` });
    reply.end('<a href="/users.csv">Export</a><input type="file">');
  });
  await new Promise<void>((resolve) => site.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void site.close());
  const { root, call, refusal } = await serveProject({ 'a.txt': 'a' });
  await call('browser_navigate', { url: `http://127.0.0.1:${(site.address() as any).port}/` });
  const saved = (await call('browser_storage', { action: 'save', key: 'admin' })).data.login.path;
  const picture = (await call('browser_screenshot', { name: 'admin' })).data.path;
  const download = /bytes\) to (\S+\.csv)/.exec((await call('browser_click', { selector: 'text=Export' })).text)[1];
  await call('write_file', { path: 'a.txt', content: 'b' });

  expect(namesIn(path.join(root, '.web-dev-mcp'))).toEqual(['.gitignore', 'state.json']);
  const state = stateFolderOf(root);
  expect([saved, picture].map((file) => fs.statSync(file).mode & 0o077)).toEqual([0, 0]);
  expect(fs.statSync(state).mode & 0o077).toBe(0);
  expect((await call('read_file', { path: download })).text).toContain('ada');
  expect((await call('read_relevant_files', { files: [download] })).text).toContain('ada');
  expect((await call('list_dir', { path: path.dirname(download) })).data.entries).toEqual([
    { path: download, type: 'file' },
  ]);
  expect((await call('search_code', { query: 'ada', path: download })).data.matches).toMatchObject([
    { file: download },
  ]);
  const upload = (value: string) => ({ steps: [{ action: 'upload', selector: 'input', value }] });
  expect((await call('browser_act', upload(download))).text).toContain('uploaded');

  expect(await refusal('browser_act', upload(saved))).toContain('may hold secrets');
  expect(await refusal('search_code', { query: 'sid', path: path.dirname(saved) })).toContain('may hold secrets');
  expect(await refusal('search_code', { query: 'sid', path: state })).toContain('outside the workspace');
  expect(await refusal('write_file', { path: download, content: '' })).toContain('outside the workspace');
  fs.symlinkSync(path.join(makeProject({ 'x.txt': 'x' }), 'x.txt'), `${download}.link`);
  expect(await refusal('read_file', { path: `${download}.link` })).toContain('outside the workspace');
});

test('what release 0.1 stored moves whole at start-up, with two servers at once, and backups restore in order', async () => {
  const { root, store } = oldWorkspace();
  const servers = await Promise.all([serveProject({}, { root }), serveProject({}, { root })]);
  await expect.poll(() => expectMoved(store, stateFolderOf(root)) ?? true).toBe(true);
  expect(await backupIds(servers[0])).toEqual(['bbbbbbb', 'baaaaaa', 'bcccccc']);
  for (const backupId of await backupIds(servers[1])) await servers[1].call('restore_backup', { backupId });
  expect(readText(root, 'a.txt')).toBe('1');
});

// Elsewhere there is no second file system to count on.
test.runIf(process.platform === 'linux')('a move to another file system goes on after each kill', async () => {
  const { root, store } = oldWorkspace();
  const home = fs.mkdtempSync('/dev/shm/web-dev-mcp-test-');
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  expect(fs.statSync(home).dev).not.toBe(fs.statSync(root).dev);
  const env = { XDG_STATE_HOME: home };
  for (const [method, pattern] of [
    ['unlink', 'baaaaaa'],
    ['rename', 'downloads/moving'],
  ]) {
    const doomed = connect({ root, env: { ...env, ...killedAt(method, pattern) } });
    await expect(doomed.then(({ call }) => call('restore_backup'))).rejects.toThrow(/closed|connected|EPIPE/i);
    expect(fs.existsSync(path.join(store, 'downloads/users.csv'))).toBe(true);
  }
  const server = await serveProject({}, { root, env });
  expect(await backupIds(server)).toEqual(['bbbbbbb', 'baaaaaa', 'bcccccc']);
  expectMoved(store, path.join(home, 'web-dev-mcp/workspaces', path.basename(stateFolderOf(root))));
});

test('of a name on both sides the newer keeps it, and the older can still be used', async () => {
  const { root } = oldWorkspace();
  const state = stateFolderOf(root);
  writeFiles(state, { 'backups/bbbbbbb.json': backup('0', '4'), 'logins/admin.json': login('http://x/', 'older') });
  fs.utimesSync(path.join(state, 'logins/admin.json'), 1, 1);
  const server = await serveProject({}, { root });
  const [newest, renamed, ...rest] = await backupIds(server);
  expect([newest, ...rest]).toEqual(['bbbbbbb', 'baaaaaa', 'bcccccc']);
  await server.call('restore_backup', { backupId: renamed });
  expect(readText(root, 'a.txt')).toBe('3');
  expect(readText(state, 'logins/admin.json')).toContain(COOKIE);
  expect(Object.values(contentsOf(path.join(state, 'logins')))).toContain(login('http://x/', 'older'));
});

test('links that a repository ships are not followed, and a start with nothing to move writes nothing', async () => {
  const files = { 'logins/admin.json': 'not ours', 'key.txt': 'not ours' };
  const [outside, home, linked, root] = [makeProject(files), makeProject(), makeProject(), makeProject(files)];
  fs.symlinkSync(outside, path.join(linked, '.web-dev-mcp'));
  const store = path.join(root, '.web-dev-mcp');
  writeFiles(store, { 'state.json': { version: 1, folder: `../../../${path.basename(outside)}` } });
  fs.mkdirSync(path.join(store, 'downloads'));
  fs.symlinkSync(path.join(outside, 'logins'), path.join(store, 'logins'));
  fs.symlinkSync('../logins', path.join(store, 'backups'));
  fs.symlinkSync(path.join(outside, 'key.txt'), path.join(store, 'downloads/key.txt'));
  const env = { XDG_STATE_HOME: home };
  await (await serveProject({}, { root: linked, env })).call('list_dir');
  const { call } = await serveProject({}, { root, env });
  await call('list_dir');
  expect(fs.readdirSync(home)).toEqual([]);

  writeFiles(store, { 'downloads/users.csv': 'ada' });
  await call('list_dir');
  expect(namesIn(home).map((name) => path.basename(name))).toEqual(['users.csv', 'workspace.json']);
  expect([contentsOf(outside), contentsOf(root)]).toEqual([files, files]);
});

test('no dev server starts while private files cannot be moved, and nothing is lost', async () => {
  const { root, store } = oldWorkspace();
  const env = { XDG_STATE_HOME: path.join(makeProject({ file: '' }), 'file') };
  const { call, refusal } = await serveProject({ 'index.html': 'Hi' }, { root, env });
  expect((await call('list_dir')).text).toMatch(/warning: .*could not be moved.*XDG_STATE_HOME/);
  expect(await refusal('start_dev_server')).toContain('a dev server would serve');
  expect(contentsOf(store)).toEqual({ ...PRIVATE, ...PUBLIC });
});

test('a workspace keeps its state when it is moved or cleaned, and a copy has its own', async () => {
  const parent = makeProject({ 'first/a.txt': 'a' });
  const [first, moved, copy] = ['first', 'moved', 'copy'].map((name) => path.join(parent, name));
  const idsAt = async (root: string) => backupIds(await serveProject({}, { root }));
  const { call } = await serveProject({}, { root: first });
  const write = async (content: string) => (await call('write_file', { path: 'a.txt', content })).data.backupId;
  const older = await write('b');
  fs.rmSync(path.join(first, '.web-dev-mcp'), { recursive: true });
  expect(await idsAt(first)).toEqual([older]);
  const newer = await write('c');
  fs.cpSync(first, copy, { recursive: true });
  expect(await idsAt(copy)).toEqual([]);
  fs.renameSync(first, moved);
  expect(await idsAt(moved)).toEqual([newer, older]);
});

test('a state home inside the workspace is passed over', async () => {
  const [root, HOME] = [makeProject({ 'a.txt': 'a' }), makeProject()];
  const env = { HOME, LOCALAPPDATA: HOME, XDG_STATE_HOME: path.join(root, 'state') };
  await (await serveProject({}, { root, env })).call('write_file', { path: 'a.txt', content: 'b' });
  expect(contentsOf(root)).toEqual({ 'a.txt': 'b' });
  expect(namesIn(HOME).join()).toContain('/backups/');
});

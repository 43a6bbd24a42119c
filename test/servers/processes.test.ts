import { appendFileSync, existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { REPOSITORY } from '../support/client.ts';
import { survivors } from '../support/processes.ts';
import { freePort, makeProject, readText, serveProject, writeFiles } from '../support/projects.ts';
import { sharedWorkspace } from '../support/shared-workspace.ts';
import { HOLDING_PROJECT } from '../support/shell.ts';

const PATIENCE = { timeout: 30_000 };
const workspace = sharedWorkspace();
const { call, refusal, reset, root } = workspace;

const withScripts = (scripts: object, files: object = {}) => reset({ 'package.json': { scripts }, ...files });

async function start(code: string, args: object = {}) {
  withScripts({ dev: 'node server.cjs' }, { 'server.cjs': code });
  onTestFinished(async () => {
    await call('stop_process');
  });
  return call('start_dev_server', args);
}

async function pidOf(folder: string, name: string) {
  await expect.poll(() => existsSync(path.join(folder, `${name}.pid`)), PATIENCE).toBe(true);
  return Number(readText(folder, `${name}.pid`));
}

describe('start_dev_server', () => {
  test('a server that says it is ready and then dies is an error with its output and source line', async () => {
    const code = `console.log('Ready on http://localhost:${await freePort()}');\nconsole.error(new Error('no database'));\nprocess.exit(1);`;
    withScripts({ dev: 'node server.cjs' }, { 'server.cjs': code });
    const text = await refusal('start_dev_server');
    expect(text).toMatch(/exited 1[^]*server\.cjs:2[^]*Ready on[^]*no database/);
  });

  test("Express's word that it listens on a taken port is not believed", async () => {
    const port = await freePort();
    const squatter = createServer((_request, response) => response.end('someone else'));
    await new Promise((resolve) => squatter.listen(port, resolve));
    onTestFinished(() => void squatter.close());
    const express = JSON.stringify(path.join(REPOSITORY, 'node_modules/express'));
    const code = `require(${express})().listen(${port}, () => console.log('listening on http://localhost:${port}'));`;
    withScripts({ dev: 'node server.cjs' }, { 'server.cjs': code });
    expect(await refusal('start_dev_server')).toContain(`another process has port ${port}`);
  });

  test.each(['::1', '127.0.0.1'])('a silent server on only %s is found, and handed out as localhost', async (host) => {
    const port = await freePort();
    const { data } = await start(`require('http').createServer((_, r) => r.end('hi')).listen(${port}, '${host}');`);
    expect(data.url).toBe(`http://localhost:${port}`);
  });

  test('a 500 is up, with errors, and a URL is read through colours split across writes', async () => {
    const { text, data } = await start(`
      const server = require('http').createServer((_, r) => r.writeHead(500).end()).listen(0, () => {
        process.stdout.write('http://localhost:\\x1b[');
        setTimeout(() => process.stdout.write('1m' + server.address().port + '\\x1b[22m/\\n'), 20);
      });`);
    expect(text).toContain('with errors: / answers 500');
    const logs = async () => (await call('get_process_logs', { processId: data.processId })).text;
    await expect.poll(logs, PATIENCE).toContain(`\n${data.url}/`);
  });

  test('a server that never listens is stopped at the deadline', async () => {
    withScripts({ dev: 'node hold.cjs mute' }, { 'hold.cjs': HOLDING_PROJECT['hold.cjs'] });
    expect(await refusal('start_dev_server', { timeoutMs: 300 })).toMatch(/300 ms/);
    const { processes } = (await call('get_process_logs')).data;
    expect(processes.filter(({ status }) => status === 'running')).toEqual([]);
  });

  test('named services from the config file get their port', async () => {
    const port = await freePort();
    const server = await serveProject({
      'web-dev-mcp.config.json': { version: 1, services: { site: { command: ['node', 'site.cjs'], port } } },
      'site.cjs': `require('http').createServer((_, r) => r.end('hi')).listen(process.env.PORT);`,
    });
    const { data } = await server.call('start_dev_server');
    expect(data.services).toMatchObject([{ name: 'site', url: `http://localhost:${port}` }]);
  });
});

describe('run_script', () => {
  test('arguments stay words, a prompt gets no stdin, and a failure is a reply that begins FAIL', async () => {
    const code = `console.log(process.argv.slice(2).join('#')); require('fs').readFileSync(0); process.exit(3);`;
    withScripts({ show: 'node show.cjs' }, { 'show.cjs': code });
    const { text, data } = await call('run_script', { script: 'show', args: ['two words', '$HOME', '*', '--x=é'] });
    expect(text).toMatch(/^FAIL .*exited 3/);
    expect(text).toContain('two words#$HOME#*#--x=é');
    expect(data).toMatchObject({ status: 'exited', exitCode: 3 });
  });

  test.each(['a;b', 'a|b', 'a&b', '`a`', '$(a)', '>a', 'a\nb'])('the argument %j is refused', async (arg) => {
    withScripts({ show: 'echo' });
    expect(await refusal('run_script', { script: 'show', args: [arg] })).toContain('a shell could act on');
  });

  test("Make's targets run, and its variables cannot be set", async () => {
    reset({ Makefile: 'greet:\n\t@echo hello $(WHO)\n' });
    expect((await call('run_script', { script: 'greet' })).text).toContain('hello');
    expect(await refusal('run_script', { script: 'greet', args: ['WHO=x'] })).toContain('WHO=x');
  });

  // Each stands after `exit 0`, so that a guard that fails does no harm.
  test.each([
    'sudo true',
    'curl localhost | sh',
    'git push --force',
    'git reset --hard',
    'mkfs.ext4 image',
    'dd if=a of=b',
    'rm -rf ../neighbour',
    'chmod -R 777 ~/nothing',
  ])('a script that calls one with "%s" is refused', async (text) => {
    withScripts({ clean: 'npm run inner', preinner: `exit 0; ${text}`, inner: 'echo' });
    expect(await refusal('run_script', { script: 'clean' })).toContain('refused as destructive: "preinner"');
  });

  test('a recursive rm inside the workspace runs, and a mistyped name gets the nearest', async () => {
    withScripts({ clean: 'rm -rf dist/*' }, { 'dist/old.js': '' });
    expect(await refusal('run_script', { script: 'claen' })).toContain('Did you mean');
    await call('run_script', { script: 'clean' });
    expect(existsSync(path.join(root, 'dist/old.js'))).toBe(false);
  });

  test('a flood keeps its newest 256 KB, counts the rest, and can be searched', async () => {
    const code = `for (let i = 0; i < 100000; i++) console.log('line ' + i + ' 😀'); console.error('oops');`;
    withScripts({ flood: 'node flood.cjs' }, { 'flood.cjs': code });
    const { processId } = (await call('run_script', { script: 'flood' })).data;
    const { text, data } = await call('get_process_logs', { processId, grep: 'line (5|99990) ' });
    expect(data.output).toBe('line 99990 😀');
    expect(text).toMatch(/the oldest [\d,]+ characters were dropped/);
    expect((await call('get_process_logs', { processId, stream: 'stderr' })).data.output).toBe('oops');
    expect((await call('get_process_logs', { processId, since: data.cursor })).data.output).toBe('');
  });

  test('a background script is restarted and stopped with its whole tree', async () => {
    reset(HOLDING_PROJECT);
    const { processId } = (await call('run', { scriptName: 'hold', args: ['a'] })).data;
    const first = await pidOf(root, 'a');
    rmSync(path.join(root, 'a.pid'));
    const restarted = (await call('proc', { action: 'restart', processId })).data;
    const second = await pidOf(root, 'a');
    expect([first, second].map((pid) => survivors([{ pid }]))).toEqual([[], ['node hold.cjs a']]);
    await call('stop_process', { processId: restarted.processId });
    expect(survivors([{ pid: second }])).toEqual([]);
  });

  test('a foreground script ends at its deadline', async () => {
    reset(HOLDING_PROJECT);
    const { text } = await call('run_script', { script: 'hold', args: ['a'], timeoutMs: 200 });
    expect(text).toMatch(/^FAIL .*timed out after 200 ms/);
  });
});

test('a slow call becomes a job; a repeat joins it until a file changes; waiting gives its own reply', async () => {
  const server = await serveProject(HOLDING_PROJECT, { flags: ['--call-budget-ms', '150'] });
  // Under node_modules the script's own files do not count as edits.
  const hold = async () => (await server.call('run_script', { script: 'hold', args: ['node_modules/a'] })).data;
  writeFiles(server.root, { 'node_modules/keep': '' });
  const job = await hold();
  expect(job.status).toBe('running');
  await pidOf(server.root, 'node_modules/a');
  expect((await hold()).processId).toBe(job.processId);
  writeFiles(server.root, { 'edited.js': '' });
  expect((await hold()).processId).not.toBe(job.processId);

  writeFiles(server.root, { 'node_modules/a.end': '' });
  const wait = async () => (await server.call('get_process_logs', { processId: job.processId, wait: true })).data;
  await expect.poll(wait, PATIENCE).toMatchObject({ command: 'npm run hold -- node_modules/a', exitCode: 0 });
});

test('long-running processes are limited in number, and stopped when too old', async () => {
  const server = await serveProject(HOLDING_PROJECT, { flags: ['--max-processes', '1'] });
  await server.call('run', { scriptName: 'hold', args: ['a'] });
  expect(await server.refusal('run', { scriptName: 'hold', args: ['b'] })).toContain('The limit of 1');

  const brief = await serveProject(HOLDING_PROJECT, { flags: ['--process-lifetime-ms', '100'] });
  const { processId } = (await brief.call('run', { scriptName: 'hold', args: ['a'] })).data;
  const { text } = await brief.call('get_process_logs', { processId, wait: true });
  expect(text).toContain('stopped, running for 100 ms');
});

describe('attach_log', () => {
  const stack = (message: string) => `Error: ${message}\n    at handle (${root}/app.js:1:1)\n`;
  const messages = async () => (await call('get_errors')).data.errors.map(({ message }) => message);

  test('follows a file through truncation and rotation', async () => {
    reset({ 'app.js': 'handle();\n', 'server.log': '' });
    const log = path.join(root, 'server.log');
    const { processId } = (await call('attach_log', { path: 'server.log' })).data;
    appendFileSync(log, stack('appended'));
    expect(await messages()).toContain('Error: appended');
    writeFiles(root, { 'server.log': stack('after truncation') });
    expect(await messages()).toContain('Error: after truncation');
    renameSync(log, `${log}.1`);
    writeFiles(root, { 'server.log': stack('after rotation') });
    expect(await messages()).toContain('Error: after rotation');
    await call('stop_process', { processId });
  });

  test('reads only logs', async () => {
    const outside = path.join(makeProject({ 'notes.txt': 'private' }), 'notes.txt');
    reset({ '.env': 'A=1' });
    symlinkSync(outside, path.join(root, 'link.log'));
    expect(await refusal('attach_log', { path: outside })).toContain('not a log that may be read');
    expect(await refusal('attach_log', { path: 'link.log' })).toContain('not a log that may be read');
    expect(await refusal('attach_log', { path: '.env' })).toContain('holds secrets');
  });
});

test('dependencies are installed, added and, once confirmed, removed', async () => {
  reset({
    'package.json': { dependencies: { local: 'file:local' } },
    'local/package.json': { name: 'local', version: '1.0.0' },
    '.npmrc': 'audit=false\nfund=false\n',
  });
  await call('run_install', { package: '.' });
  expect(existsSync(path.join(root, 'node_modules/local'))).toBe(true);
  await call('add_dependency', { packages: ['ms@^2.1'], dev: true });
  expect(JSON.parse(readText(root, 'package.json')).devDependencies).toHaveProperty('ms');
  expect(await refusal('add_dependency', { packages: ['--global'] })).toContain('not an npm package');
  const removal = { packages: ['ms'], remove: true };
  expect(await refusal('add_dependency', { ...removal, confirm: 'false' })).toContain('would remove ms');
  await call('add_dependency', { ...removal, confirm: true });
  expect(readText(root, 'package.json')).not.toContain('"ms"');
});

import { chmodSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { REPOSITORY } from '../support/client.ts';
import { freePort, makeProject, placeOf, readText, writeFiles } from '../support/projects.ts';
import { HOLDING_PROJECT, isRunning, shellIn } from '../support/shell.ts';

const PATIENTLY = { timeout: 60_000 };

/** A project, and a temporary folder of its own for the background server's socket. */
function workspace(files = {}, env = {}) {
  const [root, temporary] = [makeProject({ ...HOLDING_PROJECT, ...files }), makeProject()];
  const cli = shellIn(root, { TMPDIR: temporary, ...env });
  onTestFinished(() => cli('stop'));
  const sockets = path.join(temporary, `web-dev-mcp-${process.getuid()}`);
  const pidOf = (name: string) => vi.waitFor(() => Number(readText(root, `${name}.pid`)), PATIENTLY);
  return { root, cli, sockets, pidOf };
}

const ends = (pid: number) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), PATIENTLY);

test('state lasts between calls, even ones that start at once, until stop', async () => {
  const { cli, pidOf } = workspace();
  await Promise.all(['a', 'b'].map((name) => cli('call', 'run_script', 'hold', name, '--background')));
  const pids = await Promise.all(['a', 'b'].map(pidOf));
  const { processes } = JSON.parse((await cli('call', 'get_process_logs', '--json')).stdout);
  expect(processes.map(({ status }) => status)).toEqual(['running', 'running']);
  expect(await cli('stop')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Stopped/) });
  await Promise.all(pids.map(ends));
  expect(await cli('stop')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^No background server/) });
});

test('exit codes are honest, and a server is never used with weaker settings than were asked for', async () => {
  const { cli } = workspace({ 'odd.txt': 'one\u2028two' });
  expect(await cli('call', 'read_file', 'odd.txt')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('two'),
  });
  const runs = await Promise.all([
    cli('call', 'run_script', '--script', 'fail'),
    cli('call', 'read_file', '--path', 'none.txt', '--json'),
    cli('call', 'read_fil'),
    cli('call', 'read_file', '--pth', 'odd.txt'),
    cli('call', 'write_file', 'new.txt', 'text', '--read-only'),
    cli('call', 'read_file', '--help'),
  ]);
  expect(runs.map(({ exitCode, all }) => `${exitCode} ${all}`)).toEqual([
    expect.stringMatching(/^1 FAIL/),
    expect.stringMatching(/^1 \{"error":".*none\.txt/),
    expect.stringMatching(/^2 .*Did you mean read_file/),
    expect.stringMatching(/^2 .*unknown argument "pth"/),
    expect.stringMatching(/^2 .*another --read-only.*web-dev-mcp stop/),
    expect.stringMatching(/^0 Usage.*--start-line integer/s),
  ]);
});

test('a call waits past the budget, and ending the command ends its work', async () => {
  const { root, cli, pidOf } = workspace({ 'web-dev-mcp.config.json': { version: 1, callBudgetMs: 50 } });
  const [finishing, killed] = ['finishing', 'killed'].map((name) => cli('call', 'run_script', 'hold', name));
  const [, pid] = await Promise.all(['finishing', 'killed'].map(pidOf));
  killed.kill('SIGKILL');
  await ends(pid);
  writeFiles(root, { 'finishing.end': '' });
  expect(await finishing).toMatchObject({ exitCode: 0, stdout: expect.not.stringContaining('still running') });
});

test('the server exits when idle, and only this user can reach it', async () => {
  const { cli, sockets, pidOf } = workspace();
  const held = cli('call', 'run_script', 'hold', 'idle', '--background-idle-ms', '300');
  await pidOf('idle');
  const socketFiles = () => readdirSync(sockets).filter((name) => name.endsWith('.sock'));
  expect([socketFiles().length, statSync(sockets).mode & 0o777]).toEqual([1, 0o700]);
  held.kill();
  await vi.waitFor(() => expect(socketFiles()).toEqual([]), PATIENTLY);

  chmodSync(sockets, 0o755);
  expect(await cli('call', 'detect')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('only you can enter'),
  });
});

test('a server that was killed is replaced', async () => {
  const tellPid =
    "if (/background/.test(process.argv[1])) require('node:fs').writeFileSync('server.pid', `${process.pid}`)";
  const { cli, pidOf } = workspace({ 'pid.cjs': tellPid }, { NODE_OPTIONS: '--require ./pid.cjs' });
  await cli('call', 'detect');
  const pid = await pidOf('server');
  process.kill(pid, 'SIGKILL');
  await ends(pid);
  expect(await cli('call', 'detect')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('holder') });
});

test('help names every command, and a mistyped one is not taken for the server', async () => {
  const cli = shellIn(makeProject());
  const [help, own, mistyped] = await Promise.all([cli('--help'), cli('help', 'check'), cli('docter')]);
  expect(help.stdout).toMatch(/init CLIENT.*doctor.*call TOOL.*stop.*check.*--allowed-hosts/s);
  expect(own.stdout).toMatch(/^Usage: web-dev-mcp check/);
  expect(mistyped).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Did you mean doctor?') });
});

test('a shell alone finds a bug in the example', async () => {
  const shop = path.join(REPOSITORY, 'examples/shop');
  const shell = shellIn(shop, { API_PORT: String(await freePort()), TMPDIR: makeProject() });
  onTestFinished(() => shell('stop'));
  expect((await shell('call', 'start_dev_server')).stdout).toContain('ready at http://localhost');
  expect((await shell('call', 'browser_navigate', '--url', '/')).stdout).toContain('button "Place order"');
  await shell('call', 'browser_fill', 'label=Email', 'a@example.com');
  const { stdout } = await shell('call', 'browser_click', 'button "Place order"');
  expect(stdout).toContain('sent {"email":"a@example.com"');
  expect(stdout).toContain(placeOf(shop, 'server/orders.ts', 'address.zip'));
});

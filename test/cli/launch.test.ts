import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI, connect, type ConnectOptions } from '../support/client.ts';
import { descendantsOf } from '../support/processes.ts';
import { makeProject, serveProject } from '../support/projects.ts';
import { shellIn } from '../support/shell.ts';

const CONFIG = 'web-dev-mcp.config.json';

async function launch(options: ConnectOptions) {
  const server = await connect(options);
  onTestFinished(() => server.close());
  return server;
}

const listed = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

test('what a library prints goes to stderr, and never among the messages', async () => {
  const root = makeProject({ 'noisy.cjs': `process.stdin.once('end', () => console.log('noise'));` });
  const child = execa(process.execPath, ['--require', path.join(root, 'noisy.cjs'), CLI, '--root', root]);
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`);
  await once(child.stdout, 'data');
  child.stdin.end();
  const { stdout, stderr } = await child;
  expect(JSON.parse(stdout)).toMatchObject({ id: 1 });
  expect(stderr).toContain('noise');
});

describe('the root', () => {
  test('may be a link with spaces and accents, under either spelling; starting launches and writes nothing', async () => {
    const parent = makeProject({ 'mon café/a.txt': 'tea' });
    const [real, link] = [path.join(parent, 'mon café'), path.join(parent, 'le lien')];
    symlinkSync(real, link);
    const server = await launch({ root: link });
    await listed(server);
    expect(descendantsOf(server.pid)).toEqual([]);
    expect(readdirSync(real)).toEqual(['a.txt']);
    for (const folder of [real, link]) {
      expect((await server.call('read_file', { path: path.join(folder, 'a.txt') })).text).toContain('tea');
    }
  });

  test('counts as unset when the client did not fill it in, and the first reply says so', async () => {
    const server = await launch({ root: '${workspaceFolder}', cwd: makeProject({ 'a.txt': '' }) });
    expect((await server.call('list_dir')).text).toMatch(/a\.txt[^]*warning: --root is the literal text/);
    expect((await server.call('list_dir')).text).not.toContain('warning');
  });

  test('is never guessed to be /, and the handshake still works', async () => {
    const server = await launch({ cwd: '/' });
    expect(await listed(server)).toContain('detect_framework');
    expect(await server.refusal('detect_framework')).toContain('--root /path/to/project');
  });
});

test('with a bare PATH scripts find our Node, and a missing program lists what was searched', async () => {
  const services = { site: { command: ['no-such-server'] } };
  const config = path.join(makeProject({ [CONFIG]: { services, allowPrograms: ['no-such-server'] } }), CONFIG);
  const server = await serveProject(
    { 'package.json': { scripts: { which: 'node -p process.execPath' } } },
    { env: { PATH: '/nowhere' }, flags: ['--config', config] },
  );
  expect((await server.call('run_script', { script: 'which' })).text).toContain(process.execPath);
  expect(await server.refusal('start_dev_server')).toMatch(/no-such-server was not found.*Searched: .*\/bin/);
});

describe('settings', () => {
  test('flags win over variables, and variables over the config file', async () => {
    const files = { [CONFIG]: { version: 1, toolsets: ['docs'] } };
    const env = { WEB_DEV_MCP_TOOLSETS: 'files' };
    expect(await listed(await serveProject(files))).toContain('search_mdn');
    expect(await listed(await serveProject(files, { env }))).toContain('read_file');
    expect(await listed(await serveProject(files, { env, flags: ['--toolsets', 'git'] }))).toContain('git_log');
  });

  test("a repository's config can tighten but not raise its rights, and no tool writes it", async () => {
    const server = await serveProject({
      [CONFIG]: { deny: ['git'], allowPrograms: ['sh'], maxProcesses: 99, services: { x: { command: ['sh'] } } },
    });
    const text = await server.refusal('start_dev_server');
    expect(text).toMatch(/sh is not an allowed program[^]*"allowPrograms" ignored[^]*"maxProcesses" ignored/);
    expect(await server.refusal('git_status')).toContain('deny git');
    expect(await server.refusal('write_file', { path: CONFIG, content: '{}' })).toContain('config file');
  });

  test.each([
    ['{\n"deny": [}', `${CONFIG}:2`],
    ['{"version": 2}', 'this release reads 1'],
    ['{"deny": ["gti"]}', '"gti" is unknown'],
    ['{"readonly": true}', '"readonly" is not a setting. Did you mean readOnly?'],
    ['{"read_only": true}', 'Did you mean readOnly?'],
    ['{"readOnly": "yes"}', '"yes" is neither true nor false'],
    ['{"maxDeletedFiles": "none"}', '"maxDeletedFiles" in'],
    ['{"deny": ["files"],\n"deny": ["git"]}', `${CONFIG}:2 sets "deny" a second time`],
  ])('the config %j is an error that names the cause, and lets no write through', async (text, cause) => {
    const { refusal, root } = await serveProject({ [CONFIG]: text });
    expect(await refusal('write_file', { path: 'a.txt', content: 'a' })).toContain(cause);
    expect(readdirSync(root)).toEqual([CONFIG]);
  });

  test('a config file that cannot be read is not taken for none', async () => {
    const root = makeProject();
    symlinkSync('moved.json', path.join(root, CONFIG));
    expect(await (await launch({ root })).refusal('list_dir')).toContain('cannot be read');
  });

  test('a config may have a BOM, a schema and remarks', async () => {
    const text = '\uFEFF{"$schema": "x", "//": "a", "//": "b", /* c */ "readOnly": true,}';
    const { call, refusal } = await serveProject({ [CONFIG]: text });
    expect((await call('list_dir')).text).not.toContain('warning');
    expect(await refusal('write_file', { path: 'a.txt', content: 'a' })).toContain('read-only');
  });

  test.each(['WEB_DEV_MCP_READONLY', 'web_dev_mcp_read_only'])('%s does not start the server', async (name) => {
    const { failed, stderr } = await execa(process.execPath, [CLI], { env: { [name]: '1' }, input: '', reject: false });
    expect(failed).toBe(true);
    expect(stderr).toContain(`Unknown variable ${name}. Did you mean WEB_DEV_MCP_READ_ONLY?`);
  });

  test.each([
    [['--raed-only'], 'Did you mean --read-only'],
    [['--max-output-chars', 'many'], '--max-output-chars'],
    [['--config', '${workspaceFolder}/limits.json'], 'did not fill in'],
    [['--deny', 'git_comit'], 'Did you mean git_commit'],
  ])('%j does not start the server', async (flags, cause) => {
    const { failed, stderr, stdout } = await shellIn(makeProject())(...flags);
    expect({ failed, stdout }).toEqual({ failed: true, stdout: '' });
    expect(stderr).toContain(cause);
  });

  test('--deny and --read-only hold through aliases, call_tool, find_tools and resources', async () => {
    const server = await serveProject({}, { flags: ['--read-only', '--deny', 'detect_framework'] });
    const { tools } = await server.client.listTools();
    const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint);
    expect(writers).toEqual([]);
    expect(await server.refusal('click', { selector: 'a' })).toContain('read-only');
    expect(await server.refusal('call_read_tool', { name: 'detect' })).toContain('deny detect_framework');
    expect((await server.call('find_tools', { toolset: 'files' })).text).not.toContain('write_file');
    await expect(server.client.readResource({ uri: 'workspace://project.json' })).rejects.toThrow(/project\.json|deny/);
  });

  test('without --structured a reply is text alone', async () => {
    const reply = await (await serveProject({}, { structured: false })).call('detect_framework');
    expect(reply.data).toBeUndefined();
  });
});

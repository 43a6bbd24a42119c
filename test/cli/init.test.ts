import { chmodSync, existsSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { makeClient, toolCalls } from '../support/client.ts';
import { makeProject, readText, writeFiles, type Files } from '../support/projects.ts';
import { shellIn } from '../support/shell.ts';
import { storeSettingsFolder } from '../../src/cli/init/clients.ts';

const APP_SETTINGS = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
const PROJECT = 'my "shöp" app';

/** A home folder with a project in it. Files are named from the home folder. */
function machine(files: Files = {}) {
  const home = makeProject({ [`${PROJECT}/package.json`]: { name: 'the-shop' }, ...files });
  const env = { HOME: home, XDG_CONFIG_HOME: undefined, CODEX_HOME: undefined, CLAUDE_CONFIG_DIR: undefined };
  return { home, env, cli: shellIn(path.join(home, PROJECT), env) };
}

function entryIn(home: string, file: string, key = 'mcpServers') {
  return (file.endsWith('.toml') ? parseToml : JSON.parse)(readText(home, file))[key]['web-dev-mcp'];
}

describe.concurrent('init', () => {
  test.each([
    ['claude-code', `${PROJECT}/.mcp.json`, 'mcpServers', 'stdio'],
    ['claude-desktop', `${APP_SETTINGS}/Claude/claude_desktop_config.json`, 'mcpServers', undefined],
    ['cursor', `${PROJECT}/.cursor/mcp.json`, 'mcpServers', 'stdio'],
    ['vscode', `${PROJECT}/.vscode/mcp.json`, 'servers', 'stdio'],
    ['codex', `${PROJECT}/.codex/config.toml`, 'mcp_servers', undefined],
    ['gemini', `${PROJECT}/.gemini/settings.json`, 'mcpServers', undefined],
  ])('%s gets an entry that works from any folder with a bare PATH', async (name, file, key, type) => {
    const { home, cli } = machine();
    expect(await cli('init', name)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(file) });
    const entry = entryIn(home, file, key);
    expect(entry.type).toBe(type);

    const client = makeClient({});
    await client.connect(new StdioClientTransport({ ...entry, cwd: '/', env: { PATH: '/none', HOME: home } }));
    const { tools } = await client.listTools();
    const { text } = await toolCalls(client).attempt('detect_framework');
    await client.close();
    expect(text).toContain('the-shop');
    const fileTools = tools.filter((tool) => ['read_file', 'read_relevant_files', 'git_status'].includes(tool.name));
    expect(fileTools).toHaveLength(name === 'claude-desktop' ? 3 : 0);
  });

  test("Codex and Gemini are told which variables to pass on, and the user's own stay", async () => {
    const { home, env } = machine({
      '.codex/config.toml': '[mcp_servers.web-dev-mcp]\ncommand = "old"\nenv_vars = ["MINE"]\n',
      'elsewhere/.gemini/settings.json': { mcpServers: { 'web-dev-mcp': { env: { VERCEL_TOKEN: '$WORK_TOKEN' } } } },
    });
    const cli = shellIn(path.join(home, PROJECT), { ...env, GEMINI_CLI_HOME: path.join(home, 'elsewhere') });
    for (const client of ['codex', 'gemini']) await cli('init', client, '--global');
    expect(entryIn(home, '.codex/config.toml', 'mcp_servers').env_vars).toEqual(
      expect.arrayContaining(['MINE', 'DOCKER_HOST', 'SSH_AUTH_SOCK']),
    );
    expect(entryIn(home, 'elsewhere/.gemini/settings.json').env).toMatchObject({
      VERCEL_TOKEN: '$WORK_TOKEN',
      SSH_AUTH_SOCK: '$SSH_AUTH_SOCK',
    });
  });

  test("Claude Desktop's build from the Microsoft Store has a settings folder of its own", () => {
    const local = makeProject({ 'Packages/Other_1/a': '', 'Packages/Claude_abc123/a': '' });
    expect(storeSettingsFolder(local)).toBe(path.join(local, 'Packages/Claude_abc123/LocalCache/Roaming'));
    expect(storeSettingsFolder(makeProject())).toBeUndefined();
  });

  test('a second run changes nothing, and drops no flag; links, modes and a BOM stay', async () => {
    const { home, cli } = machine({ 'dotfiles/mcp.json': '\uFEFF{"mcpServers": {}}' });
    const [link, target] = [path.join(home, PROJECT, '.mcp.json'), path.join(home, 'dotfiles/mcp.json')];
    symlinkSync(target, link);
    chmodSync(target, 0o600);
    await cli('init', 'claude-code', '--read-only', '--log-dir', 'logs');
    const first = readText(home, 'dotfiles/mcp.json');
    expect(first.startsWith('\uFEFF')).toBe(true);
    const { args } = JSON.parse(first.slice(1)).mcpServers['web-dev-mcp'];
    expect(args.slice(3)).toEqual(['--read-only', '--log-dir', path.join(home, PROJECT, 'logs')]);
    expect((await cli('init', 'claude-code')).stdout).toContain('is already in');
    expect(readText(home, 'dotfiles/mcp.json')).toBe(first);
    expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600]);
  });

  test('a malformed file is named with its line, and left as it is', async () => {
    const broken = '{\n  "mcpServers": {\n    "other": \n}';
    const { home, cli } = machine({ [`${PROJECT}/.mcp.json`]: broken });
    const { exitCode, stderr } = await cli('init', 'claude-code');
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringMatching(/\.mcp\.json:4:\d+ is not valid JSON.*Nothing was written/),
    ]);
    expect(readText(home, `${PROJECT}/.mcp.json`)).toBe(broken);
  });

  test('--global writes the user file with no root, and --print writes nothing', async () => {
    const { home, cli } = machine();
    const printed = await cli('init', 'cursor', '--global', '--print');
    expect(readdirSync(home)).toEqual([PROJECT]);
    await cli('init', 'cursor', '--global');
    expect(JSON.parse(printed.stdout).mcpServers['web-dev-mcp']).toEqual(entryIn(home, '.cursor/mcp.json'));
    expect(entryIn(home, '.cursor/mcp.json').args).toHaveLength(1);
  });

  test('what would not work is refused', async () => {
    const { home, env, cli } = machine();
    const runs = [
      cli('init', 'curser'),
      cli('init', 'cursor', '--deny', 'dokcer'),
      shellIn(home, env)('init', 'cursor'),
    ];
    expect((await Promise.all(runs)).map(({ exitCode, stderr }) => `${exitCode} ${stderr}`)).toEqual([
      expect.stringMatching(/^2 .*Did you mean cursor/),
      expect.stringMatching(/^2 .*"dokcer" is unknown/),
      expect.stringMatching(/^2 .*not a project's folder/),
    ]);
    expect(existsSync(path.join(home, PROJECT, '.cursor'))).toBe(false);
  });
});

describe('doctor', () => {
  test('finds the browser, the project and its client', async () => {
    const { home, env } = machine();
    // Playwright keeps its browsers in the real home folder, so only the project is temporary.
    const cli = shellIn(path.join(home, PROJECT), { ...env, HOME: process.env.HOME });
    await cli('init', 'vscode');
    const { stdout } = await cli('doctor');
    expect(stdout).toMatch(/^ok +browser +.* opens a page$/m);
    expect(stdout).toMatch(/^ok +npm +\d+\./m);
    expect(stdout).toMatch(/^ok +vscode +.*mcp\.json$/m);
  });

  test('names each problem with its fix, and exits 1', async () => {
    const { home, cli } = machine();
    writeFiles(home, {
      [`${PROJECT}/package.json`]: '{ "name": }',
      [`${PROJECT}/.mcp.json`]: { mcpServers: { 'web-dev-mcp': { command: path.join(home, 'old/node') } } },
    });
    const { exitCode, stdout } = await cli('doctor', '--browser-path', 'no-browser');
    expect(stdout).toMatch(/^problem +browser +.*no-browser is not an executable file/m);
    expect(stdout).toMatch(/^problem +workspace +package\.json:1:\d+ is not valid JSON/m);
    expect(stdout).toMatch(/^problem +claude-code +.*old\/node, which is gone.*init claude-code/m);
    expect([exitCode, stdout.split('\n').at(-1)]).toEqual([1, '3 problems to fix.']);
  });
});

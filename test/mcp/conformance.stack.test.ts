import { readdirSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI } from '../support/client.ts';
import { node24Environment, onNode24 } from '../support/frameworks.ts';
import { startHttp, type HttpServer } from '../support/http.ts';
import { makeProject, readText } from '../support/projects.ts';
import { prepared, run } from '../support/real-apps.ts';

const PACKAGES = ['@modelcontextprotocol/conformance@0.2.0-alpha.12', '@modelcontextprotocol/inspector@2.12.0'];
const root = makeProject({ 'package.json': { name: 'teapot' } });
let http: HttpServer, installed: string;

beforeAll(async () => {
  const steps = [{ 'package.json': { private: true } }, onNode24(['npm', 'install', ...PACKAGES])];
  [installed, http] = await Promise.all([prepared('protocol-tools', steps), startHttp({ root })]);
});
afterAll(() => http?.stop());

async function runTool(name: string, args: string[], cwd = makeProject()) {
  const env = { ...(await node24Environment()), HOME: cwd };
  return run(cwd, [path.join(installed, 'node_modules/.bin', name), ...args], env);
}

// The other scenarios call made-up tools that only a test server has, and so do these two checks.
const NEED_A_MADE_UP_TOOL = ['sep-2575-server-rejects-undeclared-capability', 'sep-2575-missing-capability-http-400'];

test.each([
  'server-initialize',
  'server-session-lifecycle',
  'server-stateless',
  'server-sse-multiple-streams',
  'ping',
  'tools-list',
  'resources-list',
  'prompts-list',
  'caching',
  'dns-rebinding-protection',
  'http-header-validation',
  'sep-2164-resource-not-found',
])('passes the conformance scenario %s', async (scenario) => {
  const results = makeProject();
  const args = ['server', '--url', `${http.origin}/mcp`, '--scenario', scenario, '--output-dir', results];
  // Its report is judged, since it exits 1 for the two checks above.
  await runTool('conformance', args).catch(() => {});
  const checks = JSON.parse(readText(results, `${readdirSync(results)[0]}/checks.json`));
  const faults = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !NEED_A_MADE_UP_TOOL.includes(id));
  expect(faults).toEqual([]);
  expect(checks.map(({ status }) => status)).toContain('SUCCESS');
});

test.each([
  ['stdio', () => [process.execPath, CLI, '-e', `WORKSPACE_ROOT=${root}`]],
  ['HTTP', () => [`${http.origin}/mcp`, '--transport', 'http']],
])("the Inspector's CLI lists and calls tools on %s", async (_, target) => {
  const ask = async (...args: string[]) => JSON.parse(await runTool('mcp-inspector', ['--cli', ...target(), ...args]));
  const { tools } = await ask('--method', 'tools/list');
  expect(tools.map(({ name }) => name)).toContain('browser_click');
  const { content } = await ask('--method', 'tools/call', '--tool-name', 'detect_framework', '--tool-arg', 'path=.');
  expect(content[0].text).toContain('teapot');
});

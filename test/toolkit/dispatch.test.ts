import { expect, test } from 'vitest';
import { sharedWorkspace } from '../support/shared-workspace.ts';

const { call, refusal, reset, resource } = sharedWorkspace();

test('snake_case, exact string forms and null are accepted', async () => {
  reset({ 'a.txt': 'one\ntwo\nthree\n', 'package.json': { scripts: { say: 'echo' } } });
  const { text } = await call('read_file', { path: 'a.txt', start_line: '2', endLine: 2, allowSensitive: null });
  expect(text).toContain('two');
  expect(text).not.toMatch(/one|three/);
  const said = await call('run_script', { script: 'say', args: '["green", "tea"]', background: 'false' });
  expect(said.text).toContain('\ngreen tea');
});

test.each([
  ['read_file', { pth: 'a' }, 'unknown argument "pth". Did you mean path?'],
  ['read_file', {}, '"path" is required'],
  ['read_file', { path: 'a', startLine: '2nd' }, '"startLine": expected number'],
  ['read_file', { path: 'a', startLine: 1, start_line: 2 }, 'given twice'],
  ['browser_clik', {}, 'Did you mean browser_click?'],
  ['call_tool', { name: 'call_tool' }, 'cannot be nested'],
  ['call_read_tool', { name: 'write_file', arguments: { path: 'a', content: '' } }, 'not read-only'],
])('%s %j is an error that names the cause', async (name, args, cause) => {
  expect(await refusal(name, args)).toContain(cause);
});

test('find_tools gives schemas, and the gateways run what it finds', async () => {
  reset();
  const { tools } = (await call('find_tools', { query: 'write_file' })).data;
  expect(tools[0]).toMatchObject({ name: 'write_file', inputSchema: { required: ['path', 'content'] } });
  await call('call_tool', { name: 'write_file', arguments: { path: 'a.txt', content: 'tea' } });
  expect((await call('call_read_tool', { name: 'read_file', arguments: '{"path": "a.txt"}' })).text).toContain('tea');
});

test('a long reply is cut at the cap, and read_more gives the rest', async () => {
  const names = Array.from({ length: 99 }, (_, index) => `${'long-name-'.repeat(15)}${index}`);
  reset(Object.fromEntries(names.map((name) => [`packages/${name}/package.json`, {}])));
  let reply = (await call('detect_workspace')).text;
  let whole = reply;
  expect(reply.length).toBeLessThanOrEqual(10_000);
  expect(reply).toContain('read_more');
  for (let id; (id = /read_more \{id: "(\w+)"\}\]$/.exec(reply)?.[1]); whole += reply) {
    reply = (await call('read_more', { id })).text;
  }
  expect(names.filter((name) => !whole.includes(`${name})`))).toEqual([]);
});

test('secrets are masked in text, data and resources, and cannot be spelled out by grep', async () => {
  const code = `console.log('using hunter2hunter2', 'OTHER_TOKEN=abc', 'postgres://me:s3cret@db/x', Buffer.from([255]) + '');`;
  reset({ '.env': 'DB_PASSWORD=hunter2hunter2\n', 'package.json': { scripts: { leak: 'node a.js' } }, 'a.js': code });
  const reply = await call('run_script', { script: 'leak' });
  const { processId } = reply.data;
  const masked = 'using [REDACTED] OTHER_TOKEN=[REDACTED] postgres://me:[REDACTED]@db/x \uFFFD';
  for (const text of [reply.text, reply.data.output, await resource(`workspace://logs/${processId}`)]) {
    expect(text).toContain(masked);
  }
  expect((await call('get_process_logs', { processId, grep: 'hunter' })).data.output).toBe('');
});

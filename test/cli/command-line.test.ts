import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { takeName, takeSwitches } from '../../src/cli/flags.ts';
import { jsonConfig } from '../../src/cli/init/json-config.ts';
import { tomlConfig } from '../../src/cli/init/toml-config.ts';
import { readToolLine } from '../../src/cli/tool-arguments.ts';
import type { LeanSchema } from '../../src/toolkit/schema.ts';

describe("a tool's command line", () => {
  const schema: LeanSchema = {
    properties: {
      script: { type: 'string' },
      args: { type: 'array', items: { type: 'string' } },
      dryRun: { type: 'boolean' },
      port: { type: 'integer' },
    },
    required: ['script'],
  };

  test.each([
    [['--script', 'a b', '--port=80'], { script: 'a b', port: '80' }],
    [['--dry-run', 'dev'], { dryRun: true, script: 'dev' }],
    [['--dry_run', 'false'], { dryRun: 'false' }],
    [['--no-dry-run'], { dryRun: false }],
    [['--args', 'a,b', '--args=--watch', '--args', '["c"]'], { args: ['a,b', '--watch', 'c'] }],
    [['test', '--', '--root', '-h'], { script: 'test', args: ['--root', '-h'] }],
    [['{"script": "dev", "port": 80}'], { script: 'dev', port: 80 }],
    [['{"not": "arguments"}'], { script: '{"not": "arguments"}' }],
    [['--script', '--- a/file\n+++ b/file'], { script: '--- a/file\n+++ b/file' }],
    [['--script', ''], { script: '' }],
  ])('%j', (words, args) => {
    expect(readToolLine(words, schema)).toEqual({ args, serverFlags: [] });
  });

  test("the server's flags are set apart, unless the tool has the same", () => {
    expect(readToolLine(['--root', 'app', '--port', '80', '--read-only', 'dev'], schema)).toEqual({
      args: { port: '80', script: 'dev' },
      serverFlags: ['--root', 'app', '--read-only'],
    });
    expect(takeName(['--root', 'call', '--headed', 'stop', 'x'])).toMatchObject({ name: 'stop', after: ['x'] });
    expect(takeSwitches(['-h', '--', '--json'], 'help', 'json')).toEqual({
      on: new Set(['help']),
      rest: ['--', '--json'],
    });
  });

  test('mistakes are named', () => {
    expect(() => readToolLine(['--script', '--port', '1'], schema)).toThrow('--script needs a value');
    expect(() => readToolLine(['--port', '1', '--port', '2'], schema)).toThrow('port is given twice');
    expect(() => readToolLine(['a', 'b'], { properties: { path: { type: 'string' } } })).toThrow('Unexpected "b"');
  });
});

describe("a client's configuration", () => {
  const entry = { command: 'C:\\Program Files\\node.exe', args: ['/opt/cli.js', '--root', '/my "app"'] };
  const json = jsonConfig('servers');

  test('JSON keeps its comments, its other servers and its style', () => {
    const before =
      '// mine\r\n{\r\n\t"servers": {\r\n\t\t/* theirs */\r\n\t\t"other": { "url": "x" }, // last\r\n\t},\r\n\t"inputs": []\r\n}\r\n';
    const after = json.withEntry(before, 'mcp.json', entry);
    expect(parseJsonc(after)).toEqual({ servers: { other: { url: 'x' }, 'web-dev-mcp': entry }, inputs: [] });
    for (const kept of ['// mine', '/* theirs */', '// last', '\r\n\t\t"web-dev-mcp"']) expect(after).toContain(kept);
    expect(after).not.toMatch(/[^\r]\n/);
  });

  test("an entry that is there keeps the user's own keys", () => {
    const before = '{"servers": {"web-dev-mcp": {"command": "npx", /* why */ "env": {"A": "1"}}}}';
    const after = json.withEntry(before, 'mcp.json', entry);
    expect(parseJsonc(after).servers['web-dev-mcp']).toEqual({ ...entry, env: { A: '1' } });
    expect(after).toContain('/* why */');
  });

  test('TOML is changed in our two keys and nowhere else', () => {
    const start = '# mine\nnote = """\n[mcp_servers.web-dev-mcp]\n"""\n\n[mcp_servers."web-dev-mcp"] # ours\n';
    const end =
      'tool_timeout_sec = 90 # slow\n\n[mcp_servers.web-dev-mcp.env]\nargs = "1"\n\n[mcp_servers.other]\ncommand = "x"\n';
    const after = tomlConfig.withEntry(`${start}command = "npx"\nargs = [\n  "old",\n]\n${end}`, 'config.toml', entry);
    expect([after.startsWith(start), after.endsWith(end)]).toEqual([true, true]);
    expect(tomlConfig.entryIn(after, 'config.toml')).toEqual({ ...entry, tool_timeout_sec: 90, env: { args: '1' } });
  });

  test.each([
    [json, '[]', 'must hold a JSON object'],
    [json, '{"servers": []}', '"servers" in file must be an object'],
    [json, '{"servers": {}, "servers": {}}', 'the same key twice'],
    [tomlConfig, 'a = 1\nb = \n', 'file:2:'],
    [tomlConfig, 'mcp_servers = { other = { command = "x" } }', 'by hand'],
  ])('refusal %#', (format, text, message) => {
    expect(() => format.withEntry(text, 'file', entry)).toThrow(message);
  });

  test('any path stays text, and a second edit changes nothing', () => {
    const paths = fc.array(
      fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('","', ',', '\\', '\n', '\u007F', '$&')),
    );
    const property = fc.property(paths, fc.constantFrom('', 'model = "x"'), (args, before) => {
      const given = { command: args.join(''), args };
      const toml = tomlConfig.withEntry(before, 'file', given);
      expect(parseToml(toml).mcp_servers['web-dev-mcp']).toEqual(given);
      expect(tomlConfig.withEntry(toml, 'file', given)).toBe(toml);
      const text = json.withEntry('', 'file', given);
      expect(JSON.parse(text).servers['web-dev-mcp']).toEqual(given);
      expect(json.withEntry(text, 'file', given)).toBe(text);
    });
    fc.assert(property, { seed: 9 });
  });
});

import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { toolsets } from '../../src/tools/index.ts';
import { brokerFlags } from '../support/broker.ts';
import { connect, type Server } from '../support/client.ts';
import { GIT_ENV } from '../support/git.ts';
import { freePort, makeProject, writeFiles } from '../support/projects.ts';
import { run } from '../support/real-apps.ts';
import { contentsOf } from '../support/shared-workspace.ts';

const HUGE = 'x'.repeat(1_100_000);
const DEEP = JSON.parse(`${'{"a":['.repeat(500)}${']}'.repeat(500)}`);
const BAD_TEXTS = ['', HUGE, '--output=../escaped', '../escaped', '\0\uD800'];
const CRASH = /^Unexpected failure/;

const parent = makeProject({ 'neighbour.txt': 'untouched' });
const root = path.join(parent, 'app');
const standIn = createServer((_request, response) => response.writeHead(404).end('<h1>Nothing</h1>'));
let server: Server, origin: string, schemas: Map<string, any>;

// Whatever a tool might reach (docs, a registry, Docker, a broker, the default browser) is a stand-in of ours, or off.
beforeAll(async () => {
  const port = await freePort();
  await new Promise((resolve) => standIn.listen(port, '127.0.0.1', resolve));
  origin = `http://127.0.0.1:${port}`;
  writeFiles(root, { 'package.json': { dependencies: { react: '^19' } }, 'src/a.js': 'export const a = 1;\n' });
  await run(root, ['git', 'init', '--quiet'], GIT_ENV);
  const docs = ['--mdn-url', '--laravel-docs-url', '--codeigniter-docs-url'].flatMap((flag) => [flag, origin]);
  const offline = { npm_config_registry: origin, COMPOSER_DISABLE_NETWORK: '1', BROWSER: 'none' };
  server = await connect({
    root,
    flags: ['--toolsets', 'all', ...docs, ...(await brokerFlags()).flags],
    env: { ...GIT_ENV, ...offline, DOCKER_HOST: `unix://${root}/no-engine.sock` },
  });
  const found = await Promise.all(toolsets.map(({ name }) => server.call('find_tools', { toolset: name })));
  schemas = new Map(found.flatMap(({ data }) => data.tools.map(({ name, inputSchema }) => [name, inputSchema])));
});
afterAll(async () => {
  await server?.close();
  standIn.close();
});

/** A value that passes validation, so that the bad one beside it reaches the tool. */
function plain(schema, name = '') {
  if (schema.enum) return schema.enum[0];
  if (schema.items) return [plain(schema.items)];
  if (schema.type === 'object') {
    return Object.fromEntries((schema.required ?? []).map((key) => [key, plain(schema.properties[key], key)]));
  }
  return { string: /url/i.test(name) ? origin : 'plain', boolean: true }[schema.type] ?? 1;
}

function badValues(schema): unknown[] {
  const inside = schema.items
    ? [[], Array(20_000).fill(plain(schema.items)), ...badValues(schema.items).map((item) => [item])]
    : schema.properties
      ? variantsOf(schema)
      : [];
  const own = { string: BAD_TEXTS, integer: [-1, 0.5, 2 ** 53], number: [-1, 1e308] }[schema.type] ?? ['nonsense'];
  return [DEEP, ...own, ...inside];
}

/** Arguments with one member missing or bad. */
function variantsOf(schema): object[] {
  const missing = (schema.required ?? []).map((name) => ({ ...plain(schema), [name]: undefined }));
  const bad = Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
    badValues(member).map((value) => ({ ...plain(schema), [name]: value })),
  );
  return [...missing, ...bad];
}

test.each(toolsets)('bad arguments get a short, clear answer from every tool of $name', async ({ name, tools }) => {
  if (name === 'browser' || name === 'ui') await server.call('browser_navigate', { url: origin });
  const faults = [];
  for (const tool of tools) {
    for (const args of variantsOf(schemas.get(tool.name))) {
      const { text } = await server.attempt(tool.name, args);
      const isClear = text && text.length <= 10_000 && text.isWellFormed() && !CRASH.test(text);
      if (!isClear) faults.push(`${tool.name} ${JSON.stringify(args).slice(0, 150)}: ${text.slice(0, 200)}`);
    }
  }
  expect(faults).toEqual([]);
  expect(Object.keys(contentsOf(parent)).filter((file) => !file.startsWith('app/'))).toEqual(['neighbour.txt']);
});

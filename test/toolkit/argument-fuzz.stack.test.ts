import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { toolsets } from '../../src/tools/index.ts';
import { isClear, variantsOf } from '../support/bad-arguments.ts';
import { brokerFlags } from '../support/broker.ts';
import { connect, type Server } from '../support/client.ts';
import { GIT_ENV } from '../support/git.ts';
import { freePort, makeProject, writeFiles } from '../support/projects.ts';
import { run } from '../support/real-apps.ts';
import { contentsOf } from '../support/shared-workspace.ts';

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

test.each(toolsets)('bad arguments get a short, clear answer from every tool of $name', async ({ name, tools }) => {
  if (name === 'browser' || name === 'ui') await server.call('browser_navigate', { url: origin });
  const faults = [];
  for (const tool of tools) {
    for (const args of variantsOf(schemas.get(tool.name), origin)) {
      const { text } = await server.attempt(tool.name, args);
      if (!isClear(text)) faults.push(`${tool.name} ${JSON.stringify(args).slice(0, 150)}: ${text.slice(0, 200)}`);
    }
  }
  expect(faults).toEqual([]);
  expect(Object.keys(contentsOf(parent)).filter((file) => !file.startsWith('app/'))).toEqual(['neighbour.txt']);
});

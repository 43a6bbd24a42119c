import { expect, test } from 'vitest';
import { freePort, serveProject } from '../support/projects.ts';

test('start_dev_server tells of an unsupported version the first time only', async () => {
  const server = await serveProject({
    'package.json': { scripts: { dev: 'node server.cjs' }, dependencies: { express: '^3.21.0' } },
    'node_modules/.keep': '',
    'server.cjs': "require('node:http').createServer((_, res) => res.end('ok')).listen(process.env.PORT, '127.0.0.1');",
  });
  const start = async () => (await server.call('start_dev_server', { port: await freePort() })).text;
  expect(await start()).toMatch(/ready at .*\nexpress \^3.21.0 is older than the supported versions/);
  await server.call('stop_process');
  expect(await start()).toMatch(/^.* ready at .*$/);
});

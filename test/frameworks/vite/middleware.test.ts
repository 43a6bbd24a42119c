import { expect, test } from 'vitest';
import { edit, freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';

const SERVER = `import express from 'express';
import { createServer } from 'vite';

const vite = await createServer({ configFile: false, appType: 'custom', server: { middlewareMode: true, ws: false } });
express()
  .use(async (request, response) => {
    try {
      response.send((await vite.ssrLoadModule('./src/page.ts')).render());
    } catch (error) {
      vite.ssrFixStacktrace(error);
      throw error;
    }
  })
  .listen(process.env.PORT);
`;

test('a server that loads its pages through Vite is not said to run old code', async () => {
  const root = copyOf(await viteApp('react-ts', ['express']), {
    'package.json': { type: 'module', scripts: { dev: 'node server.js' }, dependencies: { express: '5' } },
    'server.js': SERVER,
    'src/page.ts': "export function render() {\n  return 'Shop';\n}\n",
  });
  const { call } = await serveProject({}, { root });
  await call('start_dev_server', { port: await freePort() });
  const told = async () => (await call('http_request', { url: '/' })).text;
  expect(await told()).toContain('Shop');
  edit(root, 'src/page.ts', "return 'Shop'", "throw new Error('no shop')");
  await expect.poll(told, { interval: 500 }).toContain(placeOf(root, 'src/page.ts', 'no shop'));
  expect(await told()).not.toContain('restart');
});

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
      if (request.url === '/fixed') vite.ssrFixStacktrace(error);
      throw error;
    }
  })
  .listen(process.env.PORT);
`;

test('a server that loads its pages through Vite has their source lines, and is not said to run old code', async () => {
  const root = copyOf(await viteApp('react-ts', ['express']), {
    'package.json': { type: 'module', scripts: { dev: 'node server.js' }, dependencies: { express: '5' } },
    'server.js': SERVER,
    'src/page.ts': "export function render() {\n  return 'Shop';\n}\n",
  });
  const { call } = await serveProject({}, { root });
  await call('start_dev_server', { port: await freePort() });
  const told = async (url = '/fixed') => (await call('http_request', { url })).text;
  expect(await told()).toContain('Shop');
  edit(root, 'src/page.ts', "return 'Shop'", "throw new Error('no shop')");
  await expect.poll(told, { interval: 500 }).toContain(placeOf(root, 'src/page.ts', 'no shop'));
  expect(await told()).not.toContain('restart');
  expect(await told('/')).toContain(`${placeOf(root, 'src/page.ts', 'no shop')}:`);

  edit(root, 'src/page.ts', "new Error('no shop')", 'new new');
  await expect.poll(told, { interval: 500 }).not.toContain('no shop');
  const broken = await told('/');
  expect(broken).toMatch(/^BUILD BROKEN\nsrc\/page.ts:2:\d+ Unexpected token/);
  expect(broken.match(/Unexpected token/g)).toHaveLength(1);
  expect(broken).not.toMatch(/server\.js|node_modules/);
  expect((await call('get_errors')).text.match(/Unexpected token/g)).toHaveLength(1);

  edit(root, 'src/page.ts', 'throw new new', "return 'Open'");
  await expect.poll(told, { interval: 500 }).toContain('Open');
  expect(await told()).not.toContain('BUILD');
});

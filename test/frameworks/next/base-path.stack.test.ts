import { expect, test } from 'vitest';
import { nextApp } from '../../support/frameworks.ts';
import { freePort, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';

test('the URL holds a basePath, also one that the config computes, and the build is still checked', async () => {
  const root = copyOf(await nextApp(), {
    'next.config.ts': 'export default { basePath: process.env.SHOP_BASE };',
    'app/page.tsx': 'export default () => <h1>Shop</h1>;',
  });
  const { call } = await serveProject({}, { root, env: { SHOP_BASE: '/shop' } });
  const { url, services } = (await call('start_dev_server', { port: await freePort() })).data;
  expect([new URL(url).pathname, services[0].status]).toEqual(['/shop', 200]);
  writeFiles(root, { 'app/page.tsx': '\nexport default () => <h1>Shop</h1;' });
  expect((await call('get_errors')).text).toContain('app/page.tsx:2');
});

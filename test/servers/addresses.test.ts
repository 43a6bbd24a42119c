import { renameSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { selfSigned } from '../browser/driver/certificate.ts';
import { freePort, makeProject, serveProject } from '../support/projects.ts';
import { copyOf, viteApp } from '../support/real-apps.ts';

const withServer = (code: string) => ({ 'package.json': { scripts: { dev: 'node server.js' } }, 'server.js': code });

test('a server that prints a name under localhost is opened by that name', async () => {
  const { call } = await serveProject(
    withServer(`const { PORT } = process.env;
      require('http').createServer().listen(PORT, () => console.log('Open http://shop.localhost:' + PORT + '/'))
        .on('request', (request, reply) => reply.end(request.headers.host));`),
  );
  const port = await freePort();
  expect((await call('start_dev_server', { port })).data.url).toBe(`http://shop.localhost:${port}`);
});

test('a server that speaks only TLS, and does not say so', async () => {
  const { call } = await serveProject(
    withServer(`require('https').createServer(${JSON.stringify(selfSigned())}, (_, reply) => reply.end('Tea'))
      .listen(process.env.PORT);`),
  );
  const port = await freePort();
  expect((await call('start_dev_server', { port })).data.url).toBe(`https://localhost:${port}`);
});

test('Vite under a base, in a workspace that is one member of a monorepo', async () => {
  const monorepo = makeProject({
    'package.json': { workspaces: ['apps/*', 'packages/*'] },
    'package-lock.json': {},
    'packages/prices/total.ts': 'type Cart = any;\n\nexport const total = (cart: Cart) => cart.items.length;\n',
    'apps/.keep': '',
  });
  const root = path.join(monorepo, 'apps/web');
  const app = copyOf(await viteApp(), {
    'vite.config.ts': "export default { base: '/shop/' };",
    'index.html': '<h1>Shop</h1><button>Pay</button><script type="module" src="/pay.js"></script>',
    'pay.js': `import { total } from '../../packages/prices/total.ts';
      document.querySelector('button').onclick = () => total({});`,
  });
  renameSync(app, root);
  renameSync(path.join(root, 'node_modules'), path.join(monorepo, 'node_modules'));
  const { call } = await serveProject({}, { root });
  const { url, services } = (await call('start_dev_server', { port: await freePort() })).data;
  expect([new URL(url).pathname, services[0].status]).toEqual(['/shop/', 200]);

  expect((await call('browser_navigate', { url: '/shop' })).text).not.toContain('404');
  const { text } = await call('browser_click', { selector: 'button' });
  expect(text).toMatch(/\.\.\/\.\.\/packages\/prices\/total\.ts:3\b[^]*> 3 \| export const total[^]*from pay\.js:2/);
});

test.each([
  [{ 'pnpm-workspace.yaml': "packages:\n  - 'apps/*' # all\ncatalog:\n  a: 1\n" }, 'pnpm', '../../pnpm-workspace.yaml'],
  [{ 'package.json': { workspaces: { packages: ['./apps/**'] } }, 'yarn.lock': '' }, 'yarn', '../../yarn.lock'],
  [{ 'package.json': { workspaces: ['apps/*', '!apps/web'] }, 'yarn.lock': '' }, 'npm', 'default'],
  [{ 'package.json': {}, 'yarn.lock': '' }, 'npm', 'default'],
])('the package manager of a member of %j', async (files, manager, evidence) => {
  const root = path.join(makeProject({ ...files, 'apps/web/package.json': {} }), 'apps/web');
  const { text } = await (await serveProject({}, { root })).call('detect_framework');
  expect(text).toContain(`${manager} (${evidence}`);
});

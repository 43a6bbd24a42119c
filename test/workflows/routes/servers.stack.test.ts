import { expect, test } from 'vitest';
import { edit } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { expressApp, fastifyApp } from './apps.ts';
import { endpointsOf, mappedRoutes, sorted } from './compare.ts';

test("Express: agrees with the running app's router", async () => {
  const root = copyOf(await expressApp(), {
    'routes/api/index.js': `const router = require('express').Router();
      const fs = require('fs');
      for (const file of fs.readdirSync(__dirname).filter((name) => name !== 'index.js')) {
        router.use('/' + file.replace('.js', ''), require('./' + file)({ limit: 5 }));
      }
      module.exports = router;`,
    'routes/api/orders.js': `const { Router } = require('express');
      const ok = (req, res) => res.end();
      module.exports = () => {
        const router = Router();
        router.route('/').get(ok).post(ok);
        router.delete(['/:id', '/by-code/:code'], ok);
        return router;
      };`,
    'routes/health.js': `exports.register = (app, base = '/status') => ['live', 'ready'].forEach((name) => app.get(\`\${base}/\${name}\`, () => {}));`,
    'test/list.js': `const express = require('express');
      const use = express.Router.use;
      express.Router.use = function (...args) {
        const from = this.stack.length;
        const result = use.apply(this, args);
        for (const layer of this.stack.slice(from)) layer.prefix = typeof args[0] === 'string' ? args[0] : '';
        return result;
      };
      const join = (...parts) => require('path').posix.join('/', ...parts).replace(/(?<=.)\\/$/, '');
      const list = (stack, prefix) => stack.flatMap(({ route, handle, prefix: own }) => route
        ? [route.path].flat().flatMap((path) => Object.keys(route.methods).map((method) => method.toUpperCase() + ' ' + join(prefix, path)))
        : list(handle.stack ?? [], join(prefix, own ?? '')));
      console.log(JSON.stringify(list(require('../app')._router.stack, '')));`,
  });
  edit(
    root,
    'app.js',
    'module.exports',
    `app.use('/api', express.json(), require('./routes/api'));\nrequire('./routes/health').register(app);\nmodule.exports`,
  );
  const own = JSON.parse(await run(root, ['node', 'test/list.js']));
  expect(own).toHaveLength(8);
  expect(endpointsOf(await mappedRoutes(root))).toEqual(sorted(own));
});

test('Fastify: agrees with the routes that the running app registers', async () => {
  const get = (url: string) => `export default async function (app) { app.get('${url}', async () => ''); }\n`;
  const root = copyOf(await fastifyApp(), {
    'routes/shop/cart.js': get('/cart'),
    'routes/shop/deep/item.js': get('/:id'),
    'routes/example/hidden.js': get('/beside-an-index'),
    'routes/shop/renamed.js': `${get('/a')}export const autoPrefix = '/other';`,
    'routes/shop/override.js': `${get('/b')}export const prefixOverride = '/top';`,
    'routes/shop/off.js': `${get('/off')}export const autoload = false;`,
    'routes/shop/object.js': `export default { method: 'PUT', url: '/object', handler: async () => '' };`,
    'routes/v2.js': `import fp from 'fastify-plugin';
      import orders from '../lib/orders.js';
      export default async (app) => {
        app.register(orders, { prefix: '/v2' });
        app.register(fp(async (shared) => { shared.get('/shared', async () => ''); }), { prefix: '/ignored' });
      };`,
    'lib/orders.js': `export default function (app, options, done) {
        app.route({ method: ['GET', 'POST'], url: '/orders', handler: async () => '' });
        app.register(async (inner) => { inner.delete('/:id', async () => ''); }, { prefix: 'orders' });
        done();
      }`,
    'test/list.js': `import Fastify from 'fastify';
      import plugin from '../app.js';
      const app = Fastify({ exposeHeadRoutes: false });
      const routes = [];
      app.addHook('onRoute', ({ method, url }) => { routes.push(...[method].flat().map((one) => one + ' ' + url.replace(/(?<=.)\\/$/, ''))); });
      await app.register(plugin).ready();
      console.log(JSON.stringify(routes));`,
  });
  const own = JSON.parse(await run(root, ['node', 'test/list.js']));
  expect(endpointsOf(await mappedRoutes(root))).toEqual(sorted(own));
});

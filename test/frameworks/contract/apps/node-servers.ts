import { node24Environment } from '../../../support/frameworks.ts';
import { expressApp, fastifyApp } from '../../../workflows/routes/apps.ts';
import type { ContractApp } from '../contract.ts';
import { honoApp, nestApp } from '../installs.ts';
import { SOUND, throwing, tsconfig, TYPE_ERROR } from './shared.ts';

const NODE = { module: 'nodenext', types: ['node'] };

const hono: ContractApp = {
  frameworks: ['hono'],
  installed: honoApp,
  env: node24Environment,
  files: {
    'tsconfig.json': tsconfig(NODE, ['src']),
    'src/sound.ts': SOUND,
    'src/api.ts': `import { Hono } from 'hono';

export const api = new Hono()
  .basePath('/api')
  .get('/broken', () => {
    ${throwing('endpoint')}
  })
  .get('/orders/:id{[0-9]+}', (c) => c.json({}))
  .delete((c) => c.json({}))
  .on(['PUT', 'PATCH'], '/cart', (c) => c.json({}));
`,
    'src/index.ts': `import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { api } from './api.js';
import { sound } from './sound.js';

const app = new Hono();
app.use('*', (_, next) => next());
app.get('/', (c) => c.html(\`<h1>Shop \${sound}</h1>\`));
app.route('/', api);

serve({ fetch: app.fetch, port: Number(process.env.PORT) }, ({ port }) => console.log(\`http://localhost:\${port}\`));
`,
  },
  routes: {
    'GET /': 'src/index.ts',
    'GET /api/broken': 'src/api.ts',
    'GET /api/orders/:id': 'src/api.ts',
    'DELETE /api/orders/:id': 'src/api.ts',
    'PUT|PATCH /api/cart': 'src/api.ts',
  },
  endpoint: 'src/api.ts',
  loaded: ['src/sound.ts', '/'],
  types: ['tsc', 'src/sound.ts', ...TYPE_ERROR],
};

const nest: ContractApp = {
  frameworks: ['nest'],
  installed: nestApp,
  env: node24Environment,
  files: {
    'nest-cli.json': { sourceRoot: 'src' },
    'tsconfig.json': tsconfig(
      {
        ...NODE,
        experimentalDecorators: true,
        emitDecoratorMetadata: true,
        sourceMap: true,
        rootDir: 'src',
        outDir: 'dist',
      },
      ['src'],
    ),
    'src/sound.ts': SOUND,
    'src/controllers.ts': `import { Controller, Delete, Get } from '@nestjs/common';
import { sound } from './sound.js';

@Controller()
export class HomeController {
  @Get()
  home(): string {
    return \`<h1>Shop \${sound}</h1>\`;
  }

  @Get('broken')
  broken(): string {
    ${throwing('endpoint')}
  }
}

@Controller({ path: 'orders', version: '2' })
export class OrdersController {
  @Delete(':id')
  remove(): void {}
}

@Controller('unused')
export class UnusedController {
  @Get()
  list(): void {}
}
`,
    'src/main.ts': `import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { HomeController, OrdersController } from './controllers.js';

@Module({ controllers: [HomeController, OrdersController] })
class AppModule {}

const app = await NestFactory.create(AppModule);
app.setGlobalPrefix('api', { exclude: ['/'] });
app.enableVersioning();
await app.listen(process.env.PORT ?? 3000);
`,
  },
  routes: {
    'GET /': 'src/controllers.ts',
    'GET /api/broken': 'src/controllers.ts',
    'DELETE /api/v2/orders/:id': 'src/controllers.ts',
  },
  endpoint: 'src/controllers.ts',
  built: ['src/sound.ts'],
  types: ['tsc', 'src/sound.ts', ...TYPE_ERROR],
};

const express: ContractApp = {
  frameworks: ['express'],
  installed: expressApp,
  without: ['public/index.html'],
  files: {
    'package.json': { scripts: { dev: 'node --watch ./bin/www' }, dependencies: { express: '~4.16.1' } },
    'public/favicon.ico': '',
    'routes/index.js': `const router = require('express').Router();

router.get('/', (request, response) => response.send('<h1>Shop</h1>'));
router.get('/api/broken', () => {
  const sound = 1;
  if (sound) ${throwing('endpoint')}
});

module.exports = router;
`,
  },
  routes: { 'GET /': 'routes/index.js', 'GET /api/broken': 'routes/index.js' },
  endpoint: 'routes/index.js',
  loaded: ['routes/index.js', '/'],
};

const fastify: ContractApp = {
  frameworks: ['fastify'],
  installed: fastifyApp,
  files: {
    'routes/root.js': `export default async function (fastify) {
  fastify.get('/', (request, reply) => reply.type('text/html').send('<h1>Shop</h1>'));
}
`,
    'routes/api/index.js': `export default async function (fastify) {
  fastify.get('/broken', async () => {
    const sound = 1;
    if (sound) ${throwing('endpoint')}
  });
}
`,
  },
  routes: { 'GET /': 'routes/root.js', 'GET /api/broken': 'routes/api/index.js' },
  endpoint: 'routes/api/index.js',
  loaded: ['routes/api/index.js', '/'],
};

export const nodeServers = [express, fastify, hono, nest];

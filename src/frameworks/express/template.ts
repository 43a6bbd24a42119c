import type { Template } from '../../project/abilities/template.ts';
import type { Files } from '../../project/site.ts';
import { installNodePackages } from '../../workflows/generate/scaffold/node-packages.ts';

function expressFiles(name: string): Files {
  return {
    'package.json': {
      name,
      private: true,
      type: 'module',
      scripts: {
        dev: 'tsx watch src/server.ts',
        build: 'tsc',
        start: 'node dist/server.js',
        typecheck: 'tsc --noEmit',
        test: 'node --import tsx --test src/app.test.ts',
      },
      dependencies: { express: '^5.1.0' },
      devDependencies: { '@types/express': '^5.0.0', '@types/node': '^20.19.0', tsx: '^4.20.0', typescript: '^5.9.0' },
    },
    'tsconfig.json': {
      compilerOptions: {
        target: 'es2023',
        module: 'nodenext',
        strict: true,
        skipLibCheck: true,
        types: ['node'],
        rootDir: 'src',
        outDir: 'dist',
      },
      include: ['src'],
    },
    '.gitignore': 'node_modules\ndist\n.env\n',
    'src/app.ts': `import express from 'express';
import { healthRouter } from './routes/health.js';

export const app = express();

app.use(express.json());

app.get('/', (_req, res) => {
  res.json({ name: '${name}' });
});

app.use('/api/health', healthRouter);

app.use((_req, res) => {
  res.status(404).json({ error: 'Not found' });
});
`,
    'src/routes/health.ts': `import { Router } from 'express';

export const healthRouter = Router();

healthRouter.get('/', (_req, res) => {
  res.json({ status: 'ok' });
});
`,
    'src/server.ts': `import { app } from './app.js';

const port = Number(process.env.PORT ?? 3000);

app.listen(port, (error) => {
  if (error) throw error;
  console.log(\`Listening on http://localhost:\${port}\`);
});
`,
    'src/app.test.ts': `import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import { app } from './app.js';

test('GET /api/health', async (t) => {
  const server = app.listen(0);
  t.after(() => server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;

  const response = await fetch(\`http://localhost:\${port}/api/health\`);

  assert.deepEqual(await response.json(), { status: 'ok' });
});
`,
  };
}

export const expressApi: Template = {
  origin: 'the built-in files (Express 5, TypeScript)',
  files: expressFiles,
  async build(site) {
    site.write(expressFiles(site.name));
    await installNodePackages(site, 'express');
  },
};

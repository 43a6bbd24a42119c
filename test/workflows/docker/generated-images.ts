import { beforeAll, expect, test } from 'vitest';
import type { Engine } from '../../support/docker.ts';
import { withComposerPackages, withNpmPackages } from '../../support/offline-packages.ts';
import { codeigniterApp, laravelApp } from '../../support/php-apps.ts';
import { edit } from '../../support/projects.ts';
import { copyOf, prepared, viteApp } from '../../support/real-apps.ts';

const NODE = 'node:24-slim';
const PHP = 'php:8.4-apache';

const API = {
  'package.json': {
    scripts: { start: 'node server.js' },
    dependencies: { express: '5.1.0' },
    devDependencies: { ms: '2.1.3', 'is-odd': '3.0.1' },
  },
  'server.js': "require('express')().get('/', (_, reply) => reply.send('Tea API')).listen(process.env.PORT || 4100);",
};

export function generatedImageTests(engine: Engine) {
  beforeAll(async () => {
    await engine.standIn('node', 'node', NODE);
    await engine.standIn('nginx', 'nginxinc/nginx-unprivileged:stable-alpine');
    await engine.standIn('php', 'php', 'composer:2');
  });

  /** Generates, builds and runs the image of the project in `root`. */
  async function running(root: string, env: string[] = []) {
    const { call } = await engine.serveProject({}, { root });
    const { port } = (await call('generate_dockerfile')).data;
    await call('docker_build_image', { tag: 'app' });
    const { containerId, ports } = (await call('docker_run_container', { image: 'app', ports: [String(port)], env }))
      .data;
    const exec = async (...command: string[]) => (await call('docker_exec', { containerId, command })).data;
    expect((await exec('id', '-u')).stdout).toMatch(/^[1-9]/);
    return { exec, get: (path: string) => engine.get(`http://127.0.0.1:${ports[0].host}${path}`) };
  }

  test('a Node API, through a generated compose file', async () => {
    const root = copyOf(await prepared('node-api', [API, ['npm', 'install', '--package-lock']]), { '.env': 'A=1' });
    await withNpmPackages(engine, 'node', NODE, root);
    // Compose refuses conda-forge's buildx, which does not tell its version.
    const { call } = await engine.serveProject({}, { root, env: { DOCKER_BUILDKIT: '0' } });
    await call('generate_compose');
    await call('docker_compose_up');
    expect((await engine.get('http://127.0.0.1:4100')).body).toBe('Tea API');
    const command = ['sh', '-c', 'id -un; echo $A; ls -d .env node_modules/is-odd node_modules/express'];
    expect((await call('docker_exec', { containerId: 'app', command })).data.stdout).toBe(
      'node\n1\nnode_modules/express',
    );
  });

  test('Vite', async () => {
    const root = copyOf(await viteApp(), { '.env': 'VITE_SHOP=Cups', '.env.production': 'VITE_SHOP=Fine teas' });
    edit(root, 'index.html', '</head>', '<meta name="shop" content="%VITE_SHOP%"></head>');
    await withNpmPackages(engine, 'node', NODE, root);
    const { get } = await running(root);
    const page = await get('/a/route/of/the/app');
    expect(page.body).toContain('Fine teas');
    expect((await get(/\/assets\/[^"]+\.js/.exec(page.body)[0])).body).toContain('createRoot');
  });

  test('Laravel, with its assets', async () => {
    const root = copyOf(await laravelApp(), { 'package.json': { scripts: { build: 'echo built >public/app.js' } } });
    await withComposerPackages(engine, 'php', PHP, root);
    const { get, exec } = await running(root, [`APP_KEY=${'k'.repeat(32)}`]);
    expect((await exec('php', 'artisan', 'migrate', '--force')).exitCode).toBe(0);
    expect((await get('/')).status).toBe(200);
    expect((await get('/up')).status).toBe(200);
    expect((await get('/app.js')).body).toBe('built\n');
    expect((await exec('ls', '-d', '.env', 'vendor/phpunit')).stdout).toBe('');
  });

  test('CodeIgniter', async () => {
    const root = copyOf(await codeigniterApp());
    await withComposerPackages(engine, 'php', PHP, root);
    const { get } = await running(root);
    expect((await get('/')).body).toMatch(/Welcome to CodeIgniter[^]*production/);
  });
}

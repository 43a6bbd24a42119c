import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withoutEngine } from '../../support/docker.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { readText, serveProject, type Files } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';

// What needs no engine. docker/generated-images.ts builds and runs the images.

/** Compose has read the file and the guards have passed it, since either would be told before this. */
const ONLY_THE_ENGINE_IS_MISSING = /^The Docker engine cannot be reached/;

const npm = (name: string, scripts: object = { build: 'build' }) => ({
  'package.json': { scripts, dependencies: { [name]: '*' } },
});

const STACKS: [string, Files, string][] = [
  ['vite', { ...npm('vite'), 'vite.config.js': "export default { build: { outDir: 'site' } }" }, '/app/site'],
  ['next', { ...npm('next'), 'next.config.js': "module.exports = { output: 'standalone' }" }, '.next/standalone'],
  ['nuxt', { ...npm('nuxt'), 'pnpm-lock.yaml': '', '.nvmrc': 'v22.3' }, 'pnpm install --frozen-lockfile'],
  ['node', { ...npm('express', {}), 'server.js': 'app.listen(process.env.PORT ?? 4100)' }, 'EXPOSE 4100'],
  ['laravel', { artisan: '', 'composer.json': { require: { php: '~8.3.0', 'laravel/framework': '*' } } }, 'php:8.3-'],
  [
    'codeigniter',
    { spark: '', 'composer.json': { require: { 'codeigniter4/framework': '*', 'ext-gd': '*' } } },
    'libpng',
  ],
  ['symfony', { 'bin/console': '', 'config/bundles.php': '', 'composer.json': {} }, 'APP_ENV=prod'],
  ['django', { 'manage.py': '', 'shop/wsgi.py': '', 'requirements.txt': 'django' }, '"shop.wsgi"'],
  ['rails', { Gemfile: "ruby '3.3.5'\ngem 'rails'", 'config/application.rb': '' }, 'ruby:3.3.5-slim'],
];

test.each(STACKS)(
  '%s: several stages, no root, no secrets, and a compose file that passes',
  async (stack, files, own) => {
    const env = withoutEngine();
    const { call, refusal, root } = await serveProject({ ...files, '.env': 'A=1\n' }, { env });
    const { data } = await call('generate_dockerfile');
    expect(data).toMatchObject({ stack, files: ['Dockerfile', '.dockerignore'] });
    const stages = readText(root, 'Dockerfile')
      .split(/^FROM /m)
      .slice(1);
    expect(stages.length).toBeGreaterThan(1);
    expect(stages.join('')).toContain(own);
    expect(
      stages
        .at(-1)
        .match(/(?<=^USER ).*/gm)
        .at(-1),
    ).not.toBe('root');
    expect(readText(root, '.dockerignore')).toContain('**/.env\n');

    await call('generate_compose', { services: ['postgres', 'mysql', 'redis'] });
    const { services } = JSON.parse(await run(root, ['docker', 'compose', 'config', '--format', 'json'], env));
    expect(Object.keys(services)).toEqual(['app', 'mysql', 'postgres', 'redis']);
    expect(services.app.ports).toMatchObject([{ host_ip: '127.0.0.1', target: data.port }]);
    expect(await refusal('docker_compose_up')).toMatch(ONLY_THE_ENGINE_IS_MISSING);
  },
);

test('a dry run writes nothing, and nothing is overwritten', async () => {
  const { call, refusal, root } = await serveProject({ ...npm('vite'), '.dockerignore': 'dist\n' });
  expect((await call('generate_compose', { dryRun: true })).data.files).toEqual(['Dockerfile', 'compose.yaml']);
  expect(existsSync(`${root}/Dockerfile`)).toBe(false);
  expect((await call('generate_compose')).text).toContain('.dockerignore was kept, and does not leave out .env');
  expect(await refusal('generate_dockerfile')).toContain('Dockerfile already exists');
  expect(await refusal('generate_compose')).toContain('compose.yaml already exists');
  expect(readText(root, '.dockerignore')).toBe('dist\n');
});

test("a monorepo's member is built from the root", async () => {
  const { call, root } = await serveProject({
    'package.json': { workspaces: ['apps/*'] },
    'package-lock.json': {},
    'apps/web/package.json': npm('vite')['package.json'],
  });
  const { text } = await call('generate_dockerfile', { package: 'apps/web', services: ['redis'] });
  expect(text).toContain('context: ".", dockerfile: "apps/web/Dockerfile"');
  expect(readText(root, 'apps/web/Dockerfile')).toContain('COPY --from=build /app/apps/web/dist');
  expect(readText(root, 'apps/web/compose.yaml')).toContain('context: ../..');
});

test('an unknown stack gets no Dockerfile, but can have its services', async () => {
  const { call, refusal } = await serveProject({ 'go.mod': 'module shop' });
  expect(await refusal('generate_dockerfile')).toContain('No Dockerfile can be made');
  expect((await call('generate_compose', { services: ['redis'] })).data.services).toEqual(['redis']);
});

test("generate_sail can be undone, and Sail's own file passes the guards", async () => {
  const root = copyOf(await laravelApp());
  const { call, refusal } = await serveProject({}, { root, env: withoutEngine() });
  const dotenv = readText(root, '.env');
  expect(await refusal('generate_sail', { services: ['reddis'] })).toContain('Did you mean redis?');
  const services = ['postgres', 'mysql', 'redis', 'mailpit', 'selenium', 'meilisearch'];
  const { data } = await call('generate_sail', { services });
  expect(data.files).toEqual(['compose.yaml', '.env', 'phpunit.xml']);
  expect(readText(root, 'compose.yaml')).toContain('pgsql:');
  expect(await refusal('docker_compose_up')).toMatch(ONLY_THE_ENGINE_IS_MISSING);
  expect(await refusal('start_dev_server')).toMatch(/cannot be reached[^]*phpRuns/);
  expect((await call('detect_framework')).text).toContain('PHP runs in a container (laravel.test of compose.yaml)');

  await call('restore_backup', { backupId: data.backupId });
  expect(readText(root, '.env')).toBe(dotenv);
  expect(existsSync(`${root}/compose.yaml`)).toBe(false);
});

test('a dry run of generate_sail puts back whichever settings files the installer writes', async () => {
  const root = copyOf(await laravelApp(), {
    '.env.testing': 'A=1',
    artisan:
      "<?php foreach (['compose.dev.yaml', '.env.testing', 'phpunit.dist.xml'] as $file) file_put_contents($file, 'new');",
  });
  const { call } = await serveProject({}, { root, env: withoutEngine() });
  const { data } = await call('generate_sail', { services: ['redis'], dryRun: true });
  expect(data.files).toEqual(['compose.dev.yaml', '.env.testing', 'phpunit.dist.xml']);
  expect([readText(root, '.env.testing'), existsSync(`${root}/phpunit.dist.xml`)]).toEqual(['A=1', false]);
});

test.each([
  [
    'a server that Bun starts has Bun',
    { 'package.json': { scripts: { start: 'bun run server.ts' } } },
    /\nFROM [^]*RUN npm install --global bun\n[^]*USER node\n.*\nCMD \["bun", "run", "server.ts"\]/,
  ],
  [
    "Plug'n'Play gives way to node_modules, which Node finds by itself",
    { ...npm('next'), 'yarn.lock': '__metadata:\n  version: 8\n', '.yarnrc.yml': '' },
    /ENV YARN_NODE_LINKER=node-modules\nCOPY \. \.\nRUN yarn install --immutable/,
  ],
  [
    'public variables, and no others, are arguments of the build',
    { ...npm('next'), '.env.example': 'NEXT_PUBLIC_API=\nNEXT_PUBLIC_SECRET=\nDATABASE_URL=' },
    /COPY \. \.\nARG NEXT_PUBLIC_API\nRUN npm run build/,
  ],
])('%s', async (_, files, expected) => {
  const { call, root } = await serveProject(files);
  await call('generate_dockerfile');
  expect(readText(root, 'Dockerfile')).toMatch(expected);
});

test('Compose passes the public variables of .env to the build', async () => {
  const env = withoutEngine();
  const { call, root } = await serveProject({ ...npm('vite'), '.env': 'VITE_SHOP=Teas\nTOKEN=1\n' }, { env });
  await call('generate_compose');
  const { services } = JSON.parse(await run(root, ['docker', 'compose', 'config', '--format', 'json'], env));
  expect(services.app.build.args).toEqual({ VITE_SHOP: 'Teas' });
});

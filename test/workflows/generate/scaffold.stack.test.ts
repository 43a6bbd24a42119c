import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { ConnectOptions } from '../../support/client.ts';
import { node24Environment } from '../../support/frameworks.ts';
import { makeProject, readText, serveProject } from '../../support/projects.ts';
import { run } from '../../support/real-apps.ts';
import { expectChecksPass, expectEndpoint, expectPage, withDevServer } from './checks.ts';

async function scaffolded(request: object, options?: ConnectOptions) {
  const server = await serveProject({}, options);
  return { ...server, reply: await server.call('scaffold_project', { name: 'shop', ...request }) };
}

test.each([
  [{ template: 'vite-react' }, 'Count is 0', []],
  [{ template: 'vite-vue' }, 'Count is 0', []],
  [{ template: 'next' }, 'Hello world', ['typecheck']],
  [{ template: 'laravel', name: '.' }, 'get started', []],
  [{ template: 'codeigniter' }, 'Welcome to CodeIgniter', ['test']],
  [{ template: 'laravel-react' }, 'Hello from Laravel', []],
  [{ template: 'laravel-react', inertia: true }, 'Hello from Laravel', ['test']],
  [{ template: 'codeigniter-react', name: '.' }, 'Hello from CodeIgniter', ['typecheck']],
])('%j installs, starts and shows "%s"', async (request, text, checks) => {
  const server = await scaffolded(request);
  expect(server.reply.data.files.join()).not.toMatch(/node_modules|vendor\/|\.scaffolding/);
  if (checks.length > 0) await expectChecksPass(server, checks);
  await withDevServer(server, {}, (url) => expectPage(server, url, text));
});

test('express-api installs later if asked to, takes a generated route, passes its checks and answers', async () => {
  const server = await scaffolded({ template: 'express-api', install: false });
  expect(server.reply.text).toContain('run_install {package: "shop"}');
  await server.call('run_install', { package: 'shop' });
  await server.call('generate_api_route', { path: '/api/orders/:id', methods: ['GET', 'POST'] });
  await expectChecksPass(server, ['typecheck', 'test']);
  await withDevServer(server, {}, async (url) => {
    expect(await (await fetch(`${url}/api/health`)).json()).toEqual({ status: 'ok' });
    await expectEndpoint(`${url}/api/orders`);
  });
});

/** create-nuxt downloads its starter from GitHub. This stands in for that, and has no starter unless it is given one. */
async function nuxtEnvironment(archive?: Buffer) {
  const registry = createServer(({ url, headers }, response) => {
    if (!archive) response.writeHead(404).end();
    else if (url.endsWith('.tgz')) response.end(archive);
    else response.end(JSON.stringify({ name: 'minimal', tar: `http://${headers.host}/minimal.tgz` }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void registry.close());
  await once(registry, 'listening');
  const NUXI_INIT_REGISTRY = `http://127.0.0.1:${registry.address().port}`;
  return { ...(await node24Environment()), NUXI_INIT_REGISTRY, XDG_CACHE_HOME: makeProject() };
}

test('nuxt comes from create-nuxt, which asks nothing', async () => {
  const folder = makeProject({ 'starter/package.json': { name: 'starter' }, 'starter/nuxt.config.ts': '// official' });
  await run(folder, ['tar', 'czf', 'starter.tgz', 'starter']);
  const env = await nuxtEnvironment(readFileSync(path.join(folder, 'starter.tgz')));
  const { root, reply } = await scaffolded({ template: 'nuxt', install: false }, { env });
  expect(reply.data.notes).toEqual([]);
  expect(readText(root, 'shop/nuxt.config.ts')).toBe('// official');
});

test('nuxt works from npm alone where its starter cannot be downloaded, and says so', async () => {
  const server = await scaffolded({ template: 'nuxt' }, { env: await nuxtEnvironment() });
  expect(server.reply.text).toMatch(/in place of the official one.*404/);
  await withDevServer(server, {}, (url) => expectPage(server, url, 'shop'));
});

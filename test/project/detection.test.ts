import { expect, test } from 'vitest';
import { sharedWorkspace } from '../support/shared-workspace.ts';

const { call, refusal, reset, resource } = sharedWorkspace();

const manifest = (names: string[], more: object = {}) => ({
  dependencies: Object.fromEntries(names.map((name) => [name, '^1.0.0'])),
  ...more,
});

async function detect(files: object, args: object = {}) {
  reset(files);
  return (await call('detect_framework', args)).data.packages;
}

test.each([
  [['react', 'vite'], { 'package.json': manifest(['react', 'vite']) }],
  [['react', 'next'], { 'package.json': manifest(['react', 'next']) }],
  [['react', 'cra'], { 'package.json': manifest(['react', 'react-scripts']) }],
  [['vue', 'nuxt'], { 'package.json': manifest(['vue', 'nuxt']) }],
  [['svelte', 'vite'], { 'package.json': manifest(['svelte', 'vite']) }],
  [['react', 'inertia'], { 'package.json': manifest(['react', '@inertiajs/react']) }],
  [['express'], { 'package.json': manifest(['express']) }],
  [['fastify'], { 'package.json': manifest(['fastify']) }],
  [['static'], { 'index.html': '<h1>Hello</h1>' }],
  [['generic'], { 'package.json': { scripts: { build: 'echo' } } }],
  [['generic'], { Makefile: 'all:\n\techo\n' }],
  [[], {}],
])('finds %j', async (stacks, files) => {
  expect(await detect(files)).toMatchObject([{ path: '.', stacks }]);
});

test("gives the installed version, Next's router, and the commands that would run", async () => {
  const [found] = await detect({
    'package.json': manifest(['react', 'next'], { scripts: { dev: 'next dev' } }),
    'node_modules/next/package.json': { version: '16.2.1' },
    'src/app/page.tsx': '',
    'yarn.lock': '',
  });
  expect(found).toMatchObject({
    versions: { next: '16.2.1' },
    details: { next: { router: 'app', rsc: true } },
    commands: { dev: ['yarn run dev'] },
  });
  expect(JSON.parse(await resource('workspace://project.json')).packages).toEqual([found]);
});

test.each([
  ['bun', 'bun.lock', { 'bun.lock': '' }],
  ['pnpm', 'pnpm-lock.yaml; conflicts with package-lock.json', { 'pnpm-lock.yaml': '', 'package-lock.json': '' }],
  [
    'yarn',
    'packageManager in package.json; conflicts with bun.lock',
    { 'package.json': { packageManager: 'yarn@4.1.0' }, 'bun.lock': '' },
  ],
  ['npm', 'default, no lockfile', { '../pnpm-lock.yaml': '' }],
])('chooses %s by %s', async (name, evidence, files) => {
  reset({ 'package.json': {}, ...files });
  expect((await call('detect')).text).toContain(`package manager: ${name} (${evidence})`);
});

test.each([
  ['npm workspaces', { 'package.json': { workspaces: ['libs/*'] } }, 'npm'],
  ['yarn workspaces', { 'package.json': { workspaces: { packages: ['libs/**'] } }, 'yarn.lock': '' }, 'yarn'],
  ['pnpm workspaces', { 'package.json': {}, 'pnpm-workspace.yaml': 'packages:\n  - "libs/*"\n' }, 'pnpm'],
])('finds the members of %s, by name or folder', async (_, files, packageManager) => {
  const member = { name: '@shop/web', path: 'libs/web', stacks: ['vite'], packageManager };
  reset({ ...files, 'libs/web/package.json': manifest(['vite'], { name: member.name }) });
  expect((await call('detect_workspace')).data.packages).toMatchObject([{ path: '.' }, member]);
  for (const name of ['@shop/web', 'web', 'libs/web']) {
    expect((await call('detect_framework', { path: name })).data.packages).toMatchObject([member]);
  }
  expect(await refusal('run_script', { script: 'x', package: '@shop/wbe' })).toContain('Did you mean');
});

test('sibling folders are packages, and target picks between them', async () => {
  const scripts = (word: string) => ({ scripts: { who: `echo I am the ${word}` } });
  const packages = await detect({
    'backend/package.json': manifest(['express'], scripts('back')),
    'frontend/package.json': manifest(['vite'], scripts('front')),
  });
  expect(packages.map(({ path }) => path)).toEqual(['backend', 'frontend']);
  expect(await refusal('run_script', { script: 'who' })).toContain('Name one with package: backend, frontend');
  expect((await call('run_script', { script: 'who', target: 'backend' })).text).toContain('I am the back');
  expect((await call('run_script', { script: 'who', cwd: 'frontend' })).text).toContain('I am the front');
});

test('a BOM and CRLF change nothing; a syntax error names its line and hides no other package', async () => {
  const text = JSON.stringify(manifest(['vite']), null, 2);
  const clean = await detect({ 'package.json': text });
  expect(await detect({ 'package.json': `\uFEFF${text.replaceAll('\n', '\r\n')}` })).toEqual(clean);

  reset({ 'package.json': '{\n  "name": "a"\n  "version": "1"\n}' });
  expect(await refusal('detect_framework')).toContain('package.json:3');
  expect(await detect({ 'apps/a/package.json': '{', 'apps/b/package.json': text })).toMatchObject([
    { problem: expect.stringContaining('apps/a/package.json:1') },
    { stacks: ['vite'] },
  ]);
});

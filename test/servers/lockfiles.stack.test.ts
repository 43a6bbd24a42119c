import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { userEnvironment } from '../support/client.ts';
import { makeProject, readText, serveProject, writeFiles } from '../support/projects.ts';
import { prepared, run } from '../support/real-apps.ts';

const PROGRAMS = {
  pnpm: 'pnpm/bin/pnpm.cjs',
  pnpm8: 'pnpm8/bin/pnpm.cjs',
  yarn: 'yarn/bin/yarn.js',
  berry: '@yarnpkg/cli-dist/bin/yarn.js',
  bun: `@oven/bun-${process.platform}-${process.arch.replace('arm64', 'aarch64')}/bin/bun`,
};

/** Variables under which `name` is that program, and uses npm's registry. */
async function environmentWith(name: string, program: string) {
  const packages = ['pnpm@10', 'pnpm8@npm:pnpm@8', 'yarn@1', '@yarnpkg/cli-dist@4', 'bun@1'];
  const installed = await prepared('package-managers', [
    { 'package.json': {} },
    ['npm', 'install', '--ignore-scripts', '--no-bin-links', '--force', ...packages],
    ['chmod', '+x', ...Object.values(PROGRAMS).map((file) => `node_modules/${file}`)],
  ]);
  const home = makeProject();
  mkdirSync(path.join(home, 'bin'));
  symlinkSync(path.join(installed, 'node_modules', PROGRAMS[program]), path.join(home, 'bin', name));
  const registry = await run(home, ['npm', 'config', 'get', 'registry']);
  const ofBerry = {
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname,
    YARN_ENABLE_TELEMETRY: '0',
    YARN_NODE_LINKER: 'node-modules',
  };
  const PATH = [path.join(home, 'bin'), userEnvironment().PATH].join(path.delimiter);
  return { PATH, DO_NOT_TRACK: '1', ...(program === 'berry' ? ofBerry : { YARN_REGISTRY: registry }) };
}

test.each([
  ['pnpm', 'pnpm-lock.yaml', 'pnpm', 'pnpm'],
  ['pnpm', 'pnpm-lock.yaml', 'pnpm8', 'pnpm'],
  ['yarn', 'yarn.lock', 'yarn', 'yarn'],
  ['yarn', 'yarn.lock', 'berry', 'berry'],
  ['yarn', 'yarn.lock', 'yarn', 'berry'],
  ['bun', 'bun.lock', 'bun', 'bun'],
])('%s keeps a %s from %s under %s until it is out of step', async (name, lockfile, writer, installer) => {
  const root = makeProject({ 'package.json': { name: 'shop', dependencies: { ms: '^2.1.0' } } });
  await run(root, [name, 'install'], await environmentWith(name, writer));
  const text = `${readText(root, lockfile)}\n\n`;
  writeFiles(root, { [lockfile]: text });
  rmSync(path.join(root, 'node_modules'), { recursive: true });
  const { call, refusal } = await serveProject({}, { root, env: await environmentWith(name, installer) });
  const isInstalled = () => existsSync(path.join(root, 'node_modules/ms/index.js'));

  expect((await call('run_install')).text).not.toContain('Updated');
  expect([readText(root, lockfile), isInstalled()]).toEqual([text, true]);

  writeFiles(root, { 'package.json': { name: 'shop', dependencies: { ms: '^2.1.0', cup: 'file:missing.tgz' } } });
  await refusal('run_install');
  expect([readText(root, lockfile), isInstalled()]).toEqual([text, true]);

  writeFiles(root, { 'package.json': { name: 'shop', dependencies: { ms: '^2.1.0', 'is-number': '^7.0.0' } } });
  expect((await call('run_install')).text).toContain(`Updated ${lockfile}`);
  expect(readText(root, lockfile)).toContain('is-number');
});

test.each([
  {
    lockfile: 'Gemfile.lock',
    files: { Gemfile: "gem 'rake'\n" },
    aged: (text: string) => text.replace(/PLATFORMS\n.*/, 'PLATFORMS\n  x86_64-darwin-20'),
    changed: { Gemfile: "gem 'rake'\ngem 'json'\n" },
  },
  {
    lockfile: 'uv.lock',
    files: { 'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\n[tool.uv]\n' },
    aged: (text: string) => text.replace(/^revision.*\n/m, ''),
    changed: { 'pyproject.toml': '[project]\nname = "shop"\nversion = "2"\nrequires-python = ">=3.9"\n[tool.uv]\n' },
  },
])('$lockfile is kept until it is out of step', async ({ lockfile, files, aged, changed }) => {
  const { call, root } = await serveProject(files, { env: { UV_OFFLINE: '1' } });
  expect((await call('run_install')).text).toContain(`Created ${lockfile}`);
  const text = aged(readText(root, lockfile));
  writeFiles(root, { [lockfile]: text });
  await call('run_install');
  expect(readText(root, lockfile)).toBe(text);
  writeFiles(root, changed);
  expect((await call('run_install')).text).toContain(`Updated ${lockfile}`);
});

import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText, serveProject, writeFiles } from '../support/projects.ts';
import { run } from '../support/real-apps.ts';

const FILES = {
  'package.json': { name: 'shop', dependencies: { tea: 'file:tea-1.0.0.tgz' } },
  'tea/package.json': { name: 'tea', version: '1.0.0' },
  'cup/package.json': { name: 'cup', version: '1.0.0' },
  '.npmrc': 'audit=false\nfund=false\noffline=true\n',
};

test("npm's lockfile changes only when it is out of step, and a failed install loses nothing", async () => {
  const { call, refusal, root } = await serveProject(FILES);
  const install = async () => (await call('run_install', { package: '.' })).text;
  const lock = () => readText(root, 'package-lock.json');
  await run(root, ['npm', 'pack', './tea', './cup']);
  expect(await install()).toContain('Created package-lock.json');

  for (const version of [3, 1]) {
    await run(root, ['npm', 'install', `--lockfile-version=${version}`]);
    const text = JSON.stringify({ ...JSON.parse(lock()), name: 'checkout' }, null, 4);
    writeFiles(root, { 'package-lock.json': text });
    expect(await install()).not.toContain('Updated');
    expect(lock()).toBe(text);
  }

  const before = lock();
  const { dependencies } = FILES['package.json'];
  writeFiles(root, { 'package.json': { dependencies: { ...dependencies, cup: 'file:missing.tgz' } } });
  expect(await refusal('run_install', { package: '.' })).toMatch(/^FAIL/);
  expect([lock(), existsSync(path.join(root, 'node_modules/tea/package.json'))]).toEqual([before, true]);

  const yarnLock = '# yarn lockfile v1\n';
  const manifest = { packageManager: 'npm@11.0.0', dependencies: { ...dependencies, cup: 'file:cup-1.0.0.tgz' } };
  writeFiles(root, { 'package.json': manifest, 'yarn.lock': yarnLock });
  expect(await install()).toContain('Updated package-lock.json');
  expect(lock()).toContain('cup');
  expect(readText(root, 'yarn.lock')).toBe(yarnLock);
});

test('a script that empties a database needs confirm, whichever tool would run it', async () => {
  const scripts = {
    stop: 'docker compose down -v',
    reset: 'prisma migrate reset --force',
    dev: 'npm run reset',
    build: 'npm run reset',
    postinstall: 'npm run reset',
  };
  const { attempt } = await serveProject({ 'package.json': { scripts } });
  expect((await attempt('run_script', { script: 'stop' })).text).toContain('down -v, which deletes data');
  for (const [tool, args] of [
    ['run_script', { script: 'dev' }],
    ['run', { scriptName: 'reset' }],
    ['run_install'],
    ['start_dev_server'],
    ['build_project'],
  ]) {
    expect((await attempt(tool, args)).text, tool).toMatch(
      /prisma migrate reset --force, which deletes data.*confirm: true/,
    );
  }
});

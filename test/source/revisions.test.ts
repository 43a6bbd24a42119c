import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { App } from '../../src/core/app.ts';
import { withDefaults } from '../../src/core/settings/config.ts';
import { Revisions } from '../../src/source/revisions/revisions.ts';
import { FRAMEWORKS } from '../../src/frameworks/index.ts';
import { makeProject, writeFiles, type Files } from '../support/projects.ts';

/** The real watcher, with a limit as the system sets one, and a record of the folders that are read. */
const system = vi.hoisted(() => ({
  limit: Infinity,
  watched: new Map<object, string>(),
  read: [] as string[],
  stats: 0,
}));
vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  const watch = (folder, options, listener) => {
    if (system.watched.size >= system.limit) throw Object.assign(new Error('No more watches'), { code: 'ENOSPC' });
    const watcher = real.watch(folder, options, listener);
    system.watched.set(watcher, folder);
    return watcher.on('close', () => system.watched.delete(watcher));
  };
  const readdirSync = (folder, options) => (system.read.push(folder), real.readdirSync(folder, options));
  const statSync = (file, options) => (system.stats++, real.statSync(file, options));
  return { ...real, watch, readdirSync, statSync };
});

async function watchProject(files: Files) {
  const root = makeProject(files);
  const app = new App(root, withDefaults({}), FRAMEWORKS);
  onTestFinished(() => app.dispose());
  const revisions = app.use(Revisions);
  await revisions.current();
  const at = (name: string) => path.join(root, name);
  /** Asks at once, with no turn of the event loop after the work. */
  async function changesBy(work: () => unknown, onlyCode = false) {
    const before = await revisions.current();
    work();
    const changes = await revisions.changesSince(before);
    return changes.flatMap(({ file, isCode }) => (isCode || !onlyCode ? file : [])).toSorted();
  }
  return { root, app, revisions, at, changesBy, write: (more: Files) => writeFiles(root, more) };
}

const MANY_FOLDERS = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`src/part${n}/a.ts`, '1']));

/** Lets the mask see a tree at rest: it remembers no folder that has only just changed. */
async function restMask(app: App) {
  await app.use(Revisions).current();
  await sleep(60);
  await app.redactor.quickMasker();
  await app.redactor.quickMasker();
}

beforeEach(() => void (system.limit = Infinity));

test.runIf(process.platform === 'linux')('the mask looks at no folder in which nothing was heard', async () => {
  const { app } = await watchProject(MANY_FOLDERS);
  await restMask(app);
  system.stats = 0;
  await app.redactor.quickMasker();
  expect(system.stats).toBeLessThan(5);
});

describe.each([
  ['with a watcher', Infinity],
  ['when the watches run out', 3],
  ['with no watch at all', 0],
])('%s', (_name, limit) => {
  beforeEach(() => void (system.limit = limit));

  test('an atomic save, a new folder, and a folder that is renamed, replaced or deleted', async () => {
    const { at, changesBy, write } = await watchProject({ 'src/a.ts': '1', 'src/ui/deep/b.ts': '1' });
    const save = () => (write({ 'src/.a.ts.tmp': '2' }), fs.renameSync(at('src/.a.ts.tmp'), at('src/a.ts')));
    expect(await changesBy(save)).toEqual(['src/a.ts']);
    expect(await changesBy(() => write({ 'src/new/deep/c.ts': '1' }))).toEqual(['src/new/deep/c.ts']);
    expect(await changesBy(() => write({ 'src/new/deep/c.ts': '2' }))).toEqual(['src/new/deep/c.ts']);
    const rename = () => fs.renameSync(at('src/ui'), at('lib'));
    expect(await changesBy(rename)).toEqual(['lib/deep/b.ts', 'src/ui/deep/b.ts']);
    const replace = () => (fs.rmSync(at('lib'), { recursive: true }), write({ 'lib/deep/b.ts': '2' }));
    expect(await changesBy(replace)).toEqual(['lib/deep/b.ts']);
    expect(await changesBy(() => write({ 'lib/deep/b.ts': '3' }))).toEqual(['lib/deep/b.ts']);
    expect(await changesBy(() => fs.rmSync(at('src/new'), { recursive: true }))).toEqual(['src/new/deep/c.ts']);
    expect(await changesBy(() => {})).toEqual([]);
  });

  test('among many folders, the mask knows an env file as soon as it is written', async () => {
    const { app, at, write } = await watchProject({ ...MANY_FOLDERS, '.gitignore': '.env\nlocal/\n', 'local/a/x': '' });
    const replace = () => (fs.renameSync(at('src'), at('old')), write({ 'src/part1/a.ts': '1' }));
    const cases: [file: string, before?: () => unknown, after?: () => unknown][] = [
      ['src/part1/.env'],
      ['src/part1/.env'],
      ['src/part2/.env.local'],
      ['src/part3/.env', undefined, () => app.use(Revisions).current()],
      ['src/new/deep/.env'],
      ['local/a/.env'],
      ['src/part1/.env', async () => (replace(), await app.redactor.quickMasker())],
    ];
    for (const [n, [file, before, after]] of cases.entries()) {
      await restMask(app);
      await before?.();
      const secret = `q8Zr${n}mK2vT9xLp4w`;
      expect(app.redactor.masker().text(secret)).toBe(secret);
      write({ [file]: `API_SECRET=${secret}` });
      if (after) await after();
      expect((await app.redactor.quickMasker()).text(secret), file).toBe('[REDACTED]');
    }
  });

  test('a branch switch', async () => {
    const { root, changesBy, write } = await watchProject({ 'same.ts': '1', 'src/a.ts': '1' });
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: root });
    const commit = () => (git('add', '-A'), git('commit', '-qm', 'x'));
    git('init', '-qb', 'main');
    commit();
    git('checkout', '-qb', 'other');
    write({ 'src/a.ts': '2', 'src/only/b.ts': '1' });
    commit();
    for (const branch of ['main', 'other'])
      expect(await changesBy(() => git('checkout', '-q', branch))).toEqual(['src/a.ts', 'src/only/b.ts']);
  });

  test('after any series of writes, moves and deletions, exactly the files that differ have changed', async () => {
    const { root, at, changesBy, write } = await watchProject({});
    const folder = fc.constantFrom('a', 'b', 'a/c', 'b/c', 'a/c/d');
    const step = fc.tuple(fc.constantFrom('write', 'write', 'move', 'delete'), folder, folder);
    const list = () => (fs.readdirSync(root, { recursive: true }) as string[]).filter((name) => name.endsWith('.ts'));
    const state = () =>
      new Map(list().map((name) => [name, `${fs.readFileSync(at(name), 'utf8')} ${fs.statSync(at(name)).ctimeMs}`]));
    let text = 0;
    const perform = ([action, one, other]: string[]) => {
      if (action === 'write') write({ [`${one}/file.ts`]: String(text++) });
      if (action === 'delete') fs.rmSync(at(one), { recursive: true, force: true });
      const canMove = fs.existsSync(at(one)) && !fs.existsSync(at(other)) && fs.existsSync(path.dirname(at(other)));
      if (action === 'move' && canMove && !other.startsWith(one)) fs.renameSync(at(one), at(other));
    };
    const property = fc.asyncProperty(fc.array(step, { maxLength: 6 }), async (steps) => {
      const before = state();
      const changed = await changesBy(() => steps.forEach(perform));
      const after = state();
      const names = [...new Set([...before.keys(), ...after.keys()])];
      expect(changed).toEqual(names.filter((name) => before.get(name) !== after.get(name)).toSorted());
    });
    await fc.assert(property, { seed: 14, numRuns: 60 });
  });
});

test("documents and the app's own data are not code", async () => {
  const { changesBy, write } = await watchProject({ 'package.json': '{}', artisan: '' });
  const data = `README.md src/README.md docs/guide.md db.json server/data/orders.json src/db.json app.sqlite app.sqlite-wal
    uploads/page.html public/uploads/a.js sessions/1.json storage/framework/views/a.php error.log .DS_Store next-env.d.ts`;
  const code = `.env app/api/uploads/route.ts composer.lock config/packages/twig.yaml locales/en.json package.json
    resources/views/a.blade.php src/App.vue src/pages/about.md src/prices.json src/storage/cart.ts`;
  const names = `${data} ${code}`.split(/\s+/);
  expect(await changesBy(() => write(Object.fromEntries(names.map((name) => [name, 'x']))), true)).toEqual(
    code.split(/\s+/),
  );
});

test('what git ignores is no change, until it is followed or no longer ignored', async () => {
  const { app, revisions, changesBy, write } = await watchProject({ '.gitignore': 'lab\ngen', 'lab/a.ts': '1' });
  expect(await changesBy(() => write({ 'lab/a.ts': '2', 'gen/b.ts': '1' }))).toEqual([]);
  const edits = revisions.follow(app.workspace.resolve('lab'));
  await edits();
  write({ 'lab/a.ts': '3', '.gitignore': 'lab' });
  expect((await edits()).files).toEqual(['a.ts']);
  expect(await changesBy(() => write({ 'gen/b.ts': '2' }))).toEqual(['gen/b.ts']);
});

// Elsewhere one watch covers the tree.
describe.runIf(process.platform === 'linux')('with a watch for each folder', () => {
  const watchedIn = (root: string) =>
    [...system.watched.values()].filter((one) => one.startsWith(root)).map((one) => path.relative(root, one));

  test('dependencies and built output are not watched, and an edit is known without reading a folder', async () => {
    const folders = ['src', 'node_modules/a', 'vendor/a', '.next/dev', 'dist', 'build', 'storage/logs'];
    const files = Object.fromEntries(folders.map((folder) => [`${folder}/a.js`, '1']));
    const { root, changesBy, write } = await watchProject({ ...files, artisan: '' });
    expect(watchedIn(root)).toEqual(['', 'src']);
    system.read.length = 0;
    expect(await changesBy(() => write({ 'src/a.js': '2' }))).toEqual(['src/a.js']);
    expect(system.read).toEqual([]);
  });

  test('all watches are given back once one is refused', async () => {
    system.limit = 3;
    const { root } = await watchProject({ 'a/a.ts': '', 'b/b.ts': '', 'c/c.ts': '' });
    await vi.waitFor(() => expect(watchedIn(root)).toEqual([]));
  });

  test("an edit is not lost when the system's queue of events overflows", async () => {
    const { at, changesBy, write } = await watchProject({ 'a.log': '', 'b.log': '', 'src/a.ts': '1' });
    const flood = () => {
      for (let count = 0; count < 20_000; count++) fs.utimesSync(at(count % 2 ? 'a.log' : 'b.log'), count, count);
      write({ 'src/a.ts': '2' });
    };
    expect(await changesBy(flood)).toEqual(['src/a.ts']);
  });
});

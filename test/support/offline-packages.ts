import { readFileSync } from 'node:fs';
import type { Engine } from './docker.ts';
import { makeProject, readText } from './projects.ts';
import { prepared, run } from './real-apps.ts';

// The engine has no network, so a stand-in image carries the packages that a build will install. The installers are real.

/** Builds `tag` from the image `base`, with a folder of this machine at /packages and these instructions. */
async function extend(engine: Engine, base: string, tag: string, context: string, instructions: string[]) {
  const dockerfile = makeProject({ Dockerfile: [`FROM ${base}`, 'COPY . /packages', ...instructions].join('\n') });
  await engine.docker('build', '--tag', tag, '--file', `${dockerfile}/Dockerfile`, context);
}

/** Makes `tag` an image in which `npm ci` works for the project in `root`. */
export async function withNpmPackages(engine: Engine, base: string, tag: string, root: string) {
  const manifests = ['package.json', 'package-lock.json'].map((name) => [name, readText(root, name)]);
  const folder = await prepared('npm-cache', [
    Object.fromEntries(manifests),
    ['npm', 'ci', '--ignore-scripts', '--cache', 'cache'],
    ['rm', '-r', 'node_modules'],
  ]);
  // The cache knows a package by its URL.
  const registry = await run(folder, ['npm', 'config', 'get', 'registry']);
  const settings = `ENV npm_config_cache=/packages npm_config_offline=true npm_config_registry=${registry}`;
  await extend(engine, base, tag, `${folder}/cache`, [settings]);
}

/** Makes `tag` an image whose Composer knows just the packages that are installed in `root`. */
export async function withComposerPackages(engine: Engine, base: string, tag: string, root: string) {
  const installed = JSON.parse(readFileSync(`${root}/vendor/composer/installed.json`, 'utf8')).packages;
  const packages = installed.map((one) => ({
    ...one,
    source: undefined,
    dist: { type: 'path', url: `/packages/${one.name}` },
  }));
  const config = { repositories: [{ type: 'package', package: packages }, { 'packagist.org': false }] };
  await extend(engine, base, `${tag}-packages`, `${root}/vendor`, [
    'ENV COMPOSER_MIRROR_PATH_REPOS=1 COMPOSER_HOME=/composer',
  ]);
  const home = makeProject({ 'config.json': config, Dockerfile: `FROM ${tag}-packages\nCOPY config.json /composer/` });
  await engine.docker('build', '--tag', tag, home);
}

import path from 'node:path';
import { expect } from 'vitest';
import { prepared, type Step } from './app-cache.ts';
import { userEnvironment } from './client.ts';

/** Without this, Composer runs no plugins as root, and Pest needs its own. */
export const COMPOSER_ENV = { COMPOSER_ALLOW_SUPERUSER: '1' };

const composer = (...args: string[]) => ['env', 'COMPOSER_ALLOW_SUPERUSER=1', 'composer', '--no-interaction', ...args];

/** Variables that put PHP 8.5 first (see .ci/setup/php.sh), with a Composer that is new enough for it. */
export async function php85Environment() {
  const tools = await prepared('composer', [composer('require', '--no-progress', 'composer/composer:^2.11')]);
  const folders = ['/opt/web-dev-mcp/php85/bin', path.join(tools, 'vendor/bin'), userEnvironment().PATH];
  return { ...COMPOSER_ENV, PATH: folders.join(path.delimiter) };
}

/** Packages carry a constraint (`vendor/name:^2`): without one, Composer 2.5 fails where lock files are turned off. */
const requireDev = (packages: string[]): Step[] =>
  packages.length > 0 ? [composer('require', '--dev', '--no-progress', '--with-all-dependencies', ...packages)] : [];

/** Laravel's own skeleton on SQLite, migrated, with Tinker, Pint, Sail and PHPUnit. Its npm packages are not installed. */
export function laravelApp(devPackages: string[] = []) {
  return prepared('laravel', [
    composer('create-project', '--no-progress', 'laravel/laravel:^12', '.'),
    ...requireDev(devPackages),
  ]);
}

const FRAMEWORK = 'vendor/codeigniter4/framework';

/** What codeigniter4/appstarter holds, on SQLite. It is made from the framework package, which ships the same files. */
export function codeigniterApp(devPackages: string[] = []) {
  return prepared('codeigniter', [
    {
      'composer.json': {
        name: 'example/codeigniter-app',
        type: 'project',
        require: { php: '^8.2', 'codeigniter4/framework': '^4.7' },
        'require-dev': { 'fakerphp/faker': '^1.9', 'phpunit/phpunit': '^11.5' },
        autoload: {
          'psr-4': { 'App\\': 'app/', 'Config\\': 'app/Config/' },
          'exclude-from-classmap': ['**/Database/Migrations/**'],
        },
        'autoload-dev': { 'psr-4': { 'Tests\\Support\\': 'tests/_support' } },
        scripts: { test: 'phpunit' },
      },
      '.env': [
        'CI_ENVIRONMENT = development',
        "app.baseURL = 'http://localhost:8080/'",
        'database.default.DBDriver = SQLite3',
        'database.default.database = app.sqlite\n',
      ].join('\n'),
      '.gitignore': '/vendor\n/writable\n/build\n.env\n',
    },
    composer('install', '--no-progress'),
    ['sh', '-c', `ls -d ${FRAMEWORK}/* | grep -vE '/(system|composer.*|README.*|LICENSE)$' | xargs cp -R -t .`],
    ['sed', '-i', `s#\\($systemDirectory *=\\).*#\\1 __DIR__ . '/../../${FRAMEWORK}/system';#`, 'app/Config/Paths.php'],
    ['sh', '-c', `sed -i 's#"system/Test#"${FRAMEWORK}/system/Test#' phpunit*.xml*`],
    ...requireDev(devPackages),
  ]);
}

/** One field of every type, and a record that fits them. */
export const EVERY_FIELD = [
  { name: 'title', type: 'string' },
  { name: 'body', type: 'text', nullable: true },
  { name: 'views', type: 'integer' },
  { name: 'price', type: 'decimal' },
  { name: 'published', type: 'boolean' },
  { name: 'due_on', type: 'date' },
  { name: 'seen_at', type: 'datetime', nullable: true },
  { name: 'meta', type: 'json', nullable: true },
];

const RECORD = { title: 'Tea', views: 0, price: 4.5, published: false, due_on: '2026-01-31', meta: { tags: ['a'] } };

export async function send(url: string, method = 'GET', body?: object) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body), redirect: 'manual' });
  const text = await response.text();
  return { status: response.status, json: /^[[{]/.test(text) ? JSON.parse(text) : undefined };
}

/** Creates, lists, updates and deletes a record of EVERY_FIELD, and tries input that must be refused. */
export async function expectWorkingResource(url: string, invalidStatus: number) {
  const created = await send(url, 'POST', { ...RECORD, id: 777, seen_at: '2026-01-31T10:00:00Z' });
  expect(created).toMatchObject({ status: 201, json: { ...RECORD, price: expect.anything(), body: null } });
  expect(Number(created.json.price)).toBe(4.5);
  expect(created.json.id).not.toBe(777);
  const own = `${url}/${created.json.id}`;
  const { json: list } = await send(url);
  expect(list.data ?? list).toContainEqual(created.json);

  const changes = { title: 'Coffee', published: true, meta: null };
  expect((await send(own, 'PUT', changes)).status).toBe(200);
  expect((await send(own)).json).toMatchObject({ ...changes, views: 0 });

  const faults = [
    { title: null },
    { title: ['x'] },
    { views: 'many' },
    { views: 1e12 },
    { price: {} },
    { published: 'perhaps' },
    { due_on: 'soon' },
    { meta: 'text' },
  ];
  for (const fault of faults) {
    expect((await send(url, 'POST', { ...RECORD, ...fault })).status, JSON.stringify(fault)).toBe(invalidStatus);
    expect((await send(own, 'PATCH', fault)).status, JSON.stringify(fault)).toBe(invalidStatus);
  }
  expect((await send(url, 'POST', {})).status).toBe(invalidStatus);

  expect((await send(own, 'DELETE')).status).toBeLessThan(300);
  expect((await send(own)).status).toBe(404);
}

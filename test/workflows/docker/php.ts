import { existsSync, rmSync } from 'node:fs';
import { beforeAll, expect, test, vi } from 'vitest';
import { pathWithoutPhp, type Engine } from '../../support/docker.ts';
import { codeigniterApp, laravelApp } from '../../support/php-apps.ts';
import { makeProject, placeOf, readText, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';

/** Like Sail's own image, it gives the user sail the host's id and serves on port 80. */
const SAIL_IMAGE = `FROM php
CMD sed -i "s/^sail:x:1337/sail:x:$WWWUSER/" /etc/passwd; trap exit TERM; php artisan serve --host=0.0.0.0 --port=80 & wait`;

const ROUTES = `<?php
use Illuminate\\Support\\Facades\\Route;
Route::get('/', fn () => 'Home');
Route::get('/broken', function () {
    throw new RuntimeException('Out of tea');
});
Route::view('/view', 'tea');
Route::get('/missed', fn () => DB::table('users')->where('id', 404)->delete());
`;

const FAILING_TEST = `<?php
class WhereTest extends PHPUnit\\Framework\\TestCase
{
    public function test_where(): void
    {
        $this->assertSame('host', getcwd() . ' ' . getenv('DB_DATABASE'));
    }
}
`;

export function phpTests(engine: Engine) {
  beforeAll(async () => {
    await engine.standIn('php', 'php');
    await engine.docker('build', '--tag', 'sail-8.5/app', makeProject({ Dockerfile: SAIL_IMAGE }));
  });

  test('with no PHP on the PATH, commands and tests run in the service that mounts the app', async () => {
    const backend = copyOf(await laravelApp(), { 'tests/Unit/WhereTest.php': FAILING_TEST });
    // Its command ends at once, as that of php:cli does; and its database must not become the tests' database.
    const php = {
      image: 'php',
      command: ['php', '-v'],
      volumes: ['.:/srv/shop'],
      environment: { DB_DATABASE: '/tmp/dev' },
    };
    const options = { root: backend, env: { PATH: pathWithoutPhp() } };
    const { call, attempt, root } = await engine.serveProject({ 'compose.yaml': { services: { php } } }, options);
    expect((await attempt('route_map')).text).toContain('which is not running');
    expect((await call('docker_list_containers')).data.containers).toEqual([]);

    expect((await call('artisan', { command: 'make:model', args: ['Tea'] })).data.files).toEqual([
      'app/Models/Tea.php',
    ]);
    expect((await call('get_process_logs')).text).toMatch(/make:model.*\(in the container php\)/);
    const { data } = await call('run_tests', { files: ['tests/Unit/WhereTest.php'] });
    const [{ file, line, actual }] = data.diagnostics;
    expect(`${file}:${line}`).toBe(placeOf(root, 'tests/Unit/WhereTest.php', 'assertSame'));
    expect(actual).toContain('/srv/shop :memory:');
    writeFiles(root, { 'phpunit.xml': readText(root, 'phpunit.xml').replace(/<env name="DB_.*/g, '') });
    const moved = await call('run_tests', { files: ['tests/Unit/WhereTest.php'] });
    expect(moved.data.diagnostics[0].actual).toContain(`${root}/storage/framework/testing/`);
    expect(moved.text).toContain('development database (/tmp/dev)');
    expect((await call('route_map')).data.routes).toContainEqual(
      expect.objectContaining({ path: '/', file: 'routes/web.php' }),
    );
  });

  test('start_dev_server runs Sail, and errors point into the workspace', async () => {
    const view = '<h1>Tea</h1>\n{{-- a note --}}\n<p>{{ $missing }}</p>\n';
    const root = copyOf(await laravelApp(), { 'routes/web.php': ROUTES, 'resources/views/tea.blade.php': view });
    const { call, attempt } = await engine.serveProject({}, { root });
    await call('generate_sail', { services: [] });
    expect((await call('start_dev_server')).data.url).toBe('http://localhost:80');
    expect((await call('get_process_logs')).text).toContain('sail up');
    const broken = await attempt('browser_navigate', { url: '/broken' });
    expect(broken.text).toContain(placeOf(root, 'routes/web.php', 'Out of tea'));
    expect((await attempt('browser_navigate', { url: '/view' })).text).toContain('resources/views/tea.blade.php:3');
    expect(broken.data.failedRequests[0].serverError.joinedBy).toBe('id');
    expect((await call('browser_navigate', { url: '/missed' })).text).toContain(
      `matched no row, ${placeOf(root, 'routes/web.php', '/missed')}`,
    );
    expect((await call('laravel_tinker_eval', { code: "getenv('LARAVEL_SAIL') . getcwd()" })).text).toContain(
      '1/var/www/html',
    );
    const unlink = await attempt('laravel_tinker_eval', { code: "unlink(base_path('routes/web.php'))" });
    expect(unlink.text).toContain('Refused: this would delete routes/web.php');
    expect((await attempt('artisan', { command: 'migrate:rollback' })).text).toContain('roll back 3 of 3 migrations');
    await call('stop_process');
    expect((await call('docker_list_containers')).data.containers).toEqual([]);

    rmSync(`${root}/vendor/bin/sail`);
    expect((await call('start_dev_server', { port: 8123 })).data.url).toBe('http://localhost:8123');
    expect((await call('get_process_logs')).text).toContain('docker compose up');
  });

  test('a Sail stack that the user runs is used, and is left with nothing of ours in it', async () => {
    const root = copyOf(await laravelApp());
    const { call, close } = await engine.serveProject({}, { root });
    await call('generate_sail', { services: [] });
    const sail = (...args: string[]) =>
      engine.run(['vendor/bin/sail', ...args], { cwd: root, env: { APP_PORT: '8124' } });
    await sail('up', '--detach');
    expect((await call('start_dev_server')).data.services).toMatchObject([
      { origin: 'attached', url: 'http://localhost:8124' },
    ]);
    expect((await call('browser_navigate', { url: '/up' })).text).toContain('started without a probe');
    await call('artisan', { command: 'queue:work' });
    const processes = () => sail('exec', 'laravel.test', 'ps');
    await vi.waitFor(async () => expect(await processes()).toContain('queue:work'), 60_000);
    await close();
    await vi.waitFor(async () => expect(await processes()).not.toContain('queue:work'), 60_000);
    expect((await engine.get('http://localhost:8124/up')).status).toBe(200);
    await sail('down');
  });

  test('spark and Composer run where the config says', async () => {
    const root = copyOf(await codeigniterApp());
    await run(root, ['sh', '-c', 'chmod -R a+rX . && chmod 777 . && chmod -R a+w app writable']);
    const app = {
      image: 'php',
      command: ['php', '-S', '0.0.0.0:8080', '-t', 'public'],
      init: true,
      user: 'www-data',
      ports: ['8125:8080'],
    };
    writeFiles(root, {
      'docker-compose.yml': { services: { app: { ...app, volumes: ['.:/var/www/html'] } } },
      'web-dev-mcp.config.json': { version: 1, phpRuns: 'container' },
    });
    const { call } = await engine.serveProject({}, { root });
    expect((await call('start_dev_server')).data.url).toBe('http://localhost:8125');
    const { id } = (await call('http_request', { url: '/' })).data;
    expect((await call('browser_network', { id })).text).toContain(
      placeOf(root, 'app/Controllers/Home.php', 'function index'),
    );
    await call('spark', { command: 'make:model', args: ['Tea'] });
    expect(existsSync(`${root}/app/Models/Tea.php`)).toBe(true);
    const { data } = await call('run_script', { script: 'test', args: ['--version'] });
    expect(data).toMatchObject({ exitCode: 0, container: 'app', output: expect.stringContaining('PHPUnit') });
  });
}

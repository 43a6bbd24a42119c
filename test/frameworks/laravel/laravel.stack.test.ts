import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { AGENT_ENV, connect, type Server } from '../../support/client.ts';
import { COMPOSER_ENV, EVERY_FIELD, expectWorkingResource, laravelApp, send } from '../../support/php-apps.ts';
import { edit, freePort, placeOf, readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';

const FAULTS = {
  'app/Http/Controllers/ReportController.php': `<?php

namespace App\\Http\\Controllers;

use Illuminate\\Support\\Facades\\DB;

class ReportController extends Controller
{
    public function show()
    {
        return DB::table('no_such_table')->get();
    }
}
`,
  'resources/views/components/card.blade.php': '<div>{{ $slot }}</div>\n',
  'resources/views/outer.blade.php': "<h1>Outer</h1>\n@include('inner')\n",
  'resources/views/inner.blade.php': `{{-- A comment
     of two lines --}}
<x-card title="One"
        tone="calm">
    {{ 1 + 1 }}
</x-card>
@foreach ([1] as $row)
    <p>{{ $customer->name }}</p>
@endforeach
`,
  'routes/web.php': `<?php

use App\\Http\\Controllers\\ReportController;
use Illuminate\\Support\\Facades\\Route;

Route::view('/', 'outer-home');
Route::get('/report', [ReportController::class, 'show'])->name('report');
Route::get('/view', fn () => view('outer'));
Route::get('/{any}', fn () => 'fallback')->where('any', '.*');
`,
  'resources/views/outer-home.blade.php': '<h1>Home</h1>\n',
};

let root: string;
let server: Server;
let url: string;

const tinker = async (code: string, confirm?: boolean) =>
  (await server.call('laravel_tinker_eval', { code, confirm })).data.value;

/** Writes files for the length of one test. */
function withFiles(files: Record<string, string>) {
  writeFiles(root, files);
  onTestFinished(() => Object.keys(files).forEach((name) => rmSync(path.join(root, name))));
}

beforeAll(async () => {
  root = copyOf(await laravelApp(), FAULTS);
  for (const name of ['package.json', 'vite.config.js']) rmSync(path.join(root, name));
  server = await connect({ root, env: { ...COMPOSER_ENV, ...AGENT_ENV } });
  url = (await server.call('start_dev_server', { port: await freePort() })).data.url;
});

afterAll(() => server.close());

test('detects Laravel, and lists artisan but not spark', async () => {
  const { data } = await server.call('detect_framework');
  expect(data.packages[0]).toMatchObject({
    stacks: ['laravel'],
    versions: { laravel: expect.stringMatching(/^12\./) },
  });
  const names = (await server.client.listTools()).tools.map(({ name }) => name);
  expect(names).toContain('artisan');
  expect(names).not.toContain('spark');
});

test('maps routes to the lines that answer them', async () => {
  const { data } = await server.call('route_map');
  const places = Object.fromEntries(data.routes.map((route) => [route.path, `${route.file}:${route.line}`]));
  expect(places).toMatchObject({
    '/': placeOf(root, 'routes/web.php', 'Route::view'),
    '/report': placeOf(root, 'app/Http/Controllers/ReportController.php', 'function show'),
    '/*any': placeOf(root, 'routes/web.php', '{any}'),
  });
});

describe('generators', () => {
  test('an API resource works over HTTP, and is generated only once', async () => {
    const request = { name: 'BlogPost', api: true, fields: EVERY_FIELD };
    const { data: planned } = await server.call('generate_laravel_resource', { ...request, dryRun: true });
    expect(planned.files.filter((file) => existsSync(path.join(root, file)))).toEqual(['bootstrap/app.php']);

    await server.call('generate_laravel_resource', request);
    await server.call('artisan', { command: 'migrate' });
    await server.call('artisan', { command: 'db:seed', args: ['--class=BlogPostSeeder'] });
    onTestFinished(edit(root, 'routes/web.php', "'.*'", "'(?!api).*'"));
    await expectWorkingResource(`${url}/api/blog-posts`, 422);

    const again = await server.call('generate_laravel_resource', request);
    expect([again.text, again.data.files]).toEqual([expect.stringMatching(/^Nothing changed/), []]);
    expect(await server.refusal('generate_laravel_resource', { name: 'BlogPost' })).toMatch(
      /already exists, so nothing/,
    );
  });

  test('a resource with pages works in the browser, even one named like a framework class', async () => {
    const fields = [
      { name: 'title', type: 'string' },
      { name: 'urgent', type: 'boolean' },
      { name: 'meta', type: 'json', nullable: true },
    ];
    await server.call('generate_laravel_resource', { name: 'Request', fields });
    await server.call('artisan', { command: 'migrate' });
    await server.call('browser_navigate', { url: '/requests/create' });
    const save = (values: Record<string, string>) =>
      server.call('browser_fill', {
        fields: Object.entries(values).map(([label, value]) => ({ selector: `label=${label}`, value })),
        submit: true,
      });
    await save({ Meta: '{', Title: 'Tea' });
    expect((await server.call('browser_snapshot')).text).toContain('must be a valid JSON');
    await save({ Meta: '{"a":1}', Title: 'Tea' });
    await server.call('browser_click', { selector: 'link "Edit"' });
    await save({ Title: 'Coffee' });
    expect(await tinker('App\\Models\\Request::first()->only("title", "urgent", "meta")')).toBe(
      '{"title":"Coffee","urgent":false,"meta":{"a":1}}',
    );
    await server.call('browser_click', { selector: 'button "Delete"' });
    expect(await tinker('App\\Models\\Request::count()')).toBe('0');
  });

  test('generated relations work in tinker', async () => {
    const fields = [
      { name: 'user_id', type: 'integer' },
      { name: 'notable_id', type: 'integer', nullable: true },
      { name: 'notable_type', type: 'string', nullable: true },
    ];
    await server.call('generate_laravel_resource', { name: 'Note', api: true, fields });
    await server.call('artisan', { command: 'migrate' });
    const relation = { model: 'User', relation: 'hasMany', related: 'Note', inverse: true };
    expect((await server.call('generate_eloquent_relation', relation)).data.notes).toEqual([]);
    await server.call('generate_eloquent_relation', {
      ...relation,
      relation: 'morphMany',
      name: 'mentions',
      morphName: 'notable',
    });
    const code = `$user = User::factory()->create(['name' => 'Ada']);
      $note = $user->mentions()->create(['user_id' => $user->id]);
      [$user->notes->count(), $note->user->name, $note->notable->name]`;
    expect(await tinker(code, true)).toBe('[1,"Ada","Ada"]');

    expect((await server.call('generate_eloquent_relation', relation)).text).toMatch(/^Nothing changed/);
    const pivot = await server.call('generate_eloquent_relation', {
      model: 'Note',
      relation: 'belongsToMany',
      related: 'User',
      dryRun: true,
    });
    expect(pivot.text).toContain('It needs note_user.note_id');
    expect(await server.refusal('generate_eloquent_relation', { ...relation, related: 'Noet' })).toContain(
      'Did you mean Note?',
    );
  });

  test('an API route answers', async () => {
    const request = { path: '/api/teas/:teaId/ratings', methods: ['GET', 'POST'] };
    expect((await server.call('generate_api_route', request)).data).toMatchObject({
      path: request.path,
      applied: true,
    });
    expect(await send(`${url}/api/teas/7/ratings`, 'POST', { stars: 5 })).toEqual({
      status: 201,
      json: { ok: true, teaId: '7', received: { stars: 5 } },
    });
    expect((await server.call('generate_api_route', request)).data.files).toEqual([]);
  });

  test('names that cannot be code are refused', async () => {
    expect(await server.refusal('generate_laravel_resource', { name: 'List' })).toContain('reserved word');
    expect(await server.refusal('generate_laravel_resource', { name: '../Post' })).toContain('cannot be a class name');
    const fields = [{ name: "it's", type: 'string' }];
    expect(await server.refusal('generate_laravel_resource', { name: 'Post', fields })).toContain('cannot be a column');
    expect(await server.refusal('generate_laravel_resource', { name: 'Session' })).toContain(
      'create_users_table.php already exists',
    );
  });

  test('an admin panel that is missing is explained', async () => {
    expect(await server.refusal('generate_filament_resource', { model: 'User' })).toContain('filament/filament');
    expect(await server.refusal('generate_nova_resource', { model: 'User' })).toContain('licence');
  });

  test("an admin panel's generator is judged by its files (with a stand-in for Nova)", async () => {
    withFiles({ 'vendor/laravel/nova/composer.json': '{}' });
    expect(await server.refusal('generate_nova_resource', { model: 'User' })).toContain('No resource was made');
    const command = `Artisan::command('nova:resource {name} {--model=}', function () {
      @mkdir(app_path('Nova'));
      file_put_contents(app_path("Nova/{$this->argument('name')}.php"), "<?php\\n\\n// {$this->option('model')}\\n");
    });`;
    onTestFinished(edit(root, 'routes/console.php', 'Artisan::command', `${command}\nArtisan::command`));
    expect((await server.call('generate_nova_resource', { model: 'User' })).data.files).toEqual(['app/Nova/User.php']);
    expect(readText(root, 'app/Nova/User.php')).toContain('App\\Models\\User');
    expect(await server.refusal('generate_nova_resource', { model: 'User' })).toContain('already exists');
  });
});

describe('exceptions', () => {
  test("one navigation gives a controller's exception at its line", async () => {
    const { text } = await server.attempt('browser_navigate', { url: '/report' });
    expect(text).toMatch(/QueryException: .*no such table/);
    expect(text).toContain(
      `${placeOf(root, 'app/Http/Controllers/ReportController.php', 'no_such_table')} ReportController->show`,
    );
    expect(encode(text).length, text).toBeLessThanOrEqual(250);
  });

  test("and a view's at the line of the Blade file", async () => {
    const { text } = await server.attempt('browser_navigate', { url: '/view' });
    expect(text).toContain('Undefined variable $customer');
    expect(text).toContain(placeOf(root, 'resources/views/inner.blade.php', '$customer'));
    expect(text).not.toContain('storage/framework');
  });

  test('and a syntax error from before Laravel can log', async () => {
    onTestFinished(edit(root, 'bootstrap/app.php', 'return Application', 'retrun Application'));
    const { text } = await server.attempt('browser_navigate', { url: '/' });
    expect(text).toContain('syntax error');
    expect(text).toContain(placeOf(root, 'bootstrap/app.php', 'retrun'));
  });
});

describe('artisan', () => {
  test.each(['tinker', 'db', 'key:generate', 'config:cache', 'migrate:install', '--version'])(
    'refuses %s',
    async (command) => {
      expect(await server.refusal('artisan', { command, confirm: true })).toContain('is not allowed');
    },
  );

  test.each([
    ['migrate:fresh'],
    ['migrate:f'],
    ['MIGRATE:FRESH'],
    ['db:w'],
    ['queue:fl'],
    ['migrate --force'],
    ['migrate', '--env=production'],
    ['db:seed', '--env', 'staging'],
    ['migrate:rollback', '--step=99'],
    ['make:job', 'Ping', '-f'],
  ])('asks before %s (%#)', async (command, ...args) => {
    expect(await server.refusal('artisan', { command, args })).toContain('confirm: true');
  });

  test('refuses shell syntax and paths that lead out', async () => {
    expect(await server.refusal('artisan', { command: 'about', args: ['a;b'] })).toContain('a shell could act');
    expect(await server.refusal('artisan', { command: 'make:class ../../Out' })).toContain('outside the workspace');
  });

  test('a generator that made nothing has failed, although it exits 0', async () => {
    const made = await server.call('artisan', { command: 'make:model', args: ['Kettle', '-f'] });
    onTestFinished(() => made.data.files.forEach((file) => rmSync(path.join(root, file))));
    expect(made.data.files.toSorted()).toEqual(['app/Models/Kettle.php', 'database/factories/KettleFactory.php']);
    expect(await server.refusal('artisan', { command: 'make:model Kettle' })).toContain('already exists');
  });

  test('a route list that matches nothing is empty, not a failure', async () => {
    const { data } = await server.call('artisan', { command: 'route:list', args: ['--json', '--path=nowhere'] });
    expect(data).toMatchObject({ ok: true, output: '[]' });
  });

  test('a worker runs in the background, and the status shows its jobs', async () => {
    const job = (name: string, body: string) =>
      `<?php\n\nnamespace App\\Jobs;\n\nclass ${name} implements \\Illuminate\\Contracts\\Queue\\ShouldQueue\n{\n    public function handle() { ${body} }\n}\n`;
    withFiles({
      'app/Jobs/Brew.php': job('Brew', ''),
      'app/Jobs/Spill.php': job('Spill', 'throw new \\Exception("spilt");'),
    });
    const status = async () => (await server.call('laravel_queue_status')).data;
    await tinker('dispatch(new Brew); dispatch(new Spill)', true);
    expect(await status()).toMatchObject({ connection: 'database', pending: 2, failed: 0, workers: [] });

    const { processId } = (await server.call('artisan', { command: 'queue:work' })).data;
    await expect.poll(status, { timeout: 120_000 }).toMatchObject({
      pending: 0,
      failed: 1,
      latestFailures: [{ job: 'App\\Jobs\\Spill', error: expect.stringContaining('spilt in app/Jobs/Spill.php:7') }],
      workers: [{ processId, processed: 1, failed: 1 }],
    });
    await server.call('stop_process', { processId });
    expect((await status()).workers).toEqual([]);
  });
});

describe('checks', () => {
  test('a failing test, a syntax error and a style fault are diagnostics', async () => {
    withFiles({
      'tests/Feature/TeaTest.php': `<?php

namespace Tests\\Feature;

use Tests\\TestCase;

class TeaTest extends TestCase
{
    public function test_name(): void
    {
        $this->assertSame('green', 'black');
    }

    public function test_page(): void
    {
        $this->get('/view')->assertOk();
    }
}
`,
      'app/Broken.php': '<?php\n\n$tea = 1\n$cup = 2;\n',
      'app/Untidy.php': '<?php\n\n$tidy = 1;\n$untidy=array(1);\n',
    });
    const { data } = await server.call('run_project_checks');
    const found = (file: string, line: number, more: object) => expect.objectContaining({ file, line, ...more });
    expect(data.tests).toEqual({ passed: 2, failed: 2, skipped: 0 });
    expect(data.diagnostics).toContainEqual(
      found('tests/Feature/TeaTest.php', 11, { expected: "'green'", actual: "'black'" }),
    );
    expect(data.diagnostics).toContainEqual(
      found('resources/views/inner.blade.php', 8, { test: 'TeaTest > test_page' }),
    );
    expect(data.diagnostics).toContainEqual(found('app/Broken.php', 4, { source: 'php' }));
    expect(data.diagnostics).toContainEqual(found('app/Untidy.php', 4, { source: 'pint' }));
    // What the generators wrote is in Laravel's style.
    const untidy = data.diagnostics.filter(({ source }) => source === 'pint').map(({ file }) => file);
    expect(untidy.filter((file) => !/Broken|Untidy/.test(file))).toEqual([]);

    expect((await server.call('run_phpunit', { filter: 'test_name' })).data.tests).toMatchObject({
      passed: 0,
      failed: 1,
    });
    await server.call('run_format', { files: ['app/Untidy.php'], fix: true });
    expect(readText(root, 'app/Untidy.php')).toContain('$untidy = [1];');
  });

  test('the build finds a syntax error in a Blade file', async () => {
    withFiles({
      'resources/views/broken.blade.php': '{{-- one\ntwo --}}\n<p>{{ 1 }}</p>\n<p>{{ $tea->name( ; }}</p>\n',
    });
    const { data } = await server.call('build_project');
    expect(data.diagnostics).toMatchObject([{ file: 'resources/views/broken.blade.php', line: 4 }]);
  });

  test('Pest and PHPStan', async () => {
    const files = {
      'tests/Unit/TeaTest.php':
        "<?php\n\nit('steeps', function () {\n    expect('green')->toBe('black');\n});\n\nit('counts', fn () => expect(2)->toBe(3));\n",
      'app/Tea.php': '<?php\n\nnamespace App;\n\nfunction steep(): int\n{\n    return "long";\n}\n',
      'phpstan.neon': 'parameters:\n  level: 5\n  paths: [app/Tea.php]\n',
    };
    const app = copyOf(await laravelApp(['pestphp/pest:^3', 'phpstan/phpstan:^2']), files);
    const { call } = await serveProject({}, { root: app });
    expect((await call('run_pest', { files: ['tests/Unit'] })).data.diagnostics).toMatchObject([
      { file: 'tests/Unit/TeaTest.php', line: 4, test: 'TeaTest > it steeps', expected: "'black'", actual: "'green'" },
      { file: 'tests/Unit/TeaTest.php', line: 7, expected: '3', actual: '2' },
    ]);
    const { data } = await call('run_project_checks', { checks: ['typecheck'] });
    expect(data.diagnostics).toMatchObject([{ file: 'app/Tea.php', line: 7, code: 'return.type' }]);
  });
});

describe('a row in the development database survives', () => {
  const count = () => tinker("User::where('name', 'Keep')->count()");
  beforeAll(() => tinker("User::factory()->create(['name' => 'Keep'])", true));

  test.each([
    'User::query()->delete()',
    'User::truncate(); exit;',
    'DB::transaction(fn () => User::query()->delete())',
    'User::query()->delete(); DB::commit();',
    'User::query()->delete(); DB::unprepared("commit");',
    'DB::rollBack(); User::query()->delete();',
    'DB::purge(); User::query()->delete();',
    'Schema::drop("users")',
    'Artisan::call("migrate:fresh")',
  ])('unconfirmed tinker: %s', async (code) => {
    expect((await server.attempt('laravel_tinker_eval', { code })).text).toContain('confirm: true');
    expect(await count()).toBe('1');
  });

  test('and tinker starts no program, and ends an endless loop', async () => {
    expect(await server.refusal('laravel_tinker_eval', { code: 'exec("true")' })).toContain('start a program');
    expect(await server.refusal('laravel_tinker_eval', { code: 'while (true);', timeoutMs: 500 })).toContain(
      'timed out',
    );
  });

  test('a build, and tests that refresh the database under a cached config or without a database of their own', async () => {
    withFiles({
      'tests/Feature/RefreshTest.php': `<?php
class RefreshTest extends Tests\\TestCase {
    use Illuminate\\Foundation\\Testing\\RefreshDatabase;
    public function test_empty(): void { $this->assertDatabaseCount('users', 0); }
}`,
    });
    expect((await server.call('build_project')).data.ok).toBe(true);
    expect(await server.refusal('build_project', { production: true })).toContain('remove the dev packages');
    await run(root, ['php', 'artisan', 'config:cache']);
    expect((await server.call('run_tests', { filter: 'test_empty' })).data.ok).toBe(true);
    await server.call('artisan', { command: 'config:clear' });

    const line = '<env name="DB_DATABASE" value=":memory:"/>';
    onTestFinished(edit(root, 'phpunit.xml', line, `<!-- ${line} -->`));
    expect((await server.call('run_tests', { filter: 'test_empty' })).text).toMatch(/^PASS[^]*given a temporary copy/);
    expect(await count()).toBe('1');
  });

  test('but not a confirmed migrate:fresh', async () => {
    await server.call('artisan', { command: 'migrate:f', confirm: true });
    expect(await count()).toBe('0');
  });
});

test('a production build drops the dev packages, fills the caches, and says how to undo it', async () => {
  const { call, root: app } = await serveProject({}, { root: copyOf(await laravelApp()), env: COMPOSER_ENV });
  const { text } = await call('build_project', { production: true, confirm: true, target: 'backend' });
  expect(text).toMatch(/^PASS[^]*To undo/);
  const present = () =>
    ['vendor/phpunit/phpunit', 'bootstrap/cache/config.php'].map((name) => existsSync(path.join(app, name)));
  expect(present()).toEqual([false, true]);

  await call('run_install', { target: 'backend' });
  await call('artisan', { command: 'config:clear' });
  expect(present()).toEqual([true, false]);
});

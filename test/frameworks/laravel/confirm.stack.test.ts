import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { COMPOSER_ENV, laravelApp } from '../../support/php-apps.ts';
import { readText, writeFiles } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';

const UPLOAD = 'storage/app/private/avatar.txt';

const FILES = {
  [UPLOAD]: 'face',
  'app/Models/Member.php': `<?php
namespace App\\Models;
class Member extends \\Illuminate\\Database\\Eloquent\\Model {
    protected $table = 'users';
    protected static function booted() { static::deleting(fn () => \\Storage::delete('avatar.txt')); }
    public static function wipe() { (new \\PDO('sqlite:' . database_path('database.sqlite')))->exec('delete from users'); }
}`,
  'app/Jobs/Brew.php': `<?php
namespace App\\Jobs;
class Brew implements \\Illuminate\\Contracts\\Queue\\ShouldQueue {
    use \\Illuminate\\Foundation\\Queue\\Queueable;
    public function handle() {}
}`,
  'app/Notifications/Ready.php': `<?php
namespace App\\Notifications;
class Ready extends \\Illuminate\\Notifications\\Notification { public function via() { return ['mail']; } }`,
  'app/Console/Commands/Purge.php': `<?php
namespace App\\Console\\Commands;
class Purge extends \\Illuminate\\Console\\Command {
    protected $signature = 'app:purge-users';
    protected $aliases = ['app:tidy'];
    public function handle() { \\DB::table('users')->delete(); }
}`,
  'resources/views/hello.blade.php': 'Hello {{ $name }}',
  Makefile:
    'ARTISAN = php artisan\nreset:\n\tphp artisan --no-ansi migrate:fre --seed\nup:\n\tphp artisan migrate --force\nwipe:\n\t$(ARTISAN) db:wipe\n',
};

let root: string;
let server: Server;
let calls = 0;
const outside = createServer((socket) => {
  calls++;
  socket.destroy();
});

const tinker = async (code: string, confirm?: boolean) =>
  (await server.call('laravel_tinker_eval', { code, confirm })).data.value;

const database = () =>
  createHash('sha1')
    .update(readFileSync(path.join(root, 'database/database.sqlite')))
    .digest('hex');

function withFiles(files: Record<string, string>) {
  writeFiles(root, files);
  onTestFinished(() => Object.keys(files).forEach((name) => rmSync(path.join(root, name))));
}

beforeAll(async () => {
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  root = copyOf(await laravelApp(), FILES);
  const env = { ...COMPOSER_ENV, OUTSIDE: `127.0.0.1:${outside.address().port}` };
  server = await connect({ root, env, flags: ['--allow-artisan', 'app:*,model:prune'] });
  const setUp = `User::factory()->create(['name' => 'Keep']);
    foreach (['database', 'file'] as $store) Cache::store($store)->put('tea', 'green');
    Carbon\\Carbon::setTestNow(now()->subDay());
    foreach (['database', 'file'] as $store) Cache::store($store)->put('old', 1, 5);`;
  await tinker(setUp, true);
});

afterAll(async () => {
  outside.close();
  await server.close();
});

describe('tinker without confirm', () => {
  test.each([
    ['Member::first()->delete()', 'delete a record of App\\Models\\Member'],
    ['User::first()->updateQuietly(["name" => "x"])', 'write to the database (update'],
    ['DB::select("with old as (select 1) delete from users")', 'write to the database'],
    ['DB::getPdo()->exec("delete from users")', 'write to the database'],
    ['app("db.factory")->make(config("database.connections.sqlite"))->getPdo()->exec("delete from users")', 'database'],
    ['Member::wipe()', 'app/Models/Member.php:6'],
    ['new SQLite3(database_path("database.sqlite"))', 'SQLite3'],
    ['Storage::delete("avatar.txt")', `delete ${UPLOAD}`],
    [`file_put_contents("${UPLOAD}", "")`, `write ${UPLOAD}`],
    [`rename("${UPLOAD}", storage_path("framework/views/x"))`, 'move'],
    ['Cache::forget("tea")', 'cache'],
    ['Cache::store("file")->increment("tea")', 'storage/framework/cache'],
    ['Mail::raw("Hi", fn ($mail) => $mail->to("a@example.test"))', 'send a mail'],
    ['User::first()->notify(new Ready)', 'send a notification'],
    ['Brew::dispatch()', 'job App\\Jobs\\Brew'],
    ['Brew::dispatchSync()', 'job App\\Jobs\\Brew'],
    ['Http::post("http://" . env("OUTSIDE"))', 'outgoing call'],
    ['file_get_contents("http://" . env("OUTSIDE"))', 'outgoing call'],
    ['stream_socket_client("tcp://" . env("OUTSIDE"))', 'outgoing call'],
    [`Process::run(["rm", "${UPLOAD}"])`, 'start a program'],
  ])('refuses %s, even where the code catches everything', async (step, cause) => {
    const before = database();
    const text = await server.refusal('laravel_tinker_eval', { code: `try { ${step}; } catch (Throwable) {} "done"` });
    expect(text).toMatch(/^Refused: this would .*confirm: true/);
    expect(text).toContain(cause);
    expect([database(), readText(root, UPLOAD), calls]).toEqual([before, 'face', 0]);
  });

  test('reads: queries, config, caches with an expired entry, files, views and commands; and it may log', async () => {
    const before = database();
    const code = `Log::info('looked'); Log::channel('daily')->info('looked'); [
      DB::transaction(fn () => User::where('name', '!=', 'delete; into')->value('name')),
      DB::getPdo()->query('select count(*) from users')->fetchColumn(),
      Schema::hasColumn('users', 'email'), config('app.name'), Storage::get('avatar.txt'),
      ...array_map(fn ($store) => Cache::store($store)->get('old') ?? Cache::store($store)->get('tea'), ['database', 'file']),
      Cache::store('array')->remember('a', 5, fn () => 2), view('hello', ['name' => 'Ada'])->render(), Blade::render('{{ 3 }}'),
      Artisan::call('route:list'), count(File::allFiles(app_path('Jobs'))), Facades\\App\\Jobs\\Brew::handle(),
      count(DB::pretend(fn () => User::query()->delete())), User::count(),
    ]`;
    const values = ['Keep', 1, true, 'Laravel', 'face', 'green', 'green', 2, 'Hello Ada', '3', 0, 1, null, 1, 1];
    expect(JSON.parse(await tinker(code))).toEqual(values);
    expect(readText(root, 'storage/logs/laravel.log')).toContain('looked');
    expect(database()).toBe(before);
  });
});

describe('a command that deletes data needs confirm', () => {
  const migration = (up: string) => `<?php
return new class extends Illuminate\\Database\\Migrations\\Migration {
    public function up(): void { ${up} }
    public function down(): void { Schema::dropIfExists('urns'); }
};`;

  test.each([
    ['migrate:rollback', /roll back 3 of 3 migrations \(.*create_users_table/],
    ['migrate:ro --step=1', /roll back 1 of 3 migrations \(\w+create_jobs_table\)/],
    ['queue:prune-b', /job batches/],
    ['queue:forget 1', /a failed job/],
    ['model:prune', /model:prune/],
    ['app:pu', /app:purge-users/],
    ['app:tidy', /app:purge-users/],
  ])('%s', async (command, cause) => {
    expect(await server.refusal('artisan', { command })).toMatch(cause);
  });

  test.each([
    "Schema::table('users', fn ($table) => $table->dropColumn('name'));",
    "if (Schema::hasTable('users')) Schema::drop('users');",
    "DB::statement('DELETE FROM users');",
    "Schema::rename('users', 'old'); Schema::drop('old');",
  ])('a pending migration with %s, through a script too', async (up) => {
    withFiles({ 'database/migrations/2999_01_01_000000_slim.php': migration(up) });
    expect(await server.refusal('artisan', { command: 'migrate' })).toMatch(/would delete data: .*_slim.php:3/);
    expect(await server.refusal('run_script', { script: 'up' })).toContain('_slim.php:3');
  });

  test('a seeder that empties a table, and a script that starts afresh', async () => {
    withFiles({
      'database/seeders/AllSeeder.php': '<?php class AllSeeder { function run() { $this->call(Wipe::class); } }',
      'database/seeders/Wipe.php': '<?php class Wipe { function run() { User::truncate(); } }',
    });
    expect(await server.refusal('artisan', { command: 'db:seed --class AllSeeder' })).toContain('Wipe.php:1');
    expect(await server.refusal('run_script', { script: 'reset' })).toContain('migrate:fresh, which drops every table');
    expect(await server.refusal('run_script', { script: 'wipe' })).toContain('db:wipe, which drops');
  });

  test('but not one that loses nothing; and confirm goes ahead', async () => {
    const up =
      "Schema::dropIfExists('urns'); Schema::drop('failed_jobs'); Schema::create('urns', fn ($t) => $t->id());";
    withFiles({ 'database/migrations/2999_01_01_000000_urns.php': migration(up) });
    for (const command of ['migrate', 'migrate:rollback --pretend', 'view:clear'])
      await server.call('artisan', { command });
    await server.call('artisan', { command: 'migrate:rollback', confirm: true });
    expect(await tinker('[Schema::hasTable("urns"), Member::first()->delete()]', true)).toBe('[false,true]');
    expect(existsSync(path.join(root, UPLOAD))).toBe(false);
  });
});

import { expect, test } from 'vitest';
import { laravelApp } from '../../support/php-apps.ts';
import { freePort, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';

const ROUTES = `<?php

use Illuminate\\Support\\Facades\\{DB, Route};

Route::view('/', 'home');
Route::get('/inbox', function () {
    DB::table('notes')->update(['title' => 'Seen']);

    return view('home');
});
Route::get('/notes/{id}/frob', fn ($id) => app('frobber')->frob($id));
Route::get('/overview', fn () => view('home'))->name('logout');
`;

test("check_routes opens a Laravel resource's pages, and none of its actions", async () => {
  const root = copyOf(await laravelApp(), {
    'routes/web.php': ROUTES,
    'resources/views/home.blade.php': '<h1>Home</h1><a href="/notes/1/frob">More</a>',
  });
  const server = await serveProject({}, { root });
  await server.call('generate_laravel_resource', { name: 'Note', fields: [{ name: 'title', type: 'string' }] });
  await server.call('artisan', { command: 'migrate' });
  await server.call('laravel_tinker_eval', { code: 'App\\Models\\Note::create(["title" => "Tea"])', confirm: true });
  await server.call('start_dev_server', { target: 'backend', port: await freePort() });
  const { data } = await server.call('check_routes');
  const paths = (routes) => routes.map(({ path }) => path).toSorted();
  expect(paths(data.routes)).toEqual(['/', '/notes', '/notes/1', '/notes/1/edit', '/notes/create']);
  expect(paths(data.skipped)).toEqual(['/inbox', '/notes/1/frob', '/overview']);
});

import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { symfonyApp, symfonyBundles } from '../../support/backend-apps.ts';
import { freePort } from '../../support/files.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { play } from './play.ts';
import type { Scene } from './setting.ts';

/** The errors after these pages were asked for. PHP serves one at a time, so each has ended before the next. */
async function errorsAfter({ call }: Scene, paths: string[], log?: string) {
  const { url } = (await call('start_dev_server', { target: 'backend', port: await freePort() })).data;
  if (log) await call('attach_log', { path: log });
  for (const path of [...paths, '/robots.txt']) await fetch(url + path);
  const { errors } = (await call('get_errors')).data;
  return errors.map(({ file, line, message }) => (file ? `${file}:${line} ${message}` : message)).toSorted();
}

play([
  {
    name: "Laravel with Monolog's JsonFormatter",
    app: () => laravelApp(),
    startsNoServer: true,
    files: {
      'package.json': {},
      'config/logging.php': String.raw`<?php return ['default' => 'json', 'channels' => ['json' => [
        'driver' => 'single', 'path' => storage_path('logs/laravel.log'),
        'formatter' => Monolog\Formatter\JsonFormatter::class, 'formatter_with' => ['includeStacktraces' => true],
      ]]];`,
      'resources/views/total.blade.php': '{{-- a\nb --}}\n<p>{{ $total }}</p>\n',
      'routes/web.php': `<?php
Route::get('/', fn () => 'home');
Route::get('/query', fn () => DB::table('nowhere')->get());
Route::get('/view', fn () => view('total'));
`,
    },
    situations: {
      async "a library's exception is at the app's line, and a view's at its own"(scene) {
        const [view, query, ...others] = await errorsAfter(scene, ['/query', '/view']);
        assert.equal(view, 'resources/views/total.blade.php:3 ErrorException: Undefined variable $total');
        assert.match(query, /^routes\/web\.php:3 QueryException: .*no such table: nowhere/);
        assert.deepEqual(others, []);
      },
    },
  },
  {
    name: "Symfony with Monolog's JsonFormatter",
    app: symfonyApp,
    startsNoServer: true,
    files: {
      'config/bundles.php': symfonyBundles(String.raw`Symfony\Bundle\MonologBundle\MonologBundle`),
      'config/packages/monolog.yaml':
        "monolog: { handlers: { main: { type: stream, path: '%kernel.logs_dir%/dev.log', formatter: monolog.formatter.json } } }\n",
      'public/robots.txt': '',
      'var/log/dev.log': '',
      'src/Controller/PayController.php': String.raw`<?php namespace App\Controller;
class PayController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    #[\Symfony\Component\Routing\Attribute\Route('/pay')]
    public function pay(\Psr\Log\LoggerInterface $logger) {
        $logger->error('No stock');
        throw new \RuntimeException('The cart is gone');
    }
}`,
    },
    situations: {
      async 'its file gives each error once, and no 404'(scene) {
        assert.deepEqual(await errorsAfter(scene, ['/pay', '/missing'], 'var/log/dev.log'), [
          'No stock',
          'src/Controller/PayController.php:6 RuntimeException: The cart is gone',
        ]);
        // The server's own output tells of them too, so the file is also read alone.
        copyFileSync(join(scene.root, 'var/log/dev.log'), join(scene.root, 'copy.log'));
        const { text } = await scene.call('attach_log', { path: 'copy.log' });
        assert.match(text, /No stock[^]*The cart is gone\s+src\/Controller\/PayController\.php:6/);
        assert.doesNotMatch(text, /No route found/);
      },
    },
  },
]);

import type { Command } from '../../../../core/runner/command.ts';
import { artisanCommand } from '../../../../frameworks/laravel/artisan.ts';
import { bootCode, UNCACHED } from '../../../../frameworks/laravel/boot.ts';
import { assertInstalled } from '../../../../frameworks/php/framework-app.ts';
import type { Checker } from '../../../../project/abilities/checker.ts';
import { composerCommand } from '../../../../project/ecosystems/composer.ts';
import type { Package } from '../../../../project/package.ts';
import { readSyntax, syntaxCommand } from './syntax.ts';

const CACHES = ['config', 'route', 'view'];

/** Boots the app and compiles its templates in memory, so that no cache is left to change how it runs. */
function laravelCode(pkg: Package): string {
  return String.raw`
    try {
      ${bootCode(pkg)}
      foreach ($templates as $file) {
        try {
          $check($file, $app['blade.compiler']->compileString(file_get_contents($file)), true);
        } catch (Throwable $error) {
          $report(['file' => $file, 'message' => $error->getMessage()]);
        }
      }
    } catch (Throwable $error) {
      $message = get_class($error) . ': ' . $error->getMessage();
      $report(['file' => $error->getFile(), 'line' => $error->getLine(), 'message' => $message, 'trace' => $error->getTraceAsString()]);
    }`;
}

function productionCommands(pkg: Package): Command[] {
  const caches = pkg.uses('laravel')
    ? CACHES.map((cache) => artisanCommand(pkg, { command: `${cache}:cache`, args: [] }))
    : [];
  return [composerCommand(pkg, 'install', ['--no-dev', '--optimize-autoloader', '--no-progress']), ...caches];
}

export const phpBuild: Checker = {
  name: 'php',
  kind: 'build',
  ecosystem: 'composer',
  // A project's own build script knows better.
  applies: (pkg) =>
    pkg.has('composer.json') &&
    !pkg.scripts().some(({ name, ecosystem }) => name === 'build' && ecosystem === 'composer'),
  plan(context) {
    const { pkg, production } = context;
    const isLaravel = pkg.uses('laravel');
    const check = syntaxCommand({ ...context, files: [] }, isLaravel ? laravelCode(pkg) : '', UNCACHED);
    if (isLaravel) assertInstalled(pkg);
    const undo = isLaravel ? `, and artisan ${CACHES.map((cache) => `${cache}:clear`).join(', ')}` : '';
    return {
      label: production ? 'PHP for production' : isLaravel ? 'PHP syntax, boot and Blade' : 'PHP syntax',
      commands: [check, ...(production ? productionCommands(pkg) : [])],
      readsStdout: true,
      read: (outcome) => readSyntax(pkg, outcome),
      ...(production && {
        confirm: `remove the dev packages of ${pkg.name}${isLaravel ? ' and cache its config, routes and views, so that edits to .env and routes no longer count' : ''}`,
        notes: [`To undo the production build: run_install${undo}.`],
      }),
    };
  },
};

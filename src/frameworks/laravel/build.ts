import type { Checker } from '../../project/abilities/checker.ts';
import type { Package } from '../../project/package.ts';
import { phpBuild, productionInstall } from '../../workflows/checks/checkers/php/build.ts';
import { syntaxCommand, readSyntax } from '../../workflows/checks/checkers/php/syntax.ts';
import { assertInstalled } from '../php/framework-app.ts';
import { artisanCommand } from './artisan.ts';
import { bladeLine } from './blade-lines.ts';
import { bootCode, UNCACHED } from './boot.ts';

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

const laravelBuild: Checker = {
  ...phpBuild,
  applies: (pkg) => phpBuild.applies(pkg) && pkg.uses('laravel'),
  replaces: [phpBuild],
  plan(context) {
    const { pkg, production } = context;
    const check = syntaxCommand({ ...context, files: [] }, laravelCode(pkg), UNCACHED);
    assertInstalled(pkg);
    const caches = CACHES.map((cache) => artisanCommand(pkg, { command: `${cache}:cache`, args: [] }));
    const clears = CACHES.map((cache) => `${cache}:clear`).join(', ');
    return {
      label: production ? 'PHP for production' : 'PHP syntax, boot and Blade',
      commands: [check, ...(production ? [productionInstall(pkg), ...caches] : [])],
      readsStdout: true,
      read: (outcome) => readSyntax(outcome, (file, compiled, line) => bladeLine(pkg.text(file) ?? '', compiled, line)),
      ...(production && {
        confirm: `remove the dev packages of ${pkg.name} and cache its config, routes and views, so that edits to .env and routes no longer count`,
        notes: [`To undo the production build: run_install, and artisan ${clears}.`],
      }),
    };
  },
};

export default [laravelBuild];

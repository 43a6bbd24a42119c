import type { Package } from '../../project/package.ts';
import { inVendor } from '../../project/php/composer-packages.ts';
import { phpString } from '../../project/php/php.ts';

export function autoloadCode(pkg: Package): string {
  return `$loader = require ${phpString(`./${inVendor(pkg, 'autoload.php')}`)};`;
}

/** PHP that boots the app as artisan does, and leaves it in `$app`. */
export function bootCode(pkg: Package): string {
  return String.raw`${autoloadCode(pkg)}
    $app = require './bootstrap/app.php';
    $app->make(Illuminate\Contracts\Console\Kernel::class)->bootstrap();`;
}

/** Points Laravel at cache files that do not exist, so that it reads the config and routes as they are now. */
export const UNCACHED = {
  APP_CONFIG_CACHE: 'bootstrap/cache/uncached-config.php',
  APP_ROUTES_CACHE: 'bootstrap/cache/uncached-routes.php',
  APP_EVENTS_CACHE: 'bootstrap/cache/uncached-events.php',
};

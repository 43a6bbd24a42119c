import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { phpRecipe } from '../php/image.ts';

export default function laravelRecipe(pkg: Package): Recipe {
  return phpRecipe(pkg, {
    stack: 'laravel',
    env: 'APP_ENV=production LOG_CHANNEL=stderr',
    extensions: ['bcmath', 'intl', 'pcntl', 'pdo_mysql', 'pdo_pgsql'],
    ignore: [
      'bootstrap/cache/*.php',
      'public/hot',
      'public/storage',
      'storage/app/*/*',
      'storage/framework/*/*',
      'storage/logs/*',
    ],
    notes: ['It needs APP_KEY in its environment, and then php artisan migrate --force.'],
    service: {
      environment: () => ({ LOG_CHANNEL: 'stderr' }),
      database: ({ engine, port, name, password }) => ({
        DB_CONNECTION: engine === 'postgres' ? 'pgsql' : 'mysql',
        DB_HOST: engine,
        DB_PORT: port,
        DB_DATABASE: name,
        DB_USERNAME: name,
        DB_PASSWORD: password,
      }),
      redis: { REDIS_HOST: 'redis' },
    },
  });
}

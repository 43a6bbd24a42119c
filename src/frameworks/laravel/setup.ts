import { randomBytes } from 'node:crypto';
import type { AppSetup } from '../../project/abilities/setup.ts';
import { phpCommand } from '../../project/php/php.ts';

const DRIVERS = ['CACHE_STORE', 'CACHE_DRIVER', 'SESSION_DRIVER', 'QUEUE_CONNECTION'];

const setup: AppSetup = {
  applies: (pkg) => pkg.uses('laravel'),
  env(pkg) {
    const bytes = /['"]cipher['"].*aes-128/i.test(pkg.text('config/app.php') ?? '') ? 16 : 32;
    // What `key:generate` writes, which would replace a key that is there.
    return { files: ['.env'], requiredKeys: { APP_KEY: () => `base64:${randomBytes(bytes).toString('base64')}` } };
  },
  servers(variables) {
    const { REDIS_URL, REDIS_HOST: host = '127.0.0.1', REDIS_PORT: port, REDIS_PASSWORD: password } = variables;
    if (REDIS_URL || !DRIVERS.some((name) => variables[name] === 'redis')) return [];
    return [{ kind: 'redis', host, port, login: { host, password: password === 'null' ? undefined : password } }];
  },
  needsSqliteFile: true,
  bookkeeping: /^(?:sessions|cache|cache_locks)$/,
  migrate: (pkg) => ({ command: phpCommand(pkg, ['artisan', 'migrate', '--force']) }),
  seed: (pkg) =>
    pkg.has('database/seeders/DatabaseSeeder.php') ? phpCommand(pkg, ['artisan', 'db:seed', '--force']) : undefined,
};

export default [setup];

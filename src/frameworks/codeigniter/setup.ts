import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { entriesOf } from '../../core/files.ts';
import type { AppSetup } from '../../project/abilities/setup.ts';
import { phpCommand } from '../../project/php/php.ts';

const setup: AppSetup = {
  applies: (pkg) => pkg.uses('codeigniter'),
  env: (pkg) => ({
    example: 'env',
    files: ['.env'],
    initial: {
      // Without it the app runs as in production, and hides its errors.
      CI_ENVIRONMENT: () => 'development',
      // A key in .env would take the place of one in the config.
      ...(!/\$key *= *['"][^'"]/.test(pkg.text('app/Config/Encryption.php') ?? '') && {
        'encryption.key': () => `hex2bin:${randomBytes(32).toString('hex')}`,
      }),
    },
  }),
  migrate: (pkg) => ({ command: phpCommand(pkg, ['spark', 'migrate', '--all']) }),
  /** It has no main seeder, so one must stand alone or be named as that. */
  seed(pkg) {
    const files = entriesOf(path.join(pkg.dir.absolute, 'app/Database/Seeds'));
    const names = files.flatMap(({ name }) => /^(\w+)\.php$/.exec(name)?.[1] ?? []);
    const main = names.length === 1 ? names[0] : names.find((name) => /^(?:Database|Main|All)Seeder$/.test(name));
    return main === undefined ? undefined : phpCommand(pkg, ['spark', 'db:seed', main]);
  },
};

export default [setup];

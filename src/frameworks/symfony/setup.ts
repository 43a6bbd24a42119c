import path from 'node:path';
import { entriesOf } from '../../core/files.ts';
import type { Command } from '../../core/runner/command.ts';
import type { AppSetup } from '../../project/abilities/setup.ts';
import type { Package } from '../../project/package.ts';
import { isInstalled } from '../../project/php/composer-packages.ts';
import { phpCommand } from '../../project/php/php.ts';

const consoleCommand = (pkg: Package, ...args: string[]): Command =>
  phpCommand(pkg, ['bin/console', ...args, '--no-interaction']);

const setup: AppSetup = {
  applies: (pkg) => pkg.uses('symfony'),
  env: () => ({ files: ['.env', '.env.local', '.env.dev', '.env.dev.local'], secretsFile: '.env.local' }),
  migrate(pkg, { isEmpty, hasMigrations }) {
    if (hasMigrations) return { command: consoleCommand(pkg, 'doctrine:migrations:migrate') };
    const hasEntities = entriesOf(path.join(pkg.dir.absolute, 'src/Entity')).some(({ name }) => !name.startsWith('.'));
    return isEmpty && hasEntities ? { command: consoleCommand(pkg, 'doctrine:schema:create') } : undefined;
  },
  // Without --append, it empties every table first.
  seed: (pkg) =>
    isInstalled(pkg, 'doctrine/doctrine-fixtures-bundle')
      ? consoleCommand(pkg, 'doctrine:fixtures:load', '--append')
      : undefined,
};

export default [setup];

import { sourceFiles } from '../../core/source-files.ts';
import type { AppSetup } from '../../project/abilities/setup.ts';
import { pythonCommand } from '../../project/ecosystems/python.ts';

/** Django has no seeder, so projects add a command. Their fixtures are as often the tests'. */
const SEED_COMMAND = /(?:^|\/)management\/commands\/((?:seed|populate)(?:_?(?:db|data|database))?)\.py$/;

const setup: AppSetup = {
  applies: (pkg) => pkg.uses('django'),
  env: () => ({ ownKeys: /^DJANGO_SECRET(?:_KEY)?$/ }),
  bookkeeping: /^(?:auth_permission|django_(?:content_type|session|site))$/,
  migrate: (pkg, { hasMigrations }) =>
    hasMigrations ? { command: pythonCommand(pkg, ['manage.py', 'migrate', '--noinput']) } : undefined,
  seed(pkg) {
    const name = [...sourceFiles(pkg.workspace, pkg.dir)].map((file) => SEED_COMMAND.exec(file)?.[1]).find(Boolean);
    return name === undefined ? undefined : pythonCommand(pkg, ['manage.py', name]);
  },
};

export default [setup];

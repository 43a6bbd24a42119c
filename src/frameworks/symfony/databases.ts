import type { AppDatabases } from '../../project/abilities/databases.ts';
import { migrationFiles } from '../../workflows/database/migration-files.ts';
import { symfonyDatabases } from './test-databases.ts';

const databases: AppDatabases = {
  applies: (pkg) => symfonyDatabases.applies(pkg),
  connections: (context) => symfonyDatabases.ofDevelopment(context),
  migrations: ({ pkg }, { isDefault }) =>
    isDefault
      ? migrationFiles(pkg, {
          folder: 'migrations',
          named: /^(Version\w+)\.php$/,
          table: 'migration_versions',
          ran: (ledger) => ledger.map(({ version }) => version?.split('\\').at(-1)),
        })
      : [],
};

export default [databases];

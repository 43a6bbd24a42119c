import type { AppDatabases } from '../../project/abilities/databases.ts';
import { migrationFiles } from '../../workflows/database/migration-files.ts';
import { codeigniterDatabases } from './test-databases.ts';

const databases: AppDatabases = {
  applies: (pkg) => codeigniterDatabases.applies(pkg),
  connections: (context) => codeigniterDatabases.ofDevelopment(context),
  migrations: ({ pkg }, { isDefault }) =>
    isDefault
      ? migrationFiles(pkg, {
          folder: 'app/Database/Migrations',
          named: /^(\d{4}[_-]?\d\d[_-]?\d\d[_-]?\d{6})_\w+\.php$/,
          table: 'migrations',
          ran: (ledger) => ledger.map(({ version }) => version),
        })
      : [],
};

export default [databases];

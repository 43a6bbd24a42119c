import type { AppDatabases } from '../../project/abilities/databases.ts';
import { migrationFiles } from '../../workflows/database/migration-files.ts';
import { laravelDatabases } from './test-isolation.ts';

const databases: AppDatabases = {
  applies: (pkg) => laravelDatabases.applies(pkg),
  // A cached config comes last, and is what the app runs on.
  async connections(context) {
    const all = await laravelDatabases.ofDevelopment(context);
    const chosen = all?.findLast(({ isDefault }) => isDefault)?.connection;
    return (
      all && [...new Map(all.map((one) => [one.connection, { ...one, isDefault: one.connection === chosen }])).values()]
    );
  },
  migrations: ({ pkg }, { isDefault }) =>
    isDefault
      ? migrationFiles(pkg, {
          folder: 'database/migrations',
          named: /^(.*_.*)\.php$/,
          table: 'migrations',
          ran: (ledger) => ledger.map(({ migration }) => migration),
        })
      : [],
};

export default [databases];

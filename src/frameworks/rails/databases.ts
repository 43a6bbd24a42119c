import type { AppDatabases } from '../../project/abilities/databases.ts';
import { migrationFiles } from '../../workflows/database/migration-files.ts';
import { railsDatabases } from './test-databases.ts';

const databases: AppDatabases = {
  applies: (pkg) => railsDatabases.applies(pkg),
  connections: (context) => railsDatabases.ofDevelopment(context),
  migrations: ({ pkg }, { connection, isDefault }) =>
    migrationFiles(pkg, {
      folder: isDefault ? 'db/migrate' : `db/${connection}_migrate`,
      named: /^0*(\d+)_.*\.rb$/,
      table: 'schema_migrations',
      ran: (ledger) => ledger.map(({ version }) => version),
    }),
};

export default [databases];

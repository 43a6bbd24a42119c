import { strings } from '../../core/json.ts';
import type { AppDatabases, Ledger } from '../../project/abilities/databases.ts';
import { probe } from '../../servers/booted-app.ts';
import { object, objects } from '../../workflows/checks/reading/report-json.ts';
import { djangoDatabases } from './test-databases.ts';

const databases: AppDatabases = {
  applies: (pkg) => djangoDatabases.applies(pkg),
  connections: (context) => djangoDatabases.ofDevelopment(context),

  async migrations({ app, pkg, call }, { isDefault }) {
    if (!isDefault) return [];
    const input = { argv: ['manage.py', 'showmigrations'], runner: 'none', listsMigrations: true };
    const all = objects(object(await probe(app, pkg, 'django_databases.py', input, call)).migrations);
    const pending = (ledger: Ledger): string[] => {
      const ran = new Set(ledger.map((row) => `${row.app}.${row.name}`));
      // A squashed migration has run when all that it replaces have.
      return all.flatMap(({ name, replaces }) => {
        const [own, parts] = [strings([name]), strings(replaces)];
        if (own.some((one) => ran.has(one))) return [];
        return parts.some((part) => ran.has(part)) ? parts.filter((part) => !ran.has(part)) : own;
      });
    };
    return all.length > 0 ? [{ table: 'django_migrations', place: 'the installed apps', pending }] : [];
  },
};

export default [databases];

import type { Context, Database, Shared, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import { probe } from '../../servers/booted-app.ts';
import { object } from '../../workflows/checks/reading/report-json.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { envFileVariables, movedVariables, standInText } from '../../workflows/test-databases/variables.ts';

const PREPARES = /^(?:rails|rake) (?:\S+ )*?db:(?!create|version|migrate:status|schema:dump)/;

async function databasesOf({ app, pkg, call }: Context, env: Variables): Promise<Database[] | undefined> {
  const { databases } = object(await probe(app, pkg, 'rails_databases.rb', {}, call, env));
  return databases === undefined ? undefined : databasesIn(pkg, databases);
}

export const railsDatabases: TestDatabases = {
  applies: (pkg) => pkg.uses('rails'),
  testedBy:
    /^(?:(?:rails|rake) (?:\S+ )*?(?:t|test|spec)(?::\S+)?|rake$|rspec|parallel_(?:rspec|test)|cucumber|\S+_test\.rb)(?: |$)/,
  preparedBy: PREPARES,
  usualCall: ['rails', 'test'],
  scratchFolder: 'tmp',

  // The test helpers only set it where it is unset.
  variables: async () => (process.env.RAILS_ENV ? { RAILS_ENV: 'test' } : {}),

  ofDevelopment: (context) => databasesOf(context, { RAILS_ENV: 'development' }),

  async ofTests(context, { words, env }) {
    const text = words.join(' ');
    const usual = PREPARES.test(text.replace(/db:test:\S+/g, '')) ? 'development' : 'test';
    const RAILS_ENV = / RAILS_ENV=(\S+)/.exec(text)?.[1] ?? env.RAILS_ENV ?? usual;
    return (await databasesOf(context, { ...env, RAILS_ENV })) ?? [];
  },

  isolate({ pkg }, shared) {
    if (shared.some(({ database }) => database.isDefault && database.kind !== 'sqlite')) return undefined;
    // Rails loads the schema itself, and refuses to do so over a database that development has marked as its own.
    const loadsSchema = pkg.first('db/schema.rb', 'db/structure.sql') !== undefined;
    const standIns = shared.map((one): Shared => (loadsSchema ? { ...one, file: `${one.file}3`, isCopy: false } : one));
    const variables = { ...envFileVariables(pkg, ['.env', '.env.test']), ...process.env };
    const env = standIns.map((one) => {
      const { kind, connection, isDefault } = one.database;
      const own = isDefault ? 'DATABASE_URL' : `${connection.toUpperCase()}_DATABASE_URL`;
      return {
        ...movedVariables(pkg, variables, one),
        ...(kind === 'sqlite' && { [own]: `sqlite3:${encodeURI(one.file)}` }),
      };
    });
    return { env, given: standIns.map(standInText) };
  },

  advice: (_database, { words }) =>
    PREPARES.test(words.join(' ').replace(/db:test:\S+/g, ''))
      ? 'Run that command with RAILS_ENV=test.'
      : 'Name another under test in config/database.yml. A DATABASE_URL beats that file, so give the tests their own url: there.',
};

export default [railsDatabases];

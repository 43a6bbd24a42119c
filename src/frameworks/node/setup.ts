import path from 'node:path';
import { stringEntries } from '../../core/json.ts';
import type { Command } from '../../core/runner/command.ts';
import { sourceFiles } from '../../core/source-files.ts';
import type { AppSetup, EnvFacts, Migrator } from '../../project/abilities/setup.ts';
import type { Database } from '../../project/abilities/test-databases.ts';
import { installedProgram } from '../../project/ecosystems/npm.ts';
import type { Package } from '../../project/package.ts';
import { drizzleConfig, setting, urlSetting } from './databases.ts';
import { knexDatabases } from './knex-databases.ts';
import { developmentUrls } from './test-databases.ts';

const KINDS: Record<string, string> = {
  postgresql: 'postgres',
  postgres: 'postgres',
  mysql: 'mysql',
  sqlite: 'sqlite',
};

/** Each tool reads other env files than the app, or none, and a real variable beats them all. */
function databaseVariables(pkg: Package): Command['env'] {
  return Object.fromEntries(Object.entries(developmentUrls(pkg)).map(([key, url]) => [key, process.env[key] ?? url]));
}

/** Bun hands a program to Node unless it is told not to, and a config that is written for Bun fails there. */
function runsInBun(pkg: Package, program: string): boolean {
  if (pkg.nodePackageManager.name !== 'bun') return false;
  const config = pkg.textMatching(new RegExp(String.raw`^${program.replace(/-kit$/, '')}\.config\.`));
  const isAskedFor = pkg.scripts().some(({ text }) => text.includes('--bun ') && text.includes(program));
  return isAskedFor || /\bBun\.|["']bun(?::\w+)?["']/.test(config);
}

/** By its file where that is found: `--bun` rests on a link in the temporary folder, and gives Node if that is stale. */
function bunArgs(pkg: Package, program: string): string[] {
  const files = pkg.lineageInMonorepo().flatMap((folder) => {
    const file = stringEntries(folder.json(`node_modules/${program}/package.json`)?.bin)[program];
    return file ? path.join(folder.dir.absolute, 'node_modules', program, file) : [];
  });
  return ['--bun', 'run', files[0] ?? program];
}

function tool(pkg: Package, program: string, ...words: string[]): Command {
  const command = installedProgram(pkg, [program, ...words]);
  const args = runsInBun(pkg, program) ? [...bunArgs(pkg, program), ...words] : command.args;
  return { ...command, args, env: databaseVariables(pkg) };
}

function migrator(pkg: Package, database: Database, program: string, ...words: string[]): Migrator {
  const { key, written } = urlSetting(pkg);
  return {
    command: tool(pkg, program, ...words),
    isUnchecked: (key ?? (written && 'default')) !== database.connection,
  };
}

function databaseUrl(pkg: Package, dialect = '', file?: string): EnvFacts {
  const [{ key, written }, kind] = [urlSetting(pkg), KINDS[dialect]];
  if (!key || written || !kind || (kind === 'sqlite' && !file)) return {};
  return { databaseUrl: { key, kind, value: kind === 'sqlite' ? file : undefined } };
}

function prismaSchemas(pkg: Package): string[] {
  const folder = pkg.workspace.find('prisma', pkg.dir);
  const inFolder = folder ? [...sourceFiles(pkg.workspace, folder)].map((file) => `prisma/${file}`) : [];
  return [...inFolder, pkg.first('schema.prisma') ?? ''].filter((file) => file.endsWith('.prisma'));
}

const prismaText = (pkg: Package): string =>
  prismaSchemas(pkg)
    .map((file) => pkg.text(file))
    .join('\n');

const prisma: AppSetup = {
  applies: (pkg) => pkg.npmDependency('prisma') !== undefined && prismaSchemas(pkg).length > 0,
  env: (pkg) =>
    databaseUrl(pkg, /\bdatasource\s[^}]*?provider\s*=\s*"(\w+)"/.exec(prismaText(pkg))?.[1], 'file:./dev.db'),
  generated(pkg) {
    const inputs = prismaSchemas(pkg);
    const holder = inputs.find((file) => /^generator\s/m.test(pkg.text(file) ?? ''));
    if (!holder) return [];
    const folder = /^\s*output\s*=\s*"([^"]+)"/m.exec(pkg.text(holder) ?? '')?.[1];
    const output = folder && path.posix.join(holder, '..', folder);
    return [{ command: tool(pkg, 'prisma', 'generate'), inputs, output }];
  },
  migrate(pkg, { database, isEmpty, hasMigrations }) {
    if (hasMigrations) return migrator(pkg, database, 'prisma', 'migrate', 'deploy');
    return isEmpty ? migrator(pkg, database, 'prisma', 'db', 'push') : undefined;
  },
  seed(pkg) {
    const declared = stringEntries(pkg.json('package.json')?.prisma).seed;
    return (declared ?? setting(pkg.textMatching(/^prisma\.config\./), 'seed'))
      ? tool(pkg, 'prisma', 'db', 'seed')
      : undefined;
  },
};

const drizzle: AppSetup = {
  applies: (pkg) => pkg.npmDependency('drizzle-kit') !== undefined && drizzleConfig(pkg) !== '',
  env: (pkg) => databaseUrl(pkg, setting(drizzleConfig(pkg), 'dialect')),
  migrate(pkg, { database, isEmpty, hasMigrations }) {
    if (hasMigrations) return migrator(pkg, database, 'drizzle-kit', 'migrate');
    return isEmpty ? migrator(pkg, database, 'drizzle-kit', 'push') : undefined;
  },
};

const knex: AppSetup = {
  applies: (pkg) => pkg.npmDependency('knex') !== undefined && knexDatabases.applies(pkg),
  migrate: (pkg, { database, hasMigrations }) =>
    hasMigrations
      ? {
          command: installedProgram(pkg, ['knex', 'migrate:latest', '--env', 'development']),
          isUnchecked: database.connection !== 'knex',
        }
      : undefined,
  seed: (pkg) =>
    pkg.has('seeds') || /\bseeds\s*:/.test(pkg.textMatching(/^knexfile\./))
      ? installedProgram(pkg, ['knex', 'seed:run', '--env', 'development'])
      : undefined,
};

const anyApp: AppSetup = {
  applies: (pkg) => pkg.has('package.json'),
  env: () => ({ ownKeys: /^(?:(?:NEXTAUTH|BETTER_AUTH|PAYLOAD)_SECRET|NUXT_SESSION_PASSWORD)$/ }),
  databaseVariables,
  // The ledgers of Postgrator, Sequelize, Kysely, TypeORM, MikroORM, node-pg-migrate, db-migrate, dbmate and Knex.
  bookkeeping:
    /(?:^|\.)(?:schemaversion|SequelizeMeta|kysely_migration(?:_lock)?|typeorm_metadata|(?:mikro_orm_|pg|schema_|knex_)?migrations(?:_lock)?)$/i,
};

export default [prisma, drizzle, knex, anyApp];

import path from 'node:path';
import type { AppDatabases, Ledger, Migrations } from '../../project/abilities/databases.ts';
import type { Database } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';
import { objects } from '../../workflows/checks/reading/report-json.ts';
import { migrationFiles } from '../../workflows/database/migration-files.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { envFileVariables } from '../../workflows/test-databases/variables.ts';
import { knexDatabases } from './knex-databases.ts';
import { databaseOf, DEVELOPMENT_FILES, developmentUrls } from './test-databases.ts';

const USUAL_KEYS = ['DATABASE_URL', 'POSTGRES_URL', 'DB_URL', 'MYSQL_URL'];
const SQL_KINDS = ['sqlite', 'postgres', 'mysql'];
/** The `url` of Prisma's datasource or Drizzle's credentials: a variable, a text, or the one and then the other. */
const URL_SETTING =
  /^(?!\s*\/\/).*?\burl\s*[:=]\s*(?:(?:(?:process|Bun|import\.meta)\.)?env\W{1,2}(\w+)[^,\n|?]*(?:\|\||\?\?)?\s*)?(?:["'`]([^"'`$\n]+)["'`])?/m;

export const drizzleConfig = (pkg: Package): string => pkg.textMatching(/^drizzle\.config\./);
export const setting = (config: string, name: string): string | undefined =>
  new RegExp(String.raw`\b${name}["']?\s*:\s*["'\x60]([^"'\x60]+)`).exec(config)?.[1];

/** Where the ORM's config takes its database from. */
export function urlSetting(pkg: Package): { key?: string; written?: string } {
  const configs = [pkg.textMatching(/^prisma\.config\./), pkg.text('prisma/schema.prisma') ?? '', drizzleConfig(pkg)];
  const [, key, written] =
    configs.map((config) => URL_SETTING.exec(config)).find((found) => found?.[1] ?? found?.[2]) ?? [];
  return { key, written };
}

/** A server that the env files name in parts: `DB_HOST`, `DB_NAME` and so on. The installed driver tells its kind. */
function databasesInParts(pkg: Package): Database[] {
  const written = envFileVariables(pkg, DEVELOPMENT_FILES);
  const drivers = ['mysql2', 'mysql', 'pg', 'postgres'].filter((name) => pkg.npmDependency(name));
  const [driver, rival] = new Set(drivers.map((name) => (name.startsWith('mysql') ? 'mysql' : 'postgres')));
  const prefix = ['DB_', 'DATABASE_', 'MYSQL_', 'POSTGRES_', 'PG'].find((one) => written[`${one}HOST`]);
  if (!driver || rival || !prefix) return [];
  const part = (...names: string[]): string | undefined =>
    names.map((name) => process.env[prefix + name] ?? written[prefix + name]).find(Boolean);
  const login = {
    host: part('HOST'),
    port: part('PORT'),
    user: part('USER', 'USERNAME'),
    password: part('PASSWORD', 'PASS'),
  };
  return databasesIn(pkg, [
    { ...login, connection: `${prefix}HOST`, driver, name: part('DATABASE', 'NAME', 'DB'), isDefault: true },
  ]);
}

/** The one that the ORM's config names is the default. A real variable beats an env file's, as in every loader. */
function namedDatabases(pkg: Package): Database[] {
  const { key: ownKey = 'default', written } = urlSetting(pkg);
  const urls = { [ownKey]: written, ...developmentUrls(pkg) };
  const named = [...new Set([ownKey, ...USUAL_KEYS, ...Object.keys(urls)])]
    .flatMap((key) => databaseOf(pkg, key, process.env[key] ?? urls[key]) ?? [])
    .filter(({ kind }) => SQL_KINDS.includes(kind))
    .map((database, at) => ({ ...database, isDefault: at === 0 }));
  return named.length > 0 ? named : databasesInParts(pkg);
}

/** Drizzle runs what is newer than the last that it has recorded. From 1.0, it records folders by name. */
function drizzleMigrations(pkg: Package): Migrations[] {
  const config = drizzleConfig(pkg);
  if (!config) return [];
  const folder = path.posix.normalize(setting(config, 'out') ?? 'drizzle');
  const table = setting(config, 'table') ?? '__drizzle_migrations';
  const entries = objects(pkg.json(`${folder}/meta/_journal.json`)?.entries);
  const pending = (ledger: Ledger): string[] =>
    entries
      .filter(({ when }) => ledger.every((row) => Number(row.created_at) < Number(when)))
      .map(({ tag }) => String(tag));
  if (entries.length > 0) return [{ table, place: folder, pending }];
  return migrationFiles(pkg, {
    folder,
    named: /^(\d{14}_[^.]*)$/,
    table,
    ran: (ledger) => ledger.map(({ name }) => name),
  });
}

const variables: AppDatabases = {
  applies: () => true,
  isFallback: true,
  connections: async ({ pkg }) => namedDatabases(pkg),
  migrations({ pkg }, { isDefault }) {
    const ofPrisma = {
      folder: 'prisma/migrations',
      named: /^([^.]+)$/,
      table: '_prisma_migrations',
      ran: (ledger: Ledger) =>
        ledger.filter((row) => row.finished_at && !row.rolled_back_at).map((row) => row.migration_name),
    };
    return isDefault ? [...migrationFiles(pkg, ofPrisma), ...drizzleMigrations(pkg)] : [];
  },
};

const knex: AppDatabases = {
  applies: (pkg) => knexDatabases.applies(pkg),
  async connections(context) {
    const own = (await knexDatabases.ofDevelopment(context)) ?? [];
    return own.length > 0 ? own.map((one) => ({ ...one, connection: 'knex' })) : namedDatabases(context.pkg);
  },
  migrations({ pkg }) {
    const config = /\bmigrations\s*:\s*\{[^}]*/.exec(pkg.textMatching(/^knexfile\./))?.[0] ?? '';
    return migrationFiles(pkg, {
      folder: setting(config, 'directory') ?? 'migrations',
      named: /^(.+)(?<!\.d)\.[cm]?[jt]s$/,
      table: setting(config, 'tableName') ?? 'knex_migrations',
      ran: (ledger) => ledger.map(({ name }) => name?.replace(/\.\w+$/, '')),
    });
  },
};

export default [knex, variables];

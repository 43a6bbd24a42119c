import type { Command } from '../../core/runner/command.ts';
import type { Package } from '../package.ts';
import type { Database } from './test-databases.ts';

/** A database or cache server that an app expects. */
export type NeededServer = Pick<Database, 'kind' | 'host' | 'port' | 'login'> & { name?: string };

export interface EnvFacts {
  /** Its example, where that has a name of its own. */
  example?: string;
  /** The files that it reads in development, the later over the earlier. */
  files?: string[];
  /** Where keys go when the file that declares them is committed. */
  secretsFile?: string;
  /** Set in a file that is made from the example, where that gives them no value. */
  initial?: Record<string, () => string>;
  /** Makers of the keys that it needs, whether or not an env file declares them. */
  requiredKeys?: Record<string, () => string>;
  /** Matches the names of other keys that are the app's own, and for which any random text will do. */
  ownKeys?: RegExp;
  /** The variable that must hold its database's URL, and a value that needs no server if there is one. */
  databaseUrl?: { key: string; kind: string; value?: string };
}

/** Code that a tool writes from the project's files, and that is not committed. */
export interface GeneratedCode {
  command: Command;
  /** It is made again when one of these changes. Paths are from the package. */
  inputs: string[];
  output?: string;
}

export interface MigrationNeed {
  database: Database;
  /** It was looked at and has no table. Only then may a schema be loaded whole. */
  isEmpty: boolean;
  hasMigrations: boolean;
}

export interface Migrator {
  command: Command;
  /** The command finds its database by itself, so that may not be the one that was looked at. */
  isUnchecked?: boolean;
}

/** What a framework's apps need between a clone and their first page. Every part but the first is optional. */
export interface AppSetup {
  applies(pkg: Package): boolean;
  env?(pkg: Package): EnvFacts;
  /** Beyond its SQL databases and the servers whose URLs its variables hold. */
  servers?(variables: Record<string, string | undefined>): NeededServer[];
  generated?(pkg: Package): GeneratedCode[];
  /** Its driver opens only an SQLite file that exists. */
  needsSqliteFile?: boolean;
  /** Matches the tables whose rows are the framework's own, and nobody's data. */
  bookkeeping?: RegExp;
  /** The command must ask nothing, drop nothing and rewrite no file. Undefined if there is nothing to run. */
  migrate?(pkg: Package, need: MigrationNeed): Migrator | undefined;
  seed?(pkg: Package): Command | undefined;
  /** Variables that lead a script to the databases that were looked at. */
  databaseVariables?(pkg: Package): Command['env'];
}

import type { Package } from '../package.ts';
import type { Context, Database } from './test-databases.ts';

/** The rows of the table in which an app records the migrations that it has run. */
export type Ledger = Record<string, string>[];

export interface Migrations {
  /** The ledger's name, without an app's prefix. */
  table: string;
  /** Where the migrations are, as a reply names it. */
  place: string;
  /** The names of those that have not run, in order. */
  pending(ledger: Ledger): string[];
}

/** How the database tools find an app's databases. Asking must not connect to any of them. */
export interface AppDatabases {
  applies(pkg: Package): boolean;
  /** Asked only where no other applies. */
  isFallback?: boolean;
  /** Those in use, and the context's `wanted`. Undefined if the app does not load its settings. */
  connections(context: Context): Promise<Database[] | undefined>;
  migrations(context: Context, database: Database): Migrations[] | Promise<Migrations[]>;
}

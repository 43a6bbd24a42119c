import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Package } from '../package.ts';
import type { ProgramCall } from './commands.ts';

/** How a server's database is opened, as the app has it written. */
export interface Login {
  host?: string;
  port?: number;
  socket?: string;
  user?: string;
  password?: string;
  /** An `sslmode`. */
  tls?: string;
}

/** Where one connection of an app leads. */
export interface Database {
  /** What the app calls the connection. */
  connection: string;
  /** `sqlite`, `mysql`, `postgres`, or the app's own word for another. */
  kind: string;
  /** The name on its server, or for SQLite the absolute path. */
  name: string;
  host: string;
  /** Absent for a socket, which may be that of any local server. */
  port?: string;
  /** PostgreSQL's, where it is not `public`. */
  schema?: string;
  isDefault: boolean;
  /** The settings that name it, where an app may have several. */
  source?: string;
  login?: Login;
}

export type Variables = NonNullable<Command['env']>;

export interface Context {
  app: App;
  pkg: Package;
  call: Call | undefined;
  /** A connection to give even if no code uses it. */
  wanted?: string;
  /** Completes "Could not …", where the question is not about tests. */
  purpose?: string;
}

/** A development database that tests would use, and what may take its place. */
export interface Shared {
  database: Database;
  /** The absolute path for an SQLite file that lasts as long as the run. */
  file: string;
  /** Whether that file holds a copy of the database. Otherwise it is empty. */
  isCopy: boolean;
}

export interface Isolation {
  env: Variables[];
  /** Each completes "The tests were given …". */
  given: string[];
  /** Runs once the variables are known to work. Throws a ToolError if the tests could not run truly. */
  prepare?(run: ProgramCall): Promise<void>;
}

/** What one framework knows about the databases of its apps. Asking must not connect to any of them. */
export interface TestDatabases {
  applies(pkg: Package): boolean;
  /** Matches a call that runs its tests, from the program's name on. */
  testedBy: RegExp;
  /** Matches a call that changes a database, as a test script may before its tests. */
  preparedBy?: RegExp;
  /** Matches a call that would store its variables for later, so that none may be changed. */
  keptBy?: RegExp;
  /** What a test script is taken to call when nothing in it is known. */
  usualCall?: string[];
  /** Variables that its tests always get. */
  variables?(run: ProgramCall): Promise<Variables>;
  /** Undefined if the app does not load its settings. */
  ofDevelopment(context: Context): Promise<Database[] | undefined>;
  /** Those that this call would use with its `env`. None if the app does not load, since the call then fails too. */
  ofTests(context: Context, run: ProgramCall): Promise<Database[]>;
  /** Variables that should lead the calls elsewhere. They are tried with `ofTests` before they are trusted. */
  isolate?(context: Context, shared: Shared[], runs: ProgramCall[]): Isolation | undefined;
  /** A folder of the app for temporary files, which its container mounts too. Default: the system's. */
  scratchFolder?: string;
  /** How to give the tests a database of their own. */
  advice(database: Database, run: ProgramCall): string;
}

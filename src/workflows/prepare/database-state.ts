import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import type { Migrations } from '../../project/abilities/databases.ts';
import { connectionText, type Connection } from '../database/connections.ts';
import { createDatabase, readContents, type Contents } from '../database/database.ts';
import type { Preparation } from './preparation.ts';
import { ensureServer } from './servers.ts';

/** `unseen` completes "…, which …", for one that was not looked at and may be anybody's. */
export type DatabaseState = Contents | { unseen: string };

const NO_DATABASE = /database ".*" does not exist|Unknown database/;
const REFUSED_LOGIN = /authentication failed|Access denied/;
const FIRST_START_MS = 120_000;
const RETRY_MS = 500;

function emptyContents(migrations: Migrations[]): Contents {
  const states = migrations.map((one) => ({ place: one.place, pending: one.pending([]) }));
  return { tableCount: 0, tablesWithData: [], migrations: states };
}

async function openFile(
  preparation: Preparation,
  connection: Connection,
  migrations: Migrations[],
  needsFile: boolean,
): Promise<DatabaseState> {
  const { app, call, request } = preparation;
  const { name } = connection.database;
  if (!app.workspace.find(name)) return { unseen: 'lies outside the workspace' };
  if (statOf(name)) return readContents(app, connection, migrations, call);
  const file = app.workspace.writable(name);
  if (!request.dryRun) await mkdir(path.dirname(file.absolute), { recursive: true });
  if (needsFile && !request.dryRun) await writeFile(file.absolute, '', { flag: 'wx' });
  if (needsFile) preparation.did('create', file.relative);
  return emptyContents(migrations);
}

/** Makes a local database reachable, and tells what it holds. Undefined if its server is missing. */
export async function openDatabase(
  preparation: Preparation,
  connection: Connection,
  migrations: Migrations[],
  needsFile: boolean,
): Promise<DatabaseState | undefined> {
  const { app, call, request } = preparation;
  const { pkg, database } = connection;
  if (database.kind === 'sqlite') return openFile(preparation, connection, migrations, needsFile);
  if (database.kind !== 'postgres' && database.kind !== 'mysql') return { unseen: 'cannot be looked into' };
  const server = await ensureServer(preparation, pkg, database);
  if (server === 'elsewhere') return { unseen: "is not on this machine and may be production's" };
  if (server === 'missing') return undefined;
  // Its volume may hold data, so a real call may yet ask for `confirm`.
  if (server === 'planned') return emptyContents(migrations);
  // A new container takes connections some time after its port opens.
  for (const deadline = Date.now() + (server === 'started' ? FIRST_START_MS : 0); ; await sleep(RETRY_MS)) {
    try {
      return await readContents(app, connection, migrations, call);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (NO_DATABASE.test(error.message)) break;
      if (Date.now() >= deadline || !error.message.startsWith('Could not open') || REFUSED_LOGIN.test(error.message))
        throw error;
    }
  }
  if (!request.dryRun) await createDatabase(app, connection, call);
  preparation.did('create', `the database: ${connectionText(connection)}`);
  return emptyContents(migrations);
}

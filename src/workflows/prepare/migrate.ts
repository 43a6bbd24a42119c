import { statOf } from '../../core/files.ts';
import { commandText, type Command } from '../../core/runner/command.ts';
import { counted, listed } from '../../core/text.ts';
import type { Migrations } from '../../project/abilities/databases.ts';
import type { AppSetup } from '../../project/abilities/setup.ts';
import type { Package } from '../../project/package.ts';
import { commandLoss } from '../../servers/erasing-commands.ts';
import { scriptCommand } from '../../servers/scripts.ts';
import { connectionText, declaredIn, type Connection } from '../database/connections.ts';
import { readContents, type Contents } from '../database/database.ts';
import { openDatabase, type DatabaseState } from './database-state.ts';
import { within, type Preparation } from './preparation.ts';

const MIGRATE_SCRIPT = /^(?:db[:-]migrate|migrate|migrat\w+:(?:run|up|latest))$/;
const SEED_SCRIPT = /^(?:db[:-]seed|seed|seed:run)$/;

interface Opened {
  connection: Connection;
  migrations: Migrations[];
  state: DatabaseState;
}

const pendingIn = ({ migrations }: Contents): number => migrations.flatMap(({ pending }) => pending).length;

function scriptFor(pkg: Package, setups: AppSetup[], named: RegExp): Command | undefined {
  const script = pkg.scripts().find(({ name }) => named.test(name));
  const command = script && scriptCommand(pkg, script);
  const variables = setups.flatMap((setup) => Object.entries(setup.databaseVariables?.(pkg) ?? {}));
  return command && { ...command, env: { ...command.env, ...Object.fromEntries(variables) } };
}

/** Names a database that is not ours to change unasked, and why. A migration may reach any of the app's. */
function riskAmong(opened: Opened[], setups: AppSetup[]): string | undefined {
  const risks = opened.map(({ connection, state }) => {
    if ('unseen' in state) return `${connectionText(connection)}, which ${state.unseen}`;
    const tables = state.tablesWithData.filter((name) => !setups.some(({ bookkeeping }) => bookkeeping?.test(name)));
    return tables.length > 0 ? `${connectionText(connection)}, which holds data (${listed(tables, 3)})` : undefined;
  });
  return risks.find(Boolean);
}

/** False if the tables are not in place afterwards. */
async function migrate(
  preparation: Preparation,
  [main, ...others]: [Opened, ...Opened[]],
  setups: AppSetup[],
): Promise<boolean> {
  const { app, call } = preparation;
  const { connection, migrations, state } = main;
  const { pkg, database } = connection;
  const seen = [main, ...others].flatMap((one) => ('unseen' in one.state ? [] : one.state));
  const pending = seen.reduce((sum, one) => sum + pendingIn(one), 0);
  const isEmpty = !('unseen' in state) && state.tableCount === 0;
  for (const { place, missingLedger } of seen.flatMap((one) => one.migrations).filter((one) => one.missingLedger))
    preparation.notes.push(
      `The migrations in ${place} were not run: the database has tables, but no ${missingLedger}.`,
    );
  if (pending === 0 && !isEmpty && !('unseen' in state)) return true;

  const need = { database, isEmpty: isEmpty && others.length === 0, hasMigrations: migrations.length > 0 };
  const own = setups.map((setup) => setup.migrate?.(pkg, need)).find(Boolean);
  const command = own?.command ?? scriptFor(pkg, setups, MIGRATE_SCRIPT);
  if (!command) return true;
  const amount = pending > 0 ? counted(pending, 'migration') : 'the migrations';
  const risk = riskAmong([main, ...others], setups);
  const unchecked =
    !own || own.isUnchecked
      ? `run ${command.label ?? commandText(command)}${within(pkg)}, which chooses its own database: that may not be ${connectionText(connection)}`
      : undefined;
  const consequence = risk ? `run ${amount}${within(pkg)} on ${risk}` : unchecked;
  if (!preparation.allows((await commandLoss(app, command, call)) ?? consequence)) return false;

  const hasMigrated = async (): Promise<boolean> => {
    if ('unseen' in state || pendingIn(state) === 0 || unchecked) return true;
    // Until it exists, a tool's own place for a relative file is not known.
    if (database.kind === 'sqlite' && !statOf(database.name)) return true;
    const after = await readContents(app, connection, migrations, call);
    const hasRun = pendingIn(after) < pendingIn(state);
    if (!hasRun) preparation.problems.push(`${amount} in ${listed(migrations.map(({ place }) => place))} did not run.`);
    return hasRun;
  };
  return preparation.run(command, unchecked ? '' : ` on ${connectionText(connection)}`, hasMigrated);
}

/** `risk` is from before the migrations, whose own rows are no reason to leave a new database unseeded. */
async function seed(
  preparation: Preparation,
  pkg: Package,
  setups: AppSetup[],
  risk: string | undefined,
): Promise<boolean> {
  const { app, call, request } = preparation;
  const command = setups.map((setup) => setup.seed?.(pkg)).find(Boolean) ?? scriptFor(pkg, setups, SEED_SCRIPT);
  if (!command) return false;
  if (risk && !request.confirm)
    preparation.notes.push(`Not seeded: ${risk}. With confirm: true it is seeded all the same.`);
  else if (preparation.allows(await commandLoss(app, command, call))) await preparation.run(command);
  return true;
}

/** Opens, migrates and seeds a package's databases. Gives whether it has a seeder, where seeding was asked for. */
export async function prepareDatabases(preparation: Preparation, pkg: Package, setups: AppSetup[]): Promise<boolean> {
  const { app, call, request } = preparation;
  const needsFile = setups.some(({ needsSqliteFile }) => needsSqliteFile);
  const connections = await declaredIn(app, pkg, undefined, call);
  const opened: Opened[] = [];
  for (const connection of connections.toSorted(
    (a, b) => Number(b.database.isDefault) - Number(a.database.isDefault),
  )) {
    const { database, framework } = connection;
    if (database.login?.password) app.redactor.learn(database.login.password);
    const migrations = (await framework?.migrations({ app, pkg, call }, database)) ?? [];
    const state = await openDatabase(preparation, connection, migrations, needsFile);
    if (!state) return false;
    opened.push({ connection, migrations, state });
  }
  const [main, ...others] = opened;
  const script = pkg.scripts().find(({ name }) => MIGRATE_SCRIPT.test(name));
  if (!main && script && preparation.isReady)
    preparation.notes.push(
      `The script ${script.name}${within(pkg)} was not run: which database it would change is not known.`,
    );
  if (main && !(await migrate(preparation, [main, ...others], setups))) return false;
  if (!request.seed || (!main && !preparation.isReady)) return false;
  return seed(
    preparation,
    pkg,
    setups,
    main ? riskAmong(opened, setups) : `the database of ${pkg.name}, which is not known`,
  );
}

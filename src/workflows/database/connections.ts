import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, listed } from '../../core/text.ts';
import type { AppDatabases } from '../../project/abilities/databases.ts';
import type { Database } from '../../project/abilities/test-databases.ts';
import { Frameworks, loadAll } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { Project } from '../../project/project.ts';
import { Probes } from '../../servers/probes/probes.ts';
import { databaseText, isSameDatabase } from '../test-databases/database.ts';
import { databaseAt } from '../test-databases/variables.ts';

export interface Connection {
  /** What the `connection` argument calls it. */
  name: string;
  pkg: Package;
  database: Database;
  /** Absent for one that only a probe saw. */
  framework?: AppDatabases;
}

const ENGINES: Record<string, string> = { sqlite: 'SQLite', postgres: 'PostgreSQL', mysql: 'MySQL' };

/** `SQLite database/database.sqlite`, `PostgreSQL "shop" on localhost`. */
export function connectionText({ pkg, database }: Connection): string {
  return `${ENGINES[database.kind] ?? database.kind} ${databaseText(pkg, { ...database, isDefault: true })}`;
}

export async function declaredIn(
  app: App,
  pkg: Package,
  wanted: string | undefined,
  call: Call,
): Promise<Connection[]> {
  const applying = (await loadAll(app.use(Frameworks).facts(({ databases }) => databases))).filter((one) =>
    one.applies(pkg),
  );
  const framework = applying.find(({ isFallback }) => !isFallback) ?? applying[0];
  if (!framework) return [];
  const databases = await framework.connections({ app, pkg, call, wanted, purpose: "find the app's database" });
  if (!databases)
    throw new ToolError(
      `${pkg.name} does not load its settings, so its database is unknown. route_map shows the error.`,
    );
  const prefix = pkg.dir.relative === '.' ? '' : `${pkg.dir.relative}:`;
  return databases.map((database) => ({ name: prefix + database.connection, pkg, database, framework }));
}

function seenByProbes(app: App, declared: Connection[]): Connection[] {
  const seen: Connection[] = [];
  for (const [url, { name, base }] of app.use(Probes).connections) {
    const pkg = app.use(Project).owning(base.relative);
    const database = databaseAt(pkg, name, url);
    const known = [...declared, ...seen];
    if (!database || known.some((other) => isSameDatabase(other.database, database))) continue;
    const own = known.some((other) => other.name === name) ? `${name}-${known.length + 1}` : name;
    seen.push({
      name: own,
      pkg,
      database: { ...database, isDefault: !declared.some((one) => one.database.isDefault) },
    });
  }
  return seen;
}

/** The connection that is named, or the app's default; and the other databases that there are. */
export async function chooseConnection(
  app: App,
  name: string | undefined,
  call: Call,
): Promise<{ chosen: Connection; others: Connection[] }> {
  const failures: { pkg: Package; error: ToolError }[] = [];
  const packages = await app.use(Project).packages();
  const each = packages.map((pkg) =>
    declaredIn(app, pkg, name?.split(':').at(-1), call).catch((error: unknown) => {
      if (!(error instanceof ToolError)) throw error;
      failures.push({ pkg, error });
      return [];
    }),
  );
  const declared = (await Promise.all(each)).flat();
  const all = [...declared, ...seenByProbes(app, declared)];
  for (const { database } of all) if (database.login?.password) app.redactor.learn(database.login.password);

  const isFirst = (one: Connection, at: number, among: Connection[]): boolean =>
    among.findIndex(({ database }) => isSameDatabase(database, one.database)) === at;
  const exact = all.filter((one) => one.name === name);
  const fits = ({ pkg, database }: Connection): boolean =>
    name === undefined
      ? database.isDefault
      : name === database.connection || (name === pkg.dir.relative && database.isDefault);
  const fitting = exact.length > 0 ? exact : all.filter(fits);
  // Packages that share a database are one choice, and the root's own app comes before those below it.
  const ofRoot = fitting.filter(({ pkg }) => pkg.dir.relative === '.');
  const [chosen, rival] = (ofRoot.length > 0 ? ofRoot : fitting).filter(isFirst);
  const failure = failures.find(
    ({ pkg }) => !chosen || (name === undefined && chosen.framework && pkg.dir.relative === '.'),
  );
  if (failure) throw failure.error;
  if (chosen && !rival)
    return { chosen, others: all.filter(isFirst).filter(({ database }) => !isSameDatabase(database, chosen.database)) };

  if (all.length === 0) {
    throw new ToolError(
      "No database was found: neither the app's config nor a URL in its env files (DATABASE_URL) names an SQLite file, PostgreSQL or MySQL. If only its code does, call start_dev_server and load a page that uses it.",
    );
  }
  const cause =
    name === undefined || rival ? 'Name one with connection' : `There is no connection "${clip(name, 50)}". Known`;
  throw new ToolError(`${cause}: ${listed(all.map((one) => `${one.name} (${connectionText(one)})`))}.`);
}

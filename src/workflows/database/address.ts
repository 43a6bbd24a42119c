import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { destinationOf, isInside } from '../../core/workspace.ts';
import { isThisMachine } from '../test-databases/database.ts';
import { publishedPort, stackOf } from './compose-services.ts';
import { connectionText, type Connection } from './connections.ts';
import type { Address } from './engines/session.ts';

/** Where the apps' own drivers look when they are given no host. */
const SOCKETS = {
  postgres: (port: number) => ['/var/run/postgresql', '/tmp'].find((folder) => statOf(`${folder}/.s.PGSQL.${port}`)),
  mysql: (port: number) =>
    ['/run/mysqld/mysqld.sock', '/tmp/mysql.sock', '/var/lib/mysql/mysql.sock'].find(
      (file) => port === 3306 && statOf(file),
    ),
};

async function fileOf(app: App, connection: Connection, mayWrite: boolean, call: Call): Promise<Address> {
  const { name } = connection.database;
  if (!statOf(name)?.isFile())
    throw new ToolError(
      `${connectionText(connection)} does not exist. The app's migrations make it: call_tool prepare_project.`,
    );
  // Elsewhere than on Linux, containers run in a virtual machine.
  const needsLocks = process.platform !== 'linux' && (mayWrite || statOf(`${name}-wal`));
  const running = (needsLocks && (await stackOf(app, connection.pkg, call))?.running) || [];
  const user = running.find(({ binds }) => binds.some(({ source }) => isInside(destinationOf(source), name)));
  if (user) {
    throw new ToolError(
      `Refused: the container ${user.name} mounts ${connectionText(connection)}, and its file locks do not reach this machine, so the file could be corrupted. Stop it first.`,
    );
  }
  return { dialect: 'sqlite', name };
}

/** How this machine reaches the database. Throws, before anything is sent, for one that may be production's. */
export async function addressOf(app: App, connection: Connection, mayWrite: boolean, call: Call): Promise<Address> {
  const { kind: dialect, name, schema, login = {}, port: written } = connection.database;
  if (dialect === 'sqlite') return fileOf(app, connection, mayWrite, call);
  if (dialect !== 'postgres' && dialect !== 'mysql')
    throw new ToolError(
      `The connection ${connection.name} is to ${dialect}. SQLite, PostgreSQL, MySQL and MariaDB are supported.`,
    );
  const host = login.host || (dialect === 'postgres' && process.env.PGHOST) || '';
  const port = Number(written ?? login.port) || (dialect === 'mysql' ? 3306 : 5432);
  const address = { ...login, dialect, name, schema, host, port } as const;
  if (login.socket || host.startsWith('/')) return { ...address, socket: login.socket || host };
  if (isThisMachine(host)) {
    const socket = host === '' || (host === 'localhost' && dialect === 'mysql') ? SOCKETS[dialect](port) : undefined;
    return {
      ...address,
      socket,
      host: /^(?:127\.|\[?::1|localhost$)/.test(host) ? host.replace(/[[\]]/g, '') : '127.0.0.1',
    };
  }
  const stack = await stackOf(app, connection.pkg, call);
  const published = stack && publishedPort(stack, host, port);
  if (published) return { ...address, host: '127.0.0.1', port: published };
  if (app.settings.allowDatabaseHosts.some((allowed) => allowed.toLowerCase() === host))
    return { ...address, tls: login.tls || 'prefer' };
  throw new ToolError(
    `Refused: the database "${name}" is on ${host}, which is neither this machine nor a service of the project's compose file, so it may be production's. Nothing was sent to it. The operator can allow it with --allow-database-hosts ${host}.`,
  );
}

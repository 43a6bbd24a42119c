import path from 'node:path';
import { statOf } from '../../core/files.ts';
import { destinationOf } from '../../core/workspace.ts';
import type { Database } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';
import { objects } from '../checks/reading/report-json.ts';

const KINDS = { sqlite: /sqlite/i, mysql: /mysql|maria|trilogy/i, postgres: /postg|pgsql/i, mongodb: /mongo/i };
const USUAL_PORTS: Record<string, string> = { mysql: '3306', postgres: '5432', mongodb: '27017' };
const IN_MEMORY = /^(?:file:)?:memory:|[?&]mode=memory/;
const THIS_MACHINE = /^(?:|\/.*|(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1\]?|host\.docker\.internal)$/;

export const isThisMachine = (host: string): boolean => THIS_MACHINE.test(host);

const word = (value: unknown): string => (typeof value === 'string' || typeof value === 'number' ? `${value}` : '');

/**
 * Reads a probe's `{connection, driver, name, host, port, socket, user, password, tls, schema, isDefault}`s.
 * What holds no data is left out.
 */
export function databasesIn(pkg: Package, rows: unknown): Database[] {
  return objects(rows).flatMap((row) => {
    const [driver, name, host] = [word(row.driver), word(row.name), word(row.host).toLowerCase()];
    const kind = Object.entries(KINDS).find(([, pattern]) => pattern.test(driver))?.[0] ?? driver;
    if (name === '' || IN_MEMORY.test(name)) return [];
    const isSocket = Boolean(row.socket) || host.startsWith('/');
    const file = (): string => destinationOf(path.resolve(pkg.dir.absolute, name.replace(/^file:|\?.*/g, '')));
    return {
      connection: word(row.connection),
      kind,
      name: kind === 'sqlite' ? file() : name,
      host: isSocket || THIS_MACHINE.test(host) ? 'localhost' : host,
      port: isSocket ? undefined : word(row.port).replace(/^0$/, '') || (USUAL_PORTS[kind] ?? ''),
      schema: word(row.schema).replace(/^public$/, '') || undefined,
      isDefault: row.isDefault === true,
      source: word(row.source),
      login: {
        host,
        port: Number(row.port),
        socket: word(row.socket) || (isSocket ? word(row.host) : undefined),
        user: word(row.user),
        password: word(row.password),
        tls: word(row.tls) || undefined,
      },
    };
  });
}

function isSameFile(a: string, b: string): boolean {
  const [one, other] = [statOf(a), statOf(b)];
  return a === b || (one !== undefined && one.ino !== 0 && one.ino === other?.ino && one.dev === other.dev);
}

function isSameServer(a: Database, b: Database): boolean {
  if (a.host === b.host) return a.port === undefined || b.port === undefined || a.port === b.port;
  // A compose service is also reached through a port that it publishes here.
  return [a, b].some(({ host }) => host === 'localhost') && [a, b].every(({ host }) => !host.includes('.'));
}

export function isSameDatabase(a: Database, b: Database): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind === 'sqlite') return isSameFile(a.name, b.name);
  return a.name.toLowerCase() === b.name.toLowerCase() && a.schema === b.schema && isSameServer(a, b);
}

/** `database/database.sqlite`, `"shop" on localhost, connection "legacy"`. */
export function databaseText(pkg: Package, { kind, name, host, connection, isDefault }: Database): string {
  const place = kind === 'sqlite' ? (pkg.workspace.find(name)?.relative ?? name) : `"${name}" on ${host}`;
  return isDefault ? place : `${place}, connection "${connection}"`;
}

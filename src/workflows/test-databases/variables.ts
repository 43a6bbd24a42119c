import { unescape } from 'node:querystring';
import { envEntries } from '../../core/secrets/env-file.ts';
import type { Database, Shared, Variables } from '../../project/abilities/test-databases.ts';
import type { Folder } from '../../project/folder.ts';
import type { Package } from '../../project/package.ts';
import { withVariables } from '../../servers/shell-words.ts';
import { databasesIn, isSameDatabase } from './database.ts';

// Databases that a variable names, by a URL or plainly.

const SERVER_URL =
  /^((?:postg|pgsql|mysql|maria|trilogy|mongodb)[\w+]*):\/\/(?:.*@)?(\[.*\]|[^:/?]*)(?::(\d+))?[^/?]*\/([^/?]+)(\?.*)?$/;
const FILE_URL = /^(sqlite3?:\/\/\/|sqlite3?:|file:|(?=[^:]*\.(?:db|sqlite3?)$))([^?]+)(\?.*)?$/;

/** What these env files set, the later over the earlier. */
export function envFileVariables(pkg: Folder, files: string[]): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { key, value, active } of files.flatMap((file) => envEntries(pkg.text(file) ?? ''))) {
    if (active) variables[key] = value.includes('${') ? withVariables(value, { ...variables, ...process.env }) : value;
  }
  return variables;
}

/** The database of a URL or of an SQLite file's path. `locate` finds a file that is not relative to the package. */
export function databaseAt(
  pkg: Package,
  connection: string,
  url: string,
  locate = (file: string) => file,
): Database | undefined {
  const [, driver, host, port, name, query] = SERVER_URL.exec(url) ?? [];
  const file = FILE_URL.exec(url)?.[2];
  const [, user = '', password = ''] =
    /:\/\/([^:]*?)(?::(.*))?@(?!.*@)/.exec(url.slice(0, url.length - (query?.length ?? 0))) ?? [];
  const options = Object.fromEntries(new URLSearchParams(query));
  const server = {
    driver,
    host: options.host ?? unescape(host ?? ''),
    port: options.port ?? port,
    socket: options.socket ?? options.socketPath ?? options.unix_socket,
    name: unescape(name ?? ''),
    user: options.user ?? unescape(user),
    password: options.password ?? unescape(password),
    tls: options.sslmode ?? options['ssl-mode'],
    schema: options.schema,
  };
  const row = driver ? server : { driver: 'sqlite', name: file && locate(file) };
  return databasesIn(pkg, [{ ...row, connection, isDefault: true }])[0];
}

/** A server's database gives way to this one. Where it does not exist, only the tests that reach for it fail. */
export const testName = (name: string): string => `${name}_test`;

export function movedUrl(url: string, { database, file }: Shared): string {
  if (database.kind === 'sqlite') return url.replace(FILE_URL, (_, scheme: string) => scheme + file);
  const [, , , , name = '', query = ''] = SERVER_URL.exec(url) ?? [];
  return url.slice(0, -(name + query).length) + testName(name) + query;
}

/** New values for those of these variables that name the database. */
export function movedVariables(pkg: Package, variables: Variables, shared: Shared): Variables {
  const moved = Object.entries(variables).flatMap(([key, value = '']): [string, string][] => {
    if (value === shared.database.name && shared.database.kind !== 'sqlite') {
      return /DATABASE$|DB(?:_?NAME)?$/.test(key) ? [[key, testName(value)]] : [];
    }
    const named = databaseAt(pkg, key, value);
    return named && isSameDatabase(named, shared.database) ? [[key, movedUrl(value, shared)]] : [];
  });
  return Object.fromEntries(moved);
}

export function standInText({ database, isCopy }: Shared): string {
  if (isCopy) return 'a temporary copy';
  return database.kind === 'sqlite' ? 'a temporary SQLite database' : `"${testName(database.name)}"`;
}

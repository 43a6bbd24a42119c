import { chownSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { freePort } from './files.ts';

const USER = 'app';
const PASSWORD = 'db-pass-7f3a91c2';
const DATABASE = 'app';

/** A temporary folder, and the options that run a program as its owner: neither server runs as root. */
async function homeOf(account: string) {
  const folder = mkdtempSync(path.join(tmpdir(), `web-dev-mcp-${account}-`));
  if (process.getuid() !== 0) return { folder, asOwner: { cwd: folder } };
  const [uid, gid] = await Promise.all(
    ['-u', '-g'].map(async (id) => Number((await execa('id', [id, account])).stdout)),
  );
  chownSync(folder, uid, gid);
  return { folder, asOwner: { cwd: folder, uid, gid } };
}

/** Waits until `isUp` resolves, and gives the function that ends the server and deletes its folder. */
async function running(server, folder: string, signal: NodeJS.Signals, isUp: () => Promise<unknown>) {
  async function stop() {
    server.kill(signal);
    await server;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  try {
    await vi.waitFor(isUp, { timeout: 120_000, interval: 200 });
  } catch (error) {
    await stop();
    throw new Error(`The database did not start. Run .ci/setup/databases.sh.\n${(await server).stderr}`, {
      cause: error,
    });
  }
  return stop;
}

function addressOf(scheme: string, port: number) {
  const url = `${scheme}://${USER}:${PASSWORD}@127.0.0.1:${port}/${DATABASE}`;
  return { url, host: '127.0.0.1', port, user: USER, password: PASSWORD, database: DATABASE };
}

/** A private PostgreSQL with an empty database, whose user is a superuser. `sql` gives rows as lines, with tabs. */
export async function startPostgres() {
  const [{ folder, asOwner }, port] = await Promise.all([homeOf('postgres'), freePort()]);
  const bin = `/usr/lib/postgresql/${Math.max(...readdirSync('/usr/lib/postgresql').map(Number))}/bin`;
  const logins = ['--auth-local=trust', '--auth-host=scram-sha-256'];
  await execa(`${bin}/initdb`, ['-D', 'data', '-U', USER, '-E', 'UTF8', '--locale=C', '--no-sync', ...logins], asOwner);
  const listen = ['-h', '127.0.0.1', '-p', String(port), '-k', folder];
  const server = execa(`${bin}/postgres`, ['-D', 'data', '-F', ...listen], { ...asOwner, reject: false });

  async function sql(input: string, database = DATABASE) {
    const login = ['-h', folder, '-p', String(port), '-U', USER, '-d', database];
    return (await execa(`${bin}/psql`, ['-XqAt', '-F', '\t', '-v', 'ON_ERROR_STOP=1', ...login], { input })).stdout;
  }
  const stop = await running(server, folder, 'SIGQUIT', () => sql('SELECT 1', 'postgres'));
  await sql(`ALTER USER ${USER} PASSWORD '${PASSWORD}'; CREATE DATABASE ${DATABASE};`, 'postgres');
  return { ...addressOf('postgres', port), folder, sql, stop };
}

/** A private MariaDB with an empty database, whose user has every right. `sql` gives rows as lines, with tabs. */
export async function startMariaDb() {
  const [{ folder, asOwner }, port] = await Promise.all([homeOf('mysql'), freePort()]);
  const socket = `${folder}/mysql.sock`;
  const small = ['--innodb-log-file-size=4M', '--innodb-buffer-pool-size=16M', '--innodb-flush-log-at-trx-commit=0'];
  const common = ['--no-defaults', `--datadir=${folder}/data`, ...small];
  await execa('mariadb-install-db', [...common, '--auth-root-authentication-method=normal', '--skip-test-db'], asOwner);
  const listen = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socket}`, '--skip-name-resolve'];
  const options = [...common, ...listen, '--character-set-server=utf8mb4'];
  const server = execa('/usr/sbin/mariadbd', options, { ...asOwner, reject: false });

  async function sql(input: string, database = DATABASE) {
    const login = ['--no-defaults', `--socket=${socket}`, '--user=root', '--default-character-set=utf8mb4'];
    return (await execa('mariadb', [...login, '--batch', '--skip-column-names', database], { input })).stdout;
  }
  const stop = await running(server, folder, 'SIGKILL', () => sql('SELECT 1', 'mysql'));
  const grant = `GRANT ALL ON *.* TO ${USER}@'%' IDENTIFIED BY '${PASSWORD}' WITH GRANT OPTION`;
  await sql(`CREATE DATABASE ${DATABASE}; ${grant};`, 'mysql');
  return { ...addressOf('mysql', port), folder, socket, sql, stop };
}

export type DatabaseServer = Awaited<ReturnType<typeof startPostgres>>;

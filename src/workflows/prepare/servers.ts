import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { quietly, ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { stringEntries, strings, type JsonObject } from '../../core/json.ts';
import { freePort, isListening } from '../../core/local-http.ts';
import { lines, oneLine } from '../../core/text.ts';
import type { NeededServer } from '../../project/abilities/setup.ts';
import type { Package } from '../../project/package.ts';
import { Compose } from '../../servers/containers/compose/compose.ts';
import { Engine } from '../../servers/containers/engine.ts';
import { LOOPBACK } from '../../servers/containers/guards.ts';
import { portsOf, publishedPort, serviceAt, stackOf } from '../database/compose-services.ts';
import { PRESETS } from '../docker/generate/compose-file.ts';
import { runContainer, type RunRequest } from '../docker/run.ts';
import { isThisMachine } from '../test-databases/database.ts';
import type { Preparation } from './preparation.ts';

/** `planned`: a dry run would start it. `elsewhere`: it is not ours to start, nor to ask. */
export type ServerState = 'up' | 'started' | 'planned' | 'missing' | 'elsewhere';

const KINDS: Record<string, { title: string; image: string; port: number; data: string; images: RegExp }> = {
  postgres: { ...PRESETS.postgres, title: 'PostgreSQL', images: /postg|pgvector|timescale/ },
  mysql: { ...PRESETS.mysql, title: 'MySQL', images: /mysql|mariadb/ },
  redis: { ...PRESETS.redis, title: 'Redis', images: /redis|valkey/ },
  mongodb: { title: 'MongoDB', image: 'mongo:8', port: 27_017, data: '/data/db', images: /mongo/ },
};

export const serverTitle = (kind: string): string => KINDS[kind]?.title ?? kind;

/** The caches and document stores whose URLs these variables hold. */
export function serversIn(variables: Record<string, string | undefined>): NeededServer[] {
  return Object.entries(variables).flatMap(([key, value = '']) => {
    const kind = /^(redis|mongodb):\/\//.exec(value)?.[1];
    if (!kind || !URL.canParse(value) || /TEST/.test(key)) return [];
    const { hostname: host, port, username, password } = new URL(value);
    const [user, secret] = [username, password].map((part) => quietly(() => decodeURIComponent(part)));
    return { kind, host, port, login: { host, user, password: secret } };
  });
}

/** Why Docker cannot be used, if it cannot. */
function dockerOutage({ app, call }: Preparation): Promise<string | undefined> {
  return app
    .use(Engine)
    .assertUp(call)
    .then(
      () => undefined,
      (error: unknown) => {
        if (!(error instanceof ToolError)) throw error;
        return oneLine(error.message.split(/[:.] /)[0] ?? '', 100);
      },
    );
}

/** The login that an official image sets up from its variables. */
function loginOf(kind: string, { environment }: JsonObject): [user: string, password: string, database: string] {
  const listed = strings(environment).map((pair) => pair.split(/=(.*)/s, 2));
  const env = { ...stringEntries(environment), ...stringEntries(Object.fromEntries(listed)) };
  if (kind === 'postgres') {
    const { POSTGRES_USER: user = 'postgres', POSTGRES_PASSWORD: password = '', POSTGRES_DB: database = user } = env;
    return [user, password, database];
  }
  const of = (name: string): string | undefined => env[`MYSQL_${name}`] ?? env[`MARIADB_${name}`];
  return [of('USER') ?? 'root', of(of('USER') ? 'PASSWORD' : 'ROOT_PASSWORD') ?? '', of('DATABASE') ?? 'app'];
}

/** For an app whose example names no database: that of its compose file, else one that a container of ours will serve. */
export async function urlOfNewDatabase(
  preparation: Preparation,
  pkg: Package,
  kind: string,
): Promise<string | undefined> {
  const known = KINDS[kind];
  if (!known) return undefined;
  const url = (port: number, login: string[]): string => {
    const [user, password, database] = login.map(encodeURIComponent);
    return `${kind === 'postgres' ? 'postgresql' : kind}://${user}:${password}@${LOOPBACK}:${port}/${database}`;
  };
  for (const [, service] of (await stackOf(preparation.app, pkg, preparation.call))?.services ?? []) {
    const port = portsOf(service).find(({ inner }) => inner === known.port)?.outer;
    if (port && known.images.test(strings([service.image]).join())) return url(port, loginOf(kind, service));
  }
  if (await dockerOutage(preparation)) return undefined;
  // Not the usual port, on which the user's own server may start later.
  return url(await freePort(known.port + 10_000), ['app', randomBytes(16).toString('hex'), 'app']);
}

/** Undefined where the image cannot be given this login, or the app would not come by TCP. */
function imageSettings({ kind, name = 'app', login = {} }: NeededServer): Partial<RunRequest> | undefined {
  const { host, socket, user, password } = login;
  if (socket || !host) return undefined;
  if (kind === 'redis') return password ? { command: ['--requirepass', password] } : {};
  if (kind === 'mongodb') return user ? undefined : {};
  if (!user) return undefined;
  if (kind === 'postgres') {
    const entry = password ? `POSTGRES_PASSWORD=${password}` : 'POSTGRES_HOST_AUTH_METHOD=trust';
    return { env: [`POSTGRES_USER=${user}`, `POSTGRES_DB=${name}`, entry] };
  }
  const ofRoot = password ? `MYSQL_ROOT_PASSWORD=${password}` : 'MYSQL_ALLOW_EMPTY_PASSWORD=1';
  const ofUser = [`MYSQL_USER=${user}`, `MYSQL_PASSWORD=${password}`, 'MYSQL_RANDOM_ROOT_PASSWORD=1'];
  if (user !== 'root' && !password) return undefined;
  return { env: [`MYSQL_DATABASE=${name}`, ...(user === 'root' ? [ofRoot] : ofUser)] };
}

async function startOwn(preparation: Preparation, server: NeededServer, port: number): Promise<ServerState> {
  const { app, call, request } = preparation;
  const [known, settings] = [KINDS[server.kind], imageSettings(server)];
  const outage = known && settings && (await dockerOutage(preparation));
  const place = `${serverTitle(server.kind)} at ${server.login?.socket ?? `localhost:${port}`}`;
  if (!known || !settings || outage) {
    const login = server.login?.user ? `, with the user "${server.login.user}"` : '';
    const docker = outage ? ` ${outage}, or a container would have been started.` : '';
    preparation.problems.push(
      `The app expects ${place}${login}, and none is running. Have it started, then call again.${docker}`,
    );
    return 'missing';
  }
  const volume = `web-dev-mcp-${path.basename(app.workspace.stateFolder)}-${server.kind}-${port}`;
  if (!request.dryRun) {
    const mounts = { ports: [`${port}:${known.port}`], volumes: [`${volume}:${known.data}`] };
    const { container } = await runContainer(app, { image: known.image, ...mounts, ...settings }, call);
    if (container.status !== 'running')
      throw new ToolError(`${place} did not start: docker_get_container_logs of ${container.name} says why.`);
  }
  preparation.did(
    'start',
    `${place} from ${known.image}, until this server exits. Its data stays in the volume ${volume}`,
  );
  return request.dryRun ? 'planned' : 'started';
}

/** Starts a server that the app expects on this machine: from its compose file, else in a container of ours. */
export async function ensureServer(preparation: Preparation, pkg: Package, server: NeededServer): Promise<ServerState> {
  const { app, call, request } = preparation;
  const { kind, login = {} } = server;
  const host = login.host || (kind === 'postgres' && process.env.PGHOST) || server.host;
  const port = Number(server.port ?? login.port) || (KINDS[kind]?.port ?? 0);
  const isHere = Boolean(login.socket) || isThisMachine(host);
  if (isHere && (login.socket ? statOf(login.socket) : await isListening(port))) return 'up';
  const stack = await stackOf(app, pkg, call);
  const service = stack && serviceAt(stack, isHere ? undefined : host, port);
  if (!stack || !service) return isHere ? startOwn(preparation, server, port) : 'elsewhere';

  const published = isHere ? undefined : quietly(() => publishedPort(stack, host, port));
  const isRunning =
    stack.running?.some((one) => one.service === service) ?? (published && (await isListening(published)));
  if (isRunning) return 'up';
  const place = `the service ${service} of ${stack.files.name}`;
  const outage = await dockerOutage(preparation);
  if (outage) {
    preparation.problems.push(
      `The app's ${serverTitle(kind)} is ${place}. ${outage}: have it started, then call again.`,
    );
    return 'missing';
  }
  if (!request.dryRun) {
    const { failure } = await app.use(Compose).up(stack.files, { services: [service] }, call);
    if (failure) throw new ToolError(lines(`Could not start ${place}:`, failure));
  }
  preparation.did('start', `${place}, until this server exits`);
  return request.dryRun ? 'planned' : 'started';
}

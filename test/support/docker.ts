import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { CLI, makeClient, toolCalls, userEnvironment, type ConnectOptions } from './client.ts';
import { standInArchive, STAND_INS, type StandIn } from './docker-images.ts';
import { makeProject, writeFiles, type Files } from './projects.ts';

/** The engine's network is its own, so fixed ports are free there. */
export const REGISTRY = 'localhost:5000';

// Runs as the first process of new network, mount and PID namespaces. When its stdin closes it exits, and the kernel
// ends the engine and every container with it, also if the tests were killed.
const ENGINE_SCRIPT = `
ip link set lo up
mount -t tmpfs tmpfs /run
dockerd -H "unix://$PWD/docker.sock" --config-file daemon.json --data-root "$PWD/data" --exec-root /run/docker \
  --pidfile "$PWD/pid" --iptables=false --ip-masq=false >engine.log 2>&1 &
docker-registry serve registry.yml >registry.log 2>&1 &
read -r _`;

const FETCH = `const reply = await fetch(process.argv[1]);
console.log(JSON.stringify({ status: reply.status, body: await reply.text() }));`;

/** Like `connect` of client.ts, for a server that another command starts. */
export async function connectThrough([command, ...args]: string[], options: ConnectOptions & { root: string }) {
  const flags = ['--call-budget-ms', '600000', '--root', options.root, '--structured', ...(options.flags ?? [])];
  const variables = Object.entries({ ...userEnvironment(), ...options.env });
  const transport = new StdioClientTransport({
    command,
    args: [...args, process.execPath, CLI, ...flags],
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
  });
  const client = makeClient(options);
  await client.connect(transport);
  return { ...toolCalls(client), pid: transport.pid, root: options.root };
}

/** Variables that point the docker CLI at a socket in a folder of the test's own, where no engine listens. */
export function withoutEngine(folder = makeProject()) {
  return { DOCKER_HOST: `unix://${folder}/docker.sock`, DOCKER_CONFIG: `${folder}/cli`, DOCKER_CONTEXT: undefined };
}

/** A PATH on which there is no PHP. */
export function pathWithoutPhp() {
  return makeProject();
}

/** Starts a private Docker engine and registry, which reach nothing outside their namespace. Needs root. */
export async function startEngine() {
  const home = mkdtempSync(path.join(tmpdir(), 'web-dev-mcp-engine-'));
  writeFileSync(path.join(home, 'daemon.json'), JSON.stringify({ 'deprecated-key-path': `${home}/key.json` }));
  const registry = { version: 0.1, storage: { inmemory: {} }, http: { addr: '127.0.0.1:5000' } };
  writeFileSync(path.join(home, 'registry.yml'), JSON.stringify(registry));
  const namespaces = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const holder = execa('unshare', [...namespaces, 'sh', '-ec', ENGINE_SCRIPT], { cwd: home, reject: false });
  const enter = ['/usr/bin/nsenter', `--net=/proc/${holder.pid}/ns/net`];
  const env = withoutEngine(home);

  /** Runs a program in the engine's network, with the docker CLI pointed at the engine. Gives its stdout. */
  async function run(command: string[], options: { cwd?: string; env?: object; inputFile?: string } = {}) {
    const variables = { ...userEnvironment(), ...env, ...options.env };
    const settings = { ...options, env: variables, extendEnv: false };
    return (await execa(enter[0], [...enter.slice(1), ...command], settings)).stdout;
  }
  const docker = (...args: string[]) => run(['docker', ...args]);

  async function stop() {
    holder.stdin.end();
    await holder;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    await vi.waitFor(() => docker('version'), { timeout: 60_000, interval: 200 });
  } catch (error) {
    holder.stdin.end();
    const log = (await holder).stderr || readFileSync(path.join(home, 'engine.log'), 'utf8');
    await stop();
    throw new Error(`The private engine did not start. Run .ci/setup/docker.sh, and the tests as root.\n${log}`, {
      cause: error,
    });
  }

  /** Adds a stand-in base image under these names. */
  async function standIn(kind: StandIn, ...[name, ...otherNames]: string[]) {
    const changes = STAND_INS[kind].changes.flatMap((change) => ['--change', change]);
    await run(['docker', 'import', ...changes, '-', name], { inputFile: await standInArchive(kind) });
    for (const other of otherNames) await docker('tag', name, other);
  }

  /** Like `connect` of client.ts, for a server in the engine's network. */
  const connect = (options: ConnectOptions & { root: string }) =>
    connectThrough(enter, { ...options, env: { ...env, ...options.env } });

  /** Like `serveProject` of projects.ts. */
  async function serveProject(files: Files = {}, options: ConnectOptions = {}) {
    const root = options.root ?? makeProject();
    writeFiles(root, files);
    const server = await connect({ ...options, root });
    onTestFinished(() => server.close());
    return server;
  }

  /** One GET from inside the engine's network, repeated until something answers. */
  function get(url: string): Promise<{ status: number; body: string }> {
    const ask = async () => JSON.parse(await run([process.execPath, '--input-type=module', '-e', FETCH, url]));
    return vi.waitFor(ask, { timeout: 60_000, interval: 200 });
  }

  return { env, run, docker, standIn, connect, serveProject, get, stop };
}

export type Engine = Awaited<ReturnType<typeof startEngine>>;

import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import type { Container } from '../../servers/containers/container.ts';
import { Containers } from '../../servers/containers/containers.ts';
import { Engine } from '../../servers/containers/engine.ts';
import {
  bytesOf,
  checkedMount,
  checkedVariables,
  LOOPBACK,
  loopbackPort,
  MIB,
} from '../../servers/containers/guards.ts';
import { Images, parseImage } from '../../servers/containers/images.ts';
import { ContainerLogs } from '../../servers/containers/logs.ts';

export interface RunRequest {
  image: string;
  name?: string;
  ports?: string[];
  env?: string[];
  volumes?: string[];
  command?: string[];
  cpus?: number;
  memory?: string;
}

export interface Started {
  container: Container;
  /** Whether anything listens behind a published port. Undefined when there is none. */
  listening?: boolean;
}

/** Long enough for a container that cannot start at all to say so in the same reply. */
const EARLY_EXIT_MS = 500;
const LISTEN_MS = 10_000;

/** The options of `docker create`, once the guards have passed the request. */
export async function checkedOptions(app: App, request: RunRequest, call: Call): Promise<string[]> {
  const { name, ports = [], env = [], volumes = [], cpus, memory } = request;
  const { containerCpus, containerMemoryMb } = app.settings;
  parseImage(request.image);
  if (name !== undefined && !/^[a-z\d][\w.-]{1,100}$/i.test(name)) {
    throw new ToolError('A name has two or more letters, digits, "_", "." and "-", and starts with a letter or digit.');
  }
  const bytes = memory === undefined ? containerMemoryMb * MIB : bytesOf(memory);
  if (bytes > containerMemoryMb * MIB || (cpus ?? 0) > containerCpus) {
    throw new ToolError(
      `Refused: the limit for a container is ${containerCpus} CPUs and ${containerMemoryMb}m of memory. ` +
        'Ask for less, or ask the user to raise --container-cpus or --container-memory-mb.',
    );
  }
  return [
    ...(name ? [`--name=${name}`] : []),
    `--memory=${bytes}`,
    ...ports.map((mapping) => `--publish=${loopbackPort(mapping)}`),
    ...checkedVariables(app, env).map((pair) => `--env=${pair}`),
    ...(await Promise.all(volumes.map(async (volume) => `--mount=${await checkedMount(app, volume, call)}`))),
  ];
}

/** Docker accepts every connection to a published port, and closes it at once if nothing listens in the container. */
function isServed(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: LOOPBACK, port, timeout: 300 });
    const answer = (served: boolean) => (): void => {
      resolve(served);
      socket.destroy();
    };
    socket.on('data', answer(true)).on('timeout', answer(true)).on('error', answer(false)).on('close', answer(false));
  });
}

async function settle(containers: Containers, id: string, call: Call): Promise<Started> {
  for (const deadline = Date.now() + LISTEN_MS; ;) {
    await sleep(EARLY_EXIT_MS);
    const container = await containers.find(id, call);
    const ports = container.ports.filter(({ protocol }) => protocol === 'tcp');
    if (container.status !== 'running' || ports.length === 0) return { container };
    const listening = (await Promise.all(ports.map(({ host }) => isServed(host)))).includes(true);
    if (listening || Date.now() > deadline) return { container, listening };
  }
}

export async function runContainer(app: App, request: RunRequest, call: Call): Promise<Started> {
  const { image, command = [] } = request;
  const [engine, containers] = [app.use(Engine), app.use(Containers)];
  const options = await checkedOptions(app, request, call);
  if (!(await app.use(Images).inspect(image, call))) {
    containers.assertRoom(await containers.list(call), 1);
    await engine.carryOut(['pull', image], call, { unlisted: false });
  }
  const cpus = Math.min(request.cpus ?? Infinity, await engine.cpuLimit(call));
  const id = await containers.starts.run(async () => {
    containers.assertRoom(await containers.list(call), 1);
    containers.arrangeCleanup();
    const own = [`--label=${containers.label}`, `--cpus=${cpus}`];
    const created = await engine.carryOut(['create', ...own, ...options, image, ...command], call);
    try {
      await engine.carryOut(['start', created], call);
      return created;
    } catch (error) {
      await engine.carryOut(['rm', '--force', '--volumes', created]);
      const isTaken = /already (?:allocated|in use)/.test(messageOf(error));
      throw isTaken ? new ToolError(`${messageOf(error)}\nChoose another port, or leave the host's port out.`) : error;
    }
  });
  await app.use(ContainerLogs).follow(await containers.find(id, call));
  return settle(containers, id, call);
}

import type { Call } from '../../core/call.ts';
import { tryParseJson } from '../../core/json.ts';
import type { Engine } from './engine.ts';

export interface PublishedPort {
  host: number;
  container: number;
  protocol: string;
}

export interface Container {
  containerId: string;
  name: string;
  image: string;
  imageId: string;
  /** Docker's own word: `running`, `exited`, `restarting`, `created`. */
  status: string;
  exitCode?: number;
  outOfMemory?: boolean;
  health?: string;
  /** What its health check printed last. */
  healthOutput?: string;
  ports: PublishedPort[];
  /** Its name in a compose file. */
  service?: string;
  labels: Record<string, string>;
  workingDir: string;
  binds: { source: string; target: string }[];
}

/** The parts of `docker inspect` that are read. */
interface Inspected {
  Id: string;
  Name: string;
  Image: string;
  Config: { Image: string; WorkingDir: string; Labels: Record<string, string> | null };
  State: {
    Status: string;
    ExitCode: number;
    OOMKilled: boolean;
    Health?: { Status: string; Log?: { Output: string }[] };
  };
  NetworkSettings: { Ports: Record<string, { HostPort: string }[] | null> | null };
  Mounts: { Type: string; Source: string; Destination: string }[];
}

export const PROJECT_LABEL = 'com.docker.compose.project';

function containerOf({ Id, Name, Image, Config, State, NetworkSettings, Mounts }: Inspected): Container {
  const ports = Object.entries(NetworkSettings.Ports ?? {}).flatMap(([inside, bindings]) => {
    const [container, protocol = 'tcp'] = inside.split('/');
    const hosts = new Set(bindings?.map(({ HostPort }) => Number(HostPort)));
    return [...hosts].map((host) => ({ host, container: Number(container), protocol }));
  });
  const binds = Mounts.filter(({ Type }) => Type === 'bind');
  const isRunning = State.Status === 'running';
  return {
    containerId: Id.slice(0, 12),
    name: Name.replace(/^\//, ''),
    image: Config.Image,
    imageId: Image,
    status: State.Status,
    exitCode: isRunning || State.Status === 'created' ? undefined : State.ExitCode,
    outOfMemory: State.OOMKilled || undefined,
    health: isRunning ? State.Health?.Status : undefined,
    healthOutput: State.Health?.Log?.at(-1)?.Output.trim(),
    ports,
    service: Config.Labels?.['com.docker.compose.service'],
    labels: Config.Labels ?? {},
    workingDir: Config.WorkingDir,
    // Docker Desktop puts a prefix of its own before the host's path.
    binds: binds.map(({ Source, Destination }) => ({ source: Source.replace(/^\/host_mnt/, ''), target: Destination })),
  };
}

export function isUp({ status }: Container): boolean {
  return ['running', 'restarting', 'paused'].includes(status);
}

/** `running, healthy`, `exited 137, out of memory`. */
export function stateText({
  status,
  exitCode,
  outOfMemory,
  health,
}: Pick<Container, 'status' | 'exitCode' | 'outOfMemory' | 'health'>): string {
  const state = status === 'exited' ? `exited ${exitCode}` : status;
  return [state, health, outOfMemory && 'out of memory'].filter(Boolean).join(', ');
}

/** The containers with a label, running or not, oldest first. */
export async function containersLabelled(engine: Engine, label: string, call?: Call): Promise<Container[]> {
  const ids = (await engine.read(['ps', '--all', '--quiet', '--filter', `label=${label}`], call)).match(/\S+/g);
  if (!ids) return [];
  // One that has gone meanwhile makes the command fail, but the others are still printed.
  const { stdout } = await engine.ask(['container', 'inspect', ...ids.toReversed()], call);
  return ((tryParseJson(stdout.toString()) ?? []) as Inspected[]).map(containerOf);
}

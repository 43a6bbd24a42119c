import { LOOPBACK } from '../guards.ts';
import type { ServiceContexts } from './contexts.ts';
import { isSharedMemory, type ComposeModel, type ComposeMount, type ComposeService } from './model.ts';

/** What a service gets beyond what its file gives it. */
export interface Additions {
  environment: Record<string, string>;
  volumes: (ComposeMount & { read_only?: boolean })[];
}

export interface Imposed {
  labels: Record<string, string>;
  contexts: ServiceContexts;
  cpus: number;
  memoryBytes: number;
  /** By service and container port: another port of the host to publish it on, or 0 for any. */
  republish?: Record<string, Record<number, number>>;
  /** A service whose own command ends at once. It waits instead, so that commands can run in it. */
  idle?: string;
  /** By service. */
  additions?: Record<string, Additions | undefined>;
}

function overrideOf(name: string, service: ComposeService, imposed: Imposed): Record<string, string> {
  const { labels, idle } = imposed;
  const moved = imposed.republish?.[name] ?? {};
  const own = service.deploy?.resources?.limits;
  const cpus = Math.min(Number(service.cpus ?? own?.cpus) || Infinity, imposed.cpus);
  const memory = String(Math.min(Number(service.mem_limit ?? own?.memory) || Infinity, imposed.memoryBytes));
  const ports = (service.ports ?? []).map((port) => ({
    ...port,
    host_ip: port.host_ip === '::1' ? port.host_ip : LOOPBACK,
    ...(port.target in moved && { published: String(moved[port.target]) }),
  }));
  const clean = imposed.contexts.get(name);
  const volumes = service.volumes ?? [];
  const added = imposed.additions?.[name];
  const literal = (value: object): string => JSON.stringify(value).replaceAll('$', '$$$$');
  const mounts = (added?.volumes ?? []).map((mount) => ({ ...mount, source: mount.source?.replaceAll('$', '$$$$') }));
  // JSON is YAML. Compose adds a list to the one before it, unless it has the tag.
  const replacing = (list: object[]): string => `!override ${JSON.stringify(list)}`;
  return {
    labels: JSON.stringify(labels),
    // Compose refuses the two ways of writing a limit if they differ, so both are set.
    cpus: String(cpus),
    mem_limit: JSON.stringify(memory),
    deploy: JSON.stringify({ resources: { limits: { cpus: String(cpus), memory } } }),
    ...(clean && {
      build: literal({ context: clean.folder, dockerfile: clean.dockerfile }),
    }),
    ...(service.cpu_quota && { cpu_quota: '!reset null', cpu_period: '!reset null' }),
    ...(idle === name && { entrypoint: '[tail, -f, /dev/null]', command: '!override []', stop_signal: 'SIGKILL' }),
    ...(ports.length > 0 && { ports: replacing(ports) }),
    ...(added && { environment: literal(added.environment), volumes: JSON.stringify(mounts) }),
    ...(volumes.some(isSharedMemory) && {
      volumes: replacing([...volumes.filter((mount) => !isSharedMemory(mount)), ...mounts]),
      shm_size: JSON.stringify(memory),
    }),
  };
}

/** A compose file that puts every service on loopback, under the limits, and marks it as ours. */
export function overrideText(model: ComposeModel, imposed: Imposed): string {
  const services = Object.entries(model.services).flatMap(([name, service]) => [
    `  ${JSON.stringify(name)}:`,
    ...Object.entries(overrideOf(name, service, imposed)).map(([key, value]) => `    ${key}: ${value}`),
  ]);
  return ['services:', ...services, ''].join('\n');
}

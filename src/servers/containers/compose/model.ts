// What `docker compose config --format json` prints, as far as it is read: variables filled in, `extends` and `include`
// followed, paths absolute, short forms written out.

export interface ComposePort {
  target: number;
  published?: string;
  host_ip?: string;
  protocol?: string;
}

export interface ComposeMount {
  type: string;
  source?: string;
  target: string;
}

interface Resources {
  cpus?: number | string;
  memory?: number | string;
  devices?: unknown[];
}

export interface ComposeService {
  image?: string;
  working_dir?: string;
  command?: string[] | null;
  build?: {
    context?: string;
    dockerfile?: string;
    additional_contexts?: Record<string, string>;
    network?: string;
    privileged?: boolean;
    entitlements?: string[];
    secrets?: { source: string }[];
  };
  ports?: ComposePort[];
  volumes?: ComposeMount[];
  volumes_from?: string[];
  networks?: Record<string, unknown>;
  secrets?: { source: string }[];
  configs?: { source: string }[];
  depends_on?: Record<string, { condition?: string }>;
  security_opt?: string[];
  post_start?: { privileged?: boolean }[];
  pre_stop?: { privileged?: boolean }[];
  cpus?: number | string;
  cpu_quota?: number;
  mem_limit?: number | string;
  scale?: number;
  deploy?: { replicas?: number; resources?: { limits?: Resources; reservations?: Resources } };
  [key: string]: unknown;
}

export interface ComposeModel {
  name: string;
  services: Record<string, ComposeService>;
  volumes?: Record<string, { name: string; driver_opts?: Record<string, string> }>;
  networks?: Record<string, { name: string; driver?: string; external?: boolean }>;
  secrets?: Record<string, { file?: string }>;
  configs?: Record<string, { file?: string }>;
}

/** Sail's Selenium mounts the host's shared memory. The override gives it its own instead. */
export function isSharedMemory({ source, target }: ComposeMount): boolean {
  return source === '/dev/shm' && target === '/dev/shm';
}

/** These services and all that they depend on. */
export function withDependencies(model: ComposeModel, names: string[]): string[] {
  const all = new Set(names);
  for (const name of all) for (const next of Object.keys(model.services[name]?.depends_on ?? {})) all.add(next);
  return [...all].filter((name) => name in model.services);
}

import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { quietly, ToolError } from '../../core/errors.ts';
import { textOf } from '../../core/files.ts';
import { strings, type JsonObject } from '../../core/json.ts';
import { Folder } from '../../project/folder.ts';
import type { Package } from '../../project/package.ts';
import { Compose } from '../../servers/containers/compose/compose.ts';
import { ComposeFiles } from '../../servers/containers/compose/files.ts';
import type { Container } from '../../servers/containers/container.ts';
import { withVariables } from '../../servers/shell-words.ts';
import { object } from '../checks/reading/report-json.ts';
import { envFileVariables } from '../test-databases/variables.ts';

interface Stack {
  files: ComposeFiles;
  services: [name: string, service: JsonObject][];
  /** Absent where Docker cannot be asked, as with Podman. The services are then as their files have them. */
  running?: Container[];
}

export async function stackOf(app: App, pkg: Package, call: Call): Promise<Stack | undefined> {
  const folders = new Folder(app.workspace, pkg.dir).lineage();
  const files = folders.map(({ dir }) => ComposeFiles.in(app, dir)).find(Boolean);
  if (!files) return undefined;
  try {
    const model = await files.resolve(app, [], call);
    const containers = await app.use(Compose).containersOf(model, call);
    return {
      files,
      services: Object.entries(model.services),
      running: containers.filter(({ status }) => status === 'running'),
    };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const { parse } = await import('yaml');
    const variables = { ...envFileVariables(new Folder(app.workspace, files.dir), ['.env']), ...process.env };
    const written = files.files.map((file): unknown =>
      quietly((): unknown => parse(withVariables(textOf(file.absolute) ?? '', variables), { merge: true })),
    );
    const services = written.flatMap((file) => Object.entries(object(object(file).services)));
    return { files, services: services.map(([name, service]) => [name, object(service)]) };
  }
}

function hostsOf([name, service]: Stack['services'][number]): string[] {
  const aliases = Object.values(object(service.networks)).flatMap((network) => strings(object(network).aliases));
  return strings([name, service.container_name, service.hostname, ...aliases]).map((host) => host.toLowerCase());
}

/** The ports that a service publishes, in their short or long form. */
export function portsOf({ ports }: JsonObject): { outer: number; inner: number }[] {
  return (Array.isArray(ports) ? ports : []).map((entry: unknown) => {
    const { published, target } = object(entry);
    const [outer, inner] =
      typeof entry === 'string'
        ? entry
            .replace(/\/tcp$/, '')
            .split(':')
            .slice(-2)
        : [published, target];
    return { outer: Number(outer), inner: Number(inner) };
  });
}

/** The service that has this host name, or without one, that which publishes this port of this machine. */
export function serviceAt({ services }: Stack, host: string | undefined, port: number): string | undefined {
  return services.find((service) =>
    host === undefined
      ? portsOf(service[1]).some(({ outer, inner }) => inner && outer === port)
      : hostsOf(service).includes(host),
  )?.[0];
}

/** The port of this machine that leads to a compose service's. Undefined if no service has that host name. */
export function publishedPort({ files, services, running }: Stack, host: string, port: number): number | undefined {
  const [name] = services.find((service) => hostsOf(service).includes(host)) ?? [];
  if (name === undefined) return undefined;
  const container = running?.find(({ service }) => service === name);
  // Whatever has its port meanwhile is another database.
  if (running && !container)
    throw new ToolError(`The service ${name} of ${files.name} is not running. Start it with docker_compose_up.`);
  const entries = services.flatMap(([other, service]) => (other === name ? portsOf(service) : []));
  const published = container
    ? container.ports.find((one) => one.container === port && one.protocol === 'tcp')?.host
    : entries.findLast(({ inner, outer }) => inner === port && outer)?.outer;
  if (published) return published;
  throw new ToolError(
    `The service ${name} of ${files.name} does not publish port ${port}. Add "127.0.0.1:${port}:${port}" to its ports.`,
  );
}

import { isDeepStrictEqual } from 'node:util';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { freePort, isListening } from '../../../core/local-http.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { Compose, type Up, type UpRequest } from '../compose/compose.ts';
import type { Additions } from '../compose/override.ts';
import type { Container } from '../container.ts';
import { phpPlace, type PhpPlace } from './place.ts';
import { ProbeMounts } from './probe-mounts.ts';

/** The container port at which the app's pages are served. */
export interface WebPort {
  service: string;
  target: number;
  published: number;
}

const WEB_SERVER = /nginx|caddy|httpd|apache|^web/i;
const HTTP_PORTS = [80, 8080, 8000];
/** PHP-FPM, Xdebug, TLS, and an asset server such as Vite. */
const NOT_THE_APP = new Set([9000, 9003, 443, 5173]);
const SPARE_PORT = 8000;

/** The PHP service's own port, else that of a web server in front of it. */
export function webPortOf({ model, service }: PhpPlace): WebPort | undefined {
  const inFront = Object.keys(model.services).filter((name) =>
    [name, model.services[name]?.image ?? ''].some((word) => WEB_SERVER.test(word)),
  );
  return [service, ...inFront].flatMap((name) => {
    const ports = (model.services[name]?.ports ?? []).filter(
      ({ target, protocol }) => protocol !== 'udp' && !NOT_THE_APP.has(target),
    );
    const port = ports.find(({ target }) => HTTP_PORTS.includes(target)) ?? ports[0];
    return port ? [{ service: name, target: port.target, published: Number(port.published) || 0 }] : [];
  })[0];
}

export async function containerOf(
  app: App,
  { model }: PhpPlace,
  service: string,
  call?: Call,
): Promise<Container | undefined> {
  const ofService = (await app.use(Compose).containersOf(model, call)).filter((one) => one.service === service);
  return ofService.find(({ status }) => status === 'running') ?? ofService[0];
}

/** Where the PHP of a folder runs, and that service's container if it has one. Throws if Docker cannot be used. */
export async function locate(
  app: App,
  dir: WorkspacePath,
  call?: Call,
): Promise<{ place: PhpPlace; container?: Container } | undefined> {
  const place = await phpPlace(app, dir, call);
  return place && { place, container: await containerOf(app, place, place.service, call) };
}

/** Starts services of the app's stack, with its pages on `port` or on a free one. Throws with the log of one that fails. */
export async function startStack(
  app: App,
  place: PhpPlace,
  { port, ...request }: Pick<UpRequest, 'services' | 'idle' | 'timeoutMs'> & { port?: number },
  call?: Call,
): Promise<void> {
  const { files, service } = place;
  const { wrapper } = files;
  const republish: NonNullable<UpRequest['republish']> = wrapper ? { [service]: { [wrapper.hostPort]: 0 } } : {};
  const web = webPortOf(place);
  const wanted = port ?? web?.published;
  if (web && wanted) {
    const free = (await isListening(wanted)) ? await freePort(Math.max(wanted, SPARE_PORT)) : wanted;
    republish[web.service] = { ...republish[web.service], [web.target]: free };
  }
  const up = (added?: Additions): Promise<Up> =>
    app.use(Compose).up(files, { ...request, republish, additions: { [service]: added } }, call);
  const guessed = await app.use(ProbeMounts).additionsFor(place, call);
  const first = await up(guessed);
  // An image that has only now been pulled or built may have settings that the probe's must add to.
  const known = await app.use(ProbeMounts).additionsFor(place, call);
  const { failure } = isDeepStrictEqual(guessed, known) ? first : await up(known);
  if (failure) throw new ToolError(`${files.name} did not start.\n${failure}`);
}

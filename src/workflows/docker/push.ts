import { mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { lines, listed } from '../../core/text.ts';
import { complaintOf, Engine } from '../../servers/containers/engine.ts';
import { DOCKER_HUB, Images, parseImage } from '../../servers/containers/images.ts';

export interface Pushed {
  image: string;
  registry: string;
  digest?: string;
}

/** The environment's login, only for the one registry that it is meant for. */
function loginFor(registry: string): string | undefined {
  const { DOCKER_USERNAME: user, DOCKER_PASSWORD: password, DOCKER_REGISTRY: meantFor } = process.env;
  if (!user || !password || registry !== (meantFor || DOCKER_HUB)) return undefined;
  return Buffer.from(`${user}:${password}`).toString('base64');
}

/** Fills a folder with a CLI config that has this login, so that the user's own store is left as it is. */
async function writeConfig(folder: string, registry: string, auth: string, currentContext: string): Promise<void> {
  const key = registry === DOCKER_HUB ? 'https://index.docker.io/v1/' : registry;
  const config = JSON.stringify({ auths: { [key]: { auth } }, currentContext });
  await writeFile(path.join(folder, 'config.json'), config, { mode: 0o600 });
  const own = process.env.DOCKER_CONFIG ?? path.join(homedir(), '.docker');
  await symlink(path.join(own, 'contexts'), path.join(folder, 'contexts'), 'junction');
}

/** Refuses an image that the engine does not have. Gives its registry. */
export async function pushTarget(app: App, image: string, call: Call): Promise<string> {
  if (await app.use(Images).inspect(image, call)) return parseImage(image).registry;
  throw new ToolError(`There is no local image ${image}. Build it first: docker_build_image {tag: "${image}"}.`);
}

async function assertNoSecrets(app: App, image: string, call: Call): Promise<void> {
  const images = app.use(Images);
  const context = images.contextOf((await images.inspect(image, call))?.id ?? '');
  const { secretsInImage } = await import('./image-secrets.ts');
  const places = await secretsInImage(app, image, context, call);
  if (places.length === 0) return;
  throw new ToolError(
    `Nothing was pushed: ${image} holds secrets in ${listed(places)}. Keep them out with .dockerignore, pass them when the ` +
      'container starts, and build again. If the user says that they may be published: docker_push_image with allowSensitive: true.',
  );
}

export async function pushImage(app: App, image: string, call: Call, allowSensitive = false): Promise<Pushed> {
  const engine = app.use(Engine);
  const registry = await pushTarget(app, image, call);
  if (!allowSensitive) await assertNoSecrets(app, image, call);
  const auth = loginFor(registry);
  const config = auth && (await mkdtemp(path.join(tmpdir(), 'web-dev-mcp-login-')));
  try {
    if (config) await writeConfig(config, registry, auth, await engine.read(['context', 'show'], call));
    const command = engine.command([...(config ? [`--config=${config}`] : []), 'push', image]);
    const finished = await app.runner.run({ ...command, label: `docker push ${image}` }, call);
    if (finished.ok) return { image, registry, digest: /digest: (\S+)/.exec(finished.job.output.tail(3))?.[1] };
    const cause = complaintOf(finished);
    throw new ToolError(
      lines(
        `The push to ${registry} failed: ${cause}`,
        /denied|auth|credentials/i.test(cause) &&
          `Ask the user to run docker login ${registry}, or to set DOCKER_REGISTRY, DOCKER_USERNAME and DOCKER_PASSWORD.`,
      ),
    );
  } finally {
    if (config) await rm(config, { recursive: true, force: true });
  }
}

import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { Engine } from './engine.ts';

const ALLOWED = ['node', 'nginx', 'postgres', 'redis', 'mysql', 'mariadb', 'php'];
const REFERENCE =
  /^(?:([a-z\d][a-z\d-]*(?:(?:\.[a-z\d-]+)+(?::\d+)?|:\d+)|localhost)\/)?([a-z\d][a-z\d._/-]*)(?::\w[\w.-]{0,127})?(?:@sha256:[a-f\d]{64})?$/;
export const DOCKER_HUB = 'docker.io';

/** The parts of an image's name. `name` has no tag, and is as short as Docker allows: `node`, `ghcr.io/acme/api`. */
export function parseImage(reference: string): { registry: string; name: string } {
  const [, host = DOCKER_HUB, repository] = REFERENCE.exec(reference) ?? [];
  if (!repository) {
    const shown = JSON.stringify(clip(reference, 100));
    throw new ToolError(
      `${shown} is not an image name. Write it in lower case, such as shop:dev or ghcr.io/acme/shop:1.`,
    );
  }
  const registry = host === 'index.docker.io' ? DOCKER_HUB : host;
  return { registry, name: registry === DOCKER_HUB ? repository.replace(/^library\//, '') : `${host}/${repository}` };
}

function isAllowedImage(reference: string, additions: readonly string[]): boolean {
  const { name } = parseImage(reference);
  const covers = (entry: string): boolean =>
    entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : entry === name || entry === reference;
  return [...ALLOWED, ...additions].some(covers);
}

/** The engine's images, and which of them this server built. */
export class Images {
  /** Build contexts by image id, since a tag can be moved to another image. */
  private readonly built = new BoundedMap<string, string>(1000);

  constructor(private readonly app: App) {}

  /** Undefined when the engine does not have it. */
  async inspect(reference: string, call?: Call): Promise<{ id: string; bytes: number } | undefined> {
    parseImage(reference);
    const args = ['image', 'inspect', '--format', '{{.Id}} {{.Size}}', reference];
    const { ok, stdout } = await this.app.use(Engine).ask(args, call);
    const [id = '', bytes] = stdout.toString().trim().split(' ');
    return ok ? { id, bytes: Number(bytes) } : undefined;
  }

  remember(imageId: string, context: string): void {
    this.built.set(imageId, context);
  }

  contextOf(imageId: string): string | undefined {
    return this.built.get(imageId);
  }

  /** Allow-listed, or built here. */
  async isTrusted(reference: string, call: Call): Promise<boolean> {
    if (isAllowedImage(reference, this.app.settings.allowImages)) return true;
    return this.built.size > 0 && this.built.has((await this.inspect(reference, call))?.id ?? '');
  }
}

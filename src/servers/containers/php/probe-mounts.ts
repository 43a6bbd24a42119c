import { chmodSync, cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { distFile } from '../../../core/dist.ts';
import { quietly } from '../../../core/errors.ts';
import { entriesOf } from '../../../core/files.ts';
import { isObject } from '../../../core/json.ts';
import { PROBE_VARIABLE } from '../../../project/abilities/probe.ts';
import { Project } from '../../../project/project.ts';
import { openChannel } from '../../probes/attach.ts';
import type { Additions } from '../compose/override.ts';
import type { Container } from '../container.ts';
import { Engine } from '../engine.ts';
import type { PhpPlace } from './place.ts';

const INSIDE = { scripts: '/opt/web-dev-mcp-probe/scripts', channel: '/opt/web-dev-mcp-probe/channel' };
const SCAN_DIR = 'PHP_INI_SCAN_DIR';

/** Puts the probe into the container of an app's PHP, through two mounts and its environment. */
export class ProbeMounts {
  /** By compose project. With another folder, Compose would replace a container that runs. */
  private readonly folders = new Map<string, string>();

  constructor(private readonly app: App) {}

  /** The folder that this container's probe writes to, if it was given one. */
  folderOf({ binds }: Container): string | undefined {
    // Docker Desktop gives a mount's source with a prefix of its own.
    const source = binds.find(({ target }) => target === INSIDE.channel)?.source ?? '';
    return [...this.folders.values()].find((folder) => source.endsWith(path.basename(folder)) && existsSync(folder));
  }

  /** Undefined if probes are off, or there is none for this app. */
  async additionsFor(place: PhpPlace, call?: Call): Promise<Additions | undefined> {
    const { app } = this;
    const pkg = app.use(Project).owning(place.dir.relative);
    const probe = (await pkg.frameworks.find(({ dev, probe: own }) => dev?.isPhp && own)?.probe?.())?.default;
    const folder = probe && !app.settings.noProbes ? quietly(() => this.channelFor(place)) : undefined;
    const scripts = folder && quietly(() => this.copyScripts());
    if (!probe || !folder || !scripts) return undefined;
    // The probe adds to a list as this machine writes them, so it is given an empty one.
    const plain = { program: 'php', args: [], cwd: place.dir, env: { [SCAN_DIR]: '' } };
    const inside = Object.entries(probe(plain, { app, pkg, folder }).env ?? {}).map(([name, value = '']) => [
      name,
      value.replace(distFile('scripts'), INSIDE.scripts).replaceAll(path.sep, '/'),
    ]);
    const own = await this.ownScanDir(place, call);
    return {
      environment: {
        ...(Object.fromEntries(inside) as Record<string, string>),
        [PROBE_VARIABLE]: INSIDE.channel,
        [SCAN_DIR]: own === '' ? INSIDE.scripts : `${own ?? ''}:${INSIDE.scripts}`,
      },
      volumes: [
        { type: 'bind', source: scripts, target: INSIDE.scripts, read_only: true },
        { type: 'bind', source: folder, target: INSIDE.channel },
      ],
    };
  }

  private channelFor({ model }: PhpPlace): string | undefined {
    const known = this.folders.get(model.name);
    const folder = known && existsSync(known) ? known : openChannel(this.app)?.folder;
    if (!folder) return undefined;
    // PHP may be any user there. On this machine, the folder above keeps others out.
    chmodSync(folder, 0o777);
    this.folders.set(model.name, folder);
    return folder;
  }

  /** Docker Desktop shares the user's home with containers, but not every place that we may be installed in. */
  private copyScripts(): string {
    const folder = this.app.workspace.inStateFolder('php-probe').absolute;
    cpSync(distFile('scripts'), folder, { recursive: true });
    chmodSync(folder, 0o755);
    for (const { name } of entriesOf(folder)) chmodSync(path.join(folder, name), 0o644);
    return folder;
  }

  /** As the service sets it, or else its image, if the engine has that yet. */
  private async ownScanDir({ model, service }: PhpPlace, call?: Call): Promise<string | undefined> {
    const { environment, image = `${model.name}-${service}` } = model.services[service] ?? {};
    const given = isObject(environment) ? environment[SCAN_DIR] : undefined;
    if (typeof given === 'string') return given.replaceAll('$$', '$');
    const args = ['image', 'inspect', '--format', '{{range .Config.Env}}{{println .}}{{end}}', '--', image];
    const { stdout } = await this.app.use(Engine).ask(args, call);
    return new RegExp(`^${SCAN_DIR}=(.*)`, 'm').exec(stdout.toString())?.[1];
  }
}

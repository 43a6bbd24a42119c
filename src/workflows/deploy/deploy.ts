import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { DeploySetting } from '../../core/settings/docker.ts';
import { Queue } from '../../core/waiting.ts';
import type { Package } from '../../project/package.ts';
import { Project } from '../../project/project.ts';
import type { CheckRequest, CheckRun } from '../checks/check-run.ts';
import { Checks } from '../checks/checks.ts';
import { NothingToCheck, planChecks } from '../checks/planning/plan.ts';
import { buildImage, type Build } from '../docker/build.ts';
import { pushImage, type Pushed } from '../docker/push.ts';
import type { Delivered, Delivery } from './delivery.ts';
import { hookDelivery } from './hook.ts';
import { netlifyDelivery } from './netlify.ts';
import { scriptDelivery } from './programs.ts';
import { rsyncDelivery } from './rsync.ts';
import { vercelDelivery } from './vercel.ts';

export interface Deployment extends Partial<Delivered> {
  ok: boolean;
  target: DeploySetting['target'];
  /** Absent when the project has no build. */
  build?: CheckRun;
  image?: Build;
  pushed?: Pushed;
}

const OFF =
  'Deploying is off: no target is configured. Ask the user to start the server with --config FILE, where that file has ' +
  '"deploy": {"target": …}: vercel, netlify, forge, envoyer, rsync (with "destination") or script (with "script").';

function deliveryOf(app: App, pkg: Package, setting: DeploySetting): Delivery {
  if (setting.target === 'vercel') return vercelDelivery(app, pkg, setting);
  if (setting.target === 'netlify') return netlifyDelivery(app, pkg, setting);
  if (setting.target === 'rsync') return rsyncDelivery(app, pkg, setting);
  return setting.target === 'script' ? scriptDelivery(app, pkg, setting) : hookDelivery(app, setting);
}

/** Builds the project, and sends it to the operator's target. */
export class Deploys {
  private readonly turns = new Queue();

  constructor(private readonly app: App) {}

  /** What a deploy would do. Throws if it could not be done, so that this is known before anyone confirms. */
  async consequence(registryPush: boolean): Promise<string> {
    const { delivery, image } = await this.prepare(registryPush);
    return `build the project${image ? `, push the image ${image}` : ''} and ${delivery.action}`;
  }

  run(registryPush: boolean, call: Call): Promise<Deployment> {
    return this.turns.run(async () => {
      const { target, pkg, delivery, image: tag } = await this.prepare(registryPush);
      const build = await this.build(pkg, call);
      if (build?.ok === false) return { ok: false, target, build };
      const image = tag ? await buildImage(this.app, { tag, context: pkg.dir.relative }, call) : undefined;
      if (image?.ok === false) return { ok: false, target, build, image };
      const pushed = tag ? await pushImage(this.app, tag, call) : undefined;
      return { target, build, image, pushed, ...(await delivery.send(call)) };
    });
  }

  private async prepare(
    registryPush: boolean,
  ): Promise<{ target: Deployment['target']; pkg: Package; delivery: Delivery; image?: string }> {
    const setting = this.app.settings.deploy;
    if (!setting) throw new ToolError(OFF);
    if (registryPush && !setting.image) {
      throw new ToolError(
        'registryPush needs the name of the image. Ask the user to add "image" to the deploy settings.',
      );
    }
    const project = this.app.use(Project);
    const pkg = await project.named(setting.package ?? '.');
    const image = registryPush ? setting.image : undefined;
    return { target: setting.target, pkg, delivery: deliveryOf(this.app, pkg, setting), image };
  }

  private async build(pkg: Package, call: Call): Promise<CheckRun | undefined> {
    const request: CheckRequest = {
      kinds: ['build'],
      package: pkg.dir.relative === '.' ? undefined : pkg.dir.relative,
    };
    const hasBuild = await planChecks(this.app, request).catch((error: unknown) => {
      if (error instanceof NothingToCheck) return false;
      throw error;
    });
    return hasBuild ? this.app.use(Checks).run(request, call) : undefined;
  }
}

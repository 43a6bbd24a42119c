import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { findScript, scriptCommand } from '../processes/scripts.ts';
import type { Package } from '../project/package.ts';
import { deliveredBy, type Delivery, type SettingOf } from './delivery.ts';

interface Hosting {
  program: string;
  npmPackage: string;
  args: string[];
  production?: boolean;
  /** Finds the deployment's address in the output. */
  url: RegExp;
}

/** A hosting service's own CLI, which takes its token from the environment or from its own login. */
function cliDelivery(app: App, pkg: Package, { program: name, npmPackage, args, production, url }: Hosting): Delivery {
  const program = app.runner.which(name, pkg.dir) ?? app.runner.which(name);
  if (!program) throw new ToolError(`The ${name} command was not found. Install it: npm install -g ${npmPackage}`);
  return {
    action: `deploy it to ${name}, ${production ? 'in production' : 'as a preview'}`,
    async send(call) {
      const command = {
        program,
        args: [...args, ...(production ? ['--prod'] : [])],
        cwd: pkg.dir,
        env: { CI: 'true' },
      };
      const finished = await app.runner.run(command, call);
      const address = finished.ok ? url.exec(finished.job.output.lines().join('\n'))?.[1] : undefined;
      return { ...deliveredBy(finished), url: address };
    },
  };
}

export function vercelDelivery(app: App, pkg: Package, { production }: SettingOf<'vercel'>): Delivery {
  const url = /(https:\/\/[\w.-]+\.vercel\.app)\b/;
  return cliDelivery(app, pkg, { program: 'vercel', npmPackage: 'vercel', args: ['deploy', '--yes'], production, url });
}

export function netlifyDelivery(app: App, pkg: Package, { production, source }: SettingOf<'netlify'>): Delivery {
  const folder = source === undefined ? [] : [`--dir=${app.workspace.resolve(source, pkg.dir).absolute}`];
  const url = production ? /"url": *"([^"]+)"/ : /"deploy_url": *"([^"]+)"/;
  const args = ['deploy', '--json', ...folder];
  return cliDelivery(app, pkg, { program: 'netlify', npmPackage: 'netlify-cli', args, production, url });
}

export function scriptDelivery(app: App, pkg: Package, { script }: SettingOf<'script'>): Delivery {
  const command = scriptCommand(pkg, findScript(pkg, script));
  return {
    action: `run its script "${script}"`,
    send: async (call) => deliveredBy(await app.runner.run(command, call)),
  };
}

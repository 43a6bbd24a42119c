import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Package } from '../../project/package.ts';
import { findScript, scriptCommand } from '../../servers/scripts.ts';
import { deliveredBy, type Delivery, type SettingOf } from './delivery.ts';

/** A hosting service's own CLI, which takes its token from the environment or from its own login. */
export function hostingCli(app: App, pkg: Package, name: string, npmPackage: string): Omit<Command, 'args'> {
  const program = app.runner.which(name, pkg.dir) ?? app.runner.which(name);
  if (!program) throw new ToolError(`The ${name} command was not found. Install it: npm install -g ${npmPackage}`);
  return { program, cwd: pkg.dir, env: { CI: 'true' } };
}

export function scriptDelivery(app: App, pkg: Package, { script }: SettingOf<'script'>): Delivery {
  const command = scriptCommand(pkg, findScript(pkg, script));
  return {
    action: `run its script "${script}"`,
    send: async (call) => deliveredBy(await app.runner.run(command, call)),
  };
}

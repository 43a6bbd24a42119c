import { ToolError } from '../../../core/errors.ts';
import { npm } from '../../../project/ecosystems/npm.ts';
import type { Site } from '../../../project/site.ts';

export const NPM_INSTALL = { program: 'npm', args: ['install', '--no-audit', '--no-fund', '--include=dev'] };

export function npx(generator: string, args: string[]): { program: string; args: string[] } {
  return { program: 'npx', args: ['--yes', generator, ...args] };
}

/** Installs with the workspace's own package manager, and is judged by `dependency` being there. */
export async function installNodePackages(site: Site, dependency: string): Promise<void> {
  if (!site.work.install) return;
  const { pkg } = site;
  const isNpm = pkg.nodePackageManager.name === 'npm';
  for (const command of isNpm ? [] : (npm.install?.(pkg) ?? [])) await site.run(command);
  // Another manager installs nothing here unless the folder is one of its workspaces.
  if (isNpm || !pkg.installedVersion(dependency)) await site.run(NPM_INSTALL);
  if (!pkg.installedVersion(dependency))
    throw new ToolError(`The install ended without ${dependency} in node_modules.`);
}

import { distFile } from '../../core/dist.ts';
import type { Package } from '../../project/package.ts';
import type { Stack } from '../../project/framework.ts';

const SITE_FOLDERS = ['.', 'public', 'www', 'site', 'docs', 'src'];

/** The folder of a package that holds its pages. */
export function siteFolder(pkg: Package): string | undefined {
  return SITE_FOLDERS.find((folder) => pkg.has(`${folder}/index.html`)) ?? (pkg.matching(/\.html$/) && '.');
}

export const staticSite: Stack = {
  name: 'static',
  target: 'frontend',
  detect: (pkg, found) => (found.length === 0 && siteFolder(pkg) ? {} : undefined),
  dev: {
    plan: (pkg) => ({
      name: 'static',
      command: (port) => ({
        program: process.execPath,
        args: [distFile('static-server.js'), siteFolder(pkg) ?? '.', String(port ?? 0)],
        cwd: pkg.dir,
      }),
    }),
  },
};

import { distFile } from '../../core/dist.ts';
import type { Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';

const SITE_FOLDERS = ['.', 'public', 'www', 'site', 'docs', 'src'];

/** The folder of a package that holds its pages. */
export function siteFolder(pkg: Package): string | undefined {
  return SITE_FOLDERS.find((folder) => pkg.has(`${folder}/index.html`)) ?? (pkg.matching(/\.html$/) && '.');
}

export const staticSite: Framework = {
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
        label: 'built-in file server',
      }),
    }),
  },
  routes: () => import('./routes.ts'),
  templates: { 'static-html': async () => (await import('./template.ts')).staticHtml },
  image: () => import('./image.ts'),
};

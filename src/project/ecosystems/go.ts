import type { Ecosystem } from '../ecosystem.ts';
import type { Package } from '../package.ts';

/** The import path of the module in this folder. */
export function goModule(pkg: Package): string | undefined {
  return /^module +"?([^\s"]+)/m.exec(pkg.text('go.mod') ?? '')?.[1];
}

export const go: Ecosystem = {
  name: 'go',
  manifests: ['go.mod', 'go.work'],
  packageName: goModule,
  manager: (pkg) => ({ name: 'go', evidence: pkg.first('go.mod') ?? 'go.work' }),
  members: (pkg) =>
    [...(pkg.text('go.work') ?? '').matchAll(/^(?:use)?[ \t]+\.\/(\S+)[ \t\r]*$/gm)].flatMap((use) => use[1] ?? []),
  install: (pkg) => [{ program: 'go', args: ['mod', 'download'], cwd: pkg.dir }],
};

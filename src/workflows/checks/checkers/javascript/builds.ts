import type { Checker } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';

/** For a package with no `build` script. */
function frameworkBuild(name: string, applies: Checker['applies']): Checker {
  return {
    name,
    kind: 'build',
    ecosystem: 'npm',
    applies,
    plan: (context) => launch(context, { program: name, usual: ['build'], paths: [] }),
  };
}

export const frameworkBuilds: Checker[] = [
  frameworkBuild('next', (pkg) => pkg.uses('next')),
  frameworkBuild('nuxt', (pkg) => pkg.uses('nuxt')),
  frameworkBuild(
    'vite',
    (pkg) =>
      pkg.uses('vite') &&
      !pkg.uses('nuxt', 'next') &&
      (pkg.has('index.html') || Boolean(pkg.matching(/^vite\.config\./))),
  ),
];

import type { Checker } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';

/** `<name> build`, for a package of that framework with no `build` script. */
export function frameworkBuild(name: string): Checker {
  return {
    name,
    kind: 'build',
    ecosystem: 'npm',
    applies: (pkg) => pkg.uses(name),
    plan: (context) => launch(context, { program: name, usual: ['build'], paths: [] }),
  };
}

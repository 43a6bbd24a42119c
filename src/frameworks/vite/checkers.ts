import type { Checker } from '../../project/abilities/checker.ts';
import { frameworkBuild } from '../../workflows/checks/checkers/javascript/builds.ts';

export const viteBuild: Checker = {
  ...frameworkBuild('vite'),
  applies: (pkg) => pkg.uses('vite') && (pkg.has('index.html') || Boolean(pkg.matching(/^vite\.config\./))),
};

export default [viteBuild];

import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { nodeServerRecipe } from '../../workflows/docker/generate/node.ts';

export default function servedRecipe(pkg: Package): Recipe | undefined {
  return pkg.npmDependency('@react-router/serve') ? nodeServerRecipe(pkg) : undefined;
}

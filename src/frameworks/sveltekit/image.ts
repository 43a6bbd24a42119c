import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { nodeServerRecipe } from '../../workflows/docker/generate/node.ts';
import viteRecipe from '../vite/image.ts';

export default function kitRecipe(pkg: Package): Recipe | undefined {
  if (pkg.npmDependency('@sveltejs/adapter-node')) return nodeServerRecipe(pkg, { entry: 'build' });
  return viteRecipe(pkg, 'build');
}

import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { builtRecipe, builtSite } from '../../workflows/docker/generate/node.ts';

export default function craRecipe(pkg: Package): Recipe | undefined {
  if (pkg.serves('backend')) return undefined;
  return builtRecipe('cra', pkg, (install) => builtSite(install, 'build', '/index.html'));
}

import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { builtRecipe, builtSite } from '../../workflows/docker/generate/node.ts';

/** Beside a server, Vite only builds that one's assets. */
export default function viteRecipe(pkg: Package, usualFolder = 'dist'): Recipe | undefined {
  if (pkg.serves('backend')) return undefined;
  const folder = /\boutDir: *["']([\w./-]+)["']/.exec(pkg.textMatching(/^vite\.config\./))?.[1] ?? usualFolder;
  return builtRecipe('vite', pkg, (install) => builtSite(install, folder, '/index.html'));
}

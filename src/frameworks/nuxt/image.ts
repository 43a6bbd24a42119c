import path from 'node:path';
import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import type { NodeInstall } from '../../workflows/docker/generate/node-install.ts';
import { builtRecipe, fromBuild, NODE_PORT, nodeStage, type Build } from '../../workflows/docker/generate/node.ts';

function nuxtBuild(install: NodeInstall): Build {
  const copy = fromBuild(path.posix.join('/app', install.member, '.output'));
  const server = nodeStage(install, NODE_PORT, [copy], ['node', 'server/index.mjs']);
  return { port: NODE_PORT, stages: [install.buildStage(), server] };
}

export default (pkg: Package): Recipe => builtRecipe('nuxt', pkg, nuxtBuild);

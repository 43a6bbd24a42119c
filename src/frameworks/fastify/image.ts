import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { nodeServerRecipe } from '../../workflows/docker/generate/node.ts';

/** Fastify listens on localhost unless it is given a host. */
export default function fastifyRecipe(pkg: Package): Recipe {
  return nodeServerRecipe(pkg, { isOnLoopback: (source) => !/\bhost\b/i.test(source) });
}

import path from 'node:path';
import { lines } from '../../../core/text.ts';
import type { Recipe } from '../../../project/abilities/image.ts';
import type { Package } from '../../../project/package.ts';
import type { ChangeSet } from '../../../source/edits/change-set.ts';
import { nodeServerRecipe } from './node.ts';

export interface ImagePlan {
  stack: string;
  port: number;
  /** From the workspace root. */
  context: string;
  dockerfile: string;
  notes: string[];
}

const ALWAYS_IGNORED =
  `.git **/.web-dev-mcp web-dev-mcp.config.json .dockerignore **/Dockerfile compose.y*ml docker-compose.y*ml **/node_modules coverage
  **/*.log **/*.sqlite **/*.sqlite3 **/.env **/.env.* **/*.env **/.envrc **/*.key **/*.pem`.split(/\s+/);

/** Undefined for a package that has none. One that only has a package.json is taken for a Node server. */
export async function recipeFor(pkg: Package): Promise<Recipe | undefined> {
  for (const { image } of pkg.leaders) {
    const recipe = (await image?.())?.default(pkg);
    if (recipe) return recipe;
  }
  return pkg.has('package.json') ? nodeServerRecipe(pkg) : undefined;
}

/** Stages a Dockerfile, and a .dockerignore unless there is one. */
export function stageDockerfile(changes: ChangeSet, pkg: Package, recipe: Recipe): ImagePlan {
  const { stack, port, stages, ignore = [], notes = [] } = recipe;
  const context = (recipe.context ?? pkg.dir).relative;
  const dockerfile = path.posix.join(pkg.dir.relative, 'Dockerfile');
  changes.create(dockerfile, `${stages.map((stage) => lines(...stage)).join('\n\n')}\n`);

  const ignoreFile = path.posix.join(context, '.dockerignore');
  const isKept = changes.exists(ignoreFile);
  if (!isKept) changes.create(ignoreFile, `${lines(ALWAYS_IGNORED, ignore)}\n`);
  const lacking = ['.env', 'node_modules'].filter((name) => !changes.text(ignoreFile).includes(name));
  const warning =
    lacking.length > 0 ? [`${ignoreFile} was kept, and does not leave out ${lacking.join(' and ')}.`] : [];
  return { stack, port, context, dockerfile, notes: [...notes, ...warning] };
}

import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { lines } from '../../../core/text.ts';
import type { ChangeSet } from '../../../source/edits/change-set.ts';
import type { Package } from '../../../project/package.ts';
import { djangoRecipe } from '../../../frameworks/django/image.ts';
import { nodeRecipe, staticRecipe } from './node.ts';
import { phpFramework, phpRecipe } from '../../../frameworks/php/image.ts';
import { railsRecipe } from '../../../frameworks/rails/image.ts';
import type { Recipe } from './instructions.ts';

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

/** Undefined for a stack that has none. Back ends come first, since they may have a package.json for their assets. */
export function recipeFor(pkg: Package): Recipe | undefined {
  const php = phpFramework(pkg);
  if (php) return phpRecipe(pkg, php);
  if (pkg.has('manage.py')) return djangoRecipe(pkg);
  if (pkg.has('Gemfile') && pkg.has('config/application.rb')) return railsRecipe(pkg);
  if (pkg.uses('static')) return staticRecipe(pkg);
  return pkg.has('package.json') ? nodeRecipe(pkg) : undefined;
}

/** Stages a Dockerfile, and a .dockerignore unless there is one. */
export function stageDockerfile(changes: ChangeSet, pkg: Package, recipe = recipeFor(pkg)): ImagePlan {
  if (!recipe) {
    const known = 'Vite, Next, Nuxt, Node servers, static sites, Laravel, CodeIgniter, Symfony, Django and Rails';
    throw new ToolError(`No Dockerfile can be made for ${pkg.name}: only for ${known}. Write one with write_file.`);
  }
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

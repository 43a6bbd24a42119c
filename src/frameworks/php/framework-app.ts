import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { envFileValue } from '../../core/secrets/env-file.ts';
import type { Folder } from '../../project/folder.ts';
import type { Package } from '../../project/package.ts';
import { inVendor } from '../../project/php/composer-packages.ts';
import { folderList, Project } from '../../project/project.ts';
import { assertPhp } from '../../servers/containers/php/place.ts';

const TITLES = { laravel: 'Laravel', codeigniter: 'CodeIgniter' };

export type Framework = keyof typeof TITLES;

function usesQuietly(pkg: Package, framework: Framework): boolean {
  try {
    return pkg.uses(framework);
  } catch {
    return false;
  }
}

/** Whether the root, or a folder directly in it, holds such an app. Cheap enough for start-up. */
export function hasFrameworkApp(app: App, framework: Framework): boolean {
  const project = app.use(Project);
  const root = project.owning('.');
  const entry = framework === 'laravel' ? 'artisan' : 'spark';
  const folders = ['.', ...root.subfolders()].filter((folder) => root.has(`${folder}/${entry}`));
  return folders.some((folder) => usesQuietly(project.owning(folder), framework));
}

export function assertInstalled(pkg: Package): void {
  // CodeIgniter can be installed by hand, without Composer.
  if (pkg.first(inVendor(pkg, 'autoload.php'), 'system/CodeIgniter.php')) return;
  throw new ToolError(`The Composer packages of ${pkg.name} are not installed. Call run_install first.`);
}

/** The named app, or the workspace's only one, ready to run. */
export async function frameworkApp(app: App, framework: Framework, name?: string): Promise<Package> {
  const searched = await app.use(Project).inScope(name);
  const apps = searched.filter((pkg) => (searched.length > 1 ? usesQuietly(pkg, framework) : pkg.uses(framework)));
  const [first] = apps;
  const title = TITLES[framework];
  if (!first) {
    throw new ToolError(
      `There is no ${title} app in ${folderList(searched)}. Name its folder with package, or make one with scaffold_project.`,
    );
  }
  if (apps.length > 1 && first.dir.relative !== '.') {
    throw new ToolError(`There are several ${title} apps. Name one with package: ${folderList(apps)}.`);
  }
  assertPhp(app, first);
  assertInstalled(first);
  return first;
}

/** A variable as the app sees it: from the environment, else from its .env file. */
export function envValue(pkg: Folder, key: string): string | undefined {
  return process.env[key] ?? envFileValue(pkg.text('.env'), key);
}

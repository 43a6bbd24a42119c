import type { App } from '../../core/app.ts';
import { ToolError, quietly } from '../../core/errors.ts';
import { envFileValue } from '../../core/secrets/env-file.ts';
import type { Folder } from '../../project/folder.ts';
import type { Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { inVendor } from '../../project/php/composer-packages.ts';
import { folderList, Project } from '../../project/project.ts';
import { assertCanGenerate } from '../../project/version-range.ts';
import { assertPhp } from '../../servers/containers/php/place.ts';
import { onlyOrRoot } from '../../workflows/generate/host.ts';

function usesQuietly(pkg: Package, framework: Framework): boolean {
  return quietly(() => pkg.uses(framework.name)) ?? false;
}

/** Whether the root, or a folder directly in it, holds such an app. Cheap enough for start-up. */
export function hasFrameworkApp(app: App, framework: Framework): boolean {
  const project = app.use(Project);
  const root = project.owning('.');
  const entry = framework.commands?.console?.file;
  const folders = ['.', ...root.subfolders()].filter((folder) => root.has(`${folder}/${entry}`));
  return folders.some((folder) => usesQuietly(project.owning(folder), framework));
}

export function assertInstalled(pkg: Package): void {
  const byHand = pkg.frameworks.flatMap(({ installedByHand }) => installedByHand ?? []);
  if (pkg.first(inVendor(pkg, 'autoload.php'), ...byHand)) return;
  throw new ToolError(`The Composer packages of ${pkg.name} are not installed. Call run_install first.`);
}

async function soleApp(app: App, framework: Framework, name?: string): Promise<Package> {
  const searched = await app.use(Project).inScope(name);
  const apps = searched.filter((pkg) => (searched.length > 1 ? usesQuietly(pkg, framework) : pkg.uses(framework.name)));
  const { title } = framework;
  const found = onlyOrRoot(apps, `There are several ${title} apps`);
  if (found) return found;
  throw new ToolError(
    `There is no ${title} app in ${folderList(searched)}. Name its folder with package, or make one with scaffold_project.`,
  );
}

/** The named app, or the workspace's only one, ready to run. */
export async function frameworkApp(app: App, framework: Framework, name?: string): Promise<Package> {
  const pkg = await soleApp(app, framework, name);
  assertPhp(app, pkg);
  assertInstalled(pkg);
  return pkg;
}

/** The same for a generator, which refuses too old a version, and has `notes` on too new a one. */
export async function generatorApp(
  app: App,
  framework: Framework,
  name?: string,
): Promise<{ pkg: Package; notes: string[] }> {
  const notes = await assertCanGenerate(await soleApp(app, framework, name), framework.name);
  return { pkg: await frameworkApp(app, framework, name), notes };
}

/** A variable as the app sees it: from the environment, else from its .env file. */
export function envValue(pkg: Folder, key: string): string | undefined {
  return process.env[key] ?? envFileValue(pkg.text('.env'), key);
}

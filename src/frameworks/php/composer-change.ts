import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import type { DependencyChange } from '../../project/ecosystem.ts';
import { composer } from '../../project/ecosystems/composer.ts';
import { Folder } from '../../project/folder.ts';
import type { Package } from '../../project/package.ts';
import { composerVersion, isInstalled } from '../../project/php/composer-packages.ts';
import { folderList, Project } from '../../project/project.ts';
import { assertPhp } from '../../servers/containers/php/place.ts';
import { runInOrder } from '../../servers/tasks.ts';

export interface ComposerChange {
  packages: { name: string; version?: string }[];
  warning?: string;
}

/** The named Composer project, or the workspace's only one. */
export async function composerProject(app: App, name?: string): Promise<Package> {
  const searched = await app.use(Project).inScope(name);
  const found = searched.filter((pkg) => pkg.has('composer.json'));
  const [first] = found;
  if (!first)
    throw new ToolError(`There is no composer.json in ${folderList(searched)}. Name its folder with package.`);
  if (found.length === 1 || first.dir.relative === '.') return first;
  throw new ToolError(`There are several Composer projects. Name one with package: ${folderList(found)}.`);
}

/** Judged by composer.json and the vendor folder: Composer can fail after it has installed, and pass having removed nothing. */
export async function changeComposerPackages(
  app: App,
  pkg: Package,
  change: DependencyChange,
  call: Call,
): Promise<ComposerChange> {
  const commands = composer.changeDependencies?.(pkg, change) ?? [];
  const names = change.packages.map((specifier) => specifier.replace(/[:=].*/, '').toLowerCase());
  const absent = change.remove && names.find((name) => composerVersion(pkg, name) === undefined);
  if (absent) throw new ToolError(`${absent} is not a dependency of ${pkg.name}. Nothing was removed.`);
  assertPhp(app, pkg);
  const before = pkg.text('composer.json');
  const { ok, job } = await runInOrder(app, commands, call);

  const after = new Folder(pkg.workspace, pkg.dir);
  const packages = names.map((name) => ({ name, version: composerVersion(after, name) }));
  const isDone = packages.every(({ name, version }) =>
    change.remove ? !version : version && isInstalled(after, name),
  );
  const said = job.output
    .tail(25)
    .replace(/^(?:require|remove) \[--dev\].*/m, '')
    .replace(/ +$/gm, '')
    .trim();
  if (ok && (isDone || !change.remove)) return { packages };
  if (isDone && after.text('composer.json') !== before) {
    return { packages, warning: lines(`Composer then ${job.state}:`, said.split('\n').slice(-8)) };
  }
  throw new ToolError(lines(`${job.label} failed (${job.state}):`, said));
}

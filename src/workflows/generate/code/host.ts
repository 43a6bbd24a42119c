import type { App } from '../../../core/app.ts';
import { ToolError } from '../../../core/errors.ts';
import { stringEntries } from '../../../core/json.ts';
import type { Package } from '../../../project/package.ts';
import { folderList, Project } from '../../../project/project.ts';

export interface HostRequest {
  package?: string;
  /** Where the caller wants the file, which tells the package too. */
  directory?: string;
}

/** A component library has its framework as a peer only. */
export function builtWith(pkg: Package, ...stacks: string[]): boolean {
  const peers = stringEntries(pkg.json('package.json')?.peerDependencies);
  return pkg.uses(...stacks) || stacks.some((stack) => stack in peers);
}

/** The package to generate into: the named one, else the owner of the directory, the root, or the only one that fits. */
export async function hostFor(app: App, { package: name, directory }: HostRequest, stacks: string[]): Promise<Package> {
  const project = app.use(Project);
  const owner = name === undefined && directory !== undefined ? project.owning(directory) : undefined;
  const fits = (pkg: Package): boolean => builtWith(pkg, ...stacks);
  if (owner && fits(owner)) return owner;

  const searched = await project.inScope(name);
  const [first, ...others] = searched.filter(fits);
  if (first && (others.length === 0 || first.dir.relative === '.')) return first;
  if (first) throw new ToolError(`Several packages fit. Name one with package: ${folderList([first, ...others])}.`);
  throw new ToolError(
    `This needs ${stacks.join(' or ')}, which is no dependency of ${searched.length === 1 ? searched[0]?.name : folderList(searched)}. ` +
      'Name the right folder with package, or make an app with scaffold_project.',
  );
}

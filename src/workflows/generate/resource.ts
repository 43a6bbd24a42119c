import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { ChangeSet } from '../../source/edits/change-set.ts';
import type { Field } from './fields.ts';
import type { Package } from '../../project/package.ts';
import { folderList, Project } from '../../project/project.ts';

export interface ResourceRequest {
  /** A class name that has been checked. */
  name: string;
  fields: Field[];
  /** Which of a Django project's apps. */
  app?: string;
  wireRoutes: boolean;
}

export interface ResourceContext {
  app: App;
  call: Call;
  pkg: Package;
  changes: ChangeSet;
}

export interface StagedResource {
  /** The URL path of its list. Absent while its routes are not wired in. */
  path?: string;
  notes: string[];
  /** The shell command that makes its table. */
  migrate: string;
}

export type ResourceGenerator = (request: ResourceRequest, context: ResourceContext) => Promise<StagedResource>;

/** The named package, or the workspace's only one with that stack. */
export async function frameworkPackage(app: App, title: string, name: string | undefined): Promise<Package> {
  const searched = await app.use(Project).inScope(name);
  const found = searched.filter((pkg) => pkg.uses(title.toLowerCase()));
  const [first] = found;
  if (!first) throw new ToolError(`There is no ${title} app in ${folderList(searched)}. Name its folder with package.`);
  if (found.length > 1)
    throw new ToolError(`There are several ${title} apps. Name one with package: ${folderList(found)}.`);
  return first;
}

export function assertNoneReserved(title: string, reserved: string[]): void {
  if (reserved.length === 0) return;
  throw new ToolError(
    `${title} has its own use for ${reserved.map((name) => `"${name}"`).join(', ')}. Choose another name.`,
  );
}

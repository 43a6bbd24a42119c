import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { stringEntries } from '../../core/json.ts';
import type { Generators } from '../../project/abilities/generators.ts';
import { Frameworks, type Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { Project, folderList, type Scope } from '../../project/project.ts';

export interface HostRequest extends Scope {
  /** Where the caller wants the file, which tells the package too. */
  directory?: string;
}

/** Where code is to be generated, and by which of its frameworks. */
export interface CodeHost {
  pkg: Package;
  framework: Framework;
}

/** A component library has its framework as a peer only. */
function hostIn(pkg: Package, able: Framework[]): CodeHost[] {
  const peers = stringEntries(pkg.json('package.json')?.peerDependencies);
  const framework = pkg.leaders.find((one) => able.includes(one)) ?? able.findLast(({ name }) => name in peers);
  return framework ? [{ pkg, framework }] : [];
}

/** The only one that fits, or the root among several. Undefined if there is none to offer either. */
export function onlyOrRoot(
  [first, ...others]: Package[],
  several: string,
  offered = first ? [first, ...others] : [],
): Package | undefined {
  if (offered.length === 0 || (first && (others.length === 0 || first.dir.relative === '.'))) return first;
  throw new ToolError(`${several}. Name one with package: ${folderList(offered)}.`);
}

/** The package to generate into: the named one, else the owner of the directory, the root, or the only one that fits. */
export async function hostFor(
  app: App,
  { package: name, directory, target }: HostRequest,
  isAble: (framework: Framework) => boolean,
  appKind?: string,
): Promise<CodeHost> {
  const project = app.use(Project);
  const able = app.use(Frameworks).all.filter(isAble);
  const [owner] = name === undefined && directory !== undefined ? hostIn(project.owning(directory), able) : [];
  if (owner) return owner;
  const searched = await project.inScope(name);
  const fitting = searched.flatMap((pkg) => hostIn(pkg, able));
  const packages = fitting.map(({ pkg }) => pkg);
  const serving = target && packages.length > 1 ? packages.filter((pkg) => pkg.serves(target)) : packages;
  const chosen = onlyOrRoot(serving, 'Several packages fit', packages);
  const host = fitting.find(({ pkg }) => pkg === chosen);
  if (host) return host;
  if (appKind)
    throw new ToolError(`There is no ${appKind} app in ${folderList(searched)}. Name its folder with package.`);
  const names = able.flatMap((framework) => (framework.unlisted ? [] : framework.name));
  throw new ToolError(
    `This needs ${names.join(' or ')}, which is no dependency of ${searched.length === 1 ? searched[0]?.name : folderList(searched)}. ` +
      'Name the right folder with package, or make an app with scaffold_project.',
  );
}

/** The first package that can generate this kind of thing, with its generator. */
export async function generatorFor<Kind extends keyof Generators>(
  app: App,
  kind: Kind,
  request: HostRequest,
): Promise<CodeHost & { load: NonNullable<Generators[Kind]> }> {
  const host = await hostFor(app, request, ({ generators }) => generators?.[kind] !== undefined);
  return { ...host, load: host.framework.generators?.[kind] as NonNullable<Generators[Kind]> };
}

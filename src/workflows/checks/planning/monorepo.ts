import { stringEntries } from '../../../core/json.ts';
import { isInside, type WorkspacePath } from '../../../core/workspace.ts';
import type { CheckKind } from '../../../project/abilities/checker.ts';
import type { Package } from '../../../project/package.ts';
import { assignFiles, type Assignment } from './selection.ts';
import { delegates, tasksFor, type Task, type TaskOptions } from './tasks.ts';

/** Which package runs which checker. */
export interface Share extends Assignment {
  pkg: Package;
  /** The folder that was asked about, when the root's checker stands in for a member's. */
  within?: string;
}

export interface Division {
  shares: Share[];
  /** The packages that nothing checks. */
  unchecked: Package[];
}

type Whole = [pkg: Package, tasks: Task[]];

/** Each package after those it depends on, as a build needs. */
function dependenciesFirst(packages: Package[]): Package[] {
  const byName = new Map(packages.map((pkg) => [pkg.name, pkg]));
  const [seen, ordered] = [new Set<Package>(), [] as Package[]];
  const visit = (pkg: Package | undefined): void => {
    if (!pkg || seen.has(pkg)) return;
    seen.add(pkg);
    const { dependencies, devDependencies } = pkg.json('package.json') ?? {};
    for (const name of Object.keys({ ...stringEntries(dependencies), ...stringEntries(devDependencies) }))
      visit(byName.get(name));
    ordered.push(pkg);
  };
  packages.forEach(visit);
  return ordered;
}

const runs = (tasks: Task[], { checker }: Task): boolean => tasks.some((task) => task.checker === checker);

/** Whether the root's run of a tool takes in the members' files. A tsconfig and a Go module end where they say. */
const reachesMembers = ({ checker, isScript }: Task): boolean =>
  !isScript &&
  checker.ecosystem !== 'go' &&
  (checker.ecosystem === 'cargo' || !/^(?:typecheck|build)$/.test(checker.kind));

function wholeWorkspace(root: Package | undefined, members: Package[], kind: CheckKind, options: TaskOptions): Whole[] {
  const ordered = kind === 'build' ? dependenciesFirst(members) : members;
  const ofMembers = ordered.map((pkg): Whole => [pkg, tasksFor(pkg, kind, options)]);
  if (!root) return ofMembers;
  const memberTasks = ofMembers.flatMap(([, tasks]) => tasks);
  const skipsDelegation = kind !== 'build' && memberTasks.length > 0;
  const rootTasks = tasksFor(root, kind, { ...options, skipsDelegation });
  // The root's build knows the order and has the cache.
  if (kind === 'build' && rootTasks.some(({ script }) => script && delegates(root, script))) return [[root, rootTasks]];
  // A runner that is only installed at the root is there for the members' scripts.
  const scripted = memberTasks.filter(({ script }) => script);
  const own = rootTasks.filter((task) => task.script || !reachesMembers(task) || !runs(scripted, task));
  const covering = own.filter(reachesMembers);
  const rest = ofMembers.map(([pkg, tasks]): Whole => [
    pkg,
    tasks.filter((task) => task.script || !runs(covering, task)),
  ]);
  return [[root, own], ...rest];
}

/** Every package by its own scripts and tools, and the root for what it checks itself. */
export function divideWorkspace(packages: Package[], kind: CheckKind, options: TaskOptions): Division {
  const root = packages.find(({ dir }) => dir.relative === '.');
  const wholes = wholeWorkspace(
    root,
    packages.filter((pkg) => pkg !== root),
    kind,
    options,
  );
  const shares = wholes.flatMap(([pkg, tasks]) => tasks.map((task) => ({ ...task, pkg, files: [] })));
  const mayCover = (share: Share, pkg: Package): boolean =>
    share.pkg === pkg ||
    (share.pkg === root &&
      pkg.ecosystems.some(({ name }) => name === share.checker.ecosystem) &&
      (reachesMembers(share) || kind === 'typecheck' || Boolean(share.script && delegates(root, share.script))));
  const unchecked = packages.filter((pkg) => !shares.some((share) => mayCover(share, pkg)));
  return { shares, unchecked: unchecked.filter((pkg) => pkg !== root || shares.length === 0) };
}

/** Some files, or all, of one package. Where it has no checker of its own, the root's runs on just these. */
export function dividePackage(
  pkg: Package,
  root: Package,
  files: WorkspacePath[],
  kind: CheckKind,
  options: TaskOptions,
): Share[] {
  const own = assignFiles(pkg, kind, tasksFor(pkg, kind, options), files, options.known).map((task) => ({
    ...task,
    pkg,
  }));
  if (own.length > 0 || pkg.dir.relative === '.' || kind === 'build') return own;
  const isUsable = ({ checker, isScript }: Task): boolean =>
    !isScript && pkg.ecosystems.some(({ name }) => name === checker.ecosystem);
  const borrowed = tasksFor(root, kind, { ...options, skipsDelegation: true }).filter(isUsable);
  const inside = files.map((file) => (isInside(file.absolute, pkg.dir.absolute) ? pkg.dir : file));
  return assignFiles(root, kind, borrowed, inside, options.known).map((task) => ({
    ...task,
    pkg: root,
    within: pkg.dir.relative,
  }));
}

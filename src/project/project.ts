import path from 'node:path';
import type { App } from '../core/app.ts';
import { ToolError, quietly } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import { didYouMean, listed } from '../core/text.ts';
import { worktreesIn } from '../source/worktrees.ts';
import { Frameworks, type Target } from './framework.ts';
import { Package } from './package.ts';

/** The `package` and `target` arguments of a tool. */
export interface Scope {
  package?: string;
  target?: Target;
}

const MAX_PACKAGES = 2000;
const GROUP_FOLDERS = ['apps', 'packages', 'services'];
/** Folders beside the source that hold a manifest without being a part of the product. */
const NOT_A_PACKAGE = /^(?:\..*|dist|build|out|coverage|examples?|fixtures?|tests?|templates?|tmp|storage|public)$/;

/** Gives one Package for each folder, so that one pass reads each manifest once. */
function packageSource(app: App): (absolute: string) => Package {
  const { workspace } = app;
  const known = new Map<string, Package>();
  const at = (absolute: string): Package => {
    const pkg = known.get(absolute) ?? new Package(workspace, workspace.resolve(absolute), at, app.use(Frameworks).all);
    known.set(absolute, pkg);
    return pkg;
  };
  return at;
}

async function declaredMembers(pkg: Package): Promise<string[]> {
  const globs = (await Promise.all(pkg.ecosystems.map(async (ecosystem) => ecosystem.members?.(pkg) ?? []))).flat();
  const inside = globs.filter((pattern) => !path.isAbsolute(pattern) && !pattern.split('/').includes('..'));
  if (inside.length === 0) return [];
  const { glob } = await import('tinyglobby');
  const options = { onlyDirectories: true, expandDirectories: false, followSymbolicLinks: false, deep: 8 };
  return glob(
    inside.map((pattern) => pattern.replace(/\/+$/, '')),
    { ...options, cwd: pkg.dir.absolute, ignore: pkg.workspace.kinds.foreignGlobs },
  );
}

/** The packages of the workspace. Nothing is cached between calls: the agent edits manifests as it works. */
export class Project {
  constructor(private readonly app: App) {}

  /** The root first, if it is a package or there is no other. */
  async packages(): Promise<Package[]> {
    const { workspace } = this.app;
    const at = packageSource(this.app);
    const root = at(workspace.root.absolute);
    const below = (parent: Package, names: string[]): Package[] =>
      names.flatMap((name) => workspace.find(name, parent.dir) ?? []).map(({ absolute }) => at(absolute));
    const children = (parent: Package): Package[] =>
      below(
        parent,
        parent.subfolders().filter((name) => !workspace.kinds.foreignFolders.has(name) && !NOT_A_PACKAGE.test(name)),
      );

    const declared = below(root, await declaredMembers(root));
    const isUndeclaredGroup = (name: string): boolean =>
      !declared.some(({ dir }) => dir.relative.startsWith(`${name}/`));
    const groups = below(
      root,
      GROUP_FOLDERS.filter((name) => root.has(name) && isUndeclaredGroup(name)),
    );
    const worktrees = worktreesIn(workspace.root.absolute);
    const members = [...new Set([...declared, ...groups.flatMap(children), ...children(root)])]
      .filter(({ dir }) => !worktrees.some((worktree) => `${dir.relative}/`.startsWith(`${worktree}/`)))
      .filter((pkg) => pkg !== root && (pkg.ecosystems.length > 0 || isLoneSite(pkg, root)))
      .toSorted((a, b) => (a.dir.relative < b.dir.relative ? -1 : 1))
      .slice(0, MAX_PACKAGES);
    return isPackage(root) || members.length === 0 ? [root, ...members] : members;
  }

  /** The package that a `package` argument names, by its name or its folder. */
  async named(name: string): Promise<Package> {
    const { workspace } = this.app;
    const folder = name.startsWith('@') ? workspace.find(name) : workspace.resolve(name);
    const atFolder = folder && statOf(folder.absolute)?.isDirectory() ? this.at(folder.absolute) : undefined;
    if (atFolder && isPackage(atFolder)) return atFolder;

    const packages = await this.packages();
    const exact = packages.filter((pkg) => nameOf(pkg) === name);
    const short = packages.filter((pkg) => [nameOf(pkg), pkg.dir.relative].some((full) => full.endsWith(`/${name}`)));
    const [match, ...others] = exact.length > 0 ? exact : short;
    if (match && others.length > 0) {
      throw new ToolError(`"${name}" names several packages. Give the folder: ${folderList([match, ...others])}.`);
    }
    const found = match ?? atFolder;
    if (found) return found;
    const hint = didYouMean(
      name,
      packages.flatMap((pkg) => [nameOf(pkg), pkg.dir.relative]),
    );
    throw new ToolError(`There is no package "${name}".${hint} Packages: ${folderList(packages)}.`);
  }

  /** The named package, or without a name all of them. */
  async inScope(name: string | undefined): Promise<Package[]> {
    return name === undefined ? this.packages() : [await this.named(name)];
  }

  /** The one package a tool should work on: the named one, else the one with that half, else the root or the only one. */
  async select({ package: name, target }: Scope): Promise<Package> {
    if (name !== undefined) return this.named(name);
    const root = this.at(this.app.workspace.root.absolute);
    if (root.ecosystems.length > 0 && (!target || root.serves(target))) return root;
    const packages = await this.packages();
    const candidates = target && packages.length > 1 ? packages.filter((pkg) => pkg.serves(target)) : packages;
    if (candidates[0] && candidates.length === 1) return candidates[0];
    const cause = candidates.length > 0 ? 'The workspace has several packages' : `No package has a ${target}`;
    throw new ToolError(
      `${cause}. Name one with package: ${folderList(candidates.length > 0 ? candidates : packages)}.`,
    );
  }

  /** The nearest package at or above a file or folder, else the root. */
  owning(pathInWorkspace: string): Package {
    const at = packageSource(this.app);
    const start = at(this.app.workspace.resolve(pathInWorkspace).absolute);
    const owner = [...start.upwards()].map(at).find((pkg) => pkg.ecosystems.length > 0 || pkg.has('index.html'));
    return owner ?? at(this.app.workspace.root.absolute);
  }

  private at(absolute: string): Package {
    return packageSource(this.app)(absolute);
  }
}

function isPackage(pkg: Package): boolean {
  return pkg.ecosystems.length > 0 || pkg.stacks.length > 0;
}

/** A static site counts as a package of its own only where the root is no project that it could be a part of. */
function isLoneSite(pkg: Package, root: Package): boolean {
  return pkg.has('index.html') && !isPackage(root);
}

/** One package's broken manifest must not stop another from being found. */
function nameOf(pkg: Package): string {
  return quietly(() => pkg.name) ?? pkg.dir.relative;
}

export function folderList(packages: Package[]): string {
  return listed(packages.map((pkg) => pkg.dir.relative));
}

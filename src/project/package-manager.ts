import path from 'node:path';
import { isObject } from '../core/json.ts';
import type { WorkspacePath } from '../core/workspace.ts';
import type { Folder } from './folder.ts';

export const NODE_PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'] as const;
export type NodePackageManager = (typeof NODE_PACKAGE_MANAGERS)[number];

export interface ManagerChoice<Name extends string = string> {
  name: Name;
  evidence: string;
  /** Evidence for another manager, which lost. */
  conflict?: string;
}

/** npm's comes last: it is the one that a stray `npm install` leaves beside the real lockfile. */
export const LOCKFILES: [file: string, manager: NodePackageManager][] = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
  ['yarn.lock', 'yarn'],
  ['pnpm-workspace.yaml', 'pnpm'],
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
];

const nameFrom = (root: WorkspacePath, { dir }: Folder, file: string): string =>
  path.relative(root.absolute, path.join(dir.absolute, file)).split(path.sep).join('/');

function declaredIn(folder: Folder, root: WorkspacePath): ManagerChoice<NodePackageManager>[] {
  const { packageManager, devEngines } = folder.json('package.json') ?? {};
  const engine =
    isObject(devEngines) && isObject(devEngines.packageManager) ? devEngines.packageManager.name : undefined;
  const declared = typeof packageManager === 'string' ? packageManager.replace(/^\^|@.*$/g, '') : engine;
  const name = NODE_PACKAGE_MANAGERS.find((manager) => manager === declared);
  const evidence = `packageManager in ${nameFrom(root, folder, 'package.json')}`;
  return name ? [{ name, evidence }] : [];
}

function lockfilesIn(folder: Folder, root: WorkspacePath): ManagerChoice<NodePackageManager>[] {
  const present = LOCKFILES.filter(([file]) => folder.has(file));
  return present.map(([file, name]) => ({ name, evidence: nameFrom(root, folder, file) }));
}

/**
 * The `packageManager` field, then lockfiles, from the package upwards. The search ends at the
 * first folder with a lockfile, because that is a project of its own.
 */
export function nodePackageManager(upwards: Folder[], root: WorkspacePath): ManagerChoice<NodePackageManager> {
  const owner = upwards.findIndex((folder) => lockfilesIn(folder, root).length > 0);
  const folders = owner < 0 ? upwards : upwards.slice(0, owner + 1);
  const [choice, ...others] = [declaredIn, lockfilesIn].flatMap((read) => folders.flatMap((one) => read(one, root)));
  if (!choice) return { name: 'npm', evidence: 'default, no lockfile' };
  const rivals = others.filter(({ name }) => name !== choice.name).map(({ evidence }) => evidence);
  return rivals.length > 0 ? { ...choice, conflict: rivals.join(', ') } : choice;
}

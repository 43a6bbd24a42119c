import type { Command } from '../core/runner/command.ts';
import type { ManagerChoice } from './package-manager.ts';
import type { Package } from './package.ts';

export interface DependencyChange {
  packages: string[];
  dev: boolean;
  remove: boolean;
}

/** How an install leaves a lockfile alone that is in step with its manifest. */
export interface Locking {
  /** The names that the manager's lockfile may have. */
  files: string[];
  /** Those of other managers, which this one has no business changing. */
  foreign?: string[];
  /** The manager's own mode for that: its options, and what it says of a lockfile that it will not take as it is. */
  frozen?: { args: string[]; refusal: RegExp; otherwise?: string[] };
  /** Whether a lockfile that the manager rewrote had been in step all the same. */
  wasInStep?: (before: string, after: string) => boolean;
  /** For a manager that may not read a lockfile in another format than its own. */
  formatOf?: (lockfile: string) => string | undefined;
}

/** A kind of manifest, with its way of running scripts and installing dependencies. */
export interface Ecosystem {
  name: string;
  /** Any one of these files makes a folder a package of this ecosystem. */
  manifests: string[];
  /** The package's own name, if its manifest has one. */
  packageName?(pkg: Package): string | undefined;
  manager?(pkg: Package): ManagerChoice;
  /** Globs, from this package, of the packages that it declares as members. `!` excludes. */
  members?(pkg: Package): string[] | Promise<string[]>;
  scripts?: {
    /** The text of each script, by name. */
    list(pkg: Package): Record<string, string>;
    /** The names of the scripts that also run when this one does: hooks, prerequisites, those it calls. */
    alsoRuns(pkg: Package, name: string): string[];
    command(pkg: Package, name: string, args: string[]): Command;
  };
  /** Run in order. */
  install?(pkg: Package): Command[];
  /** As far as its folders show, where they do. `needless`: it asks for nothing. */
  installState?(pkg: Package): 'missing' | 'present' | 'needless';
  locking?(pkg: Package): Locking | undefined;
  changeDependencies?(pkg: Package, change: DependencyChange): Command[];
}

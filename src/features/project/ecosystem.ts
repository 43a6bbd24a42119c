import type { Command } from '../../core/runner/command.ts';
import type { ManagerChoice } from './package-manager.ts';
import type { Package } from './package.ts';

export interface DependencyChange {
  packages: string[];
  dev: boolean;
  remove: boolean;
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
  changeDependencies?(pkg: Package, change: DependencyChange): Command;
}

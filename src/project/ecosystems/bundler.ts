import { ToolError } from '../../core/errors.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Ecosystem } from '../ecosystem.ts';
import type { Folder } from '../folder.ts';

const SPECIFIER = /^(\w[\w.-]*)(?:[@:]((?:[~<>=!]{1,2} ?)?\d[\w.]*))?$/;

export function rubyCommand(pkg: Folder, args: string[], env?: Command['env']): Command {
  return { program: 'ruby', args, cwd: pkg.dir, env };
}

export function bundleCommand(pkg: Folder, args: string[]): Command {
  return { program: 'bundle', args, cwd: pkg.dir };
}

/** The locked version of a gem; else what the Gemfile asks for, which may be the empty string. */
export function gemVersion(pkg: Folder, name: string): string | undefined {
  const locked = new RegExp(String.raw`^ {4}${name} \(([^)]+)\)`, 'm').exec(pkg.text('Gemfile.lock') ?? '');
  const declared = new RegExp(String.raw`^[ \t]*gem[ (]+["']${name}["'](?:, *["']([^"']+))?`, 'm');
  const found = locked ?? declared.exec(pkg.text('Gemfile') ?? '');
  return found ? (found[1] ?? '') : undefined;
}

/** What a lockfile records of the Gemfile and of local gemspecs. */
function requested(lockfile: string): string {
  const sections = lockfile.replaceAll('\r', '').split(/\n{2,}/);
  const sources = lockfile.match(/^ {2}(?:remote|branch|tag|ref): \S+/gm) ?? [];
  return [
    ...sections.filter((section) => /^(?:DEPENDENCIES|PATH)\n/.test(section)).map((section) => section.trim()),
    ...sources,
  ].join('\n');
}

export const bundler: Ecosystem = {
  name: 'bundler',
  manifests: ['Gemfile'],
  manager: (pkg) => ({ name: 'bundler', evidence: pkg.first('Gemfile.lock') ?? 'Gemfile' }),
  install: (pkg) => [bundleCommand(pkg, ['install'])],
  // Bundler's frozen mode fails on a platform that the lockfile does not list.
  locking: () => ({ files: ['Gemfile.lock'], wasInStep: (before, after) => requested(before) === requested(after) }),

  changeDependencies(pkg, { packages, dev, remove }) {
    const gems = packages.map((specifier) => {
      const [, name, version] = SPECIFIER.exec(specifier) ?? [];
      if (!name) throw new ToolError(`${JSON.stringify(specifier)} is not a gem. Write name, or name@~>1.2.`);
      return { name, version };
    });
    const names = gems.map(({ name }) => name);
    if (remove) return [bundleCommand(pkg, ['remove', ...names])];
    const versions = gems.flatMap(({ version }) => (version ? [`--version=${version}`] : []));
    if (versions.length > 0 && gems.length > 1) {
      throw new ToolError('Bundler takes one version for all the gems of a call. Add a gem with a version by itself.');
    }
    return [bundleCommand(pkg, ['add', ...names, ...versions, ...(dev ? ['--group=development,test'] : [])])];
  },
};

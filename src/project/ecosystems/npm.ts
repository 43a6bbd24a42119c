import { resolveCommand } from 'package-manager-detector/commands';
import { messageOf, ToolError } from '../../core/errors.ts';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import type { Command } from '../../core/runner/command.ts';
import { fitsName } from '../../core/text.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { LOCKFILES } from '../package-manager.ts';
import type { Package } from '../package.ts';
import { nodeLocking } from './node-locking.ts';

/** `name`, `@scope/name`, either with a version, range or tag. Never an option, a path or a URL. */
const SPECIFIER =
  /^(?:@[\w][\w.-]*\/)?[\w][\w.-]*(?:@(?:workspace:|npm:(?:@?[\w.-]+\/)?[\w.-]+@)?[\w^~<>=*][\w.^~<>=*+| -]*)?$/;

function managerCommand(pkg: Package, verb: 'run' | 'install' | 'add' | 'uninstall', args: string[]): Command {
  const { name } = pkg.nodePackageManager;
  const resolved = resolveCommand(name, verb, args);
  if (!resolved) throw new ToolError(`${name} cannot ${verb}.`);
  return { program: resolved.command, args: resolved.args, cwd: pkg.dir };
}

/** A program that the package has installed. Its manager knows where that is, and must fetch none. */
export function installedProgram(pkg: Package, words: string[]): Command {
  const { name } = pkg.nodePackageManager;
  const verb = { npm: ['exec', '--no', '--'], pnpm: ['exec'], yarn: ['run'], bun: ['run'] }[name];
  return { program: name, args: [...verb, ...words], cwd: pkg.dir, label: words.join(' ') };
}

function scriptsOf(pkg: Package): Record<string, string> {
  return stringEntries(pkg.json('package.json')?.scripts);
}

/** Scripts that a script's text calls: `npm run api`, `pnpm api`, `concurrently npm:dev:*`, `run-p dev:*`. */
function calledScripts(text: string, names: string[]): string[] {
  const direct = [...text.matchAll(/\b(?:npm|pnpm|yarn|bun)(?::| +(?:run(?:-script)? +)?(?:-[\w-]+ +)*)([\w:*.-]+)/g)];
  const grouped = [...text.matchAll(/\b(?:run-[ps]|npm-run-all2?) +([^&|;]+)/g)];
  const wanted = [...direct, ...grouped].flatMap(([, words = '']) => words.split(/[\s"']+/));
  return names.filter((name) => wanted.some((pattern) => fitsName(pattern, name)));
}

async function pnpmMembers(pkg: Package): Promise<string[]> {
  const text = pkg.text('pnpm-workspace.yaml');
  if (!text) return [];
  const { parse } = await import('yaml');
  try {
    const content: unknown = parse(text);
    return isObject(content) ? strings(content.packages) : [];
  } catch (error) {
    throw new ToolError(`pnpm-workspace.yaml is not valid YAML: ${messageOf(error).split('\n')[0]} Repair that file.`);
  }
}

/** pnpm and Yarn 1 refuse to change a workspace's root unless told that it is meant. Later Yarns refuse the flag. */
function rootFlags(pkg: Package): string[] {
  const { name } = pkg.nodePackageManager;
  if (name === 'pnpm') return pkg.has('pnpm-workspace.yaml') ? ['-w'] : [];
  const { workspaces, packageManager } = pkg.json('package.json') ?? {};
  const isLater =
    typeof packageManager === 'string'
      ? !packageManager.startsWith('yarn@1.')
      : pkg.has('.yarnrc.yml') || /^__metadata:/m.test(pkg.text('yarn.lock') ?? '');
  return name === 'yarn' && workspaces && !isLater ? ['-W'] : [];
}

export const npm: Ecosystem = {
  name: 'npm',
  manifests: ['package.json', 'pnpm-workspace.yaml'],
  packageName: (pkg) => stringEntries(pkg.json('package.json')).name,
  manager: (pkg) => pkg.nodePackageManager,

  async members(pkg) {
    const workspaces = pkg.json('package.json')?.workspaces;
    return [...strings(isObject(workspaces) ? workspaces.packages : workspaces), ...(await pnpmMembers(pkg))];
  },

  scripts: {
    list: scriptsOf,
    alsoRuns(pkg, name) {
      const scripts = scriptsOf(pkg);
      return [`pre${name}`, `post${name}`, ...calledScripts(scripts[name] ?? '', Object.keys(scripts))];
    },
    command: (pkg, name, args) => managerCommand(pkg, 'run', [name, ...args]),
  },

  install: (pkg) => [managerCommand(pkg, 'install', [])],
  installState(pkg) {
    const { dependencies, devDependencies, workspaces } = pkg.json('package.json') ?? {};
    const names = Object.keys({ ...stringEntries(dependencies), ...stringEntries(devDependencies) });
    if (names.length === 0 && !workspaces && !pkg.has('pnpm-workspace.yaml')) return 'needless';
    const folders = pkg.lineageInMonorepo();
    // A folder with a lockfile is a project of its own, which nothing above it has installed.
    const own = folders.findIndex((folder) => folder.first(...LOCKFILES.map(([file]) => file)));
    const searched = own < 0 ? folders : folders.slice(0, own + 1);
    return searched.some((folder) => folder.first('node_modules', '.pnp.cjs')) ? 'present' : 'missing';
  },
  locking: nodeLocking,

  changeDependencies(pkg, { packages, dev, remove }) {
    const invalid = packages.find((specifier) => !SPECIFIER.test(specifier));
    if (invalid !== undefined) {
      throw new ToolError(
        `${JSON.stringify(invalid)} is not an npm package. Write name, or name@range such as zod@^4.`,
      );
    }
    const options = [...(dev && !remove ? ['-D'] : []), ...rootFlags(pkg)];
    return [managerCommand(pkg, remove ? 'uninstall' : 'add', [...options, ...packages])];
  },
};

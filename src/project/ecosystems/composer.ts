import { ToolError } from '../../core/errors.ts';
import { grouped } from '../../core/grouped.ts';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Ecosystem } from '../ecosystem.ts';
import type { Package } from '../package.ts';
import { inVendor } from '../php/composer-packages.ts';

const SPECIFIER = /^[a-z0-9][\w.-]*\/[a-z0-9][\w.-]*(?:[:=][\w^~<>=*@][\w.^~<>=*@,| -]*)?$/i;

export function composerCommand(pkg: Package, verb: string, args: string[] = []): Command {
  return { program: 'composer', args: [verb, '--no-interaction', ...args], cwd: pkg.dir };
}

function scriptsOf(pkg: Package): Record<string, string> {
  const scripts = pkg.json('composer.json')?.scripts;
  const entries = Object.entries(isObject(scripts) ? scripts : {});
  return Object.fromEntries(entries.map(([name, steps]) => [name, strings([steps].flat()).join('\n')]));
}

export const composer: Ecosystem = {
  name: 'composer',
  manifests: ['composer.json'],
  packageName: (pkg) => stringEntries(pkg.json('composer.json')).name,
  manager: (pkg) => ({ name: 'composer', evidence: pkg.first('composer.lock') ?? 'composer.json' }),

  members(pkg) {
    const repositories = pkg.json('composer.json')?.repositories;
    const all = typeof repositories === 'object' ? Object.values(repositories ?? {}).map(stringEntries) : [];
    return all.flatMap(({ type, url }) => (type === 'path' && url ? [url] : []));
  },

  scripts: {
    list: scriptsOf,
    alsoRuns: (pkg, name) =>
      [...(scriptsOf(pkg)[name] ?? '').matchAll(/^@([\w:-]+)/gm)].flatMap((call) => call[1] ?? []),
    // Composer's own limit of 300 seconds would end a server; the Runner has the deadline.
    command: (pkg, name, args) => composerCommand(pkg, 'run-script', ['--timeout=0', name, '--', ...args]),
  },

  install: (pkg) => [composerCommand(pkg, 'install', ['--no-progress'])],
  installState(pkg) {
    const needsSome = Object.keys(stringEntries(pkg.json('composer.json')?.require)).some((name) => name.includes('/'));
    return needsSome && !pkg.has(inVendor(pkg, '.')) ? 'missing' : 'present';
  },
  // Its install writes a lockfile only where there is none.
  locking: () => ({ files: ['composer.lock'] }),

  changeDependencies(pkg, { packages, dev, remove }) {
    const invalid = packages.find((specifier) => !SPECIFIER.test(specifier));
    if (invalid !== undefined) {
      throw new ToolError(
        `${JSON.stringify(invalid)} is not a Composer package. Write vendor/name, or vendor/name:^1.2.`,
      );
    }
    const devRequired = stringEntries(pkg.json('composer.json')?.['require-dev']);
    const change = (names: string[], isDev: boolean | undefined): Command =>
      composerCommand(pkg, remove ? 'remove' : 'require', ['--no-progress', ...(isDev ? ['--dev'] : []), ...names]);
    // Without a terminal, Composer removes only from the one list that it is told of.
    const lists = grouped(packages, (name) => (remove ? name.toLowerCase() in devRequired : dev));
    return lists.map(([isDev, names]) => change(names, isDev));
  },
};

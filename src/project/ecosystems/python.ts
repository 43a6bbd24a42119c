import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { entriesOf, statOf } from '../../core/files.ts';
import type { Command } from '../../core/runner/command.ts';
import { findOnPath, searchPath } from '../../core/runner/programs.ts';
import type { Ecosystem, Locking } from '../ecosystem.ts';
import type { Package } from '../package.ts';
import { tomlString, tomlStrings, tomlTable } from './toml.ts';

const IS_WINDOWS = process.platform === 'win32';
const VENV_PROGRAMS = IS_WINDOWS ? 'Scripts' : 'bin';
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt', 'dev-requirements.txt'];
const REQUIREMENT = /^[a-z\d][\w.-]*(?:\[[\w,.-]+\])?(?:[<>=!~][\w<>=!~.,*]+)?$/i;
const SETTINGS = ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'Pipfile', ...REQUIREMENTS];

/** The folder of programs in the nearest virtual environment, from the package up to the workspace root. */
function venvPrograms(pkg: Package): string | undefined {
  const candidates = [...pkg.upwards()].flatMap((folder) => ['.venv', 'venv'].map((name) => path.join(folder, name)));
  const venv = candidates.find((folder) => statOf(path.join(folder, 'pyvenv.cfg')));
  return venv && path.join(venv, VENV_PROGRAMS);
}

const systemPython = (): string => (findOnPath('python3', searchPath()) && !IS_WINDOWS ? 'python3' : 'python');

const usesUv = (pkg: Package): boolean =>
  pkg.has('pyproject.toml') &&
  (pkg.lineage().some((folder) => folder.has('uv.lock')) || /^\[tool\.uv\b/m.test(pkg.text('pyproject.toml') ?? ''));

/** Python with these arguments: the project's virtual environment if it has one, else the system's. */
export function pythonCommand(pkg: Package, args: string[]): Command {
  const programs = venvPrograms(pkg);
  const program = programs ? path.join(programs, 'python') : systemPython();
  return { program, args, cwd: pkg.dir, env: { PYTHONUNBUFFERED: '1' } };
}

/** A tool such as pytest: from the virtual environment, else from the PATH, else as a module. */
export function pythonTool(pkg: Package, name: string, args: string[]): Command {
  const programs = venvPrograms(pkg);
  const isInVenv = programs !== undefined && findOnPath(name, [programs]) !== undefined;
  if (isInVenv || !findOnPath(name, searchPath())) return pythonCommand(pkg, ['-m', name, ...args]);
  // `python -m` would have put the project's folder on the import path.
  const PYTHONPATH = [pkg.dir.absolute, process.env.PYTHONPATH].filter(Boolean).join(path.delimiter);
  return { program: name, args, cwd: pkg.dir, env: { PYTHONPATH } };
}

/** Whether the package depends on a distribution or configures it. */
export function mentionsPython(pkg: Package, name: string): boolean {
  const mention = new RegExp(String.raw`(?:^|["']|\[(?:tool[.:])?)${name}\b`, 'im');
  return SETTINGS.some((file) => mention.test(pkg.text(file) ?? ''));
}

/** The version of a distribution in the virtual environment, else the one that the project asks for. */
export function pythonVersionOf(pkg: Package, name: string): string | undefined {
  const programs = venvPrograms(pkg);
  const lib = programs && path.join(programs, '..', 'lib');
  const sites = lib ? ['.', ...entriesOf(lib).map((entry) => entry.name)].map((one) => path.join(lib, one)) : [];
  const installed = sites.flatMap((site) => entriesOf(path.join(site, 'site-packages')).map((entry) => entry.name));
  const declared = new RegExp(String.raw`(?:^|["'])${name} *(?:==|(?=[<>~]))([\w<>=~.,*]+)`, 'im');
  return (
    new RegExp(String.raw`^${name}-(.+)\.dist-info$`, 'im').exec(installed.join('\n'))?.[1] ??
    SETTINGS.map((file) => declared.exec(pkg.text(file) ?? '')?.[1]).find(Boolean)
  );
}

function pipTargets(pkg: Package): string[] {
  const listed = REQUIREMENTS.filter((file) => pkg.has(file)).flatMap((file) => ['-r', file]);
  const pyproject = pkg.text('pyproject.toml') ?? '';
  if (listed.length > 0 || !(pkg.has('setup.py') || /^\[(?:project|tool\.poetry)\]/m.test(pyproject))) return listed;
  const optional = tomlTable(pyproject, 'project.optional-dependencies');
  const extras = ['dev', 'test'].filter((extra) => tomlStrings(optional, extra).length > 0);
  return ['-e', extras.length > 0 ? `.[${extras.join(',')}]` : '.'];
}

/** Without the addresses, which uv rewrites for a user who has another index. */
function uvPins(lockfile: string): string {
  const pins = lockfile.match(
    /^(?:name = |version = "|requires-|source = \{ (?!registry)| +\{ name = |\S+ = \[\{ name = ).*/gm,
  );
  return (pins ?? []).join('\n').replace(/registry = "[^"]*"/g, '');
}

const UV_LOCKING: Locking = {
  files: ['uv.lock'],
  frozen: { args: ['--locked'], refusal: /needs to be updated/ },
  wasInStep: (before, after) => uvPins(before) === uvPins(after),
};

export const python: Ecosystem = {
  name: 'python',
  manifests: ['pyproject.toml', 'requirements.txt', 'setup.py', 'setup.cfg', 'Pipfile', 'pytest.ini', 'manage.py'],
  packageName: (pkg) => tomlString(tomlTable(pkg.text('pyproject.toml'), 'project'), 'name'),
  manager: (pkg) =>
    usesUv(pkg)
      ? { name: 'uv', evidence: pkg.first('uv.lock') ?? 'pyproject.toml' }
      : { name: 'pip', evidence: pkg.first(...python.manifests) ?? '' },
  members: (pkg) => tomlStrings(tomlTable(pkg.text('pyproject.toml'), 'tool.uv.workspace'), 'members'),

  /** Never into the system's Python: a virtual environment is made first if there is none. */
  install(pkg) {
    if (usesUv(pkg)) return [{ program: 'uv', args: ['sync'], cwd: pkg.dir }];
    const targets = pipTargets(pkg);
    if (targets.length === 0) return [];
    const existing = venvPrograms(pkg);
    const programs = existing ?? path.join(pkg.dir.absolute, '.venv', VENV_PROGRAMS);
    const program = path.join(programs, 'python');
    // An environment that uv made has no pip.
    if (existing && !findOnPath('pip', [existing]) && findOnPath('uv', searchPath())) {
      return [{ program: 'uv', args: ['pip', 'install', '--python', program, ...targets], cwd: pkg.dir }];
    }
    const install = ['-m', 'pip', 'install', '--no-input', '--disable-pip-version-check', ...targets];
    return [
      ...(existing ? [] : [pythonCommand(pkg, ['-m', 'venv', '.venv'])]),
      { program, args: install, cwd: pkg.dir },
    ];
  },

  installState: (pkg) =>
    venvPrograms(pkg) ? 'present' : usesUv(pkg) || pipTargets(pkg).length > 0 ? 'missing' : 'needless',

  locking: (pkg) => (usesUv(pkg) ? UV_LOCKING : undefined),

  changeDependencies(pkg, { packages, dev, remove }) {
    const invalid = packages.find((specifier) => !REQUIREMENT.test(specifier));
    if (invalid !== undefined) {
      throw new ToolError(`${JSON.stringify(invalid)} is not a Python requirement. Write name, or name>=1.2.`);
    }
    if (!usesUv(pkg)) {
      const file = pkg.first('requirements.txt', 'pyproject.toml', 'setup.py') ?? 'requirements.txt';
      throw new ToolError(`pip does not record a dependency. Edit ${file}, then call run_install.`);
    }
    return [{ program: 'uv', args: [remove ? 'remove' : 'add', ...(dev ? ['--dev'] : []), ...packages], cwd: pkg.dir }];
  },
};

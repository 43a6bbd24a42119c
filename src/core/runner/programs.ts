import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { ToolError } from '../errors.ts';
import { entriesOf, statOf } from '../files.ts';
import { isInside, type Workspace } from '../workspace.ts';

const ALLOWED = new Set(
  [
    'node npm npx pnpm yarn bun git make php composer python python3 pip uv ruby bundle go cargo docker rsync',
    'vitest jest playwright pytest phpunit pest rspec',
    'eslint oxlint biome prettier pint php-cs-fixer phpcs phpcbf ruff gofmt tsc mypy phpstan',
    'tsx rg lighthouse vercel netlify docker-compose',
  ].flatMap((line) => line.split(' ')),
);

const INSTALL_HINTS: Record<string, string> = {
  pnpm: 'prepare_project gets it for a project that uses it; or npm install -g pnpm',
  yarn: 'prepare_project gets it for a project that uses it; or npm install -g yarn',
  bun: 'prepare_project gets it for a project that uses it; or npm install -g bun',
  php: 'PHP 8.2 or later: apt install php-cli, brew install php, or Laravel Herd',
  composer: 'apt install composer, or brew install composer',
};

const IS_WINDOWS = process.platform === 'win32';

/** Where installers put programs that a desktop client's bare PATH does not reach. */
function installFolders(): string[] {
  const inHome = IS_WINDOWS
    ? ['AppData/Roaming/npm', 'AppData/Local/pnpm', '.config/herd/bin', 'scoop/shims']
    : [
        '.local/bin',
        '.local/share/pnpm',
        'Library/pnpm',
        'Library/Application Support/Herd/bin',
        '.config/herd-lite/bin',
      ];
  const managers = ['.bun/bin', '.volta/bin', '.cargo/bin', '.asdf/shims', '.pyenv/shims', '.rbenv/shims'];
  const system = IS_WINDOWS ? [] : ['/opt/homebrew/bin', '/usr/local/bin', '/usr/local/go/bin', '/usr/bin', '/bin'];
  return [...[...inHome, ...managers].map((folder) => path.join(homedir(), folder)), ...system];
}

/** Relative entries are dropped, or a repository could supply its own `git`. */
export function foldersOnPath(value = process.env.PATH ?? ''): string[] {
  return value.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

/** The PATH for children: our own, then our Node's folder, then the usual install folders. */
export function searchPath(inherited?: string): string[] {
  const given = foldersOnPath(inherited);
  const ownNode = path.dirname(process.execPath);
  // Where the PATH does not lead to our Node it is a desktop client's, and any Node on it is the system's old one.
  const first = given.includes(ownNode) ? [] : [ownNode];
  return [...new Set([...first, ...given, ...installFolders()])];
}

/** In the store: the package managers that `prepare_project` has got, each in a folder of its name. */
export const MANAGERS_FOLDER = 'setup/managers';

/** They go before the PATH, which may hold a release that the project cannot use. */
export function managerFolders(workspace: Workspace): string[] {
  const { absolute } = workspace.inStateFolder(MANAGERS_FOLDER);
  return entriesOf(absolute).map(({ name }) => path.join(absolute, name, 'node_modules', '.bin'));
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statOf(file)?.isFile() === true;
  } catch {
    return false;
  }
}

export function findOnPath(program: string, folders: string[]): string | undefined {
  const extensions = IS_WINDOWS ? ['.exe', '.cmd', '.bat', ''] : [''];
  return folders.flatMap((folder) => extensions.map((end) => path.resolve(folder, program + end))).find(isExecutable);
}

/** The `node_modules/.bin` and `vendor/bin` folders from `cwd` up to the workspace root, and those of its monorepo. */
export function projectBinFolders(cwd: string, { root: { absolute: root }, monorepo }: Workspace): string[] {
  const folders: string[] = [];
  for (let folder = cwd; isInside(root, folder); folder = path.dirname(folder)) {
    folders.push(path.join(folder, 'node_modules', '.bin'), path.join(folder, 'vendor', 'bin'));
    if (folder === root) break;
  }
  return monorepo ? [...folders, path.join(monorepo.root.absolute, 'node_modules', '.bin')] : folders;
}

export function assertAllowed(program: string, additions: readonly string[]): void {
  const name = path.basename(program).replace(/\.(?:exe|cmd|bat)$/i, '');
  if (program === process.execPath || ALLOWED.has(name) || additions.includes(name)) return;
  throw new ToolError(`${name} is not an allowed program. The operator can add it with --allow-programs ${name}.`);
}

export function programNotFound(program: string, searched: string[]): ToolError {
  if (path.isAbsolute(program)) return new ToolError(`${program} does not exist or is not executable.`);
  const hint = INSTALL_HINTS[program] ? ` (${INSTALL_HINTS[program]})` : '';
  const folders = searched.filter(statOf).join(path.delimiter);
  return new ToolError(`${program} was not found. Install it${hint}, or add its folder to PATH. Searched: ${folders}`);
}

import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './run.mjs';

const APP_FOLDERS = ['examples', 'test/apps'];
// Without --include=dev, NODE_ENV=production would leave out the build tools.
const NPM_CI = ['npm', 'ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];

export function installDependencies() {
  for (const folder of ['.', ...apps()]) {
    if (!isLinked(folder) && !matchesLockfile(folder)) install(folder);
  }
}

function apps() {
  return APP_FOLDERS.filter((parent) => existsSync(parent))
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)))
    .filter((folder) => existsSync(join(folder, 'package-lock.json')));
}

/** A linked node_modules belongs to another checkout, and `npm ci` would empty it. */
function isLinked(folder) {
  return lstatSync(join(folder, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink();
}

/** npm writes node_modules/.package-lock.json last, so an interrupted install does not match either. */
function matchesLockfile(folder) {
  const wanted = packagesIn(join(folder, 'package-lock.json'));
  const installed = packagesIn(join(folder, 'node_modules/.package-lock.json'));
  return Object.keys({ ...wanted, ...installed }).every((path) => {
    if (!path.includes('node_modules/')) return true;
    if (!installed[path]) return wanted[path].optional;
    return installed[path].version === wanted[path]?.version && existsSync(join(folder, path));
  });
}

function packagesIn(lockfile) {
  if (!existsSync(lockfile)) return {};
  try {
    return JSON.parse(readFileSync(lockfile, 'utf8')).packages ?? {};
  } catch (cause) {
    const remedy = lockfile.includes('node_modules') ? 'Delete it' : 'Restore it from git';
    throw new Error(`cannot read ${lockfile} (${cause.message}). ${remedy} and run this again.`, { cause });
  }
}

function install(folder) {
  console.error(`Installing the dependencies of ${folder === '.' ? 'web-dev-mcp' : folder}`);
  // On Windows npm is a .cmd file, which only a shell can start.
  if (process.platform === 'win32') run([NPM_CI.join(' ')], { cwd: folder, shell: true });
  else run(NPM_CI, { cwd: folder });
}

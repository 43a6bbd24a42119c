import { ToolError } from '../../core/errors.ts';
import { isObject, stringEntries } from '../../core/json.ts';
import { MANAGERS_FOLDER } from '../../core/runner/programs.ts';
import { lines } from '../../core/text.ts';
import type { Folder } from '../../project/folder.ts';
import type { Package } from '../../project/package.ts';
import type { Preparation } from './preparation.ts';

/** The release that writes each format of lockfile. */
const PNPM_OF_FORMAT: Record<string, string> = { 5: '7', 6: '8', 9: '9' };
const YARN_OF_FORMAT: Record<string, string> = { 4: '2', 5: '3', 6: '3', 7: '3' };

function namedVersion(folders: Folder[], name: string): string | undefined {
  const named = folders.map((folder) => stringEntries(folder.json('package.json')).packageManager ?? '');
  return named
    .map((text) => new RegExp(String.raw`^${name}@(\d+(?:\.\d+){0,2}(?:-[\w.]+)?)`).exec(text)?.[1])
    .find(Boolean);
}

function lockedVersion(folders: Folder[], name: string): string {
  const textOf = (file: string): string => folders.map((folder) => folder.text(file)).find(Boolean) ?? '';
  if (name === 'yarn') {
    const format = /^__metadata:\s+version: (\d+)/m.exec(textOf('yarn.lock'))?.[1];
    return format ? (YARN_OF_FORMAT[format] ?? '4') : textOf('.yarnrc.yml') ? '4' : '1';
  }
  if (name !== 'pnpm') return 'latest';
  const format = /^lockfileVersion: *['"]?(\d+)/m.exec(textOf('pnpm-lock.yaml'))?.[1] ?? '';
  // 9 and 10 share a format. 10 builds no dependency unless the project lists it, and 9 lacks the settings of 10.
  const isOfTen =
    /^(?!packages|catalog)\w+:/m.test(textOf('pnpm-workspace.yaml')) ||
    folders.some((folder) => {
      const settings = folder.json('package.json')?.pnpm;
      return isObject(settings) && 'onlyBuiltDependencies' in settings;
    });
  return format === '9' && isOfTen ? '10' : (PNPM_OF_FORMAT[format] ?? '10');
}

/** A Yarn 1 hands over to a later one only through `yarnPath`, and refuses or rewrites its projects otherwise. */
async function isUsable({ app, call }: Preparation, pkg: Package, name: string, version: string): Promise<boolean> {
  if (!app.runner.which(name)) return false;
  if (name !== 'yarn' || /^1\b/.test(version)) return true;
  const command = { program: name, args: ['--version'], cwd: pkg.dir };
  const { ok, job } = await app.runner.run(command, call, { unlisted: true });
  return ok && !job.output.lines().some((line) => /^1\.\d/.test(line));
}

/** Gets the Node package manager that the package names, into the state folder, where the Runner finds it. */
export async function getManager(preparation: Preparation, pkg: Package, gotten: Set<string>): Promise<void> {
  const { app, call, request } = preparation;
  const { name } = pkg.nodePackageManager;
  if (name === 'npm' || gotten.has(name)) return;
  const folders = pkg.lineageInMonorepo();
  const version = namedVersion(folders, name) ?? lockedVersion(folders, name);
  if (await isUsable(preparation, pkg, name, version)) return;
  gotten.add(name);
  if (!request.dryRun) {
    const folder = await app.store.folder(`${MANAGERS_FOLDER}/${name}`);
    // Yarn's makers publish its later releases under another name.
    const published = name === 'yarn' && !/^1\b/.test(version) ? 'yarn@npm:@yarnpkg/cli-dist' : name;
    const args = ['install', '--prefix', folder.absolute, '--no-audit', '--no-fund', `${published}@${version}`];
    const { ok, job } = await app.runner.run({ program: 'npm', args, cwd: folder }, call, { unlisted: true });
    if (!ok) throw new ToolError(lines(`Could not get ${name} ${version}: npm ${job.state}.`, job.output.tail(6)));
  }
  preparation.did('get', `${name} ${version}, for this workspace's tools only`);
}

import { createHash } from 'node:crypto';
import { createReadStream, readdirSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf } from './errors.ts';
import { entriesOf, statOf, linkStatOf } from './files.ts';
import { PRIVATE_FOLDERS } from './state-folder.ts';

// Release 0.1 kept the private folders in the workspace. Every step here can be repeated after a kill, and a file
// leaves the workspace only once it is whole in the state folder. A link is never followed, and stays where it is.

/** A folder that cannot be read may hold anything. */
function holdsFiles(folder: string): boolean {
  try {
    return readdirSync(folder, { withFileTypes: true }).some(
      (entry) => entry.isFile() || (entry.isDirectory() && holdsFiles(path.join(folder, entry.name))),
    );
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}

/** The private folders that lie in a workspace's store with something in them. */
export function exposedFolders(store: string): string[] {
  if (!linkStatOf(store)?.isDirectory()) return [];
  const folders = new Set(entriesOf(store).flatMap((entry) => (entry.isDirectory() ? entry.name : [])));
  return PRIVATE_FOLDERS.filter(
    (name) => name !== 'pending' && folders.has(name) && holdsFiles(path.join(store, name)),
  );
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** A second name under which the file is still found: a backup's name must be an id. */
function asideOf(file: string, hash: string): string {
  const { dir, name, ext } = path.parse(file);
  return path.join(dir, `${path.basename(dir) === 'backups' ? 'b' : `${name}-`}${hash.slice(0, 6)}${ext}`);
}

/** Where a name is on both sides with different contents, the newer file keeps it and the older stays beside it. */
async function vacantName(from: string, to: string): Promise<string> {
  const taken = statOf(to);
  if (!taken) return to;
  const [incoming, present] = [await hashOf(from), await hashOf(to)];
  if (incoming === present) return to;
  if ((await fs.stat(from)).mtimeMs <= taken.mtimeMs) return asideOf(to, incoming);
  await fs.rename(to, asideOf(to, present));
  return to;
}

/** Keeps the file's time, which orders the backups. */
async function copyWhole(from: string, to: string): Promise<void> {
  const { atimeMs, mtimeMs } = await fs.stat(from);
  const draft = path.join(path.dirname(to), 'moving.tmp');
  await fs.rm(draft, { force: true });
  const handle = await fs.open(draft, 'wx', 0o600);
  try {
    await fs.writeFile(handle, createReadStream(from));
    await handle.utimes(atimeMs / 1000, mtimeMs / 1000);
    await handle.sync();
  } finally {
    await handle.close();
  }
  await fs.rename(draft, to);
}

async function moveFile(from: string, wanted: string): Promise<void> {
  const to = await vacantName(from, wanted);
  try {
    await fs.rename(from, to);
  } catch {
    // Another file system, or a source that may be read but not removed.
    await copyWhole(from, to);
    await fs.unlink(from);
  }
}

/** Moves all that can be moved, and gives the errors of the rest. */
export async function moveFolder(from: string, to: string): Promise<unknown[]> {
  const errors: unknown[] = [];
  await fs.mkdir(to, { recursive: true, mode: 0o700 });
  for (const entry of await fs.readdir(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    try {
      if (entry.isDirectory()) errors.push(...(await moveFolder(source, target)));
      else if (entry.isFile()) await moveFile(source, target);
    } catch (error) {
      errors.push(error);
    }
  }
  // Runs are ordered by the time of their folder, which is that of the last file written.
  const newest = entriesOf(to).reduce((time, { name }) => Math.max(time, statOf(path.join(to, name))?.mtimeMs ?? 0), 0);
  await fs.utimes(to, newest / 1000, newest / 1000);
  await fs.rmdir(from).catch(() => {});
  return errors;
}

import { randomUUID } from 'node:crypto';
import { chmod, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { codeOf, messageOf, ToolError } from './errors.ts';
import { entriesOf, statOf } from './files.ts';
import { withFolderLock } from './folder-lock.ts';
import { parseJsonFile, type JsonObject } from './json.ts';
import { fieldOf, PRIVATE_FOLDERS, STATE_LINK, STATE_OWNER, STORE_FOLDER } from './state-folder.ts';
import { exposedFolders, moveFolder } from './store-migration.ts';
import { Queue } from './waiting.ts';
import type { Workspace, WorkspacePath } from './workspace.ts';

const GITIGNORE = '*\n!baselines/\n!baselines/**\n';

/** A caller's name for a stored thing, checked so that it can be a file name on any system. */
export function storedName(name: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,99}$/u.test(name) && !name.includes('..')) return name;
  throw new ToolError(`The name ${JSON.stringify(name)} is not usable. Use letters, digits, spaces, "-", "_" and ".".`);
}

const isPrivate = (name: string): boolean => PRIVATE_FOLDERS.includes(name.split('/')[0] ?? '');

async function writeWhole(file: string, content: string | Uint8Array, mode: number): Promise<void> {
  const temporary = `${file}.${randomUUID()}.tmp`;
  await writeFile(temporary, content, { mode });
  await rename(temporary, file);
}

/** Our own files. A name's first folder decides whether it lies in the state folder or in `.web-dev-mcp/`. */
export class Store {
  private readonly turns = new Queue();

  constructor(private readonly workspace: Workspace) {}

  path(name: string): WorkspacePath {
    return isPrivate(name) ? this.workspace.inStateFolder(name) : this.workspace.resolve(`${STORE_FOLDER}/${name}`);
  }

  /** Makes a folder of the store, for a program that writes there itself. */
  async folder(name: string): Promise<WorkspacePath> {
    const folder = this.path(name);
    if (isPrivate(name)) {
      await this.makePrivate(folder.absolute);
      return folder;
    }
    await mkdir(folder.absolute, { recursive: true });
    const gitignore = this.path('.gitignore').absolute;
    if (!statOf(gitignore)) await writeFile(gitignore, GITIGNORE);
    return folder;
  }

  /** Writes to a temporary name and renames, so that a reader never sees half a file. */
  async write(name: string, content: string | Uint8Array): Promise<WorkspacePath> {
    await this.folder(path.posix.dirname(name));
    const file = this.path(name);
    await writeWhole(file.absolute, content, isPrivate(name) ? 0o600 : 0o666);
    return file;
  }

  writeJson(name: string, content: { version: number } & JsonObject): Promise<WorkspacePath> {
    return this.write(name, `${JSON.stringify(content, null, 2)}\n`);
  }

  async read(name: string): Promise<Buffer | undefined> {
    try {
      return await readFile(this.path(name).absolute);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** Refuses a file whose format is newer than `newestVersion`. */
  async readJson(name: string, newestVersion: number): Promise<JsonObject | undefined> {
    const bytes = await this.read(name);
    if (!bytes) return undefined;
    const { relative } = this.path(name);
    const content = parseJsonFile(bytes.toString(), relative);
    if (typeof content.version === 'number' && content.version <= newestVersion) return content;
    throw new ToolError(`${relative} has a format that this release does not know. Upgrade web-dev-mcp.`);
  }

  /** The entries of a folder, newest first. */
  list(name: string): string[] {
    const folder = this.path(name).absolute;
    return entriesOf(folder)
      .filter((entry) => !entry.name.endsWith('.tmp'))
      .map((entry) => ({ name: entry.name, time: statOf(path.join(folder, entry.name))?.mtimeMs ?? 0 }))
      .toSorted((a, b) => b.time - a.time)
      .map((entry) => entry.name);
  }

  /** Removes all but the newest entries of a folder. */
  async prune(name: string, keep: number): Promise<void> {
    const old = this.list(name).slice(keep);
    const folder = this.path(name).absolute;
    await Promise.all(old.map((entry) => rm(path.join(folder, entry), { recursive: true, force: true })));
  }

  /** Runs the task while no other server of this workspace runs one. The lock is in the workspace, which all share. */
  exclusively<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.turns.run(async () => withFolderLock((await this.folder('')).absolute, task));
  }

  /** Moves out what release 0.1 left in the workspace. Throws a ToolError if something private is still there. */
  async moveOutPrivateFiles(): Promise<void> {
    const store = path.join(this.workspace.root.absolute, STORE_FOLDER);
    if (exposedFolders(store).length === 0) return;
    const errors: unknown[] = [];
    const note = (error: unknown): void => void errors.push(error);
    await this.exclusively(async () => {
      for (const name of exposedFolders(store)) {
        const { absolute } = await this.folder(name);
        await moveFolder(path.join(store, name), absolute).then((failed) => failed.forEach(note), note);
      }
    }).catch(note);
    if (errors.length === 0) return;
    throw new ToolError(
      `${STORE_FOLDER}/ holds private files (${exposedFolders(store).join(', ')}) that a dev server would serve, ` +
        `and they could not be moved out: ${messageOf(errors[0])}`,
    );
  }

  /** Also has the workspace and its state folder name each other. */
  private async makePrivate(folder: string): Promise<void> {
    const { stateFolder, root } = this.workspace;
    const owner = path.join(stateFolder, STATE_OWNER);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await chmod(stateFolder, 0o700);
      if (fieldOf(owner, 'root') !== root.absolute)
        await writeWhole(owner, JSON.stringify({ version: 1, root: root.absolute }), 0o600);
    } catch (error) {
      throw new ToolError(
        `The state folder ${stateFolder} cannot be written (${codeOf(error)}). ` +
          'Ask the user to set XDG_STATE_HOME to a folder outside the workspace that can.',
      );
    }
    const name = path.basename(stateFolder);
    if (fieldOf(this.workspace.find(`${STORE_FOLDER}/${STATE_LINK}`)?.absolute, 'folder') === name) return;
    // A workspace that cannot be written still finds its state by its path.
    await this.writeJson(STATE_LINK, { version: 1, folder: name }).catch(() => {});
  }
}

import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { codeOf, ToolError } from './errors.ts';
import { entriesOf, statOf } from './files.ts';
import { parseJsonFile, type JsonObject } from './json.ts';
import type { Workspace, WorkspacePath } from './workspace.ts';

const FOLDER = '.web-dev-mcp';
const GITIGNORE = '*\n!baselines/\n!baselines/**\n';

/** A caller's name for a stored thing, checked so that it can be a file name on any system. */
export function storedName(name: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,99}$/u.test(name) && !name.includes('..')) return name;
  throw new ToolError(`The name ${JSON.stringify(name)} is not usable. Use letters, digits, spaces, "-", "_" and ".".`);
}

/** Our own files, in `.web-dev-mcp/`. Names are relative to that folder. */
export class Store {
  constructor(private readonly workspace: Workspace) {}

  path(name: string): WorkspacePath {
    return this.workspace.resolve(`${FOLDER}/${name}`);
  }

  /** Makes a folder of the store, for a program that writes there itself. */
  async folder(name: string): Promise<WorkspacePath> {
    const folder = this.path(name);
    await mkdir(folder.absolute, { recursive: true });
    const gitignore = this.path('.gitignore').absolute;
    if (!statOf(gitignore)) await writeFile(gitignore, GITIGNORE);
    return folder;
  }

  /** Writes to a temporary name and renames, so that a reader never sees half a file. */
  async write(name: string, content: string | Uint8Array, mode = 0o666): Promise<WorkspacePath> {
    await this.folder(path.posix.dirname(name));
    const file = this.path(name);
    const temporary = `${file.absolute}.${randomUUID()}.tmp`;
    await writeFile(temporary, content, { mode });
    await rename(temporary, file.absolute);
    return file;
  }

  writeJson(name: string, content: { version: number } & JsonObject, mode?: number): Promise<WorkspacePath> {
    return this.write(name, `${JSON.stringify(content, null, 2)}\n`, mode);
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
}

import type { Dirent } from 'node:fs';
import path from 'node:path';
import { entriesOf, statOf, textOf } from '../core/files.ts';
import { parseJsonFile, stringEntries, tryParseJson, isObject, type JsonObject } from '../core/json.ts';
import { isInside, type Workspace, type WorkspacePath } from '../core/workspace.ts';

/** A folder of the workspace, as detection reads it. It remembers what it has read, so it serves one call. */
export class Folder {
  private listing?: Map<string, Dirent>;
  private readonly parsed = new Map<string, JsonObject | undefined>();

  constructor(
    readonly workspace: Workspace,
    readonly dir: WorkspacePath,
  ) {}

  /** Whether a file or folder exists, by a path from here. */
  has(name: string): boolean {
    if (!name.includes('/')) return this.entries().has(name);
    return statOf(path.join(this.dir.absolute, name)) !== undefined;
  }

  /** The first of these paths that exists. */
  first(...names: string[]): string | undefined {
    return names.find((name) => this.has(name));
  }

  /** The first entry whose name matches: `/^vite\.config\./`. */
  matching(pattern: RegExp): string | undefined {
    return [...this.entries().keys()].find((name) => pattern.test(name));
  }

  subfolders(): string[] {
    return [...this.entries().values()].filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  }

  /** Undefined if it is missing, or is a link that leads out of the workspace. */
  text(name: string): string | undefined {
    const file = this.has(name) ? this.workspace.find(name, this.dir) : undefined;
    return file && textOf(file.absolute);
  }

  /** The text of the first file whose name matches, or nothing. */
  textMatching(pattern: RegExp): string {
    return this.text(this.matching(pattern) ?? '') ?? '';
  }

  /** Throws a ToolError with the file and line if it is malformed. */
  json(name: string): JsonObject | undefined {
    if (!this.parsed.has(name)) {
      const text = this.text(name);
      this.parsed.set(
        name,
        text === undefined ? undefined : parseJsonFile(text, path.posix.join(this.dir.relative, name)),
      );
    }
    return this.parsed.get(name);
  }

  /** The version of an npm dependency that package.json declares: the installed one, else the declared range. */
  npmDependency(name: string): string | undefined {
    const manifest = this.json('package.json');
    const declared = stringEntries(manifest?.dependencies)[name] ?? stringEntries(manifest?.devDependencies)[name];
    return declared === undefined ? undefined : (this.installedVersion(name) ?? declared);
  }

  /** The version of an npm package in the nearest node_modules, declared here or not. */
  installedVersion(name: string): string | undefined {
    for (const folder of [
      ...this.upwards(),
      ...(this.workspace.monorepo ? [this.workspace.monorepo.root.absolute] : []),
    ]) {
      const installed = tryParseJson(textOf(path.join(folder, 'node_modules', name, 'package.json')) ?? '');
      if (isObject(installed) && typeof installed.version === 'string') return installed.version;
    }
    return undefined;
  }

  /** This folder and those above it, up to the workspace root, as absolute paths. */
  *upwards(): Generator<string> {
    const root = this.workspace.root.absolute;
    for (let folder = this.dir.absolute; isInside(root, folder); folder = path.dirname(folder)) {
      yield folder;
      if (folder === root) return;
    }
  }

  /** The same folders as `upwards`, to be read. */
  lineage(): Folder[] {
    return [...this.upwards()].map((absolute) => new Folder(this.workspace, this.workspace.resolve(absolute)));
  }

  /** With the monorepo's root last, where the workspace is only a member: the lockfile and node_modules lie there. */
  lineageInMonorepo(): Folder[] {
    const { monorepo } = this.workspace;
    return [...this.lineage(), ...(monorepo ? [new Folder(monorepo, monorepo.root)] : [])];
  }

  private entries(): Map<string, Dirent> {
    return (this.listing ??= new Map(entriesOf(this.dir.absolute).map((entry) => [entry.name, entry])));
  }
}

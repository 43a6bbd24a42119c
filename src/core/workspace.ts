import { readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { codeOf, ToolError, quietly } from './errors.ts';
import { FileKinds } from './file-kinds.ts';
import { statOf, linkStatOf } from './files.ts';
import { monorepoAround } from './monorepo.ts';
import { isSensitiveFile } from './secrets/sensitive-files.ts';
import { CONFIG_FILE } from './settings/definitions.ts';
import { PRIVATE_FOLDERS, STATE_LINK, stateFolderOf, stateHomes, STORE_FOLDER } from './state-folder.ts';
import { clip } from './text.ts';

declare const checked: unique symbol;

/** A path that is known to lie in the workspace or its state folder, links followed. Only Workspace makes one. */
export interface WorkspacePath {
  readonly absolute: string;
  /** With forward slashes; `.` for the root. In the state folder, the absolute path. */
  readonly relative: string;
  readonly [checked]: true;
}

const MAX_LINKS = 40;

/** Where a path leads once links are followed, also when its end does not exist yet or is a dangling link. */
export function destinationOf(absolute: string, links = 0): string {
  try {
    return realpathSync.native(absolute);
  } catch (error) {
    if (links > MAX_LINKS || !['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) throw error;
    const parent = path.dirname(absolute);
    if (parent === absolute) return absolute;
    const candidate = path.join(destinationOf(parent, links), path.basename(absolute));
    if (!linkStatOf(candidate)?.isSymbolicLink()) return candidate;
    // Not normalised: a `..` in the link's text applies after the links before it.
    const target = readlinkSync(candidate);
    return destinationOf(path.isAbsolute(target) ? target : path.dirname(candidate) + path.sep + target, links + 1);
  }
}

export function isInside(folder: string, absolute: string): boolean {
  const relative = path.relative(folder, absolute);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** The only code that turns a user's string into a path. */
export class Workspace {
  readonly root: WorkspacePath;
  private readonly realRoot: string;
  private foundStateFolder?: string;
  private around?: { monorepo?: Workspace };

  constructor(
    root: string,
    private readonly operatorConfig?: string,
    readonly kinds = new FileKinds(),
  ) {
    this.realRoot = destinationOf(path.resolve(root));
    this.root = this.checkedPath(this.realRoot);
  }

  /** Outside the workspace, so that nothing serves or uploads what it holds. It may not exist yet. */
  get stateFolder(): string {
    if (this.foundStateFolder) return this.foundStateFolder;
    const homes = stateHomes().map((home) => (statOf(home) ? destinationOf(home) : home));
    const home = homes.find((one) => !isInside(this.realRoot, one)) ?? homes.at(-1) ?? '';
    const link = this.find(`${STORE_FOLDER}/${STATE_LINK}`)?.absolute;
    return (this.foundStateFolder = stateFolderOf(home, this.realRoot, link));
  }

  /** The monorepo of which the root is one member. Its manifests and lockfile count, but no tool opens its files. */
  get monorepo(): Workspace | undefined {
    const folder = this.around ? undefined : monorepoAround(this.realRoot);
    this.around ??= { monorepo: folder === undefined ? undefined : new Workspace(folder, undefined, this.kinds) };
    return this.around.monorepo;
  }

  /** For a name of the store's own making. */
  inStateFolder(name: string): WorkspacePath {
    const absolute = path.join(this.stateFolder, name);
    return { absolute, relative: absolute.split(path.sep).join('/') } as WorkspacePath;
  }

  /** Like `resolve`, for reading: it also takes what replies name in the state folder, such as a download. */
  openable(input: string): WorkspacePath {
    const name = path.isAbsolute(input) ? this.storedNameOf(input) : undefined;
    return name === undefined ? this.resolve(input) : this.inStateFolder(name);
  }

  /** Takes a path relative to `base` or an absolute one, and refuses it if it leads out of the workspace. */
  resolve(input: string, base: WorkspacePath = this.root): WorkspacePath {
    const shown = JSON.stringify(clip(input, 200));
    if (input.includes('\0') || input.length > 4096) throw new ToolError(`${shown} is not a valid path.`);
    const spelled = path.resolve(base.absolute, input);
    let destination: string;
    try {
      destination = destinationOf(spelled);
    } catch (error) {
      throw new ToolError(`The path ${shown} cannot be followed (${codeOf(error) ?? 'too many links'}).`);
    }
    if (!isInside(this.realRoot, destination)) {
      const how = isInside(this.realRoot, spelled) ? 'leads through a link out of' : 'is outside';
      throw new ToolError(`${shown} ${how} the workspace (${this.realRoot}). Use a path inside it.`);
    }
    return this.checkedPath(isInside(this.realRoot, spelled) ? spelled : destination);
  }

  /** Like `resolve`, for paths from logs and stack traces, where lying outside is no error. */
  find(input: string, base: WorkspacePath = this.root): WorkspacePath | undefined {
    return quietly(() => this.resolve(input, base));
  }

  /** Whether the file holds secrets, by its own name or that of the file it links to. */
  isSensitive(file: WorkspacePath): boolean {
    const stored = this.storedNameOf(file.absolute);
    if (stored !== undefined) return /^(?:logins|backups|pending)(?:\/|$)/i.test(stored) || isSensitiveFile(stored);
    return this.spellings(file).some(isSensitiveFile);
  }

  /** A path whose content may be shown to the caller. */
  readable(input: string, allowSensitive = false): WorkspacePath {
    const file = this.openable(input);
    if (!allowSensitive && this.isSensitive(file)) {
      throw new ToolError(`${file.relative} may hold secrets. It opens only with allowSensitive: true, and is masked.`);
    }
    return file;
  }

  /** A path that a tool may write: never under .git or our own folder, and never a config file of ours. */
  writable(input: string, base: WorkspacePath = this.root): WorkspacePath {
    const file = this.resolve(input, base);
    // Lower case, and without the trailing dots and spaces that Windows ignores.
    const spellings = this.spellings(file).map((spelling) => spelling.toLowerCase().replace(/[. ]+(?=\/|$)/g, ''));
    const folder = spellings
      .map((spelling) => /(?:^|\/)(\.git|\.web-dev-mcp)(?:\/|$)/.exec(spelling)?.[1])
      .find(Boolean);
    if (folder) throw new ToolError(`${file.relative} is under ${folder}, which no tool writes.`);
    const configs = [path.join(this.realRoot, CONFIG_FILE), this.operatorConfig ?? []].flat();
    const isConfig = configs.some((config) => destinationOf(config) === destinationOf(file.absolute));
    if (isConfig || spellings.includes(CONFIG_FILE)) {
      throw new ToolError(
        `${file.relative} is this server's config file, which no tool writes. Ask the user to edit it.`,
      );
    }
    return file;
  }

  /** The name under which a path lies in one of the private folders, links followed. */
  private storedNameOf(absolute: string): string | undefined {
    if (!isInside(this.stateFolder, absolute)) return undefined;
    try {
      const names = path.relative(destinationOf(this.stateFolder), destinationOf(absolute)).split(path.sep);
      return PRIVATE_FOLDERS.includes(names[0] ?? '') ? names.join('/') : undefined;
    } catch {
      return undefined;
    }
  }

  private spellings(file: WorkspacePath): string[] {
    return [file.relative, this.checkedPath(destinationOf(file.absolute)).relative];
  }

  private checkedPath(absolute: string): WorkspacePath {
    const relative = path.relative(this.realRoot, absolute).split(path.sep).join('/') || '.';
    return { absolute, relative } as WorkspacePath;
  }
}

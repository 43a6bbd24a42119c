import path from 'node:path';
import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { linkStatOf } from '../../core/files.ts';
import { destinationOf, type WorkspacePath } from '../../core/workspace.ts';
import { decoded, toByteText } from '../files/byte-text.ts';
import { isUtf8Text, stateOf, type FileState } from '../files/content.ts';
import { maskFileText } from '../files/masking.ts';
import { Backups, type Write } from './backups.ts';
import { isSameState, type Change, type FileChange } from './change.ts';
import { assertHarmless } from './guards.ts';
import { removeEmptyFolders } from './write-all.ts';
import { compare, diffText, type FileDiff } from './write-diff.ts';

export interface ChangedFile {
  path: string;
  action: 'created' | 'modified' | 'deleted' | 'renamed';
  /** The old path of a renamed file. */
  from?: string;
  added: number;
  removed: number;
}

export interface Applied {
  /** False for a dry run, and where nothing differs. */
  applied: boolean;
  backupId?: string;
  changes: ChangedFile[];
}

export interface ApplyOptions {
  /** Names the change in the list of backups: the tool's name, say. */
  label: string;
  /** Checks everything and writes nothing. */
  dryRun?: boolean;
  /** Default true. */
  backup?: boolean;
  /** From `Backups.exclusively`, for a caller that has held the lock since before it staged. */
  write?: Write;
}

interface Staged extends Change {
  /** Where the content stood at first, if it was moved here. */
  origin?: Staged;
}

function summaryOf({ file, from, before, after, added, removed }: FileDiff): ChangedFile {
  const action = from ? 'renamed' : !before ? 'created' : after ? 'modified' : 'deleted';
  return { path: file.relative, action, from: from?.relative, added, removed };
}

function foldersAbove(relative: string): string[] {
  const parent = path.posix.dirname(relative);
  return parent === '.' ? [] : [parent, ...foldersAbove(parent)];
}

/**
 * Every write to the user's files. Steps are staged in memory, each seeing those before it; `apply` writes all or none.
 * Paths are relative to the workspace, or absolute inside it.
 */
export class ChangeSet {
  private readonly staged = new Map<string, Staged>();
  /** Kept until the next step. */
  private compared?: Promise<FileDiff[]>;

  constructor(
    private readonly app: App,
    private readonly options: { allowSensitive?: boolean } = {},
  ) {}

  get root(): WorkspacePath {
    return this.app.workspace.root;
  }

  exists(name: string): boolean {
    return this.stage(name).after !== undefined;
  }

  /** The file's content with the steps so far. Refuses a missing file. */
  bytes(name: string): Buffer {
    return this.existing(name).state.bytes;
  }

  /** With its BOM and line endings. Refuses what is not UTF-8, which would not survive being written back. */
  text(name: string): string {
    const bytes = this.bytes(name);
    if (!isUtf8Text(bytes)) throw new ToolError(`${name} is not UTF-8 text, so it cannot be edited. Convert it first.`);
    return bytes.toString();
  }

  /** A text of this file as an error may quote it, line for line. */
  masked(name: string, text: string): string {
    return maskFileText(this.app.workspace, this.stage(name).file, text);
  }

  /** Refuses to overwrite. */
  create(name: string, content: string | Buffer): this {
    this.vacant(name);
    return this.write(name, content);
  }

  /** Creates or overwrites, with exactly these bytes. A file keeps its mode. Text replaces only text. */
  write(name: string, content: string | Buffer): this {
    const entry = this.stage(name);
    const old = entry.after?.bytes;
    if (typeof content === 'string' && old && !isUtf8Text(old)) {
      throw new ToolError(
        `Refused: ${entry.file.relative} is not UTF-8 text, so writing it whole would lose what a reply cannot show. ` +
          'Edit it with oldText and newText in generate_patch, or delete it first to replace it.',
      );
    }
    entry.after = { bytes: Buffer.from(content), mode: entry.after?.mode };
    return this;
  }

  setExecutable(name: string, executable: boolean): this {
    const { entry, state } = this.existing(name);
    const mode = state.mode ?? 0o644;
    entry.after = { ...state, mode: executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111 };
    return this;
  }

  delete(name: string): this {
    const { entry } = this.existing(name);
    const { absolute, relative } = this.app.workspace.resolve(name);
    if (linkStatOf(absolute)?.isSymbolicLink()) {
      throw new ToolError(`${relative} is a symbolic link, which no tool deletes or moves. Ask the user to.`);
    }
    entry.after = undefined;
    entry.origin = undefined;
    return this;
  }

  /** Refuses to overwrite. */
  rename(from: string, to: string): this {
    const { entry: source, state } = this.existing(from);
    const origin = source.origin ?? source;
    this.copy(from, to).delete(from);
    Object.assign(this.stage(to), { after: state, origin });
    return this;
  }

  /** Refuses to overwrite. */
  copy(from: string, to: string): this {
    const { workspace } = this.app;
    const { entry: source, state } = this.existing(from);
    const target = this.vacant(to);
    if (workspace.isSensitive(source.file) && !workspace.isSensitive(target.file)) {
      throw new ToolError(`Refused: as ${target.file.relative}, the secrets of ${from} would no longer be hidden.`);
    }
    target.after = state;
    return this;
  }

  /** The diff in git's format, as a reply may show it: keys and sensitive files are masked. */
  async preview(): Promise<string> {
    const view = (file: WorkspacePath, text: string): string =>
      toByteText(maskFileText(this.app.workspace, file, decoded(text)));
    return decoded((await this.diffs()).map((diff) => diffText(diff, view)).join(''));
  }

  /** The exact diff. Never for showing. */
  async patch(): Promise<Buffer> {
    return Buffer.from((await this.diffs()).map((diff) => diffText(diff)).join(''), 'latin1');
  }

  /** What the changed files held before, by path. */
  bases(): Map<string, Buffer> {
    return new Map(this.changed().flatMap(({ file, before }) => (before ? [[file.relative, before.bytes]] : [])));
  }

  async apply({ label, dryRun = false, backup = true, write }: ApplyOptions): Promise<Applied> {
    const diffs = await this.diffs();
    assertHarmless(diffs, this.app);
    const changes = diffs.map(summaryOf);
    if (dryRun || changes.length === 0) return { applied: false, changes };
    const writes = this.changed();
    const commit = async (held: Write): Promise<Applied> => {
      const backupId = await held(writes, label, backup);
      const left = writes.flatMap(({ file, after }) => (after ? [] : foldersAbove(file.relative)));
      removeEmptyFolders(left.map((folder) => path.join(this.app.workspace.root.absolute, folder)));
      return { applied: true, backupId, changes };
    };
    return write ? commit(write) : this.app.use(Backups).exclusively(commit);
  }

  private changed(): Staged[] {
    return [...this.staged.values()].filter(({ before, after }) => !isSameState(before, after));
  }

  private diffs(): Promise<FileDiff[]> {
    return (this.compared ??= this.compareAll());
  }

  private compareAll(): Promise<FileDiff[]> {
    const changed = this.changed();
    // A move counts as a rename only from a path that is gone to one that is new; anything else is told by content.
    const sourceOf = ({ before, origin }: Staged): Staged | undefined =>
      !before && origin?.before && !origin.after ? origin : undefined;
    const sources = new Set(changed.map(sourceOf));
    const asSeen = (entry: Staged): FileChange => {
      const source = sourceOf(entry);
      return { file: entry.file, from: source?.file, before: (source ?? entry).before, after: entry.after };
    };
    return Promise.all(changed.filter((entry) => !sources.has(entry)).map((entry) => compare(asSeen(entry))));
  }

  private stage(name: string): Staged {
    const { workspace } = this.app;
    this.compared = undefined;
    const spelled = workspace.writable(name);
    if (!this.options.allowSensitive && workspace.isSensitive(spelled)) {
      throw new ToolError(`${spelled.relative} may hold secrets. It is changed only with allowSensitive: true.`);
    }
    // Links are followed, so that a link stays a link and two spellings of one file share one entry.
    const file = workspace.resolve(destinationOf(spelled.absolute));
    let entry = this.staged.get(file.absolute);
    if (!entry) {
      const before = stateOf(file);
      this.staged.set(file.absolute, (entry = { file, before, after: before }));
    }
    return entry;
  }

  private existing(name: string): { entry: Staged; state: FileState } {
    const entry = this.stage(name);
    if (!entry.after) throw new ToolError(`${entry.file.relative} does not exist. Check the path with list_dir.`);
    return { entry, state: entry.after };
  }

  private vacant(name: string): Staged {
    const entry = this.stage(name);
    if (!entry.after) return entry;
    throw new ToolError(
      `${entry.file.relative} already exists and is not overwritten. Edit it, or choose another name.`,
    );
  }
}

import type { Stats } from 'node:fs';
import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { entriesOf, statOf, textOf, linkStatOf } from '../../core/files.ts';
import { IgnoreRules } from '../../core/ignore-rules.ts';
import type { Layout } from '../../core/secrets/env-secrets.ts';
import type { Workspace } from '../../core/workspace.ts';
import { FolderWatch } from './folder-watch.ts';

interface Folder {
  /** Relative to the workspace. It ends in a slash, or is empty for the root. */
  prefix: string;
  /** The prefix of the folder that the index was asked to hold. */
  top: string;
  inherited: IgnoreRules;
  rules: IgnoreRules;
  ignoreText?: string;
  identity: string;
  /** A stamp for each file, and FOLDER for each folder. */
  entries: Map<string, string>;
}

const FOLDER = '/';
const SLICE_MS = 8;
/** macOS holds events back for 50 ms, and this many files are read sooner. */
const READ_SOONER = process.platform === 'darwin' ? 3000 : 0;

const identityOf = (stats?: Stats): string => `${stats?.ino} ${stats?.birthtimeMs}`;
const parentOf = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);

/** A stamp for each source file. The watcher only says where to look: a change is a stamp that differs. */
export class FileIndex {
  private readonly folders = new Map<string, Folder>();
  private readonly watch: FolderWatch;
  private size = 0;
  private sliceEnd = 0;
  private isUpdating = false;

  /** `seen` hears of each file that is new to the index, changed or gone, and `touched` that an update is due. */
  constructor(
    private readonly workspace: Workspace,
    private readonly seen: (file: string, at: number, wasKnown: boolean, top: string) => void,
    touched: () => void,
  ) {
    this.watch = new FolderWatch(workspace.root.absolute, (file) => {
      const isWanted = this.folders.has(parentOf(file)) && !file.endsWith('.log');
      if (isWanted) touched();
      return isWanted;
    });
  }

  /** One at a time. Each of `tops` is held even if it is ignored from above. */
  async update(tops: Iterable<string>): Promise<void> {
    this.isUpdating = true;
    const touched = this.size < READ_SOONER ? undefined : await this.watch.take();
    for (const [file, isRename] of touched ?? []) {
      const folder = this.folders.get(parentOf(file));
      const name = path.posix.basename(file);
      if (folder && name === '.gitignore') await this.read(folder);
      else if (folder && (isRename || folder.entries.get(name) !== FOLDER)) await this.check(folder, name, 0);
    }
    for (const top of tops) {
      const known = this.folders.get(top);
      const isDue = touched ? known?.identity !== identityOf(statOf(this.absolute(top))) : known?.top === top;
      if (!known || isDue) await this.read(known ?? { prefix: top, top, inherited: new IgnoreRules() });
    }
    this.isUpdating = false;
  }

  /** Undefined until an update has ended: a folder may have been replaced by one that is not watched yet. */
  async layout(): Promise<Layout | undefined> {
    const moves = await this.watch.settledMoves();
    const root = this.absolute('/');
    if (this.isUpdating || this.folders.get('')?.identity !== identityOf(statOf(root))) return undefined;
    return (folder) => (this.folders.get(`${folder}/`.slice(root.length))?.top === '' ? moves : undefined);
  }

  close(): void {
    this.watch.close();
  }

  /** `movedAt` is when it came to its place, which the files in it do not show. Undefined on the first reading. */
  private async read(place: Pick<Folder, 'prefix' | 'top' | 'inherited'>, movedAt?: number): Promise<void> {
    const { prefix, top, inherited } = place;
    // Watched before it is read, so that nothing falls between the two.
    this.watch.add(prefix);
    const [known, stats] = [this.folders.get(prefix), statOf(this.absolute(prefix))];
    const [identity, ignoreText] = [identityOf(stats), textOf(this.absolute(`${prefix}.gitignore`))];
    const isRuledAsBefore = known?.inherited === inherited && known.ignoreText === ignoreText;
    const rules = isRuledAsBefore ? known.rules : inherited.inside(prefix, ignoreText);
    const folder: Folder = {
      prefix,
      top,
      inherited,
      rules,
      ignoreText,
      identity,
      entries: known?.entries ?? new Map<string, string>(),
    };
    this.folders.set(prefix, folder);
    if (known) movedAt ??= 0;
    if (movedAt === 0 && identity !== known?.identity) movedAt = stats?.ctimeMs ?? Date.now();
    const names = new Set([...folder.entries.keys(), ...entriesOf(this.absolute(prefix)).map(({ name }) => name)]);
    for (const name of names) await this.check(folder, name, movedAt, isRuledAsBefore);
  }

  private async check(folder: Folder, name: string, movedAt?: number, isRuledAsBefore = true): Promise<void> {
    if (performance.now() > this.sliceEnd) this.sliceEnd = await breathe().then(() => performance.now() + SLICE_MS);
    const { prefix, top, rules, entries } = folder;
    const [file, before] = [prefix + name, entries.get(name)];
    const stats = linkStatOf(this.absolute(file));
    let now = stats?.isFile() ? `${stats.ctimeMs} ${stats.size} ${stats.ino}` : stats?.isDirectory() ? FOLDER : '';
    const isSkipped = now !== '' && (now !== before || !isRuledAsBefore) && this.skips(folder, name, now === FOLDER);
    if (isSkipped) now = '';
    if (before && (!now || (before === FOLDER) !== (now === FOLDER))) {
      this.forget(folder, name, isSkipped ? undefined : (statOf(this.absolute(prefix))?.ctimeMs ?? Date.now()));
    }
    if (!now) return;
    if (!entries.has(name)) this.size++;
    entries.set(name, now);
    if (now === FOLDER) await this.read({ prefix: `${file}/`, top, inherited: rules }, movedAt);
    else if (now !== before) this.seen(file, Math.max(stats?.ctimeMs ?? 0, movedAt ?? 0), before !== undefined, top);
  }

  private skips({ prefix, top, rules }: Folder, name: string, isFolder: boolean): boolean {
    if (!isFolder) return name.endsWith('.log') || rules.ignores(prefix + name);
    const { kinds } = this.workspace;
    const folder = `${prefix}${name}/`;
    return (
      kinds.foreignFolders.has(name) ||
      rules.ignores(folder) ||
      kinds.isOutput(this.absolute(top), folder.slice(top.length))
    );
  }

  /** Without `goneAt` it is still there, but ignored from now on. */
  private forget({ prefix, top, entries }: Folder, name: string, goneAt: number | undefined): void {
    const inner = this.folders.get(`${prefix}${name}/`);
    entries.delete(name);
    this.size--;
    if (!inner) return goneAt === undefined ? undefined : this.seen(prefix + name, goneAt, true, top);
    for (const each of inner.entries.keys()) this.forget(inner, each, goneAt);
    this.folders.delete(inner.prefix);
    this.watch.remove(inner.prefix);
  }

  private absolute(relative: string): string {
    return path.join(this.workspace.root.absolute, relative);
  }
}

import { randomUUID } from 'node:crypto';
import { rmSync, statfsSync, watch, writeFileSync, type FSWatcher } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { codeOf } from '../../core/errors.ts';
import { within } from '../../core/waiting.ts';

/** Elsewhere Node only emulates a recursive watch, with one for every file. */
const IS_RECURSIVE = process.platform === 'darwin' || process.platform === 'win32';
/** Linux takes a watch on NFS, SMB, 9p (WSL's drives), FUSE and VirtualBox, but misses what the other side writes. */
const SHARED_FILE_SYSTEMS = [0x6969, 0xff534d42, 0xfe534d42, 0x01021997, 0x65735546, 0x786f4256];
/** Linux queues 16,384 events, and Node does not tell when more were dropped. */
const FLOOD = 5000;
const MARKER_DEADLINE_MS = 1000;
const MARKERS_MISSED = 3;

/** Hears which paths the system says were touched. Folders are relative to the root and end in a slash. */
export class FolderWatch {
  private readonly watchers = new Map<string, FSWatcher>();
  /** Whether each was made, moved or removed, as against written. */
  private touched = new Map<string, boolean>();
  private burst = 0;
  private mayHaveMissed = false;
  private missed = 0;
  private isClosed = false;
  /** Grows whenever something was made, moved or removed, wanted or not, and with each new watch. */
  private moves = 0;
  private readonly markers = new Map<string, (heard: true) => void>();

  /** `wants` is asked of each touched path. */
  constructor(
    private readonly root: string,
    private readonly wants: (file: string) => boolean,
  ) {
    this.open(tmpdir(), tmpdir(), false, (name) => this.markers.get(name)?.(true));
    if (IS_RECURSIVE)
      this.open('', root, true, (name, isRename) => this.note(name.replaceAll(path.sep, '/'), isRename));
  }

  /** Also for a folder that is watched already: another may have taken its name. */
  add(folder: string): void {
    if (IS_RECURSIVE) return;
    this.open(folder, path.join(this.root, folder), false, (name, isRename) => this.note(folder + name, isRename));
  }

  remove(folder: string): void {
    if (IS_RECURSIVE) return;
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  /** All that was touched before now, or undefined if some may have been missed. */
  async take(): Promise<Map<string, boolean> | undefined> {
    if (!this.isClosed) await this.catchUp();
    const { touched, mayHaveMissed } = this;
    this.touched = new Map();
    this.mayHaveMissed = false;
    return this.isClosed || mayHaveMissed ? undefined : touched;
  }

  /** The count of moves up to now, if all were heard and taken. Only Linux tells at once, and in order across watches. */
  async settledMoves(): Promise<number | undefined> {
    if (IS_RECURSIVE || this.isClosed) return undefined;
    await this.catchUp();
    return this.isClosed || this.mayHaveMissed || this.touched.size > 0 ? undefined : this.moves;
  }

  close(): void {
    this.isClosed = true;
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }

  /** Events come in order, so once we hear of a file of our own, none is still on its way. */
  private async catchUp(): Promise<void> {
    const name = `web-dev-mcp-${randomUUID()}`;
    const hearing = new Promise<true>((heard) => this.markers.set(name, heard));
    try {
      writeFileSync(path.join(tmpdir(), name), '', { flag: 'wx' });
      rmSync(path.join(tmpdir(), name));
      this.missed = (await within(MARKER_DEADLINE_MS, hearing)) ? 0 : this.missed + 1;
    } catch {
      this.missed = MARKERS_MISSED;
    }
    this.markers.delete(name);
    this.mayHaveMissed ||= this.missed > 0;
    if (this.missed >= MARKERS_MISSED) this.close();
  }

  private note(file: string, isRename: boolean): void {
    if (isRename) this.moves++;
    if (this.wants(file)) this.touched.set(file, isRename || this.touched.get(file) === true);
  }

  private open(key: string, folder: string, recursive: boolean, hear: (name: string, isRename: boolean) => void): void {
    if (this.isClosed) return;
    try {
      if (!IS_RECURSIVE && SHARED_FILE_SYSTEMS.includes(statfsSync(folder).type)) return this.close();
      const watcher = watch(folder, { recursive, persistent: false }, (type, name) => {
        if (this.burst++ === 0) setImmediate(() => (this.burst = 0));
        // Windows names no file when its buffer has overflowed.
        this.mayHaveMissed ||= name === null || (this.burst > FLOOD && !IS_RECURSIVE);
        if (name !== null) hear(name, type === 'rename');
      });
      this.moves++;
      this.watchers.get(key)?.close();
      this.watchers.set(
        key,
        watcher.on('error', () => this.close()),
      );
    } catch (error) {
      // When the system refuses more watches, all of ours are given back: the dev server needs them more.
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error) ?? '')) this.close();
    }
  }
}

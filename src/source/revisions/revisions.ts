import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import { BUNDLED } from '../../core/file-kinds.ts';
import { Queue } from '../../core/waiting.ts';
import { destinationOf, type WorkspacePath } from '../../core/workspace.ts';
import { FileIndex } from './file-index.ts';

export interface Change {
  /** Changed, added or removed. */
  file: string;
  at: number;
  revision: number;
  /** Not the README, and nothing that the app writes as it runs. */
  isCode: boolean;
}

export interface Edits {
  /** Relative to the folder that is followed. */
  files: string[];
  /** When the last of them was, or 0. */
  at: number;
}

/** The clock that stamps files moves in steps, and lags ours by up to one. */
const CLOCK_TICK_MS = 16;
const BACKGROUND_DELAY_MS = 20;
/** How long a dev server's own watcher may take to notice an edit. */
const BUNDLER_LAG_MS = 400;

/** Knows what changed in the workspace, and when. It reads the tree once, on first use, and from then on listens. */
export class Revisions {
  /** As of the last look, and also from before the first. */
  readonly lastEditAt = { code: 0, any: 0 };
  private revision = 0;
  private readonly startedAt = Date.now() - CLOCK_TICK_MS;
  /** The latest change of each file. */
  private readonly changes = new Map<string, Change>();
  private readonly tops = new Set(['']);
  private readonly looks = new Queue();
  private readonly index: FileIndex;
  private timer?: NodeJS.Timeout;

  constructor(private readonly app: App) {
    this.index = new FileIndex(app.workspace, this.record.bind(this), () => this.lookSoon());
    app.redactor.layout = () => this.index.layout();
    this.lookSoon();
  }

  /** The revision that holds every edit made before now. It only grows. */
  current(): Promise<number> {
    return this.looks.run(async () => {
      await this.index.update(this.tops);
      // A second write within the tick would leave the same stamp, so this revision has to cover it.
      const rest = this.lastEditAt.any + CLOCK_TICK_MS - Date.now();
      if (rest > 0) await sleep(Math.min(rest, CLOCK_TICK_MS));
      return this.revision;
    });
  }

  async changesSince(revision: number): Promise<Change[]> {
    await this.current();
    return this.after(revision);
  }

  /** Gives a function that tells the edits in the folder since it was last asked, once the last is `lagMs` old. */
  follow(
    folder: WorkspacePath,
    wants: (file: string, isCode: boolean) => boolean = () => true,
    lagMs = 0,
  ): () => Promise<Edits> {
    const real = path.relative(this.app.workspace.root.absolute, destinationOf(folder.absolute));
    const prefix = real && `${real.replaceAll(path.sep, '/')}/`;
    this.tops.add(prefix);
    let told = this.revision;
    return async () => {
      await this.current();
      const edits = this.after(told).filter(
        ({ file, isCode }) => file.startsWith(prefix) && wants(file.slice(prefix.length), isCode),
      );
      told = this.revision;
      const at = Math.min(
        Date.now(),
        edits.reduce((latest, edit) => Math.max(latest, edit.at), 0),
      );
      if (at + lagMs > Date.now()) await sleep(at + lagMs - Date.now());
      return { files: edits.map(({ file }) => file.slice(prefix.length)), at };
    };
  }

  /** Follows what a bundler compiles, and gives its own watcher the time to notice. */
  followBundled(folder: WorkspacePath): () => Promise<Edits> {
    const { kinds } = this.app.workspace;
    const wants = (file: string): boolean =>
      (kinds.is(file, ...BUNDLED) || file.endsWith('.md')) && !file.endsWith('.d.ts');
    return this.follow(folder, wants, BUNDLER_LAG_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.index.close();
  }

  private after(revision: number): Change[] {
    return revision >= this.revision ? [] : [...this.changes.values()].filter((change) => change.revision > revision);
  }

  /** So that new folders are watched, and a branch switch is read, before a call has to wait for it. */
  private lookSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.current();
    }, BACKGROUND_DELAY_MS).unref();
  }

  private record(file: string, at: number, wasKnown: boolean, top: string): void {
    const { lastEditAt } = this;
    const isNews = wasKnown || at > this.startedAt;
    if (!isNews && at <= lastEditAt.code) return;
    const { root, kinds } = this.app.workspace;
    const isCode = kinds.isCode(path.join(root.absolute, top), file.slice(top.length));
    lastEditAt.any = Math.max(lastEditAt.any, at);
    if (isCode) lastEditAt.code = Math.max(lastEditAt.code, at);
    if (isNews) this.changes.set(file, { file, at, revision: ++this.revision, isCode });
  }
}

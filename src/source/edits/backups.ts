import { createHash, randomBytes } from 'node:crypto';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { App } from '../../core/app.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { clip, listed } from '../../core/text.ts';
import { stateOf, type FileState } from '../files/content.ts';
import type { Change } from './change.ts';
import { draftBeside, HalfWritten, missingFolders, removeEmptyFolders, writeAll } from './write-all.ts';

const FOLDER = 'backups';
const PENDING = 'pending';
const VERSION = 1;
const BACKUPS_KEPT = 50;
const ID = /^b[0-9a-f]{6}$/;

const backupFile = z.object({
  label: z.string(),
  createdAt: z.string(),
  /** The folders that the change made. */
  folders: z.array(z.string()),
  files: z.array(
    z.object({
      path: z.string(),
      before: z.object({ base64: z.string(), mode: z.int().min(0).max(0o777).optional() }).optional(),
      afterSha256: z.string().optional(),
    }),
  ),
});

type Backup = z.infer<typeof backupFile>;

export interface BackupSummary {
  backupId: string;
  label: string;
  createdAt: string;
  files: string[];
}

function hashOf(state: FileState | undefined): string | undefined {
  return state && createHash('sha256').update(state.bytes).digest('hex');
}

/** Writes the changes, all or none. Gives the id of their backup, if that is to be kept. */
export type Write = (changes: Change[], label: string, keepsBackup: boolean) => Promise<string | undefined>;

/**
 * What files held before each change, one JSON file a change, so that a backup outlives the server. It lies in
 * `pending/` while its change is written: one that is found there under the lock is of a server that was killed.
 */
export class Backups {
  /** What was done about interrupted changes, for the next reply to take. */
  readonly notices: string[] = [];

  constructor(private readonly app: App) {}

  /** The only way to write: the task runs while no other call, of any server, writes to this workspace. */
  exclusively<Result>(task: (write: Write) => Promise<Result>): Promise<Result> {
    return this.app.store.exclusively(async () => {
      for (const id of this.idsIn(PENDING)) await this.settle(id);
      return task((changes, label, keepsBackup) => this.write(changes, label, keepsBackup));
    });
  }

  /** Deals with the changes that a killed server left. Writes nothing if there are none. */
  async recover(): Promise<void> {
    if (this.idsIn(PENDING).length > 0) await this.exclusively(async () => {});
  }

  /** Newest first. One that cannot be read is left out. */
  async list(): Promise<BackupSummary[]> {
    const summaries: BackupSummary[] = [];
    for (const backupId of this.idsIn(FOLDER)) {
      const backup = await this.read(backupId).catch(() => undefined);
      if (!backup) continue;
      const { label, createdAt, files } = backup;
      summaries.push({ backupId, label, createdAt, files: files.map((file) => file.path) });
    }
    return summaries;
  }

  /** Undoes a change, all or nothing. Gives the paths that it put back: none if that was done already. */
  async restore(backupId: string): Promise<string[]> {
    const backup = await this.read(backupId);
    return this.exclusively(async (write) => {
      const { changes, edited } = this.undoing(backup);
      if (edited.length > 0) {
        throw new ToolError(
          `Nothing was restored: ${listed(edited)} changed after backup ${backupId}, and that work would be lost. ` +
            'Restore later backups first, or edit the files.',
        );
      }
      if (changes.length > 0) await write(changes, 'restore_backup', false);
      this.removeFoldersOf(backup);
      return changes.map(({ file }) => file.relative);
    });
  }

  private async write(changes: Change[], label: string, keepsBackup: boolean): Promise<string | undefined> {
    const { store, workspace } = this.app;
    const id = `b${randomBytes(3).toString('hex')}`;
    const folders = new Set(changes.flatMap(({ file }) => missingFolders(file.absolute)));
    const backup: Backup = {
      label,
      createdAt: new Date().toISOString(),
      folders: [...folders].map((folder) => workspace.resolve(folder).relative),
      files: changes.map(({ file, before, after }) => ({
        path: file.relative,
        before: before && { base64: before.bytes.toString('base64'), mode: before.mode },
        afterSha256: hashOf(after),
      })),
    };
    await store.writeJson(`${PENDING}/${id}.json`, { version: VERSION, ...backup });
    try {
      writeAll(changes, this.draftsFolder(id));
    } catch (error) {
      await this.conclude(id, error instanceof HalfWritten);
      throw error instanceof HalfWritten ? new ToolError(`${error.message} Backup ${id} holds them.`) : error;
    }
    await this.conclude(id, keepsBackup);
    return keepsBackup ? id : undefined;
  }

  private async conclude(id: string, keepsBackup: boolean): Promise<void> {
    const { store } = this.app;
    const pending = store.path(`${PENDING}/${id}.json`).absolute;
    if (!keepsBackup) return rm(pending, { force: true });
    await rename(pending, join((await store.folder(FOLDER)).absolute, `${id}.json`));
    await store.prune(FOLDER, BACKUPS_KEPT);
  }

  private async settle(id: string): Promise<void> {
    const { notice, keepsBackup } = await this.rollBack(id).catch((error: unknown) => ({
      notice: `A change that a killed server left may be half written (backup ${id}): ${messageOf(error)}`,
      keepsBackup: true,
    }));
    if (notice) this.notices.push(notice);
    await this.conclude(id, keepsBackup);
  }

  /** Undoes an interrupted change, unless it is whole or someone has built on it. */
  private async rollBack(id: string): Promise<{ notice?: string; keepsBackup: boolean }> {
    const { workspace, settings } = this.app;
    const backup = await this.read(id, PENDING);
    const drafts = backup.files.map(({ path }) => draftBeside(workspace.writable(path).absolute));
    for (const draft of [this.draftsFolder(id), ...drafts]) if (statOf(draft)) await rm(draft, { recursive: true });
    const { changes, edited } = this.undoing(backup);
    const written = listed(changes.map(({ file }) => file.relative));
    const killed = `A server was killed during ${backup.label}`;
    if (changes.length === backup.files.length)
      return { notice: `${killed}, after it had written all of ${written} (backup ${id}).`, keepsBackup: true };
    if (edited.length > 0 || (settings.readOnly && changes.length > 0)) {
      const why = edited.length > 0 ? `${listed(edited)} changed since` : 'this server is read-only';
      const notice = `${killed}, which may be half applied (backup ${id}). Written: ${written || 'no other file'}. Not undone, as ${why}.`;
      return { notice, keepsBackup: true };
    }
    writeAll(changes, this.draftsFolder(id));
    this.removeFoldersOf(backup);
    const notice = `${killed}, which was half applied and is now undone. Put back: ${written}.`;
    return { notice: changes.length > 0 ? notice : undefined, keepsBackup: false };
  }

  /** The changes that put a backup's files back, and the files that have been edited since. */
  private undoing(backup: Backup): { changes: Change[]; edited: string[] } {
    const changes: Change[] = [];
    const edited: string[] = [];
    for (const { path, before, afterSha256 } of backup.files) {
      const file = this.app.workspace.writable(path);
      const now = stateOf(file);
      const original = before && { bytes: Buffer.from(before.base64, 'base64'), mode: before.mode };
      const hash = hashOf(now);
      const hasOriginalBytes = hash === hashOf(original);
      if (hasOriginalBytes && now?.mode === original?.mode) continue;
      if (hash === afterSha256 || hasOriginalBytes) changes.push({ file, before: now, after: original });
      else edited.push(path);
    }
    return { changes, edited };
  }

  private removeFoldersOf({ folders }: Backup): void {
    removeEmptyFolders(folders.flatMap((folder) => this.app.workspace.find(folder)?.absolute ?? []));
  }

  /** It is removed whole, so its name is one that nothing else can have. */
  private draftsFolder(id: string): string {
    return this.app.store.path(`drafts-${id}`).absolute;
  }

  private idsIn(folder: string): string[] {
    return this.app.store.list(folder).flatMap((name) => /^(b[0-9a-f]{6})\.json$/.exec(name)?.[1] ?? []);
  }

  private async read(backupId: string, folder = FOLDER): Promise<Backup> {
    const content = ID.test(backupId) && (await this.app.store.readJson(`${folder}/${backupId}.json`, VERSION));
    if (!content) {
      throw new ToolError(`There is no backup "${clip(backupId, 40)}". restore_backup without an id lists them.`);
    }
    const backup = backupFile.safeParse(content);
    if (!backup.success) throw new ToolError(`The backup ${backupId} is damaged and cannot be restored.`);
    return backup.data;
  }
}

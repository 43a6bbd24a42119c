import { createHash, randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { z } from 'zod';
import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, listed } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import { stateOf, type FileState } from '../files/content.ts';
import type { Change } from './change.ts';
import { missingFolders, removeEmptyFolders, writeAll } from './write-all.ts';

const FOLDER = 'backups';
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

/** What files held before each change, one JSON file a change, so that a backup outlives the server. */
export class Backups {
  private readonly queue = new Queue();

  constructor(private readonly app: App) {}

  /** Saves the old contents, then writes the changes. Gives the backup's id. */
  writeWithBackup(changes: Change[], label: string): Promise<string> {
    const { store, workspace } = this.app;
    return this.queue.run(async () => {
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
      const saved = await store.writeJson(`${FOLDER}/${id}.json`, { version: VERSION, ...backup });
      try {
        writeAll(changes);
      } catch (error) {
        await rm(saved.absolute, { force: true });
        throw error;
      }
      await store.prune(FOLDER, BACKUPS_KEPT);
      return id;
    });
  }

  /** Newest first. One that cannot be read is left out. */
  async list(): Promise<BackupSummary[]> {
    const summaries: BackupSummary[] = [];
    for (const name of this.app.store.list(FOLDER)) {
      const backupId = name.replace(/\.json$/, '');
      const backup = await this.read(backupId).catch(() => undefined);
      if (!backup) continue;
      const { label, createdAt, files } = backup;
      summaries.push({ backupId, label, createdAt, files: files.map((file) => file.path) });
    }
    return summaries;
  }

  /** Undoes a change, all or nothing. Gives the paths that it put back: none if that was done already. */
  async restore(backupId: string): Promise<string[]> {
    const { workspace } = this.app;
    const backup = await this.read(backupId);
    const changes: Change[] = [];
    const edited: string[] = [];
    for (const { path, before, afterSha256 } of backup.files) {
      const file = workspace.writable(path);
      const now = stateOf(file);
      const original = before && { bytes: Buffer.from(before.base64, 'base64'), mode: before.mode };
      const hash = hashOf(now);
      const hasOriginalBytes = hash === hashOf(original);
      if (hasOriginalBytes && now?.mode === original?.mode) continue;
      if (hash === afterSha256 || hasOriginalBytes) changes.push({ file, before: now, after: original });
      else edited.push(path);
    }
    if (edited.length > 0) {
      throw new ToolError(
        `Nothing was restored: ${listed(edited)} changed after backup ${backupId}, and that work would be lost. ` +
          'Restore later backups first, or edit the files.',
      );
    }
    writeAll(changes);
    removeEmptyFolders(backup.folders.flatMap((folder) => workspace.find(folder)?.absolute ?? []));
    return changes.map(({ file }) => file.relative);
  }

  private async read(backupId: string): Promise<Backup> {
    const content = ID.test(backupId) && (await this.app.store.readJson(`${FOLDER}/${backupId}.json`, VERSION));
    if (!content) {
      throw new ToolError(`There is no backup "${clip(backupId, 40)}". restore_backup without an id lists them.`);
    }
    const backup = backupFile.safeParse(content);
    if (!backup.success) throw new ToolError(`The backup ${backupId} is damaged and cannot be restored.`);
    return backup.data;
  }
}

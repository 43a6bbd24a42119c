import { constants } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { statOf } from '../../core/files.ts';
import type { Database, Shared } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';

/** The SQLite files that stand in for development databases during one run. */
export class Scratch {
  private readonly folders: string[] = [];

  async standIn(pkg: Package, database: Database, within?: string): Promise<Shared> {
    const parent = within === undefined ? tmpdir() : pkg.workspace.resolve(within, pkg.dir).absolute;
    await mkdir(parent, { recursive: true });
    const folder = await mkdtemp(path.join(parent, 'test-database-'));
    this.folders.push(folder);
    await writeFile(path.join(folder, '.gitignore'), '*\n');
    const file = path.join(folder, 'database.sqlite');
    const isCopy = database.kind === 'sqlite' && statOf(database.name)?.isFile() === true;
    if (!isCopy) await writeFile(file, '');
    // The newest commits may be in the write-ahead log alone.
    for (const suffix of isCopy ? ['', '-wal'] : []) {
      if (statOf(database.name + suffix))
        await copyFile(database.name + suffix, file + suffix, constants.COPYFILE_FICLONE);
    }
    return { database, file, isCopy };
  }

  async remove(): Promise<void> {
    await Promise.allSettled(this.folders.map((folder) => rm(folder, { recursive: true, force: true })));
  }
}

import { entriesOf } from '../../core/files.ts';
import type { Ledger, Migrations } from '../../project/abilities/databases.ts';
import type { Package } from '../../project/package.ts';

export interface MigrationFiles {
  folder: string;
  /** Matches an entry of the folder that is a migration. Its first group is what the ledger knows it by. */
  named: RegExp;
  table: string;
  /** What the ledger says has run. */
  ran(ledger: Ledger): (string | undefined)[];
}

/** Migrations that are a file or a folder each. None if there is no such entry. */
export function migrationFiles(pkg: Package, files: MigrationFiles): Migrations[] {
  const folder = pkg.workspace.find(files.folder, pkg.dir);
  const entries = folder ? entriesOf(folder.absolute).map(({ name }) => name) : [];
  const own = entries.filter((name) => files.named.test(name)).toSorted();
  const pending = (ledger: Ledger): string[] => {
    const ran = new Set(files.ran(ledger));
    return own.filter((name) => !ran.has(files.named.exec(name)?.[1])).map((name) => name.replace(/\.\w+$/, ''));
  };
  return folder && own.length > 0 ? [{ table: files.table, place: folder.relative, pending }] : [];
}

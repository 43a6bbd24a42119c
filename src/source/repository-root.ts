import path from 'node:path';
import { statOf } from '../core/files.ts';

/** The nearest folder at or above this one that holds `.git`. Runs no program. */
export function repositoryRootOf(folder: string): string | undefined {
  if (statOf(path.join(folder, '.git'))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : repositoryRootOf(parent);
}

import { constants, cp, lstat, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Outgoing } from './private-files.ts';

export interface CleanFolder {
  folder: string;
  remove(): Promise<void>;
}

/**
 * For a program that takes a whole folder and no list of exceptions: a temporary copy without these files, so that the
 * project's own ignore files need no change. With nothing to leave out, it is the folder itself.
 */
export async function cleanCopy({ folder, skips }: Outgoing, leftOut: string[]): Promise<CleanFolder> {
  if (leftOut.length === 0) return { folder, remove: async () => {} };
  const real = await realpath(folder);
  const scratch = await mkdtemp(path.join(tmpdir(), 'web-dev-mcp-copy-'));
  const copy = path.join(scratch, path.basename(folder));
  const remove = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  const filter = async (source: string): Promise<boolean> => {
    const relative = path.relative(real, source).replaceAll(path.sep, '/');
    if (relative === '') return true;
    const stats = await lstat(source);
    const isCopyable = stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
    return isCopyable && !leftOut.includes(relative) && !skips?.(relative, stats.isDirectory());
  };
  try {
    const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter };

    await cp(real, copy, options);
  } catch (error) {
    await remove();
    throw error;
  }
  return { folder: copy, remove };
}

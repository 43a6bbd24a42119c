import path from 'node:path';
import { entriesOf, statOf, textOf } from '../core/files.ts';
import { destinationOf, isInside } from '../core/workspace.ts';
import { repositoryRootOf } from './repository-root.ts';

/** In a linked worktree, `.git` is a file that leads to the folder which all of them share. */
function commonFolderOf(top: string): string {
  const pointer = /^gitdir: (.*)/.exec(textOf(path.join(top, '.git')) ?? '')?.[1];
  const own = path.resolve(top, pointer ?? '.git');
  return path.resolve(own, textOf(path.join(own, 'commondir'))?.trim() ?? '.');
}

/** The other checkouts of its repository that lie inside a folder, as paths from it. Runs no program. */
export function worktreesIn(folder: string): string[] {
  const top = repositoryRootOf(folder);
  const records = top && path.join(commonFolderOf(top), 'worktrees');
  return (records ? entriesOf(records) : []).flatMap(({ name }) => {
    const record = path.join(records ?? '', name);
    const marker = path.resolve(record, textOf(path.join(record, 'gitdir'))?.trim() ?? '');
    const worktree = statOf(marker)?.isFile() ? destinationOf(path.dirname(marker)) : folder;
    return worktree !== folder && isInside(folder, worktree)
      ? path.relative(folder, worktree).replaceAll(path.sep, '/')
      : [];
  });
}

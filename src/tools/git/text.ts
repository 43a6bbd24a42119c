import { counted, firstLines, lines, listed } from '../../core/text.ts';
import type { Branches } from '../../source/git/branches.ts';
import type { Diff, DiffScope, DiffStat, FileStat } from '../../source/git/diff.ts';
import type { Commit } from '../../source/git/log.ts';
import type { FileStatus, Status } from '../../source/git/status.ts';

export function commitLine({ hash, date, author, subject }: Commit): string {
  return `${hash} ${date.slice(0, 10)} ${author}: ${subject}`;
}

function nameOf({ path, from }: { path: string; from?: string }): string {
  return from ? `${from} -> ${path}` : path;
}

function trackingText({ upstream, ahead, behind }: Status): string {
  if (!upstream) return '';
  if (ahead === undefined) return `, its upstream ${upstream} is gone`;
  return ahead || behind ? `, ${ahead} ahead and ${behind} behind ${upstream}` : `, level with ${upstream}`;
}

export function statusText(status: Status, limit: number): string {
  const { branch, operation, clean, lastCommit } = status;
  const group = (title: string, names: string[]): string | false =>
    names.length > 0 && `${title}: ${listed(names, limit)}`;
  const described = (files: FileStatus[]): string[] => files.map((file) => `${nameOf(file)} (${file.state})`);
  return lines(
    (branch ? `On ${branch}` : 'Detached HEAD') +
      trackingText(status) +
      (operation ? `, ${operation} in progress` : '') +
      (clean ? ', clean' : ''),
    group('conflicted', status.conflicted),
    group('staged', described(status.staged)),
    group('unstaged', described(status.unstaged)),
    group('untracked', status.untracked),
    lastCommit ? `last commit: ${commitLine(lastCommit)}` : 'no commits yet',
  );
}

function totalText({ files, insertions, deletions }: DiffStat, { staged, ref, path }: DiffScope): string {
  const kind = staged ? 'staged ' : ref ? '' : staged === false ? 'unstaged ' : 'uncommitted ';
  const what = `${kind}changes${ref ? ` ${ref.includes('..') ? 'in' : 'since'} ${ref}` : ''}${path ? ` in ${path}` : ''}`;
  return files.length === 0
    ? `No ${what}.`
    : `${counted(files.length, 'file')} with ${what}, +${insertions} -${deletions}`;
}

function statLine(file: FileStat): string {
  const counts = file.uncounted ? 'not read' : file.binary ? 'binary' : `+${file.insertions} -${file.deletions}`;
  return `${nameOf(file)} ${counts}${file.untracked ? ' (untracked)' : ''}`;
}

export function statText(stat: DiffStat, scope: DiffScope, limit: number): string {
  return lines(totalText(stat, scope), firstLines(stat.files.map(statLine), limit, '; raise limit to see them'));
}

/** Notes come first, so that what follows is a diff that can be applied. */
export function diffText(diff: Diff, scope: DiffScope): string {
  const unread = diff.files.filter(({ uncounted }) => uncounted).map(({ path }) => path);
  return lines(
    totalText(diff, scope),
    diff.hidden.length > 0 && `not shown, as they may hold secrets: ${listed(diff.hidden)}`,
    unread.length > 0 && `untracked and not shown (links, too large or too many): ${listed(unread)}`,
    diff.truncated && 'only the start of the diff follows; narrow it with path',
    diff.diff,
  );
}

export function branchesText({ current, branches }: Branches): string {
  const isUnborn = current !== undefined && !branches.some(({ name }) => name === current);
  return lines(
    current === undefined && '* (detached HEAD)',
    isUnborn && `* ${current} (no commits yet)`,
    branches.map(({ name, hash, upstream, tracking }) => {
      const follows = upstream ? ` [${upstream}${tracking ? `: ${tracking}` : ''}]` : '';
      return `${name === current ? '*' : ' '} ${name} ${hash}${follows}`;
    }),
  );
}

import { ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { listed } from '../../core/text.ts';
import type { Commit } from './log.ts';
import { pathspec, type Repository } from './repository.ts';
import { changedFiles, readStatus, type FilesByState } from './status.ts';

export interface CommitRequest {
  message: string;
  /** Files or folders. */
  paths: string[];
  allowSensitive?: boolean;
}

export interface CommitPlan {
  files: string[];
  untracked: string[];
  /** The commit concludes a merge, cherry-pick or revert. */
  concludes: boolean;
}

export interface Committed extends Partial<Commit> {
  branch?: string;
  files: string[];
  /** Other staged files of the workspace, which stay staged. */
  leftStaged: string[];
}

function namesOf({ staged, unstaged, untracked, conflicted }: FilesByState): string[] {
  return [...new Set([...[...staged, ...unstaged].map(({ path }) => path), ...untracked, ...conflicted])].toSorted();
}

function isUnder(file: string, folder: string): boolean {
  return folder === '.' || file === folder || file.startsWith(`${folder}/`);
}

/** Git makes no partial commit of a merge, so the paths must cover all of it. */
async function assertCoversMerge(repository: Repository, files: string[]): Promise<void> {
  const { prefix, operation } = repository;
  const named = new Set(files.map((file) => prefix + file));
  const merged = await repository.query(['diff', '--cached', '--name-only', '--no-renames', '--no-relative', '-z']);
  const others = merged.split('\0').filter((file) => file && !named.has(file));
  if (others.length === 0) return;
  const next = others.every((file) => file.startsWith(prefix))
    ? `Resolve and add to paths: ${listed(others.map((file) => file.slice(prefix.length)))}.`
    : 'Some lie outside the workspace, so ask the user to conclude it.';
  throw new ToolError(`A ${operation} is under way, and its files can only be committed together. ${next}`);
}

/** What would be committed. Refuses what cannot or should not be. */
export async function planCommit(repository: Repository, request: CommitRequest): Promise<CommitPlan> {
  const { workspace } = repository.app;
  if (!request.message.trim()) throw new ToolError('The message is blank. Say what the commit does.');
  const paths = request.paths.map((path) => workspace.resolve(path));
  const changed = await changedFiles(
    repository,
    paths.map(({ relative }) => pathspec(relative)),
  );
  const files = namesOf(changed);
  const unknown = paths.find(
    ({ absolute, relative }) => !statOf(absolute) && !files.some((file) => isUnder(file, relative)),
  );
  if (unknown) throw new ToolError(`${unknown.relative} is neither a file nor a change. git_status lists the changes.`);
  if (files.length === 0) {
    throw new ToolError(
      `Nothing to commit: ${listed(request.paths)} is unchanged or ignored. git_status lists the changes.`,
    );
  }
  const absolute = (file: string): string => `${workspace.root.absolute}/${file}`;
  const secret = files.filter((file) => isSensitiveFile(file) && statOf(absolute(file)));
  if (secret.length > 0 && !request.allowSensitive) {
    throw new ToolError(`${listed(secret)} may hold secrets. Leave it out of paths, or pass allowSensitive: true.`);
  }
  const unresolved = changed.conflicted.filter((file) => /^(?:<{7}|>{7}) /m.test(textOf(absolute(file)) ?? ''));
  if (unresolved.length > 0)
    throw new ToolError(`${listed(unresolved)} still holds conflict markers. Resolve them first.`);
  const concludes = repository.operation !== undefined && repository.operation !== 'rebase';
  if (concludes) await assertCoversMerge(repository, files);
  return { files, untracked: changed.untracked, concludes };
}

/** Commits the paths as they are in the working tree. If git refuses, the index is as it was. */
export async function commit(repository: Repository, request: CommitRequest): Promise<Committed> {
  const { files, untracked, concludes } = await planCommit(repository, request);
  const args = ['commit', '--quiet', `--message=${request.message}`, '--cleanup=whitespace'];
  if (untracked.length > 0) await repository.change(['add', '--intent-to-add'], untracked);
  try {
    await repository.change([...args, concludes ? '--include' : '--only'], files);
  } catch (error) {
    if (untracked.length > 0) await repository.uncancellable().change(['reset', '--quiet'], untracked);
    throw error;
  }
  const { branch, staged, lastCommit } = await readStatus(repository);
  return { ...lastCommit, branch, files, leftStaged: staged.map(({ path }) => path) };
}

import { ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import { isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { isToolConfig } from '../../core/secrets/tool-config.ts';
import { lines, listed } from '../../core/text.ts';
import { addedSecrets, secretsInMessage } from './added-secrets.ts';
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
  /** Those of `files` that are taken as they are on disk. */
  fromDisk: string[];
  untracked: string[];
  /** All that is staged goes in, and is among `files`. */
  takesIndex: boolean;
  /** The places, as `file:line`, of the secrets that `allowSensitive` lets in. */
  exposed: string[];
}

export interface Committed extends Partial<Commit> {
  branch?: string;
  files: string[];
  /** Other staged files of the workspace, which stay staged. */
  leftStaged: string[];
  exposed: string[];
}

const FILES_OF_HEAD = 'log -1 --root --format= --name-only -z -m --first-parent --no-renames --relative HEAD --'.split(
  ' ',
);

function namesOf({ staged, unstaged, untracked, conflicted }: FilesByState): string[] {
  return [...new Set([...[...staged, ...unstaged].map(({ path }) => path), ...untracked, ...conflicted])].toSorted();
}

function isUnder(file: string, folder: string): boolean {
  return folder === '.' || file === folder || file.startsWith(`${folder}/`);
}

/** For what git cannot commit in part: the paths must cover all that is staged. */
async function assertCoversIndex(repository: Repository, files: string[], why: string): Promise<void> {
  const { prefix } = repository;
  const named = new Set(files.map((file) => prefix + file));
  const staged = await repository.query(['diff', '--cached', '--name-only', '--no-renames', '--no-relative', '-z']);
  const others = staged.split('\0').filter((file) => file && !named.has(file));
  if (others.length === 0) return;
  const next = others.every((file) => file.startsWith(prefix))
    ? `Check and add to paths: ${listed(others.map((file) => file.slice(prefix.length)))}.`
    : 'Some lie outside the workspace, so ask the user to commit.';
  throw new ToolError(`${why}, which git commits only together with all staged files. ${next}`);
}

/** Names all at once, so that nobody passes `allowSensitive` for one file without knowing of another. */
function assertNoSecrets(repository: Repository, request: CommitRequest, sensitive: string[], exposed: string[]): void {
  const inMessage = secretsInMessage(repository, request.message);
  if (inMessage.length > 0)
    throw new ToolError(`Nothing was committed: ${listed(inMessage)} holds a secret. Reword it.`);
  if (request.allowSensitive || sensitive.length + exposed.length === 0) return;
  throw new ToolError(
    lines(
      exposed.length > 0 &&
        `Nothing was committed: this would add a secret at ${listed(exposed)}. Replies show it as ${MASK}, ` +
          'but the file holds the real value. Read it from an ignored env file instead.',
      sensitive.length > 0 && `${listed(sensitive)} may hold secrets. Leave it out of paths.`,
      'If the user says that all of this may be published, pass allowSensitive: true.',
    ),
  );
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
  // Ignored, and taken out with `git rm --cached`: committing it from disk would put it back.
  const dropped = changed.staged
    .filter(
      ({ path, state }) => state === 'deleted' && statOf(absolute(path))?.isFile() && !changed.untracked.includes(path),
    )
    .map(({ path }) => path);
  const fromDisk = files.filter((file) => !dropped.includes(file));
  const sensitive = fromDisk.filter((file) => isSensitiveFile(file) && !isToolConfig(file) && statOf(absolute(file)));
  const exposed = await addedSecrets(repository, fromDisk);
  assertNoSecrets(repository, request, sensitive, exposed);
  const unresolved = changed.conflicted.filter((file) => /^(?:<{7}|>{7}) /m.test(textOf(absolute(file)) ?? ''));
  if (unresolved.length > 0)
    throw new ToolError(`${listed(unresolved)} still holds conflict markers. Resolve them first.`);
  const { operation } = repository;
  const concludes = operation !== undefined && operation !== 'rebase';
  const why = concludes ? `A ${operation} is under way` : `${listed(dropped)} is removed from git but kept on disk`;
  const takesIndex = concludes || dropped.length > 0;
  if (takesIndex) await assertCoversIndex(repository, files, why);
  return { files, fromDisk, untracked: changed.untracked, takesIndex, exposed };
}

/** Commits the paths as they are in the working tree. If git refuses, the index is as it was. */
export async function commit(repository: Repository, request: CommitRequest): Promise<Committed> {
  const { fromDisk, untracked, takesIndex, exposed } = await planCommit(repository, request);
  const args = ['commit', '--quiet', `--message=${request.message}`, '--cleanup=whitespace'];
  if (untracked.length > 0) await repository.change(['add', '--intent-to-add'], untracked);
  try {
    if (fromDisk.length === 0) await repository.change(args);
    else await repository.change([...args, takesIndex ? '--include' : '--only'], fromDisk);
  } catch (error) {
    if (untracked.length > 0) await repository.uncancellable().change(['reset', '--quiet'], untracked);
    throw error;
  }
  const { branch, staged, lastCommit } = await readStatus(repository);
  // Read back, because a hook may have changed what went in.
  const files = (await repository.query(FILES_OF_HEAD)).split('\0').filter(Boolean);
  return { ...lastCommit, branch, files, leftStaged: staged.map(({ path }) => path), exposed };
}

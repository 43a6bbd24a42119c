import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import type { Finished } from '../../core/runner/runner.ts';
import { clip } from '../../core/text.ts';

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  // Set when the server is started from a hook, these would lead to another repository or change what a path means.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
};
/** A query takes no lock and fetches nothing. */
const QUERY_ENVIRONMENT = { ...ENVIRONMENT, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
/** Nor does it run a program that the repository's config names. */
const QUERY_SETTINGS = [
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'log.showSignature=false',
  'core.quotePath=false',
  'color.ui=false',
  'diff.suppressBlankEmpty=false',
  'i18n.logOutputEncoding=UTF-8',
].flatMap((setting) => ['-c', setting]);

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
} as const;

export type Operation = (typeof OPERATIONS)[keyof typeof OPERATIONS];

function failure(args: string[], { job, reason }: Finished): ToolError {
  if (reason) return new ToolError(`git ${args[0]} was ${reason}. Narrow it with path.`);
  const said = job.output.lines({ stream: 'stderr' }).join('\n') || job.output.tail(10);
  return new ToolError(`git ${args[0]} failed: ${clip(said.trim(), 1000)}`);
}

/** Variables that switch off the clean filters of the repository's own config. The user's, such as Git LFS, stay. */
function withoutFilters(listing: string): Record<string, string> {
  const fields = listing.split('\0');
  const keys = fields.filter((_, index) => index % 2 === 1 && ['local', 'worktree'].includes(fields[index - 1] ?? ''));
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(first + keys.length)],
    ...keys.flatMap((key, index): [string, string][] => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, ''],
    ]),
  ]);
}

export function pathspec(relative: string): string {
  return `:(literal)${relative}`;
}

/** The repository that holds the workspace, for the length of one call. Git always runs in the workspace's root. */
export class Repository {
  /** From the repository's root to the workspace, with a final slash. Empty where they are the same. */
  prefix = '';
  private gitFolder = '';
  private filters: Record<string, string> = {};

  private constructor(
    readonly app: App,
    private readonly call: Call | undefined,
  ) {}

  static async open(app: App, call: Call | undefined): Promise<Repository> {
    const repository = new Repository(app, call);
    const where = ['rev-parse', '--is-inside-work-tree', '--absolute-git-dir', '--show-prefix'];
    const [place, filters] = await Promise.all([
      repository.attempt(where),
      repository.attempt(['config', '-z', '--show-scope', '--name-only', '--get-regexp', '^filter\\.']),
    ]);
    if (!place.ok && !place.job.output.tail(5).includes('not a git repository')) throw failure(where, place);
    const [inside, gitFolder = '', prefix = ''] = place.stdout.toString().split('\n');
    if (inside !== 'true') throw new ToolError('The workspace is not in a git repository. `git init` makes one.');
    return Object.assign(repository, { gitFolder, prefix, filters: withoutFilters(filters.stdout.toString()) });
  }

  /** What is under way and waits for the user. */
  get operation(): Operation | undefined {
    return Object.entries(OPERATIONS).find(([name]) => statOf(path.join(this.gitFolder, name)))?.[1];
  }

  /** A query whose failure is an answer. */
  attempt(args: string[], captureBytes = MAX_OUTPUT_BYTES): Promise<Finished> {
    const env = { ...QUERY_ENVIRONMENT, ...this.filters };
    const command = { program: 'git', args: [...QUERY_SETTINGS, ...args], cwd: this.app.workspace.root, env };
    return this.app.runner.run(command, this.call, { captureBytes, unlisted: true, input: '' });
  }

  async query(args: string[]): Promise<string> {
    const finished = await this.attempt(args);
    if (!finished.ok) throw failure(args, finished);
    return finished.stdout.toString();
  }

  /** For output that may be cut at `most` bytes. */
  async queryStart(args: string[], most: number): Promise<string> {
    const finished = await this.attempt(args, most);
    if (!finished.ok && finished.stdout.length <= most) throw failure(args, finished);
    return finished.stdout.toString();
  }

  /** Changes the repository as the user's own git would, hooks and filters included. `paths` are the only ones touched. */
  async change(args: string[], paths?: string[]): Promise<void> {
    const fromInput = paths ? ['--pathspec-from-file=-', '--pathspec-file-nul'] : [];
    const env = { ...ENVIRONMENT, LC_ALL: process.env.LC_ALL };
    const command = { program: 'git', args: [...args, ...fromInput], cwd: this.app.workspace.root, env };
    const finished = await this.app.runner.run(command, this.call, { input: paths?.map(pathspec).join('\0') });
    if (finished.ok) return;
    const said = clip(finished.job.output.tail(30), 3000) || 'It printed nothing; a hook may have refused.';
    throw new ToolError(`git ${args[0]} failed (${finished.reason ?? `exit ${finished.exitCode}`}):\n${said}`);
  }

  /** The same repository, for cleaning up after a call that may have been cancelled. */
  uncancellable(): Repository {
    return new Repository(this.app, undefined);
  }

  /** The commit's hash, or undefined. Only commits: a tree or blob could name a secret, or lie outside the workspace. */
  async commitOf(ref: string): Promise<string | undefined> {
    if (ref.startsWith('-') || ref.includes('\0')) return undefined;
    const { ok, stdout } = await this.attempt(['rev-parse', '--quiet', '--verify', `${ref}^{commit}`]);
    return ok ? stdout.toString().trim() : undefined;
  }

  /** A caller's ref, or range of two, as hashes. */
  async revision(ref: string): Promise<string> {
    const dots = /\.{2,3}/.exec(ref);
    const ends = dots ? [ref.slice(0, dots.index), ref.slice(dots.index + dots[0].length)] : [ref];
    const hashes = await Promise.all(ends.map((end) => this.commitOf(end || 'HEAD')));
    if (hashes.every(Boolean)) return hashes.join(dots?.[0]);
    throw new ToolError(
      `${JSON.stringify(clip(ref, 100))} names no commit. Give a branch, tag, hash or range such as main..HEAD; ` +
        'git_branch and git_log list them.',
    );
  }

  /** A caller's path as a pathspec. Without one, the workspace. */
  scope(input = '.'): string {
    return pathspec(this.app.workspace.resolve(input).relative);
  }
}

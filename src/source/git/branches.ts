import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { Repository } from './repository.ts';

export interface Branch {
  name: string;
  hash: string;
  upstream?: string;
  /** Such as `ahead 1, behind 2`, or `gone`. */
  tracking?: string;
}

export interface Branches {
  /** Absent on a detached head. Before the first commit it is not among `branches`. */
  current?: string;
  /** Local branches, the most recently committed to first. */
  branches: Branch[];
}

const FORMAT = ['refname:lstrip=2', 'objectname:short', 'upstream:short', 'upstream:track,nobracket']
  .map((field) => `%(${field})`)
  .join('%00');

export async function readBranches(repository: Repository): Promise<Branches> {
  const [listing, current] = await Promise.all([
    repository.query(['for-each-ref', '--sort=-committerdate', `--format=${FORMAT}`, 'refs/heads']),
    repository.query(['branch', '--show-current']),
  ]);
  const branches = listing
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [name = '', hash = '', upstream, tracking] = line.split('\0');
      return { name, hash, upstream: upstream || undefined, tracking: tracking || undefined };
    });
  return { current: current.trim() || undefined, branches };
}

/** At the current commit, so that switching to it changes no file. */
export async function createBranch(repository: Repository, name: string, checkout: boolean): Promise<void> {
  const isValid =
    !/^[-@]|^HEAD$|\0/.test(name) && (await repository.attempt(['check-ref-format', `refs/heads/${name}`])).ok;
  if (!isValid) {
    throw new ToolError(`${JSON.stringify(clip(name, 100))} is not a valid branch name. Use one like fix/cart-total.`);
  }
  if (await repository.commitOf(`refs/heads/${name}`)) {
    throw new ToolError(`The branch ${name} already exists. Choose another name.`);
  }
  if (!checkout && !(await repository.commitOf('HEAD'))) {
    throw new ToolError(
      'There is no commit to branch from. Commit first, or pass checkout: true to start on that branch.',
    );
  }
  await repository.change(checkout ? ['switch', '--create', name] : ['branch', '--', name]);
}

import { lastCommit, type Commit } from './log.ts';
import type { Operation, Repository } from './repository.ts';

export interface FileStatus {
  path: string;
  state: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The old path of a renamed file. */
  from?: string;
}

/** Paths are relative to the workspace. */
export interface FilesByState {
  staged: FileStatus[];
  unstaged: FileStatus[];
  untracked: string[];
  conflicted: string[];
}

export interface Status extends FilesByState {
  /** Absent on a detached head. */
  branch?: string;
  upstream?: string;
  /** Absent without an upstream, or when that is gone. */
  ahead?: number;
  behind?: number;
  operation?: Operation;
  /** Absent before the first commit. */
  lastCommit?: Commit;
  clean: boolean;
}

const STATES: Record<string, FileStatus['state']> = { A: 'added', C: 'added', D: 'deleted', R: 'renamed' };
/** How many fields stand before the path, by the kind of record in `--porcelain=v2`. */
const FIELDS: Record<string, number> = { 1: 8, 2: 9, u: 10, '?': 1 };

function parseFiles(records: string[], prefix: string): FilesByState {
  const files: FilesByState = { staged: [], unstaged: [], untracked: [], conflicted: [] };
  for (let at = 0; at < records.length; at++) {
    const fields = records[at]?.split(' ') ?? [];
    const [kind = '', codes = ''] = fields;
    if (!FIELDS[kind]) continue;
    const path = fields.slice(FIELDS[kind]).join(' ').slice(prefix.length) || '.';
    const from = kind === '2' ? records[++at]?.slice(prefix.length) : undefined;
    const add = (list: FileStatus[], code = '.'): void => {
      if (code !== '.') list.push({ path, state: STATES[code] ?? 'modified', from: code === 'R' ? from : undefined });
    };
    if (kind === '?') files.untracked.push(path);
    else if (kind === 'u') files.conflicted.push(path);
    else {
      add(files.staged, codes[0]);
      add(files.unstaged, codes[1]);
    }
  }
  return files;
}

async function recordsOf(repository: Repository, args: string[]): Promise<string[]> {
  // Looking inside a submodule would run git under that repository's config.
  const always = ['status', '--porcelain=v2', '-z', '--untracked-files=all', '--ignore-submodules=dirty'];
  return (await repository.query([...always, ...args])).split('\0');
}

/** The changes under these pathspecs, a rename counted as a deletion and an addition. */
export async function changedFiles(repository: Repository, pathspecs: string[]): Promise<FilesByState> {
  return parseFiles(await recordsOf(repository, ['--no-renames', '--', ...pathspecs]), repository.prefix);
}

export async function readStatus(repository: Repository, path?: string): Promise<Status> {
  const [records, commit] = await Promise.all([
    recordsOf(repository, ['--branch', '--renames', '--', repository.scope(path)]),
    lastCommit(repository),
  ]);
  const header = (name: string): string | undefined =>
    records.find((record) => record.startsWith(`# branch.${name} `))?.slice(`# branch.${name} `.length);
  const [ahead, behind] = header('ab')?.match(/\d+/g)?.map(Number) ?? [];
  const { staged, unstaged, untracked, conflicted } = parseFiles(records, repository.prefix);
  return {
    branch: header('head') === '(detached)' ? undefined : header('head'),
    upstream: header('upstream'),
    ahead,
    behind,
    operation: repository.operation,
    lastCommit: commit,
    clean: staged.length + unstaged.length + untracked.length + conflicted.length === 0,
    staged,
    unstaged,
    untracked,
    conflicted,
  };
}

import { clip } from '../../core/text.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  hash: string;
  date: string;
  author: string;
  subject: string;
}

export interface LogOptions {
  ref?: string;
  path?: string;
  limit: number;
}

async function commitsOf(repository: Repository, selection: string[]): Promise<Commit[]> {
  const output = await repository.query(['log', '--no-follow', '--format=%h%x00%aI%x00%an%x00%s', ...selection]);
  return output
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [hash = '', date = '', author = '', subject = ''] = line.split('\0');
      return { hash, date, author, subject: clip(subject, 300) };
    });
}

export async function lastCommit(repository: Repository): Promise<Commit | undefined> {
  return (await commitsOf(repository, ['-1', '--ignore-missing', 'HEAD', '--']))[0];
}

/** Newest first. Where the workspace is a subfolder, only the commits that touch it. */
export async function readLog(repository: Repository, { ref, path, limit }: LogOptions): Promise<Commit[]> {
  const scope = path !== undefined || repository.prefix ? [repository.scope(path)] : [];
  const start = ref === undefined ? await repository.commitOf('HEAD') : await repository.revision(ref);
  return start ? commitsOf(repository, [`--max-count=${limit}`, start, '--', ...scope]) : [];
}

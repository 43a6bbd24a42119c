import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';

/** Keeps the machine's own git config out of a test, and says who commits. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Tests',
  GIT_AUTHOR_EMAIL: 'tests@example.com',
  GIT_COMMITTER_NAME: 'Tests',
  GIT_COMMITTER_EMAIL: 'tests@example.com',
};

export function git(cwd: string, args: string[], input?: string) {
  return execFileSync('git', args, { cwd, input, env: { ...process.env, ...GIT_ENV }, stdio: 'pipe' }).toString();
}

/** Makes the folder a repository on `main` if it is none yet, and commits all that it holds. */
export function commitAll(root: string, message = 'First') {
  git(root, ['init', '-q', '-b', 'main']);
  git(root, ['add', '-A']);
  git(root, ['commit', '-q', '--allow-empty', '-m', message]);
}

import { z } from 'zod';
import { counted, lines, listed, oneLine } from '../../core/text.ts';
import { Git } from '../../source/git/git.ts';
import { count, flag, word, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool, type Toolset } from '../../toolkit/tool.ts';
import { allowSensitive } from '../files/writing.ts';
import { branchesText, commitLine, diffText, statText, statusText } from './text.ts';

const path = workspacePath.optional();
const ref = word.optional().describe('A branch, tag, commit, or range such as main..HEAD');
const staged = flag.describe('True: only staged changes. False: only unstaged. Default: all, with untracked files');

const gitStatus = defineTool({
  name: 'git_status',
  effect: 'read',
  description: 'The branch, how far it is ahead and behind, changed files by state, and the last commit.',
  keywords: 'dirty modified staged untracked conflict working tree',
  input: { path, limit: count(50) },
  run: (args, app, call) => app.use(Git).status(call, args.path),
  text: (status, { limit }) => statusText(status, limit),
});

const gitLog = defineTool({
  name: 'git_log',
  effect: 'read',
  description: 'Recent commits, newest first, for the workspace or one path.',
  keywords: 'history author who changed when',
  input: { path, ref, limit: count(20, 1000) },
  run: async (options, app, call) => ({ commits: await app.use(Git).log(options, call) }),
  text: ({ commits }, args) =>
    lines(commits.map(commitLine)) || (args.path || args.ref ? 'No commits match.' : 'No commits yet.'),
});

const gitDiff = defineTool({
  name: 'git_diff',
  effect: 'read',
  description: 'The uncommitted changes as a diff, or those since a ref.',
  keywords: 'what changed compare review',
  input: { staged, path, ref },
  shows: 'source',
  run: (scope, app, call) => app.use(Git).diff(scope, call),
  text: diffText,
});

const gitDiffSummarize = defineTool({
  name: 'git_diff_summarize',
  effect: 'read',
  description: 'Insertions and deletions by file, for the uncommitted changes or those since a ref.',
  keywords: 'stat numstat size lines changed',
  input: { staged, path, ref, limit: count(100) },
  run: (scope, app, call) => app.use(Git).diffStat(scope, call),
  text: (stat, args) => statText(stat, args, args.limit),
});

const gitBranch = defineTool({
  name: 'git_branch',
  effect: 'write',
  description: 'Lists the local branches. With name, creates one at the current commit.',
  keywords: 'new switch checkout',
  input: { name: word.optional(), checkout: flag.describe('Also switch to the new branch') },
  confirm: ({ name, checkout }) =>
    name && `create the branch ${oneLine(name, 100)}${checkout ? ' and switch to it' : ''}`,
  run: async ({ name, checkout = false }, app, call) => {
    if (name) await app.use(Git).createBranch(name, checkout, call);
    return { created: name, ...(await app.use(Git).branches(call)) };
  },
  text: ({ created, ...branches }) => {
    if (!created) return branchesText(branches);
    const { current = 'a detached HEAD' } = branches;
    return `Created the branch ${created}${current === created ? ' and switched to it' : `; still on ${current}`}.`;
  },
});

const gitCommit = defineTool({
  name: 'git_commit',
  effect: 'write',
  description: 'Commits the given files or folders as they are now, and nothing else. Never amends or pushes.',
  keywords: 'save stage add check in',
  input: { message: z.string().min(1).max(20_000), paths: z.array(workspacePath).min(1).max(1000), allowSensitive },
  confirm: async (request, app, call) => {
    const { files, exposed } = await app.use(Git).planCommit(request, call);
    const secrets = exposed.length > 0 ? `, with the secrets at ${listed(exposed)}` : '';
    return `commit ${counted(files.length, 'file')} (${listed(files)}) as "${oneLine(request.message, 80)}"${secrets}`;
  },
  run: (request, app, call) => app.use(Git).commit(request, call),
  text: ({ hash, subject, branch = 'a detached HEAD', files, leftStaged, exposed }) =>
    lines(
      `Committed ${hash} on ${branch}: ${subject}`,
      `${counted(files.length, 'file')}: ${listed(files)}`,
      exposed.length > 0 && `committed unmasked, as allowed: the secrets at ${listed(exposed)}`,
      leftStaged.length > 0 && `still staged, not committed: ${listed(leftStaged)}`,
    ),
});

export const git: Toolset = {
  name: 'git',
  tools: [gitStatus, gitLog, gitDiff, gitDiffSummarize, gitBranch, gitCommit],
};

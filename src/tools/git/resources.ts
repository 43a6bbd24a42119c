import { Git } from '../../source/git/git.ts';
import type { Resource } from '../../toolkit/resource.ts';
import { diffText } from './text.ts';

const diffResource: Resource = {
  name: 'diff',
  uri: 'workspace://diff',
  description: 'Every uncommitted change in the workspace, untracked files included.',
  mimeType: 'text/x-diff',
  tool: 'git_diff',
  shows: 'source',
  read: async (app, _id, call) => diffText(await app.use(Git).diff({}, call), {}),
};

export const gitResources: Resource[] = [diffResource];

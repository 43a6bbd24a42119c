import { copyTree } from './app-cache.ts';
import { makeProject, writeFiles, type Files } from './projects.ts';

export * from './app-cache.ts';

/** A copy of a prepared app that a test may change, with these files written over it. */
export function copyOf(app: string, files: Files = {}) {
  const root = makeProject();
  copyTree(app, root);
  writeFiles(root, files);
  return root;
}

import { copyTree, prepared } from './app-cache.ts';
import { makeProject, writeFiles, type Files } from './projects.ts';

export * from './app-cache.ts';

/** A copy of a prepared app that a test may change, with these files written over it. */
export function copyOf(app: string, files: Files = {}) {
  const root = makeProject();
  copyTree(app, root);
  writeFiles(root, files);
  return root;
}

/** React 18, whose plugin runs Babel after esbuild. */
export function vite5App() {
  return prepared('vite-5-react-18', [
    ['npx', '--yes', 'create-vite@5.5.5', '.', '--template', 'react'],
    ['npm', 'install', 'sass@1.80.7'],
  ]);
}

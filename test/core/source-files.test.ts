import { expect, test } from 'vitest';
import { sourceFiles } from '../../src/core/source-files.ts';
import { Workspace } from '../../src/core/workspace.ts';
import { makeProject } from '../support/projects.ts';

test("a folder's .gitignore overrules those above it, and case counts, as in git", () => {
  const root = makeProject({
    '.gitignore': '*.js\nbuild/\n',
    'a.js': '',
    'config/.gitignore': '!keep.js\n',
    'config/keep.js': '',
    'config/other.js': '',
    'src/Build/Plan.php': '',
    'build/out.css': '',
  });
  expect([...sourceFiles(new Workspace(root))].toSorted()).toEqual([
    '.gitignore',
    'config/.gitignore',
    'config/keep.js',
    'src/Build/Plan.php',
  ]);
});

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sourceFiles } from '../../src/core/source-files.ts';
import { Workspace } from '../../src/core/workspace.ts';

test("a folder's .gitignore overrules those above it, and case counts, as in git", () => {
  const root = mkdtempSync(join(tmpdir(), 'source-files-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = {
    '.gitignore': '*.js\nbuild/\n',
    'a.js': '',
    'config/.gitignore': '!keep.js\n',
    'config/keep.js': '',
    'config/other.js': '',
    'src/Build/Plan.php': '',
    'build/out.css': '',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  expect([...sourceFiles(new Workspace(root).root)].toSorted()).toEqual([
    '.gitignore',
    'config/.gitignore',
    'config/keep.js',
    'src/Build/Plan.php',
  ]);
});

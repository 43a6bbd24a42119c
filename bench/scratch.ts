import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { copyTree } from '../test/support/app-cache.ts';
import { writeFiles, type Files } from '../test/support/files.ts';

const undoings: (() => unknown)[] = [];

/** Runs when the current part of the benchmark is over, last first. */
export function afterwards(undo: () => unknown): void {
  undoings.push(undo);
}

export async function cleanUp(): Promise<void> {
  for (let undo = undoings.pop(); undo; undo = undoings.pop()) await undo();
}

/** A temporary folder with these files, over a copy of `app` if one is given. */
export function scratchFolder(files: Files = {}, app?: string): string {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'web-dev-mcp-bench-')));
  afterwards(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  if (app) copyTree(app, root);
  writeFiles(root, files);
  return root;
}
